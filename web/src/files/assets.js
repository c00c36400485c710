// Files from the user's device, on their way to a file parameter.

import { controlsOnly } from "../state/session.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/popups.js";
import { listAssets, listLacking, uploadAsset } from "./api.js";
import { likeliest } from "./paths.js";

/** @import { Schema } from "../types.js" */
/** @import { Assets } from "./api.js" */

/** Whatever is no mesh can fill an image. @type {(schema: Schema, kind: string) => boolean} */
export const fits = (schema, kind) => (schema["x-accepts"] === "mesh") === (kind === "mesh");

/** @type {(assets: Assets, file: File) => boolean} */
export const isAmong = ({ endings }, { name }) =>
  endings.some((each) => name.toLowerCase().endsWith(`.${each}`));

/** Whether it is a mesh of a format that names other files. @param {File} file */
export const hasParts = ({ name }) => /\.(gltf|obj)$/i.test(name);

/** Its path in the project, and the files that went into it. @typedef {{path: string, used: Set<File>}} Upload */

/**
 * Uploads the first file that fits, with those of the others that it names.
 * @param {File[]} files
 * @param {Schema} [schema] Of the parameter that it is for.
 * @returns {Promise<Upload>}
 */
export async function upload(files, schema) {
  const { limit, kinds } = await listAssets();
  const fitting = kinds.filter(({ kind }) => !schema || fits(schema, kind));
  const main = files.find((file) => fitting.some((assets) => isAmong(assets, file)));
  if (!main) {
    const endings = fitting.flatMap(({ endings }) => endings).join(", .");
    throw new Error(`${files[0].name} does not fit here. Its name must end in one of .${endings}.`);
  }
  const used = new Set();

  /** What would be refused is not sent, since that can take minutes. @type {typeof uploadAsset} */
  function send(file, query) {
    if (file.size > limit) throw new Error(`${file.name} is larger than the limit of ${limit >> 20} MiB.`);
    toast(`Uploading ${file.name}…`);
    used.add(file);
    return uploadAsset(file, query);
  }

  const parts = hasParts(main) ? files.filter((file) => file !== main && file.size > 0) : [];
  const { path } = await send(main, parts.length > 0 ? { place: "folder" } : {});
  if (parts.length > 0) await sendParts(path, parts, send);
  return { path, used };
}

/**
 * Says where uploads went, and names those of the files that none of them used.
 * @param {Upload[]} uploads
 * @param {File[]} files
 */
export function describeUploads(uploads, files) {
  const lines = uploads.map(({ path }) => `Saved as ${path}.`);
  const unused = files.filter((file) => !uploads.some(({ used }) => used.has(file))).map(({ name }) => name);
  return unused.length > 0 ? [...lines, `Left out: ${unused.join(", ")}.`] : lines;
}

/**
 * A picker tells no folders, so the mesh says where each file belongs. Those that it never names are not sent.
 * @param {string} mesh
 * @param {File[]} files
 * @param {typeof uploadAsset} send
 */
async function sendParts(mesh, files, send) {
  const paths = files.map((file) => droppedPaths.get(file) ?? file.name);
  // A texture is looked for in more than one place, so the mesh is asked again before a name is sent twice.
  const sent = new Set();
  do {
    sent.clear();
    for (const name of await listLacking(mesh)) {
      const file = files[likeliest(paths, name)];
      if (!file || sent.has(file.name.toLowerCase())) continue;
      await send(file, { place: "path", name });
      sent.add(file.name.toLowerCase());
    }
  } while (sent.size > 0);
}

/** Where the files of a dropped folder were in it. @type {WeakMap<File, string>} */
const droppedPaths = new WeakMap();

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise((done, fail) =>
      /** @type {FileSystemFileEntry} */ (entry).file(done, fail),
    );
    droppedPaths.set(file, entry.fullPath);
    return [file];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (batch.length === 0) return files;
    for (const each of batch) files.push(...(await filesIn(each)));
  }
}

/** The files of a drop, with those in its folders. @param {DataTransfer} transfer */
async function dropped({ items }) {
  const all = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(all)).flat();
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
  /** @type {(type: "dragover" | "dragleave" | "drop") => void} */
  const listen = (type) =>
    element.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      element.classList.toggle("drop-target", type === "dragover");
      if (type === "drop" && !controlsOnly.value) dropped(event.dataTransfer).then(take);
    });
  listen("dragover");
  listen("dragleave");
  listen("drop");
}
