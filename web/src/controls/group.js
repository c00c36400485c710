// An object's members, side by side or under a heading that folds.

import { declared } from "../state/params.js";
import { applies, join, members } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { explained, options } from "./field.js";

/** @import { Parameter, Schema, Value } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Control } from "./field.js" */

/** @typedef {(parameter: Parameter) => Control} Build */

/** Outlives the controls, which each new schema replaces. @type {Set<string>} */
const folded = new Set();

/**
 * The words of a search that a parameter's own name and description leave to be found in its parts.
 * @param {string[]} words
 * @param {string} name
 * @param {Schema} schema
 */
function unmatched(words, name, schema) {
  const text = `${name} ${schema.description ?? ""}`.toLowerCase();
  return words.filter((word) => !text.includes(word));
}

/**
 * @param {string[]} words
 * @param {Schema} schema
 * @returns {boolean} Whether some part of it has them all.
 */
export function hasMatch(words, schema) {
  const parts = members(schema.items ?? schema);
  return words.length === 0 || parts.some(([name, part]) => hasMatch(unmatched(words, name, part), part));
}

/**
 * @param {Parameter} parameter
 * @param {Build} build
 * @returns {Control}
 */
export function grid({ path, schema }, build) {
  const parts = members(schema).map(([name, member]) => ({
    name,
    member,
    control: build({ name, path: join(path, name), schema: member }),
  }));
  /** @type {Value} */
  let shown;
  /** @type {Value} */
  let shownInitial;
  return {
    element: h("div", { class: "grid" }, ...parts.map(({ control }) => control.element)),
    show(value) {
      const { initial } = declared(path);
      for (const { name, member, control } of parts) {
        control.element.hidden = !applies(member, value);
        if (value[name] !== shown?.[name] || initial !== shownInitial) control.show(value[name]);
      }
      [shown, shownInitial] = [value, initial];
    },
    search(words) {
      for (const { name, member, control } of parts) {
        const rest = unmatched(words, name, member);
        control.element.classList.toggle("unmatched", !hasMatch(rest, member));
        control.search?.(rest);
      }
    },
    reveal: ([key, ...rest]) => parts.find(({ name }) => name === key)?.control.reveal(rest),
  };
}

/**
 * @param {Parameter} parameter
 * @param {HTMLElement} body
 * @param {Child[]} tools
 */
export function section(parameter, body, ...tools) {
  const key = parameter.path;
  /** @param {boolean} open */
  const unfold = (open) => {
    if (open) folded.delete(key);
    else folded.add(key);
    body.classList.toggle("folded", !open);
    heading.setAttribute("aria-expanded", String(open));
  };
  const onclick = () => unfold(folded.has(key));
  const heading = h("button", { onclick }, icon("down"), h("span", { class: "name" }, parameter.name));
  unfold(!folded.has(key));
  const top = h("div", { class: "heading", ...explained(parameter) }, heading, ...tools, options(parameter));
  return {
    element: h("div", { class: "section", role: "group", "aria-label": parameter.name }, top, body),
    unfold,
  };
}

/**
 * @param {Parameter} parameter
 * @param {Build} build
 * @returns {Control}
 */
export function group(parameter, build) {
  const body = grid(parameter, build);
  const { element, unfold } = section(parameter, body.element);
  return {
    element,
    show: body.show,
    search: body.search,
    reveal(keys) {
      unfold(true);
      body.reveal(keys);
    },
  };
}
