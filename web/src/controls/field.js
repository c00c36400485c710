// What all controls share: their shape, their label and their menu.

import { linkActions, links } from "../live/links.js";
import { apiUrl, asCurl } from "../server/http.js";
import { may } from "../state/access.js";
import { reset } from "../state/edits.js";
import { current, declared, fullPathOf } from "../state/params.js";
import { join, same } from "../state/tree.js";
import { Removed } from "../state/updates.js";
import { copy, h, iconButton } from "../ui/dom.js";
import { openMenu, toast } from "../ui/popups.js";

/** @import { Parameter, Value } from "../types.js" */
/** @import { Child } from "../ui/dom.js" */

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {(value: Value) => void} show
 * @property {(keys: string[]) => void} reveal Brings the part at a path below it into view.
 * @property {(words: string[]) => void} [search] Hides its parts that do not match.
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
    if (current(path) === undefined) throw new Removed();
    await copy(asCurl("PUT", apiUrl(join("params", fullPathOf(path))), current(path)));
    toast("Copied.");
  };
  const button = iconButton(`Options for ${name}`, "more", () =>
    openMenu(
      button,
      { Reset: () => reset(path), ...linkActions({ name, path, schema }), "Copy as curl": copyAsCurl },
      h("code", {}, fullPathOf(path)),
      schema.description && h("p", {}, schema.description),
    ),
  );
  button.setAttribute("aria-haspopup", "menu");
  button.classList.add("options");
  button.hidden = !may(join("params", path));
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
    links(parameter),
  );
  return {
    element,
    show(value) {
      element.classList.toggle("modified", !same(value, declared(parameter.path).initial));
      show(value);
    },
    reveal: () => element.scrollIntoView({ block: "nearest" }),
  };
}

/** Half-typed text by address. It outlives the controls, which a switch or a new schema replaces. @type {Map<string, string>} */
const drafts = new Map();

/**
 * An input that keeps what is being typed, whatever arrives meanwhile, until Enter, Escape or leaving it.
 * @param {HTMLInputElement} input
 * @param {string} address
 * @param {(text: string) => void} enter
 */
export function typed(input, address, enter) {
  let known = "";
  const isTyping = () => input.classList.contains("typing");
  const abandon = () => {
    drafts.delete(address);
    input.classList.remove("typing");
    input.value = known;
  };
  // A field that is taken away under the user's hands has not been finished with, and is gone only after its events.
  const finish = () =>
    queueMicrotask(() => {
      if (!input.isConnected || !isTyping()) return;
      const text = input.value;
      abandon();
      enter(text);
    });
  input.value = drafts.get(address) ?? "";
  input.classList.toggle("typing", drafts.has(address));
  input.addEventListener("input", () => {
    drafts.set(address, input.value);
    input.classList.add("typing");
  });
  // A draft that has come back is no change to the browser.
  for (const type of ["change", "blur"]) input.addEventListener(type, finish);
  input.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Escape") abandon();
    else if (key === "Enter" && !isComposing) finish();
  });
  return {
    element: input,
    isTyping,
    abandon,
    /** @param {string} text */
    show(text) {
      known = text;
      if (!isTyping()) input.value = text;
    },
  };
}
