// The project's files, and those of them that are open.

import { listFiles, readFile } from "../files/api.js";
import { on } from "../server/socket.js";
import { Signal } from "../state/signal.js";
import { oneAtATime } from "../state/tasks.js";
import { toast } from "../ui/popups.js";
import { adoptDrafts, keepDraft } from "./drafts.js";
import { OpenFile } from "./file.js";

/** @import { Listing } from "../files/api.js" */

/** Saves come many times a second during a scrub, and seldom change the list. */
const RELIST_MS = 150;

export const listing = new Signal(/** @type {Listing | null} */ (null));
/** @type {Map<string, OpenFile>} */
export const opened = new Map();
/** Counts the changes to open files. */
export const revision = new Signal(0);
/** The last change of an open file's name. */
export const renamed = new Signal(/** @type {{from: string, to: string} | null} */ (null));

/** @type {Map<string, Promise<OpenFile>>} */
const opening = new Map();

const changed = () => queueMicrotask(() => revision.set(revision.value + 1));

/** @param {string} path */
export const originOf = (path) => listing.value?.files.find((file) => file.path === path)?.origin;

/** @param {string} path */
async function load(path) {
  if (!listing.value) await relist();
  if (!listing.value) throw new Error("The server does not answer.");
  const file = await OpenFile.open(listing.value.project, path, changed);
  if (file.project !== listing.value.project) throw new Error("Another project runs here now.");
  opened.set(path, file);
  changed();
  // It may have changed while it was on its way.
  file.refresh();
  return file;
}

/** @param {string} path */
export async function open(path) {
  const file = opened.get(path) ?? opening.get(path);
  if (file) return file;
  const loading = load(path).finally(() => opening.delete(path));
  opening.set(path, loading);
  return loading;
}

/** Closes a file, and drops its unsent text. @param {OpenFile} file */
export function close(file) {
  file.close();
  keepDraft(file.project, file.path, null);
  opened.delete(file.path);
  changed();
}

/** The open files at a path, or in the folder there. @param {string} place */
export const openedAt = (place) =>
  [...opened.values()].filter(({ path }) => `${path}/`.startsWith(`${place}/`));

/**
 * @param {OpenFile} file
 * @param {string} to
 */
async function follow(file, to) {
  await opening.get(to)?.catch(() => null);
  const [from, rival] = [file.path, opened.get(to)];
  if (opened.get(from) !== file || rival === file) return;
  // Two unsent texts cannot share a name, so this one stays where it was and says that its file has gone.
  if (rival?.unsent && file.unsent) return;
  if (rival?.unsent) close(file);
  else {
    if (rival) close(rival);
    opened.delete(from);
    opened.set(to, file);
    file.moveTo(to);
  }
  renamed.set({ from, to });
}

/**
 * Follows a file or a folder to its new name, with any unsent text.
 * @param {string} from
 * @param {string} to
 */
export const moved = (from, to) =>
  Promise.all(openedAt(from).map((file) => follow(file, to + file.path.slice(from.length))));

/**
 * Follows what others have renamed: a file that has gone, where just one with its text has come.
 * @param {Listing} before
 * @param {Listing} after
 */
async function followRenames(before, after) {
  const [had, has] = [before, after].map(({ files }) => new Set(files.map(({ path }) => path)));
  const gone = [...opened.values()].filter(({ path }) => had.has(path) && !has.has(path));
  if (gone.length === 0) return;
  const arrived = [...has].filter((path) => !had.has(path));
  const versions = await Promise.all(arrived.map((path) => readFile(after.project, path).catch(() => null)));
  for (const file of gone) {
    // A save may still be on its way.
    await file.refresh();
    const same = arrived.filter((_, index) => versions[index]?.text === file.saved);
    if (same.length === 1) await follow(file, same[0]);
  }
}

/** @param {Listing} next */
async function changeProject(next) {
  const files = [...opened.values()];
  if (files.some(({ unsent }) => unsent))
    toast(
      "Another project runs here now. The text that was not applied is kept until its own is back.",
      "error",
    );
  for (const file of files) file.close();
  opened.clear();
  const drafts = await adoptDrafts(next.project);
  listing.set(next);
  // One that cannot be opened now keeps its draft for the next visit.
  Promise.allSettled(drafts.map(open));
}

export const relist = oneAtATime(async () => {
  // The panel already says when the server is gone, and this runs again when it is back.
  const next = await listFiles().catch(() => null);
  if (!next) return;
  if (next.project !== listing.value?.project) return changeProject(next);
  await followRenames(listing.value, next);
  listing.set(next);
});

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;
on("files", ({ paths }) => {
  for (const file of paths.flatMap(openedAt)) file.refresh();
  clearTimeout(timer);
  timer = setTimeout(relist, RELIST_MS);
});
on("open", () => {
  relist();
  for (const file of opened.values()) file.refresh();
});
// Another page may have taken this one for closed while it was asleep.
addEventListener("pagehide", () => {
  for (const file of opened.values()) file.keepDraft();
});
addEventListener("beforeunload", (event) => {
  if ([...opened.values()].some(({ atRisk }) => atRisk)) event.preventDefault();
});
relist();
