// Effects' schemas and values, kept in step with the server.
//
// The panel names a value by its address: the effect, then the path, with a key in place of each list index, as in
// `cut/holes/#7/radius`. So whatever holds an address keeps its effect and its item, however others switch and shuffle.

import { on } from "../server/socket.js";
import { changeable } from "./access.js";
import { Items, isKey } from "./items.js";
import { effect, status } from "./session.js";
import { Signal } from "./signal.js";
import { changed, itemOf, join, same, segments, valueAt } from "./tree.js";

/** @import { Change, Schema, Value } from "../types.js" */

/**
 * @typedef {object} Params
 * @property {string} effect
 * @property {Schema} schema Less what this panel may not change.
 * @property {Value} values As they are now, part of the way through any fade.
 * @property {Value} destination As they are once it has ended.
 * @property {Value} defaults What a reset gives.
 */

/** What the server last said of each effect. @type {Map<string, Params>} */
const heard = new Map();
/** By the lists' addresses, an outer one before those in it. @type {Map<string, Items>} */
const lists = new Map();

/** The changes that the server has not yet answered, by address. Shown on top, so that a late echo cannot pull a control back. */
export const unanswered = new Signal(/** @type {Change[]} */ ([]));
/** The active effect's. It is published anew when any effect's change. */
export const params = new Signal(/** @type {Params | null} */ (null));
export const isFading = new Signal(false);

/** `heard`, with the unanswered changes. @type {Map<string, Params>} */
let shown = new Map();

/** @param {string} name */
export const paramsOf = (name) => shown.get(name);

/** @param {string} address */
export const effectOf = (address) => segments(address)[0];

/**
 * An address's path within its effect as it stands, unless its item is gone.
 * @param {string} address
 */
export function pathOf(address) {
  const parts = segments(address);
  const steps = parts.slice(1).map((part, index) => {
    const list = join(...parts.slice(0, index + 1));
    return isKey(part) ? (lists.get(list)?.keys.indexOf(part) ?? -1) : part;
  });
  return steps.includes(-1) ? undefined : join(...steps);
}

/**
 * An address as the API has it: the effect, then the path.
 * @param {string} address
 */
export const fullPathOf = (address) => join(effectOf(address), pathOf(address) ?? "");

/**
 * @param {Value} tree
 * @param {string} address
 */
function find(tree, address) {
  const path = pathOf(address);
  return path === undefined ? undefined : valueAt(tree, path);
}

/**
 * What is on show.
 * @param {string} address
 */
export const current = (address) => find(shown.get(effectOf(address))?.values, address);

/**
 * What the server is known to have been set to.
 * @param {string} address
 */
export const settled = (address) => find(heard.get(effectOf(address))?.destination, address);

/**
 * The declaration at an address, and what a reset would put there.
 * @param {string} address
 */
export function declared(address) {
  const [name, ...parts] = segments(address);
  let { schema, defaults: initial } = heard.get(name) ?? {};
  let at = name;
  for (const part of parts) {
    schema = schema?.properties ? schema.properties[part] : schema && itemOf(schema);
    initial = isKey(part) ? (lists.get(at)?.original(part) ?? schema?.default) : initial?.[part];
    at = join(at, part);
  }
  return { schema, initial };
}

/**
 * The keys of a list's items, in order.
 * @param {string} list
 */
export function keysOf(list) {
  const items = lists.get(list) ?? new Items();
  lists.set(list, items);
  follow(list, items);
  return items.keys;
}

/**
 * @param {string} list
 * @param {Items} items
 */
function follow(list, items) {
  const [now, { initial }] = [settled(list), declared(list)];
  if (Array.isArray(now)) items.follow(now, initial);
}

function publish() {
  shown = new Map(heard);
  for (const { path: address, value } of unanswered.value) {
    const [before, path] = [shown.get(effectOf(address)), pathOf(address)];
    if (!before || path === undefined) continue;
    shown.set(before.effect, { ...before, values: changed(before.values, [{ path, value }]) });
  }
  const [active, said] = [shown.get(effect.value), heard.get(effect.value)];
  params.set(active ? { ...active } : null);
  isFading.set(said?.values !== said?.destination);
}

/** @param {Params} news */
function hear(news) {
  heard.set(news.effect, news);
  for (const [list, items] of lists) if (effectOf(list) === news.effect) follow(list, items);
  publish();
}

/**
 * Notes changes that this panel has made, if they are to an effect of which the server no longer tells.
 * @param {string} name
 * @param {Change[]} changes
 */
export function assume(name, changes) {
  const before = heard.get(name);
  if (!before || status.value?.running.includes(name)) return;
  const values = changed(before.destination, changes);
  hear({ ...before, values, destination: values });
}

on("schema", ({ effect, schema: whole, values, destination = values, defaults }) => {
  const schema = changeable(whole, join("params", effect));
  // Controls are built anew only for another schema.
  const known = heard.get(effect)?.schema;
  hear({ effect, schema: known && same(known, schema) ? known : schema, values, destination, defaults });
});
on("change", ({ effect, changes, destination }) => {
  const before = heard.get(effect);
  if (!before) return;
  const values = changed(before.values, changes);
  hear({ ...before, values, destination: destination ? changed(before.destination, destination) : values });
});
effect.watch(publish);
unanswered.watch(publish);
