// Creating, renaming, deleting and restoring the files and the effect that the editor shows.

import { deleteFile, folderOfEffect, renameFile, writeFile } from "../files/api.js";
import { askForDeleted, checkedName, nameField } from "../files/dialogs.js";
import { activeEffect, effect, effects } from "../state/session.js";
import { h } from "../ui/dom.js";
import { tryEffect } from "../ui/picker.js";
import { ask, toast } from "../ui/popups.js";
import { close, listing, moved, opened, openedAt, originOf, relist } from "./opened.js";

/** @import { Effect } from "../types.js" */

const WAY_BACK = "You can bring it back from Deleted files.";

/** @param {string} text */
const note = (text) => h("p", { class: "note" }, text);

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

/** Its folder, or its one file. @param {Effect} target */
const placeOf = (target) => folderOfEffect(target)?.slice(0, -1) ?? target.files[0];

/**
 * What can be done to a file and to the active effect, by label. Each action keeps to those two, whatever
 * runs or is on show by the time that it is confirmed.
 * @param {string} path
 * @param {(path?: string) => unknown} show Shows a file, or else the active effect's first.
 */
export function actionsFor(path, show) {
  if (!listing.value) return {};
  const { project, lone } = listing.value;
  const active = activeEffect();

  function createFile() {
    const field = nameField((active && folderOfEffect(active)) ?? "lib/");
    const create = async () => {
      const created = pathIn(field, endingOf(path).replace(/^(\.toml)?$/i, ".wgsl"));
      const text = /\.toml$/i.test(created) ? `# use = ["${created}"]\n` : `// #include "${created}"\n`;
      await writeFile(project, created, text, null);
      await relist();
      show(created);
    };
    ask("New file", "Create", create, h("label", {}, "Name", field));
    field.setSelectionRange(field.value.length, field.value.length);
  }

  function moveFile() {
    const field = nameField(path);
    const rename = async () => {
      const to = pathIn(field, endingOf(path));
      await move(project, path, to);
      show(to);
    };
    const follows = note("Includes and manifests that name it will follow.");
    ask(`Rename ${path}`, "Rename", rename, h("label", {}, "Name", field), follows);
    field.setSelectionRange(path.lastIndexOf("/") + 1, path.length - endingOf(path).length);
  }

  function removeFile() {
    ask(`Delete ${path}?`, "Delete", () => remove(project, path).then(() => show()), note(WAY_BACK));
  }

  function restoreFile() {
    const action = () => remove(project, path).then(() => show(path));
    ask(
      `Restore the built-in ${path}?`,
      "Restore",
      action,
      note(`Your version leaves the project. ${WAY_BACK}`),
    );
  }

  /** @param {Effect} target */
  function moveEffect(target) {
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

  /** @param {Effect} target */
  function removeEffect(target) {
    const action = async () => {
      for (const { name } of effect.value === target.name ? effects.value : []) {
        if (name !== target.name && (await tryEffect(name))) break;
      }
      await remove(project, placeOf(target));
      show();
    };
    ask(`Delete the effect ${target.name}?`, "Delete", action, note(WAY_BACK));
  }

  const isOwnEffect = active && originOf(active.files[0]) === "own" && active.files[0] !== lone;
  const isOwnFile = originOf(path) === "own" && !effects.value.some(({ files }) => files[0] === path);
  return {
    "New file…": createFile,
    ...(originOf(path) === "changed" && { "Restore the built-in file…": restoreFile }),
    ...(isOwnFile && { "Rename file…": moveFile, "Delete file…": removeFile }),
    ...(isOwnEffect && {
      "Rename effect…": () => moveEffect(active),
      "Delete effect…": () => removeEffect(active),
    }),
    "Deleted files…": () => askForDeleted(project),
  };
}
