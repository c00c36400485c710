// Finds, by the schema's annotations, the values that can be handled on the picture.

import { applies, itemOf, join, members } from "../state/tree.js";

/** @import { Schema, Value } from "../types.js" */

/** @typedef {{path: string, schema: Schema, value: Value}} Part */

/**
 * A position, with whichever of a radius, a size and an angle stand beside it.
 * @typedef {object} Body
 * @property {string} path What selecting it selects: the list item that it is in, or else the position.
 * @property {{list: string, index: number}} [item]
 * @property {Part} position
 * @property {Part} [radius]
 * @property {Part} [size]
 * @property {Part} [angle]
 */

/**
 * @param {Schema} schema
 * @returns {boolean}
 */
function hasPosition(schema) {
  const inner = [...Object.values(schema.properties ?? {}), ...(schema.items ? [schema.items] : [])];
  return schema["x-handle"] === "position" || inner.some(hasPosition);
}

/**
 * @param {Part} part
 * @param {(list: string, length: number) => Iterable<number>} pick The items of a list to look at.
 * @param {Body["item"]} [item]
 * @returns {Body[]}
 */
export function bodiesIn(part, pick, item) {
  const { path, schema, value } = part;
  if (!hasPosition(schema)) return [];
  if (schema["x-control"] === "list") {
    const each = { ...itemOf(schema), "x-handle": itemOf(schema)["x-handle"] ?? schema["x-handle"] };
    return [...pick(path, value.length)].flatMap((index) =>
      bodiesIn({ path: join(path, index), schema: each, value: value[index] }, pick, { list: path, index }),
    );
  }
  if (schema["x-handle"] === "position") {
    return [{ path: item ? join(item.list, item.index) : path, item, position: part }];
  }
  const parts = members(schema)
    .filter(([, member]) => applies(member, value))
    .map(([name, member]) => ({ path: join(path, name), schema: member, value: value[name] }));
  /** @param {Schema["x-handle"]} handle */
  const find = (handle) => parts.find((each) => each.schema["x-handle"] === handle);
  const extent = { radius: find("radius"), size: find("size"), angle: find("angle") };
  return parts
    .flatMap((each) => bodiesIn(each, pick, item))
    .map((body) => (body.position === find("position") ? { ...body, ...extent } : body));
}

/**
 * The first list that a click on the picture adds to.
 * @param {Schema} schema
 * @param {string} [path]
 * @returns {{path: string, target: string, member: string, schema: Schema} | undefined}
 */
export function placeable(schema, path = "") {
  const target = schema["x-place"];
  if (!target)
    return members(schema).flatMap(([name, member]) => placeable(member, join(path, name)) ?? [])[0];
  const all = members(itemOf(schema));
  const found =
    all.find(([, member]) => member["x-handle"] === "position") ?? all.find(([name]) => name === "position");
  return found && { path, target, member: found[0], schema: found[1] };
}
