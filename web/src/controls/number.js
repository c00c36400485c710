// A slider with a typed value.

import { set } from "../state/edits.js";
import { settle } from "../state/history.js";
import { h } from "../ui/dom.js";
import { commit, field, named, typed } from "./field.js";
import { Scale } from "./scale.js";

/** @import { Schema } from "../types.js" */
/** @import { Attributes } from "../ui/dom.js" */
/** @import { Parameter } from "./field.js" */

/**
 * @param {Attributes} naming
 * @param {Schema} schema
 * @param {(value: number) => void} enter
 */
export function numberInput(naming, schema, enter) {
  const limits = { min: schema.minimum, max: schema.maximum, step: new Scale(schema).step ?? "any" };
  const input = typed(
    h("input", { type: "number", ...naming, ...limits }),
    (text) => text && enter(Number(text)),
  );
  /** @param {number} value */
  const show = (value) => input.show(String(Number.isInteger(value) ? value : Number(value.toPrecision(6))));
  return { element: input.element, show };
}

/**
 * @param {Attributes} naming
 * @param {Schema} schema
 * @param {(value: number) => void} slide
 */
export function slider(naming, schema, slide) {
  const scale = new Scale(schema);
  const element = h("input", { type: "range", ...naming, step: (!scale.bent && scale.step) || "any" });
  const read = () => (scale.bent ? scale.valueAt(element.valueAsNumber) : scale.round(element.valueAsNumber));
  let held = false;
  let latest = 0;

  /** @param {number} value */
  function show(value) {
    latest = value;
    if (!held) {
      scale.include(value);
      element.min = String(scale.bent ? 0 : scale.low);
      element.max = String(scale.bent ? 1 : scale.high);
      // A thumb that already means this value stays, or small key steps would be rounded away.
      if (read() !== value) element.value = String(scale.bent ? scale.placeOf(value) : value);
    }
    element.setAttribute("aria-valuetext", String(value));
    element.style.setProperty("--filled", `${100 * scale.placeOf(held ? read() : value)}%`);
  }

  element.addEventListener("input", () => slide(read()));
  element.addEventListener("change", settle);
  element.addEventListener("pointerdown", () => {
    held = true;
  });
  for (const type of ["pointerup", "pointercancel", "change", "blur"]) {
    element.addEventListener(type, () => {
      held = false;
      show(latest);
    });
  }
  return { element, show };
}

/** @param {Parameter} parameter */
export function number(parameter) {
  const { path, schema } = parameter;
  const parts = [
    slider(named(parameter), schema, (value) => set(path, value)),
    numberInput(named(parameter), schema, (value) => commit(path, value)),
  ];
  /** @param {number} value */
  const show = (value) => {
    for (const part of parts) part.show(value);
  };
  return field(parameter, show, ...parts.map(({ element }) => element));
}
