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
  /** How much longer a unit of x is than one of y. */
  #stretch;

  /**
   * @param {number[] | null | undefined} view
   * @param {number} aspect The picture's width over its height.
   * @param {number[]} [frame] From the frame that positions are in to the world. It turns and moves, and does not scale.
   */
  constructor(view, aspect, frame) {
    this.aspect = aspect;
    this.#stretch = view ? 1 : aspect;
    this.#clipFromWorld = new DOMMatrix(view ?? PICTURE).multiply(new DOMMatrix(frame));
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

  /** @param {number[]} position */
  shows(position) {
    return this.faces(position) && this.place(position).every((part) => part >= 0 && part <= 1);
  }

  /**
   * The distance between two places, as a share of the picture's height.
   * @param {number[]} a
   * @param {number[]} b
   */
  gap(a, b) {
    return Math.hypot((a[0] - b[0]) * this.aspect, a[1] - b[1]);
  }

  /**
   * An offset in units that are as wide as they are tall, in which angles are what they look like.
   * @param {number[]} offset
   */
  squared([x, ...rest]) {
    return [x * this.#stretch, ...rest];
  }

  /** @param {number[]} offset */
  unsquared([x, ...rest]) {
    return [x / this.#stretch, ...rest];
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
   * Where the ray through a place starts.
   * @param {number[]} place
   */
  #origin(place) {
    // Only the eye has no x, y or w in clip space. Parallel rays have no eye, and start at the near plane.
    const eye = this.#worldFromClip.transformPoint({ x: 0, y: 0, z: 1, w: 0 });
    return Math.abs(eye.w) > 1e-9 ? divided(eye) : this.#world(place, 0);
  }

  /**
   * How far from the camera a position is.
   * @param {number[]} position
   */
  depthOf(position) {
    return distance(position, this.#origin(this.place(position)));
  }

  /**
   * The position that lies `far` from the camera along the ray through `place`.
   * @param {number[]} place
   * @param {number} far
   */
  along(place, far) {
    const start = this.#origin(place);
    const ahead = this.#world(place, 0.5);
    return start.map((part, axis) => part + ((ahead[axis] - part) * far) / distance(ahead, start));
  }
}
