// Finds, by the schema's annotations, the values that can be handled on the picture.

import { keysOf } from "../state/params.js";
import { applies, isResizable, itemOf, join, members } from "../state/tree.js";

/** @import { Schema, Value } from "../types.js" */

/** @typedef {{path: string, schema: Schema, value: Value}} Part Its path is an address. */

/**
 * A position, with whichever other handles stand beside it.
 * @typedef {object} Body
 * @property {string} path What selecting it selects: the list item that it is in, or else the position.
 * @property {string} [item] The list item that it is in, if that can be removed.
 * @property {boolean} [isListed]
 * @property {Part} position
 * @property {Part} [radius]
 * @property {Part} [size]
 * @property {Part} [width]
 * @property {Part} [angle]
 * @property {Part} [velocity]
 */

const BESIDE = /** @type {const} */ (["radius", "size", "width", "angle", "velocity"]);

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
 * @returns {Body[]}
 */
export function bodiesIn(part, pick) {
  const { path, schema, value } = part;
  if (!hasPosition(schema)) return [];
  if (schema["x-control"] === "list") {
    const each = { ...itemOf(schema), "x-handle": itemOf(schema)["x-handle"] ?? schema["x-handle"] };
    const keys = isResizable(schema) ? keysOf(path) : null;
    return [...pick(path, value.length)].flatMap((index) => {
      const item = join(path, keys?.[index] ?? index);
      const inner = bodiesIn({ path: item, schema: each, value: value[index] }, pick);
      return inner.map((body) =>
        body.isListed ? body : { ...body, path: item, item: keys ? item : undefined, isListed: true },
      );
    });
  }
  if (schema["x-handle"] === "position") return [{ path, position: part }];
  const parts = members(schema)
    .filter(([, member]) => applies(member, value))
    .map(([name, member]) => ({ path: join(path, name), schema: member, value: value[name] }));
  /** @param {Schema["x-handle"]} handle */
  const find = (handle) => parts.find((each) => each.schema["x-handle"] === handle);
  const extent = Object.fromEntries(BESIDE.map((handle) => [handle, find(handle)]));
  return parts
    .flatMap((each) => bodiesIn(each, pick))
    .map((body) => (body.position === find("position") ? { ...body, ...extent } : body));
}

/**
 * The first list that a click on the picture adds to.
 * @param {Schema} schema
 * @param {string} path
 * @returns {{path: string, target: string, member: string, schema: Schema} | undefined}
 */
export function placeable(schema, path) {
  const target = schema["x-place"];
  if (!target)
    return members(schema).flatMap(([name, member]) => placeable(member, join(path, name)) ?? [])[0];
  const all = members(itemOf(schema));
  const found =
    all.find(([, member]) => member["x-handle"] === "position") ?? all.find(([name]) => name === "position");
  return found && { path, target, member: found[0], schema: found[1] };
}
