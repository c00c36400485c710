// Grips on the picture, for the pointer and the keyboard.

import { remove, selection, set } from "../state/edits.js";
import { settle } from "../state/history.js";
import { params } from "../state/params.js";
import { status } from "../state/session.js";
import { Signal, watchAll } from "../state/signal.js";
import { segments } from "../state/tree.js";
import { arrow, follow, h } from "../ui/dom.js";
import { pathDrawing } from "../ui/icons.js";
import { bodiesIn } from "./bodies.js";
import { around, gripsOf } from "./grips.js";
import { canvas, placeOf, shownSize } from "./picture.js";
import { distance, Projection } from "./projection.js";

/** @import { Body } from "./bodies.js" */
/** @import { Grip } from "./grips.js" */

/** Grips for every item of a long list would cover the picture, so only its newest have them. */
const NEWEST = 32;
const KEY_STEP = 0.01;

export const handlesShown = new Signal(true);
export const hasHandles = new Signal(false);

export const projection = () => new Projection(status.value?.view);
const aspect = () => canvas.width / canvas.height;

/** @param {Parameters<typeof bodiesIn>[1]} pick */
function bodies(pick) {
  const now = params.value;
  const view = projection();
  const all = now ? bodiesIn({ path: "", schema: now.schema, value: now.values }, pick) : [];
  return all.filter((body) => view.faces(body.position.value));
}

/**
 * @param {string} list
 * @param {number} length
 */
function newestAndSelected(list, length) {
  const indices = new Set(Array.from({ length: Math.min(length, NEWEST) }, (_, back) => length - 1 - back));
  const selected =
    selection.value?.startsWith(`${list}/`) && segments(selection.value.slice(list.length + 1))[0];
  if (selected && Number(selected) < length) indices.add(Number(selected));
  return indices;
}

/**
 * Selects the nearest of all bodies, those without a grip too.
 * @param {number[]} place
 */
export function selectNear([u, v]) {
  const view = projection();
  const scored = bodies((_, length) => Array(length).keys()).map(({ path, position }) => {
    const [x, y] = view.place(position.value);
    return { path, gap: distance([x * aspect(), y], [u * aspect(), v]) };
  });
  selection.value = scored.sort((a, b) => a.gap - b.gap)[0]?.path ?? null;
}

/** A grip's button, which lasts for as long as its path has a grip. */
class Handle {
  /**
   * @param {Body} body
   * @param {Grip} grip
   */
  constructor(body, grip) {
    this.body = body;
    this.grip = grip;
    const label = segments(grip.part.path).join(" ");
    this.element = h("button", {
      type: "button",
      class: `grip ${grip.kind}`,
      "aria-label": label,
      title: label,
    });
    this.element.addEventListener("pointerdown", (press) => this.#drag(press));
    this.element.addEventListener("keydown", (event) => this.#key(event));
    this.element.addEventListener("click", () => this.#select());
  }

  #select() {
    selection.value = this.body.path;
  }

  /**
   * @param {Grip} grip As it was when the move began.
   * @param {number[]} by In the picture's units.
   */
  #move({ part, at, valueAt }, by) {
    const view = projection();
    const place = view.place(at).map((start, axis) => start + by[axis]);
    set(part.path, valueAt(view.beside(place, at)));
  }

  /** @param {PointerEvent} press */
  #drag(press) {
    if (press.button !== 0) return;
    this.#select();
    const { grip } = this;
    const start = placeOf(press);
    /** @param {PointerEvent} event */
    const move = (event) =>
      this.#move(
        grip,
        placeOf(event).map((part, axis) => part - start[axis]),
      );
    follow(this.element, press, move, settle);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const way = arrow(event);
    const { item } = this.body;
    if (way) {
      this.#move(this.grip, [(way[0] * KEY_STEP) / aspect(), way[1] * KEY_STEP]);
      settle();
    } else if (item && ["Delete", "Backspace"].includes(event.key)) {
      selection.value = null;
      canvas.focus();
      remove(item.list, item.index);
    } else return;
    event.preventDefault();
  }
}

/**
 * The circle, rectangle and lever of the selected body, as SVG path data in the picture's units.
 * @param {Body} body
 * @param {Projection} view
 */
function outline(body, view) {
  const { position, radius, size, angle } = body;
  const [u, v] = view.place(position.value);
  let path = "";
  if (radius) {
    const tall = radius.value / view.heightAt(position.value);
    const wide = tall / aspect();
    path += `M${u - wide},${v}a${wide},${tall} 0 0 0 ${2 * wide},0a${wide},${tall} 0 0 0 ${-2 * wide},0`;
  }
  if (size?.value.length === 2) {
    const [x, y] = [size.value[0] / 2, size.value[1] / 2];
    const corner = (/** @type {number[]} */ offset) => view.place(around(body, offset));
    path += `M${corner([x, y])}L${corner([-x, y])}L${corner([-x, -y])}L${corner([x, -y])}Z`;
  }
  if (angle) path += `M${u},${v}L${view.place(gripsOf(body, view, aspect()).at(-1)?.at ?? position.value)}`;
  return path;
}

export function handles() {
  const { drawing, path } = pathDrawing("0 0 1 1");
  drawing.setAttribute("preserveAspectRatio", "none");
  const layer = h("div", { class: "handles" }, drawing);
  /** @type {Map<string, Handle>} */
  let shown = new Map();

  function draw() {
    const view = projection();
    const all = bodies(newestAndSelected);
    hasHandles.value = all.length > 0;
    const next = new Map();
    const selected = all.filter((body) => body.path === selection.value);
    for (const body of all) {
      const isSelected = selected.includes(body);
      for (const grip of gripsOf(body, view, aspect()).slice(0, isSelected ? undefined : 1)) {
        const handle = Object.assign(shown.get(grip.part.path) ?? new Handle(body, grip), { body, grip });
        const { element } = handle;
        const [u, v] = view.place(grip.at);
        element.style.left = `${100 * u}%`;
        element.style.top = `${100 * v}%`;
        element.classList.toggle("selected", isSelected);
        // A list's other items are reached through its rows.
        element.tabIndex = isSelected || !body.item ? 0 : -1;
        if (!element.isConnected) layer.append(element);
        next.set(grip.part.path, handle);
      }
    }
    for (const [key, { element }] of shown) if (!next.has(key)) element.remove();
    shown = next;
    path.setAttribute("d", selected.map((body) => outline(body, view)).join(""));
  }

  watchAll([params, status, selection, shownSize], draw);
  handlesShown.watch((isShown) => layer.toggleAttribute("hidden", !isShown));
  return layer;
}
