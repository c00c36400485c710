// What this browser remembers between visits. It may be full or turned off.

import { Signal } from "./signal.js";

/** @import { Value } from "../types.js" */

/**
 * @template T
 * @param {() => T} use Of storage.
 * @returns {T | null} `null` if it fails.
 */
export function attempt(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

/** @type {(key: string) => Value} */
export const recall = (key) => attempt(() => JSON.parse(localStorage.getItem(`cutwater/${key}`) ?? "null"));

/**
 * @param {string} key
 * @param {Value} value `null` forgets.
 * @returns {boolean} Whether it was kept.
 */
export function remember(key, value) {
  const forget = () => localStorage.removeItem(`cutwater/${key}`);
  const store = () => localStorage.setItem(`cutwater/${key}`, JSON.stringify(value));
  return attempt(value === null ? forget : store) !== null;
}

/**
 * A signal that starts where the last visit left it.
 * @template T
 * @param {string} key
 * @param {T} initial
 */
export function remembered(key, initial) {
  const signal = new Signal(/** @type {T} */ (recall(key) ?? initial));
  signal.watch((value) => remember(key, value));
  return signal;
}
