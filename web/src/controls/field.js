// What all controls share: their shape, their label and their menu.

import { apiUrl, asCurl } from "../server/http.js";
import { current, reset, set } from "../state/edits.js";
import { settle } from "../state/history.js";
import { effect } from "../state/session.js";
import { join, same } from "../state/tree.js";
import { copy, h, iconButton } from "../ui/dom.js";
import { openMenu, toast } from "../ui/popups.js";

/** @import { Schema, Value } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */

/** @typedef {{name: string, path: string, schema: Schema}} Parameter */

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {(value: Value) => void} show
 * @property {(keys: string[]) => void} reveal Brings the part at a path below it into view.
 */

/**
 * The attributes that name and describe a parameter's input.
 * @param {Parameter} parameter
 * @param {string} [part]
 */
export function named({ name, schema }, part) {
  return {
    "aria-label": part ? `${name} ${part}` : name,
    "aria-description": schema.description || undefined,
  };
}

/**
 * A change that is whole in itself, unlike the steps of a drag.
 * @param {string} path
 * @param {Value} value
 */
export function commit(path, value) {
  set(path, value);
  settle();
}

/**
 * The attributes by which the line under the controls knows what is being pointed at.
 * @param {Parameter} parameter
 */
export const explained = ({ name, schema }) => ({
  "data-name": name,
  "data-description": schema.description ?? "",
});

/** @param {Parameter} parameter */
export function options({ name, path, schema }) {
  const copyAsCurl = async () => {
    await copy(asCurl("PUT", apiUrl(join("params", effect.value, path)), current(path)));
    toast("Copied.");
  };
  // Resetting a list's item would remove it.
  const restore = () => (/(^|\/)\d+$/.test(path) ? commit(path, schema.default) : reset(path));
  const button = iconButton(`Options for ${name}`, "more", () =>
    openMenu(
      button,
      { Reset: restore, "Copy as curl": copyAsCurl },
      h("code", {}, join(effect.value, path)),
      schema.description && h("p", {}, schema.description),
    ),
  );
  button.setAttribute("aria-haspopup", "menu");
  button.classList.add("options");
  return button;
}

/**
 * A parameter's inputs under its caption.
 * @param {Parameter} parameter
 * @param {(value: Value) => void} show
 * @param {Child[]} inputs
 * @returns {Control}
 */
export function field(parameter, show, ...inputs) {
  const element = h(
    "div",
    { class: `field ${parameter.schema["x-control"]}`, ...explained(parameter) },
    h("div", { class: "caption" }, h("span", { class: "name" }, parameter.name), options(parameter)),
    h("div", { class: "inputs" }, ...inputs),
  );
  return {
    element,
    show(value) {
      element.classList.toggle("modified", !same(value, parameter.schema.default));
      show(value);
    },
    reveal: () => element.scrollIntoView({ block: "nearest" }),
  };
}

/**
 * An input that keeps what is being typed, whatever arrives meanwhile, until Enter, Escape or leaving it.
 * @param {HTMLInputElement} input
 * @param {(text: string) => void} enter
 */
export function typed(input, enter) {
  let known = "";
  let typing = false;
  const finish = () => {
    typing = false;
    input.value = known;
  };
  input.addEventListener("input", () => {
    typing = true;
  });
  input.addEventListener("change", () => {
    const text = input.value;
    finish();
    enter(text);
  });
  input.addEventListener("blur", finish);
  input.addEventListener("keydown", ({ key }) => key === "Escape" && finish());
  return {
    element: input,
    /** @param {string} text */
    show(text) {
      known = text;
      if (!typing) input.value = text;
    },
  };
}
