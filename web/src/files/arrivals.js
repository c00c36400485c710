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

/** Runs a new effect and shows its code, which is where to mend it if it does not run. @param {Pick<Added, "effect" | "file">} added */
export async function present({ effect, file }) {
  await activate(effect).catch((error) => toast(error.message, "error"));
  if (file) requested.set({ path: file });
  showCode();
}

/** @param {File} file */
const stemOf = ({ name }) => name.replace(/\.[^.]*$/, "");

/** Whether a file is a shader's vertex shader or its settings. @type {(file: File, shader: File) => boolean} */
const belongsTo = (file, shader) =>
  /\.(vs|json)$/i.test(file.name) && !/\.(vs|json)$/i.test(shader.name) && stemOf(file) === stemOf(shader);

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
  const shaders = others.filter((file) => !kindOf(file));

  let unfilled = schema ? members(schema).filter(([, member]) => member["x-control"] === "file") : [];
  const uploads = [];
  const added = [];
  const warnings = [];
  for (const file of others) {
    const kind = kindOf(file);
    try {
      if (kind) {
        const uploaded = await upload([file, ...parts]);
        uploads.push(uploaded);
        const taker = unfilled.find(([, member]) => fits(member, kind));
        unfilled = unfilled.filter((each) => each !== taker);
        if (effect && taker) await commit(join(effect, taker[0]), uploaded.path);
      } else if (!shaders.some((shader) => belongsTo(file, shader))) {
        const effects = await importFile(file);
        added.push(...effects);
        for (const other of shaders) if (belongsTo(other, file)) await importFile(other, effects[0].effect);
      }
    } catch (error) {
      // A file that is refused must not stop the rest.
      const { message } = /** @type {Error} */ (error);
      warnings.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
    }
  }

  for (const each of added) warnings.push(...each.warnings.map((warning) => `${each.effect}: ${warning}`));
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
