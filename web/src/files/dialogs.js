// Starting a new effect, and bringing back what was deleted.

import { effects } from "../state/session.js";
import { h, optionsOf, PLAIN_TEXT } from "../ui/dom.js";
import { ask } from "../ui/popups.js";
import { bringBack, listDeleted, listFiles, writeFile } from "./api.js";
import { pasted, present, take } from "./arrivals.js";
import { pickFiles } from "./assets.js";
import { STARTERS } from "./starters.js";

/** @param {string} [value] */
export const nameField = (value) => h("input", { ...PLAIN_TEXT, required: true, autofocus: true, value });

/** A name for an effect, from what was typed. @param {string} typed */
export function checkedName(typed) {
  const name = typed.trim().replace(/\.(wgsl|glsl|frag|fs)$/i, "");
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} _-]*$/u.test(name))
    throw new Error("Use letters, digits, spaces, - and _, and start with a letter or a digit.");
  if (effects.value.some((other) => other.name === name))
    throw new Error(`There is already an effect ${name}.`);
  return name;
}

export function askForEffect() {
  const name = nameField();
  const kind = h("select", {}, ...optionsOf(Object.keys(STARTERS)));
  const create = async () => {
    const effect = checkedName(name.value);
    const { project, lone } = await listFiles();
    let file = "";
    for (const [ending, text] of Object.entries(STARTERS[kind.value])) {
      file = `${lone ? "shaders/" : ""}${effect}${ending}`;
      await writeFile(project, file, text, null);
    }
    await present({ effect, file });
  };

  /** @param {File[]} files */
  const takeInstead = (files) => {
    name.closest("dialog")?.close();
    return take(files);
  };
  // A phone can neither drop a file nor paste outside a field.
  const field = h("input", {
    ...PLAIN_TEXT,
    placeholder: "Paste a shader here",
    "aria-label": "Paste a shader",
  });
  field.addEventListener("paste", (event) => takeInstead(pasted(event)));
  const open = h("button", { onclick: () => pickFiles({ multiple: true }, takeInstead) }, "Open…");
  const labels = [h("label", {}, "Name", name), h("label", {}, "Kind", kind)];
  ask("New effect", "Create", create, ...labels, h("div", { class: "instead" }, field, open));
}

/** @param {string} project */
export async function askForDeleted(project) {
  const deleted = await listDeleted(project);
  if (deleted.length === 0) throw new Error("Nothing has been deleted.");
  const rows = deleted.map(({ id, path }, index) => {
    const when = new Date(id).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const choice = h("input", { type: "radio", name: "deleted", value: id, checked: index === 0 });
    return h("label", {}, choice, h("span", {}, path, h("small", {}, when)));
  });
  const list = h("div", { class: "deleted", role: "radiogroup", "aria-label": "Deleted files" }, ...rows);
  const chosen = () => Number(list.querySelector(":checked")?.getAttribute("value"));
  ask("Deleted files", "Bring back", () => bringBack(project, chosen()), list);
}
