// Changes on their way to the server. They take turns, and each is worked out only when its turn has come.

import { isStale } from "../server/http.js";
import { exchange, on, Unanswered } from "../server/socket.js";
import { isKey } from "./items.js";
import { assume, effectOf, pathOf, settled, unanswered } from "./params.js";
import { Signal } from "./signal.js";
import { join, leaves, same, segments, valueAt } from "./tree.js";

/** @import { Change, Value } from "../types.js" */

/**
 * @typedef {object} Turn
 * @property {() => Promise<unknown>} task
 * @property {object} [owner] Its newer turn replaces this one while it waits, so that no backlog forms.
 * @property {Change[]} [changes] By address, to show until it is done.
 */

/**
 * @typedef {object} Update
 * @property {"PUT" | "PATCH" | "POST" | "DELETE"} method
 * @property {string} address
 * @property {Value} [value]
 * @property {Value} [over] What the address must still hold, or the parts of it that matter.
 */

const TRIES = 4;
const SLOW_MS = 1500;

/** The first of them is under way. @type {(Turn & {resolve: () => void, reject: (error: unknown) => void})[]} */
const turns = [];

/** Stops waiting for the turn that is under way. */
let giveUp = () => {};

export const isBusy = new Signal(false);
/** Whether a change has waited for long enough to say so. */
export const isSlow = new Signal(false);

/** The list item that a change was meant for is no longer there. */
export class Removed extends Error {
  constructor() {
    super("That item has been removed.");
  }
}

/**
 * @param {Turn} turn
 * @returns {Promise<void>}
 */
export function inTurn(turn) {
  return new Promise((resolve, reject) => {
    const replaced = turn.owner ? turns.findLastIndex(({ owner }) => owner === turn.owner) : -1;
    if (replaced > 0) turns.splice(replaced, 1)[0].resolve();
    if (turns.push({ ...turn, resolve, reject }) === 1) work();
    publish();
  });
}

async function work() {
  while (turns.length > 0) {
    const { task, resolve, reject } = turns[0];
    const timer = setTimeout(() => isSlow.set(true), SLOW_MS);
    await new Promise((next) => {
      // A plain request may hang for minutes after the line is known to be lost.
      giveUp = () => next(reject(new Unanswered()));
      task().then(resolve, reject).then(next);
    });
    clearTimeout(timer);
    isSlow.set(false);
    turns.shift();
    publish();
  }
}

function publish() {
  unanswered.set(turns.flatMap(({ changes }) => changes ?? []));
  isBusy.set(turns.length > 0);
}

/**
 * Sends an update, on condition that the server has not moved on in any way that would make it miss its aim.
 * If it has, the news comes before the refusal, and the update is worked out again.
 * @param {() => Update | undefined} plan
 */
export async function write(plan) {
  /** What tells the item from its neighbours: all of it, less what others turn out to be changing. @type {Change[] | undefined} */
  let marks;
  for (let tries = 1; ; tries++) {
    const update = plan();
    if (!update) return;
    const { method, address, value, over } = update;
    const path = pathOf(address);
    if (path === undefined) throw new Removed();

    const parts = segments(address);
    const item = join(...parts.slice(0, 1 + parts.findIndex((part, index) => index > 0 && isKey(part))));
    const now = item && settled(item);
    marks = item ? (marks ?? leaves(now)).filter((mark) => same(valueAt(now, mark.path), mark.value)) : [];
    const expected = [
      ...marks.map((mark) => ({ ...mark, path: join(pathOf(item) ?? "", mark.path) })),
      ...(over === undefined ? [] : leaves(over, path)),
    ];
    const expect = Object.fromEntries(expected.map(({ path, value }) => [path, value]));
    try {
      const done = await exchange({
        type: "update",
        method,
        path: join(effectOf(address), path),
        value,
        expect,
      });
      if (method === "PUT" || method === "PATCH") assume(effectOf(address), leaves(value, path));
      return done;
    } catch (error) {
      if (!isStale(error) || tries === TRIES) throw error;
    }
  }
}

// What still waits belongs to the same moment as the change in flight, and shares its one message.
on("close", () => {
  for (const { reject } of turns.splice(1)) reject(new Unanswered());
  giveUp();
});
