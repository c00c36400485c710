// Where each kind of grip sits, and what value dragging it somewhere means. All in the effect's world.

import { decade, snap } from "../controls/scale.js";
import { distance } from "./projection.js";

/** @import { Schema, Value } from "../types.js" */
/** @import { Body, Part } from "./bodies.js" */
/** @import { Projection } from "./projection.js" */

/** @typedef {{kind: string, part: Part, at: number[], valueAt: (position: number[]) => Value}} Grip */

/** How far the angle's grip stands off, as a share of the picture's height. */
const LEVER = 0.06;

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

/**
 * A position given in a body's own axes.
 * @param {Body} body
 * @param {number[]} offset
 */
export function around({ position, angle }, offset) {
  const by = turned(offset, angle?.value ?? 0);
  return /** @type {number[]} */ (position.value).map((part, axis) => part + (by[axis] ?? 0));
}

/**
 * @param {Body} body
 * @param {Projection} projection
 * @param {number} aspect The picture's width over its height.
 * @returns {Grip[]} The position's comes first.
 */
export function gripsOf(body, projection, aspect) {
  const { position, radius, size, angle } = body;
  /** @type {number[]} */
  const centre = position.value;
  const height = projection.heightAt(centre);
  /** @param {number[]} to */
  const offset = (to) => to.map((part, axis) => part - centre[axis]);

  /** @type {Grip[]} */
  const grips = [
    {
      kind: "position",
      part: position,
      at: centre,
      valueAt: (to) => to.map((part) => tidy(part, position.schema, height)),
    },
  ];
  if (radius) {
    // Measured on the screen, where a circle is round even if the world's units are not square.
    const [u, v] = projection.place(centre);
    /** @param {number[]} place */
    const reach = ([x, y]) => distance([x * aspect, y], [u * aspect, v]) * height;
    const at = projection.beside([u + radius.value / height / aspect, v], centre);
    grips.push({
      kind: "radius",
      part: radius,
      at,
      valueAt: (to) => tidy(reach(projection.place(to)), radius.schema, height),
    });
  }
  if (size) {
    /** @type {number[]} */
    const sides = size.value;
    /** @param {number[]} to */
    const valueAt = (to) => {
      const half = turned(offset(to), -(angle?.value ?? 0));
      return sides.map((side, axis) =>
        axis in half ? tidy(2 * Math.abs(half[axis]), size.schema, height) : side,
      );
    };
    grips.push({
      kind: "size",
      part: size,
      at: around(
        body,
        sides.map((side) => side / 2),
      ),
      valueAt,
    });
  }
  if (angle) {
    /** @param {number[]} to */
    const valueAt = (to) => {
      const degrees = (Math.atan2(offset(to)[1], offset(to)[0]) * 180) / Math.PI - 90;
      const lowest = Math.max(angle.schema.minimum ?? -180, -180);
      return snap(degrees < lowest ? degrees + 360 : degrees, angle.schema, 1);
    };
    const lever = (size?.value[1] ?? 0) / 2 + LEVER * height;
    grips.push({ kind: "angle", part: angle, at: around(body, [0, lever]), valueAt });
  }
  return grips;
}
