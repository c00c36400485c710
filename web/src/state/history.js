// Undo and redo. They take back only what this panel did, and leave what others have changed since.

import { isStale, Refusal } from "../server/http.js";
import { catchUp } from "../server/socket.js";
import { revertDrivers } from "./drivers.js";
import { correspond } from "./items.js";
import { declared, effectOf, keysOf, pathOf, settled } from "./params.js";
import { rebase } from "./rebase.js";
import { effect } from "./session.js";
import { Signal, watchAll } from "./signal.js";
import { difference, isGroup, isResizable, join, namedIn, same, segments } from "./tree.js";
import { inTurn, isBusy, Removed, write } from "./updates.js";

/** @import { Schema, Value } from "../types.js" */
/** @import { DriverChange } from "./drivers.js" */
/** @import { Update } from "./updates.js" */

/** @typedef {{address: string, before: Value, after: Value, drivers?: DriverChange[]}} Step */
/** @typedef {{past: Step[], future: Step[]}} History */

const DEPTH = 200;

/** @type {Map<string, History>} */
const histories = new Map();

export const canUndo = new Signal(false);
export const canRedo = new Signal(false);

/** The steps that were taken while the active effect was on show. */
export function activeHistory() {
  const history = histories.get(effect.value) ?? { past: [], future: [] };
  histories.set(effect.value, history);
  return history;
}

// A history changes only during a turn, and one that is under way will soon be there to undo.
watchAll([effect, isBusy], () => {
  const { past, future } = activeHistory();
  canUndo.set(past.length > 0 || isBusy.value);
  canRedo.set(future.length > 0);
});

/**
 * @param {History} history
 * @param {Step} step
 */
export function record(history, step) {
  history.past = [...history.past.slice(1 - DEPTH), step];
  history.future = [];
}

export const undo = () => travel("past", "future");
export const redo = () => travel("future", "past");

/**
 * @param {keyof History} from
 * @param {keyof History} to
 */
function travel(from, to) {
  const history = activeHistory();
  const task = async () => {
    const step = history[from].at(-1);
    if (!step) return;
    const { back, spared } = await revert(step).catch((error) => {
      // A step that can never be taken must not bar the way to those before it. Any other is kept for another try.
      const isHopeless =
        error instanceof Removed || (error instanceof Refusal && error.status < 500 && !isStale(error));
      if (isHopeless) history[from].pop();
      throw error;
    });
    history[from].pop();
    if (back) history[to].push(back);
    if (spared.length > 0) throw new Error(`Left alone, since changed from elsewhere: ${listed(spared)}.`);
  };
  return inTurn({ task });
}

/** @param {string[]} paths */
function listed(paths) {
  const names = paths.slice(0, 3).map((path) => segments(path).join(" "));
  return names.join(", ") + (paths.length > names.length ? ` and ${paths.length - names.length} more` : "");
}

/**
 * Takes a step back as far as others have left it alone.
 * @param {Step} step
 * @returns {Promise<{back?: Step, spared: string[]}>} The step that this was in its turn, and the paths that stay.
 */
export async function revert({ address, before, after, drivers = [] }) {
  /** @type {Step | undefined} */
  let back;
  /** @type {string[]} */
  let spared = [];
  await catchUp();
  await write(() => {
    const [path, now, { schema }] = [pathOf(address), settled(address), declared(address)];
    if (path === undefined) throw new Removed();
    spared = [];
    back = undefined;
    if (!schema) return;
    const wanted = rebase(schema, { from: after, to: before, now }, (part) => spared.push(join(path, part)));
    const value = difference(now, wanted);
    if (value === undefined) return;
    back = { address, before: namedIn(now, value), after: value };
    return updateFor(back, schema);
  });
  const redriven = await revertDrivers(effectOf(address), drivers, (path) => spared.push(path));
  if (redriven.length > 0)
    back = { address, before: undefined, after: undefined, ...back, drivers: redriven };
  return { back, spared };
}

/**
 * @param {Step} step
 * @param {Schema} schema
 * @returns {Update}
 */
function updateFor({ address, before, after }, schema) {
  // One item is removed by itself, since its list may be long, or in motion.
  if (isResizable(schema) && after.length === before.length - 1) {
    const index = correspond(after, before).indexOf(-1);
    if (same(before.toSpliced(index, 1), after)) {
      return { method: "DELETE", address: join(address, keysOf(address)[index]), over: before[index] };
    }
  }
  return { method: isGroup(after) ? "PATCH" : "PUT", address, value: after, over: before };
}
