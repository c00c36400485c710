// Applying, saving and deleting the active effect's presets.

import { apiUrl, call } from "../server/http.js";
import { on } from "../server/socket.js";
import { replace } from "../state/edits.js";
import { effect } from "../state/session.js";
import { oneAtATime, watchAll } from "../state/signal.js";
import { same } from "../state/tree.js";
import { h, iconButton } from "./dom.js";
import { pane } from "./layout.js";
import { ask, toast } from "./popups.js";

const FADES = [0, 0.5, 1, 2, 5, 10, 30];

export function presets() {
  /** @type {string[]} */
  let names = [];
  const list = h("ul", { class: "presets" });
  const fades = FADES.map((value) => h("option", { value }, value ? `${value} s` : "None"));
  const fade = h("select", {}, ...fades);
  const field = h("input", {
    required: true,
    placeholder: "New preset",
    "aria-label": "Preset name",
    autocomplete: "off",
  });

  /** @param {string} name */
  const address = (name) => `presets/${effect.value}/${name}`;

  /** @param {string} name */
  async function apply(name) {
    const url = apiUrl(`${address(name)}/apply`, { over: Number(fade.value) || null });
    /** @type {{skipped: {path: string, reason: string}[]}} */
    const { skipped } = await call("POST", url);
    const left = skipped.map(({ path, reason }) => `${path}: ${reason}`);
    if (left.length > 0) toast(`Some of ${name} no longer fits.\n${left.join("\n")}`, "error");
  }

  /** @param {string} name */
  function card(name) {
    const remove = iconButton(`Delete ${name}`, "close", () =>
      ask(`Delete the preset ${name}?`, "Delete", () => call("DELETE", apiUrl(address(name)))),
    );
    remove.classList.add("writes");
    return h(
      "li",
      {},
      h("button", { type: "button", onclick: () => replace("", () => apply(name)) }, name),
      remove,
    );
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const name = field.value.trim();
    if (/[/\\]|^\.*$/.test(name)) throw new Error("A preset's name is a file's name, without slashes.");
    const save = async () => {
      await call("PUT", apiUrl(address(name)));
      field.value = "";
    };
    if (names.includes(name)) ask(`Replace the preset ${name}?`, "Replace", save);
    else await save();
  }

  const refresh = oneAtATime(async () => {
    if (pane.value !== "Presets" || !effect.value) return;
    const listed = await call("GET", apiUrl(`presets/${effect.value}`));
    if (same(listed, names)) return;
    names = listed;
    list.replaceChildren(...names.map(card));
  });
  watchAll([pane, effect], refresh);
  on("presets", refresh);
  on("open", refresh);

  const saving = h("form", { class: "writes", onsubmit }, field, h("button", {}, "Save"));
  return h("div", {}, h("div", { class: "toolbar" }, saving, h("label", {}, "Fade", fade)), list);
}
