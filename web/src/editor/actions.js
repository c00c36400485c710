// Creating, renaming, deleting and restoring the files and the effect that the editor shows.

import { deleteFile, folderOfEffect, renameFile, writeFile } from "../files/api.js";
import { askForDeleted, checkedName, nameField } from "../files/dialogs.js";
import { activeEffect, effect, effects } from "../state/session.js";
import { h } from "../ui/dom.js";
import { tryEffect } from "../ui/picker.js";
import { ask, toast } from "../ui/popups.js";
import { close, listing, moved, opened, openedAt, originOf, relist } from "./opened.js";

/** @import { Effect } from "../types.js" */

/** @typedef {(path?: string) => unknown} Show Shows a file, or else the active effect's first. */

const WAY_BACK = "You can bring it back from Deleted files.";

/** @param {string} path */
const endingOf = (path) => path.match(/\.[^./]+$/)?.[0] ?? "";

/**
 * @param {HTMLInputElement} field
 * @param {string} ending For a name that has none.
 */
function pathIn(field, ending) {
  const path = field.value.trim();
  return endingOf(path) ? path : path + ending;
}

/**
 * @param {string} project
 * @param {string} path
 */
async function remove(project, path) {
  await deleteFile(project, path);
  // Unsent text stays on show until the user lets go of it.
  for (const file of openedAt(path)) if (!file.unsent) close(file);
  await relist();
}

/**
 * @param {string} project
 * @param {string} from
 * @param {string} to
 */
async function move(project, from, to) {
  const whole = [...opened.values()].filter(({ overwritten }) => !overwritten);
  const answer = await renameFile(project, from, to);
  if (answer) toast(`Renamed, but ${answer.warnings.join("; ")}.`, "error");
  await moved(from, to);
  await relist();
  // The includes that the server has rewritten are this panel's own doing.
  await Promise.all(whole.map((file) => file.refresh().then(() => file.acceptLosses())));
}

/**
 * @param {string} project
 * @param {string} beside The file on show.
 * @param {Show} show
 */
function askForFile(project, beside, show) {
  const active = activeEffect();
  const field = nameField((active && folderOfEffect(active)) ?? "lib/");
  const create = async () => {
    const path = pathIn(field, endingOf(beside).replace(/^(\.toml)?$/i, ".wgsl"));
    const text = /\.toml$/i.test(path) ? `# use = ["${path}"]\n` : `// #include "${path}"\n`;
    await writeFile(project, path, text, null);
    await relist();
    show(path);
  };
  ask("New file", "Create", create, h("label", {}, "Name", field));
  field.setSelectionRange(field.value.length, field.value.length);
}

/**
 * @param {string} project
 * @param {string} from
 * @param {Show} show
 */
function askToRenameFile(project, from, show) {
  const field = nameField(from);
  const rename = async () => {
    const to = pathIn(field, endingOf(from));
    await move(project, from, to);
    show(to);
  };
  const note = h("p", { class: "note" }, "Includes and manifests that name it will follow.");
  ask(`Rename ${from}`, "Rename", rename, h("label", {}, "Name", field), note);
  field.setSelectionRange(from.lastIndexOf("/") + 1, from.length - endingOf(from).length);
}

/**
 * @param {string} project
 * @param {string} path
 * @param {Show} show
 */
function askToDeleteFile(project, path, show) {
  const action = () => remove(project, path).then(() => show());
  ask(`Delete ${path}?`, "Delete", action, h("p", { class: "note" }, WAY_BACK));
}

/**
 * @param {string} project
 * @param {string} path
 * @param {Show} show
 */
function askToRestore(project, path, show) {
  const action = () => remove(project, path).then(() => show(path));
  const note = h("p", { class: "note" }, `Your version leaves the project. ${WAY_BACK}`);
  ask(`Restore the built-in ${path}?`, "Restore", action, note);
}

/** Its folder, or its one file. @param {Effect} target */
const placeOf = (target) => folderOfEffect(target)?.slice(0, -1) ?? target.files[0];

/**
 * @param {string} project
 * @param {Effect} target
 * @param {Show} show
 */
function askToRenameEffect(project, target, show) {
  const field = nameField(target.name);
  const from = placeOf(target);
  const rename = async () => {
    const name = checkedName(field.value);
    const to = from.replace(/[^/]*$/, (last) => name + last.slice(target.name.length));
    await move(project, from, to);
    show(to + target.files[0].slice(from.length));
  };
  ask(`Rename ${target.name}`, "Rename", rename, h("label", {}, "Name", field));
  field.select();
}

/**
 * @param {string} project
 * @param {Effect} target
 * @param {Show} show
 */
function askToDeleteEffect(project, target, show) {
  const action = async () => {
    for (const { name } of effect.value === target.name ? effects.value : []) {
      if (name !== target.name && (await tryEffect(name))) break;
    }
    await remove(project, placeOf(target));
    show();
  };
  ask(`Delete the effect ${target.name}?`, "Delete", action, h("p", { class: "note" }, WAY_BACK));
}

/**
 * What can be done to a file and to the active effect, by label. Each action keeps to those two, whatever
 * runs or is on show by the time that it is confirmed.
 * @param {string} path
 * @param {Show} show
 */
export function actionsFor(path, show) {
  if (!listing.value) return {};
  const { project, lone } = listing.value;
  const active = activeEffect();
  const origin = originOf(path);
  const isOwnEffect = active && originOf(active.files[0]) === "own" && active.files[0] !== lone;
  const isOwnFile = origin === "own" && !effects.value.some(({ files }) => files[0] === path);
  return {
    "New file…": () => askForFile(project, path, show),
    ...(origin === "changed" && { "Restore the built-in file…": () => askToRestore(project, path, show) }),
    ...(isOwnFile && {
      "Rename file…": () => askToRenameFile(project, path, show),
      "Delete file…": () => askToDeleteFile(project, path, show),
    }),
    ...(isOwnEffect && {
      "Rename effect…": () => askToRenameEffect(project, active, show),
      "Delete effect…": () => askToDeleteEffect(project, active, show),
    }),
    "Deleted files…": () => askForDeleted(project),
  };
}
