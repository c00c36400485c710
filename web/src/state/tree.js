// Paths into values and schemas. A tree is never changed in place, so `===` tells what needs redrawing.

/** @import { Change, Schema, Value } from "../types.js" */

/** @param {string} path */
export const segments = (path) => (path ? path.split("/") : []);

/** @param {(string | number)[]} parts */
export const join = (...parts) => parts.filter((part) => part !== "").join("/");

/**
 * @param {Value} a
 * @param {Value} b
 */
export const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/**
 * @param {Value} tree
 * @param {string} path
 * @returns {Value}
 */
export const valueAt = (tree, path) => segments(path).reduce((node, key) => node?.[key], tree);

/**
 * A tree with the changes made, which shares all else with the old one. Changes to parents that are gone are left out.
 * @param {Value} tree
 * @param {Change[]} changes
 */
export function changed(tree, changes) {
  const copies = new Set();
  /** @type {(node: Value, keys: string[], value: Value) => Value} */
  const put = (node, [key, ...rest], value) => {
    if (key === undefined) return value;
    if (typeof node !== "object" || (rest.length > 0 && node[key] === undefined)) return node;
    const copy = copies.has(node) ? node : Array.isArray(node) ? [...node] : { ...node };
    copies.add(copy);
    copy[key] = put(node[key], rest, value);
    return copy;
  };
  return changes.reduce((node, { path, value }) => put(node, segments(path), value), tree);
}

/** @param {Value} value */
export const isGroup = (value) => typeof value === "object" && !Array.isArray(value);

/**
 * All in a value that is not a group. A list counts as one.
 * @param {Value} value
 * @param {string} [path] Where the value is.
 * @returns {Change[]}
 */
export function leaves(value, path = "") {
  if (!isGroup(value)) return [{ path, value }];
  return Object.entries(value).flatMap(([name, member]) => leaves(member, join(path, name)));
}

/**
 * The parts of a value that a merge patch names.
 * @param {Value} value
 * @param {Value} patch
 * @returns {Value}
 */
export function namedIn(value, patch) {
  if (!isGroup(patch)) return value;
  return Object.fromEntries(Object.keys(patch).map((name) => [name, namedIn(value?.[name], patch[name])]));
}

/**
 * The merge patch that makes one value of another, if they differ.
 * @param {Value} from
 * @param {Value} to
 * @returns {Value}
 */
export function difference(from, to) {
  if (!isGroup(to)) return same(from, to) ? undefined : to;
  const parts = Object.keys(to).map((name) => [name, difference(from?.[name], to[name])]);
  const differing = parts.filter(([, part]) => part !== undefined);
  return differing.length > 0 ? Object.fromEntries(differing) : undefined;
}

/** @param {Schema} schema */
export const members = (schema) => Object.entries(schema.properties ?? {});

/**
 * The schema of a list's or a vector's items.
 * @param {Schema} schema
 */
export const itemOf = (schema) => /** @type {Schema} */ (schema.items);

/**
 * Whether it is a list whose items come and go.
 * @param {Schema} schema
 */
export const isResizable = (schema) => schema["x-control"] === "list" && schema.minItems !== schema.maxItems;

/**
 * Whether a member means anything, given the choices beside it.
 * @param {Schema} schema
 * @param {Value} siblings
 */
export function applies(schema, siblings) {
  return Object.entries(schema["x-when"] ?? {}).every(([name, choices]) => choices.includes(siblings[name]));
}
