// Making a change again on values that others have changed since.

import { correspond } from "./items.js";
import { isResizable, itemOf, join, same } from "./tree.js";

/** @import { Schema, Value } from "../types.js" */

/**
 * `now` with the change from `from` to `to` made, except where `now` no longer holds what `from` did.
 * @param {Schema} schema
 * @param {{from: Value, to: Value, now: Value}} versions Of a group, `from` and `to` may have only some members.
 * @param {(path: string) => void} spare Hears of each part that is left as it is for that reason.
 * @returns {Value}
 */
export function rebase(schema, { from, to, now }, spare) {
  if (from === undefined || to === undefined || same(from, to)) return now;
  /** @type {(key: string | number, schema: Schema, from: Value, to: Value, now: Value) => Value} */
  const part = (key, schema, from, to, now) =>
    rebase(schema, { from, to, now }, (path) => spare(join(key, path)));

  if (schema.properties) {
    const parts = Object.entries(schema.properties);
    return Object.fromEntries(
      parts.map(([name, member]) => [name, part(name, member, from[name], to[name], now[name])]),
    );
  }
  if (same(now, from)) return to;
  if (same(now, to)) return now;
  if (schema["x-control"] !== "list" || !Array.isArray(from)) {
    spare("");
    return now;
  }
  /** @type {Value[]} */
  const items = now;
  if (!isResizable(schema)) return items.map((item, at) => part(at, itemOf(schema), from[at], to[at], item));

  const [toOrigins, nowOrigins] = [correspond(from, to), correspond(from, items)];
  const toIndices = new Map(toOrigins.map((origin, index) => [origin, index]));
  const present = new Set(nowOrigins);
  // What the change adds goes after the nearest item before it that is still there; -1 is the list's start.
  /** @type {Map<number, Value[]>} */
  const added = new Map();
  let anchor = -1;
  for (const [index, origin] of toOrigins.entries()) {
    if (origin < 0) {
      if (!added.has(anchor)) added.set(anchor, []);
      added.get(anchor)?.push(to[index]);
    } else if (present.has(origin)) anchor = origin;
  }
  const rest = items.flatMap((item, index) => {
    const origin = nowOrigins[index];
    if (origin < 0) return [item];
    const toIndex = toIndices.get(origin);
    if (toIndex !== undefined) {
      return [part(index, itemOf(schema), from[origin], to[toIndex], item), ...(added.get(origin) ?? [])];
    }
    if (same(item, from[origin])) return [];
    spare(String(index));
    return [item];
  });
  return [...(added.get(-1) ?? []), ...rest];
}
