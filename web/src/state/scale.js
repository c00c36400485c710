// How a number maps to a place along a slider or a pad.

/** @import { Schema } from "../types.js" */

/** A slider is bent if that brings its default up to this place, so that a generous range stays usable. */
const LOWEST_DEFAULT = 0.2;

/** @type {(value: number, least?: number, most?: number) => number} */
export const clamp = (value, least = 0, most = 1) => Math.min(most, Math.max(least, value));

/** To so many significant digits, unless it is whole. @type {(value: number, digits: number) => number} */
export const rounded = (value, digits) =>
  Number.isInteger(value) ? value : Number(value.toPrecision(digits));

/**
 * `value` on the nearest step, without binary noise in its digits, and within the schema's range.
 * A schema's own steps count from its minimum.
 * @param {number} value
 * @param {Schema} schema
 * @param {number} step For schemas that set none.
 * @param {(steps: number) => number} [round]
 */
export function snap(value, schema, step, round = Math.round) {
  const unit = schema["x-step"] ?? (schema.type === "integer" ? Math.max(1, step) : step);
  const origin = schema["x-step"] ? (schema.minimum ?? 0) : 0;
  const snapped = origin + round((value - origin) / unit) * unit;
  const digits = clamp(6 - Math.floor(Math.log10(unit)), 0, 100);
  return clamp(Number(snapped.toFixed(digits)) || 0, schema.minimum ?? -Infinity, schema.maximum ?? Infinity);
}

/**
 * The largest power of ten that is no more than `size`.
 * @param {number} size
 */
export const decade = (size) => 10 ** Math.floor(Math.log10(size || 1));

export class Scale {
  #schema;
  #bounded;
  /** The power of the place that the value grows with. */
  #bend = 1;

  /** @param {Schema} schema */
  constructor(schema) {
    this.#schema = schema;
    const { minimum = -Infinity, maximum = Infinity } = schema;
    this.#bounded = Number.isFinite(maximum - minimum);
    this.low = this.#bounded ? minimum : 0;
    this.high = this.#bounded ? maximum : 0;
    const share = (schema.default - this.low) / (this.high - this.low);
    if (this.#bounded && this.low >= 0 && share > 0 && share < LOWEST_DEFAULT / 2) {
      this.#bend = Math.log(share) / Math.log(LOWEST_DEFAULT);
    }
  }

  get bent() {
    return this.#bend !== 1;
  }

  /**
   * Gives a number without a range enough room around `value`.
   * @param {number} value
   * @param {boolean} [signed]
   */
  include(value, signed = value < 0) {
    if (this.#bounded || (value >= this.low && value < this.high)) return;
    const least = Math.max(2 * Math.abs(value) || 1, this.#schema.type === "integer" ? 10 : 0);
    this.high = Math.max(this.high, Math.ceil(least / decade(least)) * decade(least));
    this.low = signed || this.low < 0 ? Math.max(-this.high, this.#schema.minimum ?? -Infinity) : 0;
  }

  /**
   * From 0 to 1.
   * @param {number} value
   */
  placeOf(value) {
    const { low, high } = this;
    return ((value - low) / (high - low)) ** (1 / this.#bend) || 0;
  }

  /** @param {number} place */
  valueAt(place) {
    const { low, high } = this;
    if (place <= 0 || place >= 1) return place <= 0 ? low : high;
    return this.round(low + place ** this.#bend * (high - low));
  }

  /** @param {number} value */
  round(value) {
    return snap(value, this.#schema, decade((this.bent ? value : this.high - this.low) / 100));
  }

  /**
   * Where so many presses of an arrow key lead. From between two steps, the first press goes to the next one.
   * @param {number} value
   * @param {number} presses
   */
  nudged(value, presses) {
    const hundredth = this.bent
      ? this.valueAt(this.placeOf(value) + 0.01) - value
      : (this.high - this.low) / 100;
    const step = this.#schema["x-step"] ?? Math.max(this.step ?? 0, decade(hundredth || this.high / 100));
    const stride = this.bent ? Math.max(1, Math.round(hundredth / step)) : 1;
    const leave = presses > 0 ? Math.floor : Math.ceil;
    return snap(value, this.#schema, step, (steps) => leave(Number(steps.toFixed(6))) + presses * stride);
  }

  /** The least change that the schema asks for, if any. */
  get step() {
    return this.#schema["x-step"] ?? (this.#schema.type === "integer" ? 1 : undefined);
  }
}
