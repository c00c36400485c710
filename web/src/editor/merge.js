// Joining two sets of changes to one text. jsdiff finds them, and CodeMirror rebases the one on the other.

import { ChangeSet, diffLines, diffWordsWithSpace, Text } from "./libraries.js";

/** @typedef {{from: number, to: number, insert: string}} Change */
/** @typedef {"mine" | "theirs" | "both"} Keep */

/** Texts that differ in more lines or words than this count as rewritten, since comparing them would be slow. */
const MOST_DIFFERENCES = 2000;

/**
 * @param {(a: string, b: string, options: {maxEditLength: number}) => import("diff").Change[] | undefined} diff
 * @param {string} before
 * @param {string} after
 */
function differences(diff, before, after) {
  const parts = diff(before, after, { maxEditLength: MOST_DIFFERENCES });
  if (!parts) return [{ from: 0, to: before.length, insert: after }];
  /** @type {Change[]} */
  const changes = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    if ((added || removed) && changes.at(-1)?.to !== at) changes.push({ from: at, to: at, insert: "" });
    if (added) changes[changes.length - 1].insert += value;
    else at += value.length;
    if (removed) changes[changes.length - 1].to = at;
  }
  return changes;
}

/** @param {string} text */
const linesOf = (text) => text.split("\n").slice(0, -1);

/**
 * The runs of whole lines that differ. Each text is given one more line end, so that its last line is like any other.
 * @param {string} before
 * @param {string} after
 */
export const hunks = (before, after) =>
  differences(diffLines, `${before}\n`, `${after}\n`).map((change) => ({
    ...change,
    removed: linesOf(`${before}\n`.slice(change.from, change.to)),
    added: linesOf(change.insert),
  }));

/**
 * @param {string} text
 * @param {import("@codemirror/state").ChangeSpec} changes At the places that `hunks` gives.
 */
export const patched = (text, changes) =>
  ChangeSet.of(changes, text.length + 1)
    .apply(Text.of(`${text}\n`.split("\n")))
    .toString()
    .slice(0, -1);

/**
 * The least words to replace to make one text of another, so that the cursor and the steps to undo keep their places.
 * @param {string} before
 * @param {string} after
 */
export function changesBetween(before, after) {
  const words = differences(diffLines, before, after).flatMap(({ from, to, insert }) =>
    differences(diffWordsWithSpace, before.slice(from, to), insert).map((word) => ({
      from: from + word.from,
      to: from + word.to,
      insert: word.insert,
    })),
  );
  return ChangeSet.of(words, before.length);
}

/**
 * Whether `end` has all the changes that lead from `start` to `middle`.
 * @param {string} start
 * @param {string} middle
 * @param {string} end
 */
export function liesBetween(start, middle, end) {
  /** @type {(a: string, b: string) => number} */
  const distance = (a, b) => hunks(a, b).flatMap(({ removed, added }) => [...removed, ...added]).length;
  return distance(start, middle) + distance(middle, end) <= distance(start, end);
}

/** @type {(a: Change, b: Change) => boolean} */
const isSame = (a, b) => a.from === b.from && a.to === b.to && a.insert === b.insert;

/** @type {(change: Change, others: Change[]) => boolean} */
const clashes = (change, others) =>
  others.some((other) => change.from < other.to && other.from < change.to && !isSame(change, other));

/**
 * @param {string} mine
 * @param {string} base What both grew from.
 * @param {string} theirs
 * @param {Keep} [keep] Whose change stays where both changed the same line. Neighbouring lines never clash.
 * @returns {{text: string, base: string, conflicts: Change[]}} The conflicts are their changes that were left out,
 *   at their places in `text`. `base` has taken in all the others.
 */
export function merge(mine, base, theirs, keep = "mine") {
  const [ours, others] = [hunks(base, mine), hunks(base, theirs)];
  const left = others.filter((change) => keep === "mine" && clashes(change, ours));
  const taken = others.filter((change) => !left.includes(change));
  const kept = ours.filter(
    (change) =>
      !taken.some((other) => isSame(change, other)) && !(keep === "theirs" && clashes(change, taken)),
  );
  const [first, second] = [kept, taken].map((changes) => ChangeSet.of(changes, base.length + 1));
  const both = first.compose(second.map(first));
  return {
    text: patched(base, both),
    base: patched(base, second),
    conflicts: left.map(({ from, to, insert }) => ({
      from: both.mapPos(from, -1),
      to: both.mapPos(to, 1),
      insert,
    })),
  };
}
