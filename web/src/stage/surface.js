// How far from the camera the surface is that items are placed on, all over the picture.

import { apiUrl, request } from "../server/http.js";
import { clamp } from "../state/scale.js";

/** @import { Projection } from "./projection.js" */

/** Along the picture's longer side. */
const MOST_CELLS = 256;
/** Neighbouring depths that differ by more than this share lie on either side of an edge. */
const EDGE = 0.03;
/** How much farther than its radius an item is taken to disturb the surface. */
const MARGIN = 1.3;

export class Surface {
  #view;
  #columns;
  #depths;

  /**
   * @param {Projection} view
   * @param {number} columns
   * @param {Float32Array} depths Row by row; 0 is the background.
   */
  constructor(view, columns, depths) {
    this.#view = view;
    this.#columns = columns;
    this.#depths = depths;
  }

  /**
   * @param {string} target Its last channel holds the depth.
   * @param {Projection} view
   * @param {number} width The picture's, in pixels.
   */
  static async read(target, view, width) {
    const columns = Math.min(width, Math.ceil(MOST_CELLS * Math.min(1, view.aspect)));
    const url = apiUrl("samples", { target, columns, rows: Math.ceil(columns / view.aspect) });
    return new Surface(view, columns, new Float32Array(await (await request(url)).arrayBuffer()));
  }

  /**
   * 0 where there is no surface.
   * @param {number[]} place
   */
  depthAt([u, v]) {
    const [columns, rows] = [this.#columns, this.#depths.length / this.#columns];
    /** @type {(column: number, row: number) => number} */
    const cell = (column, row) =>
      this.#depths[clamp(row, 0, rows - 1) * columns + clamp(column, 0, columns - 1)];
    const [x, y] = [u * columns - 0.5, v * rows - 0.5];
    const nearest = cell(Math.round(x), Math.round(y));
    if (!(nearest > 0)) return 0;
    let [sum, weights] = [0, 0];
    for (const column of [Math.floor(x), Math.floor(x) + 1]) {
      for (const row of [Math.floor(y), Math.floor(y) + 1]) {
        if (!(Math.abs(cell(column, row) - nearest) < EDGE * nearest)) continue;
        const weight = (1 - Math.abs(x - column)) * (1 - Math.abs(y - row));
        sum += weight * cell(column, row);
        weights += weight;
      }
    }
    return sum / weights;
  }

  /**
   * Whether a ball is out of sight behind the surface.
   * @param {number[]} position
   * @param {number} radius
   */
  hides(position, radius) {
    const view = this.#view;
    const depth = view.shows(position) ? this.depthAt(view.place(position)) : 0;
    return depth > 0 && depth * (1 + EDGE) < view.depthOf(position) - radius;
  }

  /**
   * The depth for a ball that is dragged from `start` to a place. Around its start the surface is the ball's own
   * doing, such as a hole's floor, so there the depth goes evenly from the ball's centre to the surface beyond it.
   * @param {number[]} place
   * @param {number[]} start
   * @param {number} radius
   */
  depthFor(place, start, radius) {
    const view = this.#view;
    const centre = view.place(start);
    const reach = (MARGIN * radius) / view.heightAt(start) + (2 * view.aspect) / this.#columns;
    const share = view.gap(place, centre) / reach;
    if (share >= 1) return this.depthAt(place);
    const beyond = share > 0 && this.depthAt(centre.map((part, axis) => part + (place[axis] - part) / share));
    const own = view.depthOf(start);
    return beyond ? own + share * (beyond - own) : own;
  }
}
