// The project's files, as the server offers them. A request that names its project reaches no other.

import { apiUrl, call, get, request } from "../server/http.js";
import { Signal } from "../state/signal.js";

/** @import { Effect } from "../types.js" */

/**
 * @typedef {object} Listing
 * @property {string} project
 * @property {string} folder Where paths start, from the project's root.
 * @property {string | null} lone The one file that Cutwater was started on.
 * @property {{path: string, origin: "own" | "builtin" | "changed"}[]} files
 */

/** @typedef {{kind: string, endings: string[], files: string[]}} Assets */
/** @typedef {{effect: string, file: string | null, warnings: string[]}} Added */

/** @type {(project: string, path: string) => URL} */
const fileUrl = (project, path) => apiUrl(`files/${path}`, { project });

/** @returns {Promise<Listing>} */
export const listFiles = () => get("files");

/**
 * @param {string} project
 * @param {string} path
 */
export async function readFile(project, path) {
  const response = await request(fileUrl(project, path));
  return { text: (await response.text()).replace(/\r\n?/g, "\n"), etag: response.headers.get("ETag") };
}

/**
 * Gives the new tag.
 * @param {string} project
 * @param {string} path
 * @param {string} body
 * @param {string | null} etag Of the text to replace, or `null` for a new file.
 */
export async function writeFile(project, path, body, etag) {
  const headers = new Headers(etag ? { "If-Match": etag } : { "If-None-Match": "*" });
  return (await request(fileUrl(project, path), { method: "PUT", headers, body })).headers.get("ETag");
}

/** @type {(project: string, from: string, to: string) => Promise<{warnings: string[]} | null>} */
export const renameFile = (project, from, to) => call("PATCH", fileUrl(project, from), { path: to });

/** @type {(project: string, path: string) => Promise<unknown>} */
export const deleteFile = (project, path) => call("DELETE", fileUrl(project, path));

/** @type {(project: string) => Promise<{id: number, path: string}[]>} */
export const listDeleted = (project) => get("deleted", { project });

/** @type {(project: string, id: number) => Promise<unknown>} */
export const bringBack = (project, id) => call("POST", apiUrl(`deleted/${id}/restore`, { project }));

/** @returns {Promise<{limit: number, kinds: Assets[]}>} */
export const listAssets = () => get("assets");

/** @type {(route: string, file: File, query: Record<string, string | undefined>) => Promise<any>} */
const post = async (route, file, query) =>
  (await request(apiUrl(route, { name: file.name, ...query }), { method: "POST", body: file })).json();

/** @type {(file: File, query?: {place?: "folder" | "path", name?: string}) => Promise<{path: string}>} */
export const uploadAsset = (file, query = {}) => post("assets", file, query);

/** The paths of the files that a mesh names and the project lacks. @type {(mesh: string) => Promise<string[]>} */
export const listLacking = (mesh) => get("assets/lacking", { mesh });

/** `beside` names the effect that the file belongs to. @type {(file: File, beside?: string) => Promise<Added[]>} */
export const importFile = (file, beside) => post("import", file, { beside });

/** With its slash, or `null` for an effect of one file. @param {Effect} effect */
export const folderOfEffect = ({ files }) => files[0]?.match(/^(.*\/|)effect\.toml$/)?.[1] ?? null;

/** The file that the editor has last been asked to show. */
export const requested = new Signal(/** @type {{path: string} | null} */ (null));
