// The active effect's schema and values, kept in step with the server.
//
// One update is in flight at a time, and a newer value for a path replaces one that waits, so no backlog forms.
// What is shown is the server's tree with the unanswered values on top, so an echo never fights the hand.

import { Refusal } from "../server/http.js";
import { on, send } from "../server/socket.js";
import { Signal } from "./signal.js";
import { changed, join, same } from "./tree.js";

/** @import { Schema, Value } from "../types.js" */

/**
 * @typedef {object} Update
 * @property {"PUT" | "POST" | "DELETE"} method
 * @property {string} path
 * @property {Value} [value]
 */

/**
 * @typedef {Update & {
 *   id: number,
 *   effect: string,
 *   resolve: (index?: number) => void,
 *   reject: (error: Error) => void,
 * }} Waiting
 */

/** @typedef {{effect: string, schema: Schema, values: Value}} Params */

export const params = new Signal(/** @type {Params | null} */ (null));

/** @type {Params | null} */
let confirmed = null;
/** The first of them is in flight. @type {Waiting[]} */
const queue = [];
let lastId = 0;

/**
 * @param {Update} update
 * @returns {Promise<number | undefined>} The index of the item that a POST added.
 */
export function submit(update) {
  return new Promise((resolve, reject) => {
    const waiting = { ...update, id: ++lastId, effect: confirmed?.effect ?? "", resolve, reject };
    const last = queue.length > 1 ? queue.at(-1) : undefined;
    const replaces = last?.path === update.path && last.effect === waiting.effect;
    if (replaces && last.method === "PUT" && update.method === "PUT") queue.pop()?.resolve();
    if (queue.push(waiting) === 1) sendFirst();
    publish();
  });
}

function sendFirst() {
  if (queue.length === 0) return;
  const { id, method, effect, path, value } = queue[0];
  if (!send({ type: "update", id, method, path: join(effect, path), value })) abandon();
}

function abandon() {
  for (const waiting of queue.splice(0))
    waiting.reject(new Error("The server is gone; the change was not made."));
  publish();
}

/** @param {number | undefined} id */
function answered(id) {
  const waiting = queue[0]?.id === id ? queue.shift() : undefined;
  if (waiting) sendFirst();
  publish();
  return waiting;
}

function publish() {
  const unanswered = queue.filter(({ method, effect }) => method === "PUT" && effect === confirmed?.effect);
  const changes = unanswered.map(({ path, value }) => ({ path, value }));
  params.value = confirmed && { ...confirmed, values: changed(confirmed.values, changes) };
}

on("schema", ({ effect, schema, values }) => {
  const kept = confirmed?.effect === effect && same(confirmed.schema, schema) ? confirmed.schema : schema;
  confirmed = { effect, schema: kept, values };
  publish();
});
on("change", ({ effect, changes }) => {
  if (confirmed?.effect !== effect) return;
  confirmed = { ...confirmed, values: changed(confirmed.values, changes) };
  publish();
});
on("status", ({ effect }) => {
  if (confirmed?.effect === effect) return;
  confirmed = null;
  publish();
});
on("done", ({ id, index }) => answered(id)?.resolve(index));
on("problem", ({ id, problem }) => answered(id)?.reject(new Refusal(problem)));
on("close", abandon);
