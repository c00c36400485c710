// A file parameter: its path, a menu of what fits, and uploads.

import { describeUploads, fits, pickFiles, takeDrops, upload } from "../files/assets.js";
import { get } from "../server/http.js";
import { commit } from "../state/edits.js";
import { fullPathOf } from "../state/params.js";
import { controlsOnly } from "../state/session.js";
import { join } from "../state/tree.js";
import { h, iconButton, PLAIN_TEXT } from "../ui/dom.js";
import { openMenu, toast } from "../ui/popups.js";
import { field, named, typed } from "./field.js";

/** @import { Parameter } from "../types.js" */

/** @param {Parameter} parameter */
export function file(parameter) {
  const { name, path, schema } = parameter;
  const attributes = { ...PLAIN_TEXT, ...named(parameter), placeholder: "A path in the project" };
  const input = typed(h("input", attributes), path, (text) => commit(path, text.trim()));

  const browse = iconButton(`Choices for ${name}`, "down", async () => {
    /** @type {string[]} */
    const values = await get(join("choices", fullPathOf(path)));
    const choices = values.map((value) => [value, () => commit(path, value)]);
    openMenu(browse, Object.fromEntries(choices), choices.length === 0 && h("p", {}, "No file fits yet."));
  });
  // Visitors have only what is offered, and the menu has all of that.
  if (controlsOnly.value) {
    Object.assign(input.element, { readOnly: true, placeholder: "None" });
    input.element.addEventListener("click", () => browse.click());
    return field(parameter, input.show, input.element, browse);
  }

  /** @param {File[]} files */
  async function take(files) {
    if (files.length === 0) return;
    send.setAttribute("aria-busy", "true");
    const uploaded = await upload(files, schema).finally(() => send.removeAttribute("aria-busy"));
    toast(describeUploads([uploaded], files).join("\n"));
    await commit(path, uploaded.path);
  }

  // With no list of endings, since phones then grey out the meshes, whose types they do not know.
  const send = iconButton(`Upload a file for ${name}`, "upload", () =>
    pickFiles({ multiple: fits(schema, "mesh") }, take),
  );
  const control = field(parameter, input.show, input.element, browse, send);
  takeDrops(control.element, take);
  return control;
}
