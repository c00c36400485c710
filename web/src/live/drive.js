// The question that sets a parameter's driver.

import { drive } from "../state/drivers.js";
import { current, effectOf, pathOf } from "../state/params.js";
import { itemOf } from "../state/tree.js";
import { Removed } from "../state/updates.js";
import { h, PLAIN_TEXT } from "../ui/dom.js";
import { ask } from "../ui/popups.js";
import { driversAt } from "./state.js";

/** @import { Parameter, Schema } from "../types.js" */

/**
 * Formulas to start from, which move a value by a part of its size and keep it in its range.
 * @param {Schema} schema
 * @param {number} value
 */
function readyMade({ minimum = -Infinity, maximum = Infinity }, value) {
  const span = maximum - minimum;
  const size = Number.isFinite(span) ? Math.min(span / 2, Math.abs(value) || span / 4) : Math.abs(value) || 1;
  const reach = Number(size.toPrecision(2));
  const away = value + reach > maximum ? "-" : "+";
  return {
    Bass: `value ${away} ${reach} * audio.bass`,
    Loudness: `value ${away} ${reach} * audio.level`,
    Hits: `value ${away} ${reach} * audio.onset`,
    Beat: `value ${away} ${reach} * pow(1 - beat.phase, 3)`,
    Wave: `value + ${reach / 2} * sin(time)`,
    Wander: `value + ${reach} * (noise(time) - 0.5)`,
    Sweep: Number.isFinite(span) ? `${minimum} + ${span} * fract(time / 10)` : `value + ${reach} * time`,
  };
}

/** @param {Parameter} parameter */
export function askForDriver({ name, path: address, schema }) {
  /** @type {number[]} */
  const values = [current(address)].flat();
  const isVector = schema["x-control"] !== "number";
  const parts = schema["x-control"] === "color" ? "rgba" : "xyzw";
  const fields = values.map((_, index) => {
    const written = driversAt(address).find(({ part }) => part === index || part === "")?.formulas;
    return h("input", {
      "aria-label": isVector ? `Formula for ${parts[index]}` : "Formula",
      value: Array.isArray(written) ? written[index] : written,
      placeholder: "value",
      ...PLAIN_TEXT,
    });
  });
  const offers = values.map((value) => Object.entries(readyMade(isVector ? itemOf(schema) : schema, value)));
  const buttons = offers[0].map(([label], choice) => {
    const onclick = () => {
      for (const [index, field] of fields.entries()) field.value = offers[index][choice][1];
    };
    return h("button", { onclick }, label);
  });

  async function start() {
    const path = pathOf(address);
    if (path === undefined) throw new Removed();
    const formulas = fields.map((field) => field.value.trim() || "value");
    await drive(effectOf(address), path, isVector ? formulas : formulas[0]);
  }

  const rows = fields.map((field, index) =>
    h("label", { class: "formula" }, isVector && parts[index], field),
  );
  const names =
    "value, time, audio.level .bass .mid .high .onset, beat.phase .count .bpm, and other parameters";
  ask(
    `Drive ${name}`,
    "Drive",
    start,
    ...rows,
    h("div", { class: "offers" }, ...buttons),
    h("p", { class: "note" }, names),
  );
}
