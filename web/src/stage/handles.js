// The grips that are drawn on the picture, and which of them a pointer means.

import { selection } from "../state/edits.js";
import { params, pathOf } from "../state/params.js";
import { clamp } from "../state/scale.js";
import { status } from "../state/session.js";
import { Signal, watchAll } from "../state/signal.js";
import { changed, segments } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { pathDrawing } from "../ui/icons.js";
import { bodiesIn } from "./bodies.js";
import { Figure } from "./grips.js";
import { canvas } from "./picture.js";
import { isHandling, placed, projection, surface } from "./world.js";

/** @import { Body } from "./bodies.js" */
/** @import { Grip } from "./grips.js" */
/** @import { Projection } from "./projection.js" */

/**
 * @typedef {object} Handle
 * @property {HTMLElement} element It lasts for as long as its address has a grip.
 * @property {Body} body
 * @property {Grip} grip
 * @property {number[]} place Where it is drawn: where the grip is, unless that is out of reach.
 * @property {boolean} isHidden Whether the body is behind the surface.
 */

/** Grips for every item of a long list would cover the picture, so only its newest have them. */
const NEWEST = 32;
/** In pixels: how far a grip keeps from its body's dot, and from the picture's edge. */
const SPACING = matchMedia("(pointer: coarse)").matches ? 40 : 22;
const INSET = 12;
/** In pixels: how near a pointer must be. A finger has less leeway at a dot that is not selected, to leave it room. */
const REACH = { mouse: 12, finger: 14, fingerOnSelected: 24 };

export const hasHandles = new Signal(false);
/** The address of the body that is in the user's hand, and so is where the hand is. */
export const held = new Signal(/** @type {string | null} */ (null));

/** By their grips' addresses. @type {Map<string, Handle>} */
let shown = new Map();

/**
 * Each where it is now, which for one that a scene moves is not where it was put.
 * @param {Parameters<typeof bodiesIn>[1]} pick
 */
function bodies(pick) {
  if (!params.value) return [];
  const { effect, schema, values } = params.value;
  const inHand = held.value && `${pathOf(held.value)}/`;
  const moved = Object.values(status.value?.scenes ?? {})
    .flatMap((scene) => Object.entries(scene.moved ?? {}))
    .filter(([path]) => !(inHand && path.startsWith(inHand)))
    .map(([path, value]) => ({ path, value }));
  const all = bodiesIn({ path: effect, schema, value: changed(values, moved) }, pick);
  return all.filter((body) => projection(body.path).faces(body.position.value));
}

/**
 * @param {string} list
 * @param {number} length
 */
function newestAndSelected(list, length) {
  const indices = new Set(Array.from({ length: Math.min(length, NEWEST) }, (_, back) => length - 1 - back));
  const selected = selection.value?.startsWith(`${list}/`) && pathOf(selection.value);
  const index = selected ? Number(segments(selected)[segments(list).length - 1]) : length;
  return index < length ? indices.add(index) : indices;
}

/** @param {Body} body */
function isHidden({ item, position, radius }) {
  return Boolean(
    item?.startsWith(`${placed()?.path}/`) && surface.value?.hides(position.value, radius?.value ?? 0),
  );
}

/**
 * Selects the nearest of all bodies that are in sight, those without a grip too.
 * @param {number[]} place
 */
export function selectNear(place) {
  const view = projection();
  const scored = bodies((_, length) => Array(length).keys())
    .map((body) => ({ body, gap: view.gap(projection(body.path).place(body.position.value), place) }))
    .sort((a, b) => a.gap - b.gap);
  selection.set(scored.find(({ body }) => !isHidden(body))?.body.path ?? null);
}

/**
 * The nearest handle, if any is within a pointer's reach.
 * @param {number[]} place
 * @param {string} pointerType
 */
export function handleNear(place, pointerType) {
  const view = projection();
  const scored = [...shown.values()].flatMap((handle) => {
    const gap = view.gap(handle.place, place) * canvas.clientHeight;
    const finger = handle.body.path === selection.value ? REACH.fingerOnSelected : REACH.finger;
    return gap <= (pointerType === "mouse" ? REACH.mouse : finger) ? [{ handle, gap }] : [];
  });
  return scored.sort((a, b) => a.gap - b.gap).at(0)?.handle;
}

/** The address of the list item whose grips are on show. */
export const selectedItem = () =>
  [...shown.values()].find(({ body }) => body.path === selection.value)?.body.item;

/** @param {EventTarget | null} element */
export const handleOf = (element) => [...shown.values()].find((handle) => handle.element === element);

/**
 * Where a body's grips are drawn: inside the picture, and each far enough from those before it to be told apart.
 * @param {Grip[]} grips
 * @param {Projection} view
 */
function spread(grips, view) {
  const size = [canvas.clientWidth, canvas.clientHeight];
  /** @param {number[]} point */
  const inside = (point) => point.map((part, axis) => clamp(part, INSET, size[axis] - INSET));
  /** @type {number[][]} */
  const points = [];
  for (const { at, away = [1, 0] } of grips) {
    const own = inside(view.place(at).map((part, axis) => part * size[axis]));
    const [x, y] = points[0] ?? own;
    const way = Math.hypot(own[0] - x, own[1] - y) > 1 ? [own[0] - x, own[1] - y] : away;
    const ring = [0, 1, -1, 2, -2, 3, -3, 4].map((eighth) => {
      const angle = Math.atan2(way[1], way[0]) + (eighth * Math.PI) / 4;
      return inside([x + SPACING * Math.cos(angle), y + SPACING * Math.sin(angle)]);
    });
    /** @param {number[]} point */
    const isClear = ([u, v]) =>
      points.every((other) => Math.hypot(other[0] - u, other[1] - v) > 0.9 * SPACING);
    points.push([own, ...ring].find(isClear) ?? own);
  }
  return points.map((point) => point.map((part, axis) => part / size[axis]));
}

/**
 * @param {Omit<Handle, "element">} handle
 * @returns {Handle}
 */
function drawn(handle) {
  const { body, grip, place } = handle;
  const element =
    shown.get(grip.part.path)?.element ?? h("button", { type: "button", class: `grip ${grip.kind}` });
  const isSelected = body.path === selection.value;
  element.title = element.ariaLabel = segments(pathOf(grip.part.path) ?? "").join(" ");
  element.style.left = `${100 * place[0]}%`;
  element.style.top = `${100 * place[1]}%`;
  element.classList.toggle("selected", isSelected);
  element.classList.toggle("behind", handle.isHidden);
  // A list's other items are reached through its rows.
  element.tabIndex = isSelected || !body.isListed ? 0 : -1;
  return { ...handle, element };
}

export function handles() {
  const { drawing, path } = pathDrawing("0 0 1 1");
  const layer = h("div", { class: "handles" }, drawing);

  function draw() {
    const all = bodies(newestAndSelected);
    hasHandles.set(all.length > 0 || placed() !== undefined);
    /** @type {typeof shown} */
    const next = new Map();
    let outline = "";
    for (const body of isHandling.value ? all : []) {
      const view = projection(body.path);
      const isSelected = body.path === selection.value;
      const hidden = isHidden(body) && body.path !== held.value;
      const position = body.position.value;
      if (!isSelected && (hidden || (position.length > 2 && !view.shows(position)))) continue;
      const figure = new Figure(body, view, SPACING / canvas.clientHeight);
      const grips = figure.grips.slice(0, isSelected ? undefined : 1);
      for (const [index, place] of spread(grips, view).entries()) {
        const handle = drawn({ body, grip: grips[index], place, isHidden: hidden });
        if (!handle.element.isConnected) layer.append(handle.element);
        next.set(handle.grip.part.path, handle);
        // A grip that is drawn off its place is tied to it.
        if (isSelected) outline += `M${view.place(handle.grip.at)}L${place}`;
      }
      if (isSelected) outline += figure.outline;
    }
    for (const [address, { element }] of shown) if (!next.has(address)) element.remove();
    shown = next;
    path.setAttribute("d", outline);
  }

  watchAll([params, status, selection, surface, isHandling, held], draw);
  new ResizeObserver(draw).observe(canvas);
  return layer;
}
