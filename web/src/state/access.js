// What this panel may change. Under `--controls-only` the owner can list that, and the rest is left off the panel.

import { latest } from "../server/socket.js";
import { join, members, segments } from "./tree.js";

/** @import { Schema } from "../types.js" */

/** API paths, each with all that lies under it. */
export const allowed = latest("hello", ({ visitors_may = [""] }) => visitors_may, [""]);

/** @type {(path: string, ancestor: string) => boolean} */
const isWithin = (path, ancestor) => segments(ancestor).every((part, at) => part === segments(path)[at]);

/** @param {string} path An API path, such as `active` or `params/cut/gloss`. */
export const may = (path) => allowed.value.some((each) => isWithin(path, each));

/** Whether anything at or under an API path may be changed. @param {string} path */
export const maySome = (path) => may(path) || allowed.value.some((each) => isWithin(each, path));

/**
 * Leaves an element off the panel unless an API path may be changed. For one that lasts as long as the page.
 * @template {HTMLElement} Part
 * @param {Part} element
 * @param {string} path
 */
export function needing(element, path) {
  allowed.watch(() => element.classList.toggle("forbidden", !may(path)));
  return element;
}

/**
 * A group's schema, less the members that may not be changed. A list or a vector goes whole.
 * @param {Schema} schema
 * @param {string} path Its API path.
 * @returns {Schema}
 */
export function changeable(schema, path) {
  if (may(path)) return schema;
  const kept = members(schema).flatMap(([name, member]) => {
    const part = changeable(member, join(path, name));
    return may(join(path, name)) || members(part).length > 0 ? [[name, part]] : [];
  });
  return { ...schema, properties: Object.fromEntries(kept) };
}
