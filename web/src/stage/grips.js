// Where each kind of grip sits, and what value dragging it somewhere means. All in the effect's world.

import { decade, snap } from "../state/scale.js";
import { distance } from "./projection.js";

/** @import { Schema, Value } from "../types.js" */
/** @import { Body, Part } from "./bodies.js" */
/** @import { Projection } from "./projection.js" */

/**
 * @typedef {object} Grip
 * @property {string} kind
 * @property {Part} part
 * @property {number[]} at
 * @property {(position: number[]) => Value} valueAt
 * @property {number[]} [away] Its direction from the centre on the screen, for when the two fall together.
 */

/** How far the angle's grip stands off, as a share of the picture's height. */
const LEVER = 0.06;
/** A velocity's arrow shows how far it goes in this many seconds, if that is a handy length. */
const ARROW_SECONDS = 0.25;
const LONGEST_ARROW = 0.3;

/**
 * A value with no more digits than a pointer can mean.
 * @param {number} value
 * @param {Schema} schema Its own, or its vector's.
 * @param {number} height What the picture's height spans.
 */
export const tidy = (value, schema, height) => snap(value, schema.items ?? schema, decade(height / 1000));

/**
 * @param {number[]} offset
 * @param {number} degrees
 */
function turned([x, y, ...rest], degrees) {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [x * cos - y * sin, x * sin + y * cos, ...rest];
}

/** @param {number[]} offset */
const bearing = ([x, y]) => (Math.atan2(y, x) * 180) / Math.PI;

/**
 * @param {number[]} vector
 * @param {number} factor
 */
const scaled = (vector, factor) => vector.map((part) => part * factor);

/** A body as it is seen: its grips, and the lines between them. */
export class Figure {
  #body;
  #view;
  #nearest;
  /** @type {number[]} */
  #centre;
  /** What the picture's height spans there. */
  #height;
  /** The position's comes first. @type {Grip[]} */
  grips = [];
  /** SVG path data, in the picture's units. */
  outline = "";

  /**
   * @param {Body} body
   * @param {Projection} view
   * @param {number} nearest How close to the centre a grip may be, as a share of the picture's height.
   */
  constructor(body, view, nearest) {
    const { position, radius, size, width, angle, velocity } = body;
    this.#body = body;
    this.#view = view;
    this.#centre = position.value;
    this.#height = view.heightAt(this.#centre);
    this.#nearest = nearest * this.#height;
    const valueAt = (/** @type {number[]} */ to) => to.map((part) => this.#tidy(part, position));
    this.grips.push({ kind: "position", part: position, at: this.#centre, valueAt });
    // Where grips crowd, the later ones give way, and those that point somewhere are the worst to displace.
    if (angle) this.#addAngle(angle);
    if (velocity) this.#addVelocity(velocity);
    if (radius) this.#addRadius(radius);
    if (size) this.#addSize(size);
    if (width) this.#addWidth(width);
  }

  /**
   * @param {number} value
   * @param {Part} part
   */
  #tidy(value, { schema }) {
    return tidy(value, schema, this.#height);
  }

  /**
   * The position at an offset whose units are square.
   * @param {number[]} offset
   */
  #at(offset) {
    const by = this.#view.unsquared(offset);
    return this.#centre.map((part, axis) => part + (by[axis] ?? 0));
  }

  /** @param {number[]} position */
  #offset(position) {
    return this.#view.squared(position.map((part, axis) => part - this.#centre[axis]));
  }

  /**
   * The first of some positions that is in the picture.
   * @param {number[][]} positions
   */
  #inSight(positions) {
    return positions.find((position) => this.#view.shows(position)) ?? positions[0];
  }

  /** @param {number[][]} positions */
  #line(...positions) {
    this.outline += `M${positions.map((position) => this.#view.place(position)).join("L")}`;
  }

  /**
   * Measured on the screen, where a circle is round whatever the world.
   * @param {Part} part
   */
  #addRadius(part) {
    const view = this.#view;
    const [u, v] = view.place(this.#centre);
    const tall = part.value / this.#height;
    const wide = tall / view.aspect;
    // On the side that an arrow leaves free, and otherwise toward the picture's middle if the edge is near.
    const leansRight = this.#body.velocity ? this.#body.velocity.value[0] <= 0 : u + wide < 0.9;
    const [at, way] = [view.beside([u + (leansRight ? wide : -wide), v], this.#centre), leansRight ? 1 : -1];
    /** @param {number[]} to */
    const valueAt = (to) => {
      const [x, y] = view.place(to);
      const isPast = (x - u) * way < 0 && Math.abs(y - v) < Math.abs(x - u) * view.aspect;
      return this.#tidy(isPast ? 0 : view.gap([x, y], [u, v]) * this.#height, part);
    };
    this.grips.push({ kind: "radius", part, at, valueAt, away: [way, 0] });
    this.outline += `M${u - wide},${v}a${wide},${tall} 0 0 0 ${2 * wide},0a${wide},${tall} 0 0 0 ${-2 * wide},0`;
  }

  /** @param {Part} part */
  #addSize(part) {
    /** @type {number[]} */
    const sides = part.value;
    const degrees = this.#body.angle?.value ?? 0;
    const [x, y, ...rest] = scaled(this.#view.squared(sides), 0.5);
    const corners = [
      [x, y],
      [-x, y],
      [-x, -y],
      [x, -y],
    ].map((corner) => this.#at(turned([...corner, ...rest], degrees)));
    /** @param {number[]} to */
    const valueAt = (to) => {
      const half = this.#view.unsquared(turned(this.#offset(to), -degrees));
      return sides.map((side, axis) => (axis in half ? this.#tidy(2 * Math.abs(half[axis]), part) : side));
    };
    this.grips.push({ kind: "size", part, at: this.#inSight(corners), valueAt });
    if (sides.length === 2) this.#line(...corners, corners[0]);
  }

  /**
   * Across the velocity, or else along the body's own x.
   * @param {Part} part
   */
  #addWidth(part) {
    const { velocity, angle } = this.#body;
    const degrees = velocity ? bearing(this.#view.squared(velocity.value)) + 90 : (angle?.value ?? 0);
    const ends = [0.5, -0.5].map((share) => this.#at(turned([share * part.value, 0], degrees)));
    const at = this.#inSight(ends);
    const side = at === ends[0] ? degrees : degrees + 180;
    const valueAt = (/** @type {number[]} */ to) =>
      this.#tidy(2 * Math.max(0, turned(this.#offset(to), -side)[0]), part);
    const [from, to] = [this.#centre, this.#at(turned([1, 0], side))].map((position) =>
      this.#view.place(position),
    );
    this.grips.push({
      kind: "width",
      part,
      at,
      valueAt,
      away: [(to[0] - from[0]) * this.#view.aspect, to[1] - from[1]],
    });
    this.#line(...ends);
  }

  /** @param {Part} part */
  #addAngle(part) {
    const length = (this.#body.size?.value[1] ?? 0) / 2 + Math.max(LEVER * this.#height, this.#nearest);
    const ends = [length, -length].map((y) => this.#at(turned([0, y], part.value)));
    const at = this.#inSight(ends);
    /** @param {number[]} to */
    const valueAt = (to) => {
      const degrees = bearing(turned(this.#offset(to), at === ends[0] ? -90 : 90));
      return snap(degrees < (part.schema.minimum ?? -180) ? degrees + 360 : degrees, part.schema, 1);
    };
    this.grips.push({ kind: "angle", part, at, valueAt });
    this.#line(this.#centre, at);
  }

  /** @param {Part} part */
  #addVelocity(part) {
    const velocity = this.#view.squared(part.value);
    const speed = distance(velocity, []);
    const length = Math.max(this.#nearest, Math.min(LONGEST_ARROW * this.#height, speed * ARROW_SECONDS));
    const seconds = speed > 0 ? length / speed : ARROW_SECONDS;
    const at = this.#at(scaled(velocity, seconds));
    /** @param {number[]} to */
    const valueAt = (to) =>
      scaled(this.#view.unsquared(this.#offset(to)), 1 / seconds).map((each) => this.#tidy(each, part));
    this.grips.push({ kind: "velocity", part, at, valueAt, away: [0, 1] });
    this.#line(this.#centre, at);
  }
}
