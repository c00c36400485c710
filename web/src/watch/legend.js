// A legend in words and colours.

import { clamp, rounded } from "../state/scale.js";
import { h } from "../ui/dom.js";

/** @import { Legend, Located } from "../types.js" */

/**
 * @param {number | string | boolean} value
 * @param {number} [precision]
 */
export function digits(value, precision = 3) {
  if (typeof value !== "number") return String(value);
  const isLong = Math.abs(value) >= 1e7 || (value !== 0 && Math.abs(value) < 1e-4);
  if (isLong) return value.toExponential(precision - 1).replace("-", "−");
  return String(rounded(value, precision)).replace("-", "−");
}

/** The code at a location. @param {Partial<Located>} location */
export const codeAt = ({ source = "", column = 1, length = 0 }) =>
  [...source].slice(column - 1, column - 1 + length).join("");

/** @param {Legend} legend */
export function rangeOf({ range, pass }) {
  if (!range) return pass ? "no finite value" : "never runs";
  const [least, most] = range.map((end) => digits(end));
  return least === most ? least : `${least} to ${most}`;
}

/** The scale from end to end, and each mark that the picture has. @param {Legend} legend */
export function key({ range, scale: [low, high], palette, nan, infinite, unreached }) {
  const ramp = h("i", { class: `ramp ${palette}` });
  ramp.style.setProperty("--zero", `${100 * clamp(low / (low - high))}%`);
  const marks = /** @type {const} */ ([
    [nan, "nan", "NaN"],
    [infinite, "infinite", "Infinite"],
    [unreached, "unreached", "Never reached"],
  ]);
  return [
    range && h("span", {}, digits(low), ramp, digits(high), palette === "logarithmic" && " log"),
    ...marks.map(([count, kind, label]) => count > 0 && h("span", {}, h("i", { class: kind }), label)),
  ].filter((part) => part instanceof HTMLElement);
}
