// Whatever is dropped or pasted on the panel: a shader becomes an effect, and any other file goes into the active one.

import { commit } from "../state/edits.js";
import { params } from "../state/params.js";
import { controlsOnly } from "../state/session.js";
import { join, members } from "../state/tree.js";
import { showCode } from "../ui/layout.js";
import { activate } from "../ui/picker.js";
import { toast } from "../ui/popups.js";
import { importFile, listAssets, requested } from "./api.js";
import { describeUploads, fits, hasParts, isAmong, takeDrops, upload } from "./assets.js";

/** @import { Added } from "./api.js" */

/** A shader, or what is imported with one or in place of one. */
const SHADER_FILE = /\.(wgsl|glsl|frag|fs|vs|json)$/i;

/** Runs a new effect and shows its code, which is where to mend it if it does not run. @param {Added} added */
export async function present({ effect, file }) {
  await activate(effect).catch((error) => toast(error.message, "error"));
  if (file) requested.set({ path: file });
  showCode();
}

/** @param {File} file */
const stemOf = ({ name }) => name.replace(/\.[^.]*$/, "");

/** @param {File[]} files */
async function addEffects(files) {
  /** @type {(file: File, shader: File) => boolean} */
  const belongsTo = (file, shader) =>
    /\.(vs|json)$/i.test(file.name) && !/\.(vs|json)$/i.test(shader.name) && stemOf(file) === stemOf(shader);
  /** @type {Added[]} */
  const added = [];
  for (const shader of files.filter((file) => !files.some((other) => belongsTo(file, other)))) {
    const effects = await importFile(shader);
    for (const file of files) if (belongsTo(file, shader)) await importFile(file, effects[0].effect);
    added.push(...effects);
  }
  return added;
}

/** @param {File[]} files */
export async function take(files) {
  const { effect, schema } = params.value ?? {};
  const { kinds } = await listAssets();
  /** @param {File} file */
  const kindOf = (file) => kinds.find((assets) => isAmong(assets, file))?.kind;
  // Beside a mesh that names other files, images and files of no known kind can only be meant for it.
  /** @param {File} file */
  const isPart = (file) => (kindOf(file) ?? "image") === "image" && !SHADER_FILE.test(file.name);
  const parts = files.some(hasParts) ? files.filter(isPart) : [];
  const others = files.filter((file) => !parts.includes(file));

  let unfilled = schema ? members(schema).filter(([, member]) => member["x-control"] === "file") : [];
  const uploads = [];
  for (const file of others) {
    const kind = kindOf(file);
    if (!kind) continue;
    const uploaded = await upload([file, ...parts]);
    const taker = unfilled.find(([, member]) => fits(member, kind));
    unfilled = unfilled.filter((each) => each !== taker);
    if (effect && taker) await commit(join(effect, taker[0]), uploaded.path);
    uploads.push(uploaded);
  }

  const added = await addEffects(others.filter((file) => !kindOf(file)));
  const warnings = added.flatMap(({ effect, warnings = [] }) => warnings.map((each) => `${effect}: ${each}`));
  const lines = [...describeUploads(uploads, parts), ...warnings];
  if (added.length > 1) lines.push(`Added ${added.map(({ effect }) => effect).join(", ")}.`);
  if (lines.length > 0) toast(lines.join("\n"), warnings.length > 0 ? "error" : "note");
  if (added.length > 0) await present(added[0]);
}

/** The files on the clipboard, or else its text as one. @param {ClipboardEvent} event */
export function pasted({ clipboardData }) {
  const [files, text] = [[...(clipboardData?.files ?? [])], clipboardData?.getData("text/plain").trim()];
  return files.length > 0 || !text ? files : [new File([`${text}\n`], "pasted")];
}

export function takeArrivals() {
  takeDrops(document.body, take);
  addEventListener("paste", (event) => {
    const isTyping =
      event.target instanceof Element &&
      event.target.closest("input:not([type=range], [type=checkbox]), textarea, .cm-editor, dialog");
    if (!isTyping && !controlsOnly.value) take(pasted(event));
  });
}
