// A file parameter: its path, a menu of what fits, and uploads.

import { listAssets } from "../files/api.js";
import { fits, pickFiles, takeDrops, upload } from "../files/assets.js";
import { commit } from "../state/edits.js";
import { effectOf } from "../state/params.js";
import { controlsOnly, effects } from "../state/session.js";
import { h, iconButton, PLAIN_TEXT } from "../ui/dom.js";
import { openMenu } from "../ui/popups.js";
import { field, named, typed } from "./field.js";

/** @import { Parameter } from "./field.js" */

/** What a value starts with if it names another effect's picture. */
export const INNER = "effect:";

/** The project's files, then the names that need none. @param {Parameter} parameter */
async function choicesFor({ path, schema }) {
  const kinds = controlsOnly.value ? [] : (await listAssets()).kinds.filter(({ kind }) => fits(schema, kind));
  const others = fits(schema, "image") ? effects.value.filter(({ name }) => name !== effectOf(path)) : [];
  const files = kinds.flatMap(({ files }) => files);
  return [
    ...files,
    schema.default,
    ...(schema.examples ?? []),
    ...others.map(({ name }) => INNER + name),
  ].filter(Boolean);
}

/** @param {Parameter} parameter */
export function file(parameter) {
  const { name, path, schema } = parameter;
  const attributes = { ...PLAIN_TEXT, ...named(parameter), placeholder: "A path in the project" };
  const input = typed(h("input", attributes), path, (text) => commit(path, text.trim()));

  const browse = iconButton(`Choices for ${name}`, "down", async () => {
    const choices = (await choicesFor(parameter)).map((value) => [value, () => commit(path, value)]);
    openMenu(browse, Object.fromEntries(choices), choices.length === 0 && h("p", {}, "No file fits yet."));
  });

  /** @param {File[]} files */
  async function take([first]) {
    if (!first) return;
    send.setAttribute("aria-busy", "true");
    const uploaded = await upload(first, schema).finally(() => send.removeAttribute("aria-busy"));
    await commit(path, uploaded);
  }

  // With no list of endings, since phones then grey out the meshes, whose types they do not know.
  const send = iconButton(`Upload a file for ${name}`, "upload", () => pickFiles({}, take));
  send.classList.add("writes");
  const control = field(parameter, input.show, input.element, browse, send);
  takeDrops(control.element, take);
  return control;
}
