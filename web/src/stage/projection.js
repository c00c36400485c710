// Between an effect's world and its picture, where places run from (0, 0) at the top left to (1, 1).

/** An effect without a world has the picture as its world. */
const PICTURE = [2, 0, 0, 0, 0, -2, 0, 0, 0, 0, 1, 0, -1, 1, 0, 1];

/** @param {DOMPoint} point */
const divided = ({ x, y, z, w }) => [x / w, y / w, z / w];

/**
 * @param {number[]} a
 * @param {number[]} b
 */
export const distance = (a, b) => Math.hypot(...a.map((part, axis) => part - (b[axis] ?? 0)));

export class Projection {
  #clipFromWorld;
  #worldFromClip;

  /** @param {number[] | null | undefined} view */
  constructor(view) {
    this.#clipFromWorld = new DOMMatrix(view ?? PICTURE);
    // A flat world's matrix may drop z, which would leave it without an inverse.
    if (Number.isNaN(this.#clipFromWorld.inverse().m11)) this.#clipFromWorld.m33 = 1;
    this.#worldFromClip = this.#clipFromWorld.inverse();
  }

  /** @param {number[]} position */
  #clip([x, y, z = 0]) {
    return this.#clipFromWorld.transformPoint({ x, y, z });
  }

  /**
   * @param {number[]} place
   * @param {number} z In clip space.
   */
  #world([u, v], z) {
    return divided(this.#worldFromClip.transformPoint({ x: 2 * u - 1, y: 1 - 2 * v, z }));
  }

  /** @param {number[]} position */
  faces(position) {
    return this.#clip(position).w > 0;
  }

  /** @param {number[]} position */
  place(position) {
    const [x, y] = divided(this.#clip(position));
    return [(x + 1) / 2, (1 - y) / 2];
  }

  /**
   * The position under `place` that is as deep in the picture as `anchor`.
   * @param {number[]} place
   * @param {number[]} anchor
   */
  beside(place, anchor) {
    return this.#world(place, divided(this.#clip(anchor))[2]).slice(0, anchor.length);
  }

  /**
   * How much of the world the picture's height spans at a position.
   * @param {number[]} position
   */
  heightAt(position) {
    const [u, v] = this.place(position);
    return distance(this.beside([u, v + 1], position), position);
  }

  /**
   * The position that lies `far` from the camera along the ray through `place`.
   * @param {number[]} place
   * @param {number} far
   */
  along(place, far) {
    // Only the eye has no x, y or w in clip space. Parallel rays have no eye, and start at the near plane.
    const eye = this.#worldFromClip.transformPoint({ x: 0, y: 0, z: 1, w: 0 });
    const start = Math.abs(eye.w) > 1e-9 ? divided(eye) : this.#world(place, 0);
    const ahead = this.#world(place, 0.5);
    return start.map((part, axis) => part + ((ahead[axis] - part) * far) / distance(ahead, start));
  }
}
