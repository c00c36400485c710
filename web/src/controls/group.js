// An object's members, side by side or under a heading that folds.

import { effect } from "../state/session.js";
import { applies, join, members } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { explained, options } from "./field.js";

/** @import { Value } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Control, Parameter } from "./field.js" */

/** @typedef {(parameter: Parameter) => Control} Build */

/** Outlives the controls, which each new schema replaces. @type {Set<string>} */
const folded = new Set();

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
  // Sections take a whole row, so they come after the plain fields.
  const elements = parts.map(({ control }) => control.element);
  elements.sort((a, b) => Number(a.matches(".section")) - Number(b.matches(".section")));
  /** @type {Value} */
  let shown;
  return {
    element: h("div", { class: "grid" }, ...elements),
    show(value) {
      for (const { name, member, control } of parts) {
        control.element.hidden = !applies(member, value);
        if (value[name] !== shown?.[name]) control.show(value[name]);
      }
      shown = value;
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
  const key = join(effect.value, parameter.path);
  /** @param {boolean} open */
  const unfold = (open) => {
    if (open) folded.delete(key);
    else folded.add(key);
    body.hidden = !open;
    heading.setAttribute("aria-expanded", String(open));
  };
  const onclick = () => unfold(folded.has(key));
  const heading = h(
    "button",
    { type: "button", onclick },
    icon("down"),
    h("span", { class: "name" }, parameter.name),
  );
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
    reveal(keys) {
      unfold(true);
      body.reveal(keys);
    },
  };
}
