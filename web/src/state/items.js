// Which item of a list is which, while others add, change and remove them. The server knows only their places.

import { same } from "./tree.js";

/** @import { Value } from "../types.js" */

/** How many removed items are remembered, so that one which undo brings back is known again. */
const MOST_REMOVED = 20_000;

let lastKey = 0;

/** @param {string} segment */
export const isKey = (segment) => segment.startsWith("#");

/**
 * For each item of a list, its index in an older version, or -1. An item that has changed is known by its
 * neighbours. Where they leave a doubt it counts as new, since a wrong guess would change another item.
 * @param {Value[]} older
 * @param {Value[]} newer
 */
export function correspond(older, newer) {
  const shorter = Math.min(older.length, newer.length);
  let [head, tail] = [0, 0];
  while (head < shorter && same(older[head], newer[head])) head++;
  while (head + tail < shorter && same(older.at(-1 - tail), newer.at(-1 - tail))) tail++;

  const unclaimed = new Piles();
  for (let index = older.length - tail - 1; index >= head; index--) unclaimed.put(older[index], index);
  const origins = newer.map((item, index) => {
    if (index < head) return index;
    return index < newer.length - tail ? (unclaimed.take(item) ?? -1) : index + older.length - newer.length;
  });

  const claimed = new Set(origins);
  for (let start = origins.indexOf(-1); start >= 0; ) {
    let end = start;
    while (origins[end] === -1) end++;
    const first = (origins[start - 1] ?? -1) + 1;
    const gap = Array.from({ length: end - start }, (_, offset) => first + offset);
    if (first + gap.length === (origins[end] ?? older.length) && !gap.some((index) => claimed.has(index))) {
      for (const [offset, index] of gap.entries()) {
        origins[start + offset] = index;
        claimed.add(index);
      }
    }
    start = origins.indexOf(-1, end);
  }
  return origins;
}

/** Numbers, piled up by the value that each stands for. */
class Piles {
  /** @type {Map<string, number[]>} */
  #piles = new Map();

  /**
   * @param {Value} value
   * @param {number} number
   */
  put(value, number) {
    const text = JSON.stringify(value);
    const pile = this.#piles.get(text) ?? [];
    pile.push(number);
    this.#piles.set(text, pile);
  }

  /** @param {Value} value */
  take(value) {
    return this.#piles.get(JSON.stringify(value))?.pop();
  }

  get size() {
    return this.#piles.size;
  }
}

/** Gives each item of one list a key that stays with it. */
export class Items {
  /** In the list's order. @type {string[]} */
  keys = [];
  /** @type {Value[]} */
  #items = [];
  #removed = new Piles();
  /** @type {Value[] | undefined} */
  #defaults;
  /** What each item that came from the default list was there, by its key. @type {Map<string, Value>} */
  #originals = new Map();

  /**
   * @param {Value[]} items
   * @param {Value[]} defaults
   */
  follow(items, defaults) {
    if (items === this.#items && defaults === this.#defaults) return;
    const origins = correspond(this.#items, items);
    const kept = new Set(origins);
    const keys = origins.map(
      (origin, index) => this.keys[origin] ?? `#${this.#removed.take(items[index]) ?? ++lastKey}`,
    );
    if (this.#removed.size > MOST_REMOVED) this.#removed = new Piles();
    for (const [index, item] of this.#items.entries()) {
      if (!kept.has(index)) this.#removed.put(item, Number(this.keys[index].slice(1)));
    }
    this.keys = keys;
    this.#items = items;

    if (!same(defaults, this.#defaults)) {
      this.#originals = new Map(
        correspond(defaults, items).map((origin, index) => [keys[index], defaults[origin]]),
      );
    }
    this.#defaults = defaults;
    for (const [index, item] of defaults.entries()) {
      if (same(item, items[index])) this.#originals.set(keys[index], item);
    }
  }

  /**
   * @param {string} key
   * @returns {Value} Nothing for an item that was added.
   */
  original(key) {
    return this.#originals.get(key);
  }
}
