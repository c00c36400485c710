// Undo and redo for what this panel did to the active effect's values.

import { effect } from "./session.js";
import { Signal } from "./signal.js";

/**
 * @typedef {object} Step
 * @property {() => unknown} undo
 * @property {() => unknown} redo
 * @property {string} [gesture] Steps of one gesture are undone together, until it is settled.
 */

const DEPTH = 200;

export const past = new Signal(/** @type {Step[]} */ ([]));
export const future = new Signal(/** @type {Step[]} */ ([]));

/** @param {Step} step */
export function record(step) {
  const last = past.value.at(-1);
  if (step.gesture && last?.gesture === step.gesture) last.redo = step.redo;
  else past.value = [...past.value.slice(1 - DEPTH), step];
  future.value = [];
}

/**
 * Drops a step that turned out to change nothing.
 * @param {Step} step
 */
export function forget(step) {
  past.value = past.value.filter((other) => other !== step);
}

/** Ends a drag, so that the next change is a step of its own. */
export function settle() {
  delete past.value.at(-1)?.gesture;
}

export const undo = () => move(past, future)?.undo();
export const redo = () => move(future, past)?.redo();

/**
 * @param {Signal<Step[]>} from
 * @param {Signal<Step[]>} to
 */
function move(from, to) {
  settle();
  const step = from.value.at(-1);
  if (step) {
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, step];
  }
  return step;
}

effect.watch(() => {
  past.value = [];
  future.value = [];
});
