// What one pointer can do on the picture, from its press until it is let go.

import { get } from "../server/http.js";
import { add, Edit } from "../state/edits.js";
import { settled } from "../state/params.js";
import { clamp } from "../state/scale.js";
import { join, same, segments } from "../state/tree.js";
import { inTurn } from "../state/updates.js";
import { tidy } from "./grips.js";
import { held } from "./handles.js";
import { point } from "./pointer.js";
import { freshSurface, isHandling, placed, projection } from "./world.js";

/** @import { Handle } from "./handles.js" */

/**
 * @typedef {object} Drag
 * @property {(place: number[]) => void} move
 * @property {() => void} end
 * @property {() => void} cancel Ends it, and takes back its edits.
 */

/**
 * The effect's own pointer, which orbits, stirs or sets a shader's `mouse`.
 * @param {number[]} start
 * @returns {Drag}
 */
export function dragEffect(start) {
  let last = start;
  point(start, true);
  const end = () => point(last, false);
  return {
    move(place) {
      last = place;
      point(place, true);
    },
    end,
    cancel: end,
  };
}

/**
 * Moves a grip by as far as the pointer goes, since it may be drawn, and taken, a little off its true place.
 * @param {Handle} handle
 * @param {number[]} start
 * @returns {Drag}
 */
export function dragGrip({ body, grip, isHidden }, start) {
  const view = projection(body.path);
  const { position, radius } = body;
  const isPosition = grip.part === position;
  const isOnSurface = isPosition && !isHidden && body.item?.startsWith(`${placed()?.path}/`);
  const surface = isOnSurface ? freshSurface() : Promise.resolve(null);
  // Turning a body that has drifted puts it down anew, so it is put down where it is.
  const isPutDown = grip.kind === "angle" && !same(position.value, settled(position.path));
  const nameOf = (/** @type {string} */ address) => segments(address).at(-1) ?? "";
  const edit = new Edit(isPutDown ? join(...segments(position.path).slice(0, -1)) : grip.part.path);
  let anchor = grip.at;

  /** @param {number[]} pointer */
  async function move(pointer) {
    const from = view.place(grip.at);
    const wanted = from.map((part, axis) => part + pointer[axis] - start[axis]);
    // A dot that leaves the picture could not be taken again.
    const within = wanted.map((part, axis) => clamp(part, Math.min(0, from[axis]), Math.max(1, from[axis])));
    const place = isPosition ? within : wanted;
    const depth = (await surface)?.depthFor(place, grip.at, radius?.value ?? 0);
    anchor = depth ? view.along(place, depth) : view.beside(place, anchor);
    const value = grip.valueAt(anchor);
    if (isPosition || isPutDown) held.set(body.path);
    const where = position.value.map((/** @type {number} */ part) =>
      tidy(part, position.schema, view.heightAt(position.value)),
    );
    await edit.set(isPutDown ? { [nameOf(position.path)]: where, [nameOf(grip.part.path)]: value } : value);
  }

  /** After the moves that wait for the surface, and the changes that they make. */
  async function end() {
    await surface;
    await inTurn({ task: async () => {} }).finally(() => held.set(null));
  }

  return { move, end, cancel: () => surface.then(() => Promise.all([edit.cancel(), end()])) };
}

/**
 * Adds an item where the surface is under a place, if the effect has such a list.
 * @param {number[]} place
 */
export async function placeItem(place) {
  const list = isHandling.value && placed();
  if (!list) return;
  const far = (await get("pixel", { x: place[0], y: place[1], target: list.target })).at(-1);
  // The last status that was sent may be half a second old, and what is clicked may have swung since.
  const view = projection(list.path, await get("status"));
  // After a switch, the pixel may be another effect's.
  if (!(far > 0) || placed()?.path !== list.path) return;
  const position = list.schema.maxItems === 2 ? view.beside(place, [0, 0]) : view.along(place, far);
  const height = view.heightAt(position);
  await add(list.path, { [list.member]: position.map((part) => tidy(part, list.schema, height)) });
}
