// The changes that a user can make to values, each with its way back.

import { forget, record } from "./history.js";
import { params, submit } from "./params.js";
import { Signal } from "./signal.js";
import { join, same, valueAt } from "./tree.js";

/** @import { Value } from "../types.js" */

/** The path of the list item or group that the user is working on. */
export const selection = new Signal(/** @type {string | null} */ (null));

/** @param {string} path */
export const current = (path) => valueAt(params.value?.values, path);

/**
 * @param {string} path
 * @param {Value} value
 */
const put = (path, value) => submit({ method: "PUT", path, value });

/**
 * Part of a gesture, which `settle` ends.
 * @param {string} path
 * @param {Value} value
 */
export function set(path, value) {
  const before = current(path);
  if (same(before, value)) return;
  const step = { gesture: path, undo: () => put(path, before), redo: () => put(path, value) };
  record(step);
  put(path, value).catch((error) => {
    forget(step);
    throw error;
  });
}

/**
 * Makes a change of any kind below `path`; undoing it puts all of `path` back.
 * @param {string} path
 * @param {() => Promise<unknown>} change
 */
export async function replace(path, change) {
  const before = current(path);
  await change();
  record({ undo: () => put(path, before), redo: change });
}

/** @param {string} path */
export const reset = (path) => replace(path, () => submit({ method: "DELETE", path }));

/**
 * @param {string} list
 * @param {Value} item
 */
export async function add(list, item) {
  let index = 0;
  /** @type {Value} */
  let added;
  const redo = async () => {
    index = (await submit({ method: "POST", path: list, value: item })) ?? 0;
    added = current(join(list, index));
    selection.value = join(list, index);
  };
  await redo();
  record({ undo: () => discard(list, index, added), redo });
}

/**
 * @param {string} list
 * @param {number} index
 */
export async function remove(list, index) {
  const item = current(join(list, index));
  const redo = () => discard(list, index, item);
  await redo();
  record({ undo: () => put(list, current(list).toSpliced(index, 0, item)), redo });
}

/**
 * Removes an item wherever it now stands, since other clients may have moved it.
 * @param {string} list
 * @param {number} index
 * @param {Value} item
 */
async function discard(list, index, item) {
  /** @type {Value[]} */
  const items = current(list);
  const now = same(items[index], item) ? index : items.findIndex((other) => same(other, item));
  if (now < 0) throw new Error(`That item of ${list} has been changed from elsewhere, so it stays.`);
  await submit({ method: "DELETE", path: join(list, now) });
}
