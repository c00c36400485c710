// The drivers that a step took with it: a preset replaces them, a reset removes them, and a removal shifts them.

import { apiUrl, call, get } from "../server/http.js";
import { latest } from "../server/socket.js";
import { join, same } from "./tree.js";

/** @import { Formulas } from "../types.js" */

/** @typedef {{path: string, before?: Formulas, after?: Formulas}} DriverChange */

/** By effect, then by path. */
export const drivers = latest("drivers", ({ drivers }) => drivers, {});

/**
 * Asked for, since the socket may tell of them only after it has answered an update.
 * @param {string} effect
 * @returns {Promise<Record<string, Formulas>>}
 */
const driversOf = (effect) => get(join("drivers", effect));

/**
 * @param {string} effect
 * @param {string} path
 * @param {Formulas} [formulas] None stops it.
 */
export const drive = (effect, path, formulas) =>
  call(formulas ? "PUT" : "DELETE", apiUrl(join("drivers", effect, path)), formulas);

/**
 * @param {string} effect
 * @param {Record<string, Formulas>} [before]
 * @returns {Promise<DriverChange[]>}
 */
export async function driverChangesSince(effect, before = {}) {
  const after = await driversOf(effect);
  const changes = Object.keys({ ...before, ...after }).map((path) => ({
    path,
    before: before[path],
    after: after[path],
  }));
  return changes.filter((change) => !same(change.before, change.after));
}

/**
 * Takes back those changes that others have left alone.
 * @param {string} effect
 * @param {DriverChange[]} changes
 * @param {(path: string) => void} spare Hears of the others.
 * @returns {Promise<DriverChange[]>} What that changed in its turn.
 */
export async function revertDrivers(effect, changes, spare) {
  const now = changes.length > 0 ? await driversOf(effect) : {};
  const back = [];
  for (const { path, before, after } of changes) {
    if (same(now[path], after)) await drive(effect, path, before);
    else if (!same(now[path], before)) spare(path);
    back.push({ path, before: after, after: before });
  }
  return back;
}
