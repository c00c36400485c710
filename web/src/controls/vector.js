// A typed value for each component, and a pad where there are two.

import { current } from "../state/params.js";
import { decade, Scale, snap } from "../state/scale.js";
import { status } from "../state/session.js";
import { itemOf, join } from "../state/tree.js";
import { arrow, h } from "../ui/dom.js";
import { draggable, keyed } from "./drag.js";
import { field, named } from "./field.js";
import { numberInput } from "./number.js";

/** @import { Parameter } from "../types.js" */

const AXES = ["x", "y", "z", "w"];

/** @param {Parameter} parameter */
export function vector(parameter) {
  const { path, schema } = parameter;
  const item = itemOf(schema);
  const axes = AXES.slice(0, schema.maxItems);
  const inputs = axes.map((axis, index) => numberInput(named(parameter, axis), item, join(path, index)));
  const components = inputs.map(({ element }, index) => {
    const grip = h("span", { class: "axis", title: "Drag to change" }, axes[index]);
    draggable(grip, join(path, index), (press) => {
      const start = current(path)[index];
      const step = Math.max(new Scale(item).step ?? 0.01, decade(Math.abs(start)) / 100);
      return ({ clientX }) =>
        clientX === press.clientX ? start : snap(start + (clientX - press.clientX) * step, item, step);
    });
    return h("div", { class: "component" }, grip, element);
  });
  const square = axes.length === 2 ? pad(parameter) : null;
  /** @param {number[]} value */
  const show = (value) => {
    for (const [index, input] of inputs.entries()) input.show(value[index]);
    square?.show(value);
  };
  const control = field(parameter, show, square?.element, ...components);
  control.element.classList.toggle("with-pad", square !== null);
  return control;
}

/** @param {Parameter} parameter */
function pad(parameter) {
  const { path, schema } = parameter;
  const scale = new Scale(itemOf(schema));
  const element = h("div", { class: "pad", role: "slider", tabindex: 0, ...named(parameter) }, h("i"));
  // A position on a picture without a world counts from the top; all else has +Y up.
  /** @param {number} place */
  const upright = (place) => (schema["x-handle"] === "position" && !status.value?.view ? place : 1 - place);
  let held = false;

  /** @param {number[]} value */
  function show(value) {
    if (!held) for (const part of value) scale.include(part, true);
    element.setAttribute("aria-valuetext", value.join(", "));
    const [x, y, zero] = [...value, 0].map((part) => scale.placeOf(part));
    const places = { "--x": x, "--y": upright(y), "--zero-x": zero, "--zero-y": upright(zero) };
    for (const [name, place] of Object.entries(places)) element.style.setProperty(name, `${100 * place}%`);
  }

  /** @param {MouseEvent} event */
  function valueAt({ clientX, clientY }) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [scale.valueAt((clientX - left) / width), scale.valueAt(upright((clientY - top) / height))];
  }

  draggable(
    element,
    path,
    () => valueAt,
    (value) => {
      held = value !== undefined;
    },
  );
  const set = keyed(element, path);
  element.addEventListener("keydown", (event) => {
    const way = arrow(event);
    if (!way) return;
    event.preventDefault();
    const step = Math.max(scale.step ?? 0, decade((scale.high - scale.low) / 30));
    const by = [way[0], upright(way[1]) - upright(0)];
    /** @type {number[]} */
    const value = current(path);
    set(value.map((part, axis) => (by[axis] ? snap(part + by[axis] * step, itemOf(schema), step) : part)));
  });
  return { element, show };
}
