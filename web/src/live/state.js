// What the server hears, and what moves the parameters besides the user.

import { latest } from "../server/socket.js";
import { drivers } from "../state/drivers.js";
import { effectOf, pathOf } from "../state/params.js";
import { join } from "../state/tree.js";

/** @import { Heard } from "../types.js" */

export const heard = latest("signals", (signals) => signals, /** @type {Heard | null} */ (null));
/** By effect: how its drivers change what was set. */
export const driven = latest("driven", ({ changes }) => changes, {});
export const mappings = latest("mappings", ({ mappings }) => mappings, []);

/**
 * The drivers of a parameter: its components', its own, and those of every item in its list. Of two that drive one
 * component, the earlier wins. `part` is the component at `path`, or empty for all of it.
 * @param {string} address
 */
export function driversAt(address) {
  const [all, own] = [drivers.value[effectOf(address)], pathOf(address)];
  if (!all || !own) return [];
  return [...new Set([own, own.replace(/\/\d+/, "/*")])]
    .flatMap((path) => [0, 1, 2, 3, ""].map((part) => ({ path, part, key: join(path, part) })))
    .filter(({ key }) => Object.hasOwn(all, key))
    .map(({ path, part, key }) => ({ path, part, formulas: all[key] }));
}
