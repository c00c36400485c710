// What a control gains by drivers and mappings: entries in its menu, and a line under it that says what moves it.

import { may } from "../state/access.js";
import { drive, drivers } from "../state/drivers.js";
import { effectOf, fullPathOf, paramsOf, pathOf } from "../state/params.js";
import { Scale } from "../state/scale.js";
import { controlsOnly } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { changed, valueAt } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { askForDriver } from "./drive.js";
import { learn } from "./learn.js";
import { driven, driversAt, mappings } from "./state.js";

/** @import { Parameter, Value } from "../types.js" */

const DRIVABLE = ["number", "vector", "color"];
const MAPPABLE = [...DRIVABLE, "toggle", "choice"];

/** @type {WeakMap<Element, Parameter>} */
const parameters = new WeakMap();
/** By effect: its values as its drivers leave them. @type {Record<string, Value>} */
let now = {};

/** @param {string} address */
const mayDrive = (address) => may(`drivers/${fullPathOf(address)}`);

/**
 * By their labels.
 * @param {Parameter} parameter
 */
export function linkActions(parameter) {
  const { name, path: address, schema } = parameter;
  const [control, active] = [schema["x-control"], driversAt(address)];
  /** @type {Record<string, () => unknown>} */
  const actions = {};
  if (!mayDrive(address)) return actions;
  if (DRIVABLE.includes(control) && !schema["x-resets"]) actions["Drive…"] = () => askForDriver(parameter);
  if (active.length > 0) actions["Stop driving"] = () => drive(effectOf(address), active[0].path);
  if (MAPPABLE.includes(control) && !controlsOnly.value)
    actions["Learn…"] = () => learn(name, { to: `params/${fullPathOf(address)}` });
  return actions;
}

/**
 * Hidden while nothing but the user moves the parameter.
 * @param {Parameter} parameter
 */
export function links(parameter) {
  const line = h("p", { class: "links" });
  parameters.set(line, parameter);
  showLinks(line, parameter);
  return line;
}

/**
 * @param {HTMLElement} line
 * @param {Parameter} parameter
 */
function showLinks(line, parameter) {
  const formulas = driversAt(parameter.path).flatMap(({ formulas }) => formulas);
  const target = `params/${fullPathOf(parameter.path)}`;
  const knobs = mappings.value.filter(({ to }) => to === target).map(({ from }) => h("code", {}, from));
  line.replaceChildren(...knobs);
  if (formulas.length > 0) {
    const text = [...new Set(formulas)].join(", ");
    const onclick = () => askForDriver(parameter);
    line.append(
      h("button", { title: text, disabled: !mayDrive(parameter.path), onclick }, text),
      h("output", { "aria-label": `${parameter.name} now`, "aria-live": "off" }),
    );
    showNow(line, parameter);
  }
  line.classList.toggle("driven", formulas.length > 0);
  line.hidden = line.childElementCount === 0;
}

/**
 * @param {HTMLElement} line
 * @param {Parameter} parameter
 */
function showNow(line, { path: address, schema }) {
  const value = valueAt(now[effectOf(address)], pathOf(address) ?? "");
  /** @type {number[]} */
  const parts = [value].flat();
  if (!parts.every(Number.isFinite)) return;
  line.lastElementChild?.replaceChildren(parts.map((part) => Number(part.toPrecision(3))).join(", "));
  if (Number.isFinite((schema.maximum ?? NaN) - (schema.minimum ?? NaN)))
    line.parentElement?.style.setProperty("--now", String(new Scale(schema).placeOf(value)));
}

/**
 * @param {string} selector
 * @param {typeof showLinks} show
 */
function showAll(selector, show) {
  for (const line of document.querySelectorAll(selector)) {
    const parameter = parameters.get(line);
    if (parameter) show(/** @type {HTMLElement} */ (line), parameter);
  }
}

watchAll([drivers, mappings], () => showAll(".links", showLinks));
driven.watch((all) => {
  const each = Object.entries(all).map(([effect, changes]) => [
    effect,
    changed(paramsOf(effect)?.values, changes),
  ]);
  now = Object.fromEntries(each);
  showAll(".links.driven", showNow);
});
