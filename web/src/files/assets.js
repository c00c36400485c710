// Files from the user's device, on their way to a file parameter.

import { h } from "../ui/dom.js";
import { toast } from "../ui/popups.js";
import { listAssets, uploadAsset } from "./api.js";

/** @import { Schema } from "../types.js" */
/** @import { Assets } from "./api.js" */

/** Whatever is no mesh can fill an image. @type {(schema: Schema, kind: string) => boolean} */
export const fits = (schema, kind) => (schema["x-accepts"] === "mesh") === (kind === "mesh");

/** @type {(assets: Assets, file: File) => boolean} */
export const isAmong = ({ endings }, { name }) =>
  endings.some((each) => name.toLowerCase().endsWith(`.${each}`));

/**
 * Gives its path in the project. What would be refused is not sent, since that can take minutes.
 * @param {File} file
 * @param {Schema} [schema] Of the parameter that it is for.
 */
export async function upload(file, schema) {
  const { limit, kinds } = await listAssets();
  const fitting = kinds.filter(({ kind }) => !schema || fits(schema, kind));
  if (!fitting.some((assets) => isAmong(assets, file))) {
    const endings = fitting.flatMap(({ endings }) => endings).join(", .");
    throw new Error(`${file.name} does not fit here. Its name must end in one of .${endings}.`);
  }
  if (file.size > limit) throw new Error(`${file.name} is larger than the limit of ${limit >> 20} MiB.`);
  toast(`Uploading ${file.name}…`);
  const { path } = await uploadAsset(file);
  toast(`Saved as ${path}.`);
  return path;
}

/**
 * Opens the device's own picker.
 * @param {{accept?: string, multiple?: boolean}} attributes
 * @param {(files: File[]) => unknown} take
 */
export function pickFiles(attributes, take) {
  /** @type {HTMLInputElement} */
  const input = h("input", { type: "file", ...attributes, onchange: () => take([...(input.files ?? [])]) });
  input.click();
}

/**
 * Lets an element take dropped files. The innermost such element gets them.
 * @param {HTMLElement} element
 * @param {(files: File[]) => unknown} take
 */
export function takeDrops(element, take) {
  /** @type {(type: "dragover" | "dragleave" | "drop", listener?: (files: File[]) => unknown) => void} */
  const listen = (type, listener) =>
    element.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      element.classList.toggle("drop-target", type === "dragover");
      listener?.([...event.dataTransfer.files]);
    });
  listen("dragover");
  listen("dragleave");
  listen("drop", take);
}
