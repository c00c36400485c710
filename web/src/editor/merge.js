// Joining two sets of changes to one text, line by line.

import { diff3Merge, diffIndices } from "./libraries.js";

const MINE = "<<<<<<< this editor\n";
const BETWEEN = "=======\n";
const THEIRS = ">>>>>>> on disk\n";
const CONFLICT = new RegExp(`^${MINE}(.*?)^${BETWEEN}(.*?)^${THEIRS}`, "gms");

/**
 * The texts as lines, less those that all of them start and end with, since diffing is slow on long files.
 * @param {string[]} texts
 */
function trimmed(...texts) {
  const all = texts.map((text) => /** @type {string[]} */ (text.match(/[^\n]*\n|[^\n]+/g) ?? []));
  const shortest = Math.min(...all.map(({ length }) => length));
  /** @param {number} index */
  const agree = (index) => all.every((lines) => lines.at(index) === all[0].at(index));
  let [start, end] = [0, 0];
  while (start < shortest && agree(start)) start++;
  while (start + end < shortest && agree(-1 - end)) end++;
  return {
    head: all[0].slice(0, start).join(""),
    middles: all.map((lines) => lines.slice(start, lines.length - end)),
    tail: all[0].slice(all[0].length - end).join(""),
  };
}

/**
 * Where both sides changed the same lines, both versions stay, between markers.
 * @param {string} mine
 * @param {string} base
 * @param {string} theirs
 */
export function merge(mine, base, theirs) {
  if (mine === base || mine === theirs) return theirs;
  if (theirs === base) return mine;
  // The added line end lets a last line compare like any other.
  const { head, middles, tail } = trimmed(`${mine}\n`, `${base}\n`, `${theirs}\n`);
  const [a, o, b] = middles;
  const regions = diff3Merge(a, o, b).flatMap(({ ok, conflict }) =>
    conflict ? [MINE, ...conflict.a, BETWEEN, ...conflict.b, THEIRS] : ok,
  );
  const text = head + regions.join("") + tail;
  return text.endsWith(THEIRS) ? text : text.slice(0, -1);
}

/** @param {string} text */
export const hasConflict = (text) => text.includes(MINE) || text.includes(THEIRS);

/**
 * @param {string} text
 * @param {"mine" | "theirs" | "both"} keep
 */
export const resolved = (text, keep) =>
  text.replace(CONFLICT, (_, mine, theirs) => ({ mine, theirs, both: mine + theirs })[keep]);

/**
 * The least lines to replace to make one text of another, so that the cursor keeps its place.
 * @param {string} before
 * @param {string} after
 */
export function changesBetween(before, after) {
  const { head, middles } = trimmed(before, after);
  const starts = [head.length];
  for (const line of middles[0]) starts.push(starts[starts.length - 1] + line.length);
  return diffIndices(middles[0], middles[1]).map(({ buffer1: [first, count], buffer2Content }) => ({
    from: starts[first],
    to: starts[first + count],
    insert: buffer2Content.join(""),
  }));
}
