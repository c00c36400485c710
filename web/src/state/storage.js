// What this browser remembers between visits. It may be full or turned off.

/** @import { Value } from "../types.js" */

/**
 * @param {string} key
 * @returns {Value}
 */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`cutwater/${key}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {Value} value `null` forgets.
 * @returns {boolean} Whether it was kept.
 */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(`cutwater/${key}`);
    else localStorage.setItem(`cutwater/${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
