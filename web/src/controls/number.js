// A slider with a typed value.

import { commit } from "../state/edits.js";
import { current } from "../state/params.js";
import { rounded, Scale } from "../state/scale.js";
import { arrow, h } from "../ui/dom.js";
import { draggable, keyed } from "./drag.js";
import { field, named, typed } from "./field.js";

/** @import { Parameter, Schema } from "../types.js" */
/** @import { Attributes } from "../ui/dom.js" */

/**
 * @param {Attributes} naming
 * @param {Schema} schema
 * @param {string} address
 */
export function numberInput(naming, schema, address) {
  const scale = new Scale(schema);
  const element = h("input", {
    type: "number",
    ...naming,
    min: schema.minimum,
    max: schema.maximum,
    step: "any",
  });
  const input = typed(element, address, (text) => text && commit(address, Number(text)));
  const set = keyed(element, address);
  element.addEventListener("keydown", (event) => {
    const steps = -(arrow(event)?.[1] ?? 0);
    if (!steps) return;
    event.preventDefault();
    const from = input.isTyping() && element.value ? element.valueAsNumber : current(address);
    input.abandon();
    scale.include(from);
    set(scale.nudged(from, steps));
  });
  /** @param {number} value */
  const show = (value) => input.show(String(rounded(value, 6)));
  return { element, show };
}

/**
 * The input is there for the eye, the keyboard and screen readers. Pointers are followed on the track around it,
 * since browsers move an input's thumb at the first touch, before anyone knows whether that is a scroll.
 * @param {Attributes} naming
 * @param {Schema} schema
 * @param {string} address
 */
export function slider(naming, schema, address) {
  const scale = new Scale(schema);
  const input = h("input", { type: "range", ...naming, step: "any" });
  const element = h("div", { class: "track" }, input);
  let latest = 0;
  /** @type {number | undefined} */
  let held;

  function draw() {
    const value = held ?? latest;
    if (held === undefined) scale.include(value);
    input.min = String(scale.bent ? 0 : scale.low);
    input.max = String(scale.bent ? 1 : scale.high);
    input.value = String(scale.bent ? scale.placeOf(value) : value);
    input.setAttribute("aria-valuetext", String(value));
    input.style.setProperty("--filled", `${100 * scale.placeOf(value)}%`);
  }

  /** @param {PointerEvent} press */
  function begin(press) {
    const { left, width, height } = element.getBoundingClientRect();
    const thumb = height / 2;
    const placeOf = (/** @type {MouseEvent} */ { clientX }) => (clientX - left - thumb / 2) / (width - thumb);
    const start = latest;
    // The thumb is carried by where it was taken, and a press elsewhere brings it there.
    const offset = scale.placeOf(start) - placeOf(press);
    if (Math.abs(offset) * width > thumb / 2)
      return (/** @type {MouseEvent} */ event) => scale.valueAt(placeOf(event));
    return (/** @type {MouseEvent} */ event) =>
      event.clientX === press.clientX ? start : scale.valueAt(placeOf(event) + offset);
  }

  draggable(element, address, begin, (value) => {
    held = value;
    draw();
  });
  const set = keyed(input, address);
  input.addEventListener("input", () =>
    set(scale.bent ? scale.valueAt(input.valueAsNumber) : scale.round(input.valueAsNumber)),
  );
  input.addEventListener("keydown", (event) => {
    const [right, down] = arrow(event) ?? [0, { PageUp: -10, PageDown: 10 }[event.key] ?? 0];
    const value =
      right || down ? scale.nudged(latest, right - down) : { Home: scale.low, End: scale.high }[event.key];
    if (value === undefined) return;
    event.preventDefault();
    set(value);
  });

  /** @param {number} value */
  function show(value) {
    latest = value;
    draw();
  }
  return { element, show };
}

/** @param {Parameter} parameter */
export function number(parameter) {
  const { path, schema } = parameter;
  const parts = [slider, numberInput].map((part) => part(named(parameter), schema, path));
  /** @param {number} value */
  const show = (value) => {
    for (const part of parts) part.show(value);
  };
  return field(parameter, show, ...parts.map(({ element }) => element));
}
