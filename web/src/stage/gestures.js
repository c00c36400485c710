// Tells what pointers and keys on the picture mean. A gesture is one thing from start to end: a tap, a pinch, a drag
// of the nearest grip, or a drag for the effect.

import { remove, selection } from "../state/edits.js";
import { clamp } from "../state/scale.js";
import { arrow, follow } from "../ui/dom.js";
import { togglePause } from "../ui/transport.js";
import { dragEffect, dragGrip, placeItem } from "./drags.js";
import { handleNear, handleOf, selectedItem, selectNear } from "./handles.js";
import { pressKey } from "./keys.js";
import { canvas, placeOf } from "./picture.js";
import { gesture, point, zoom } from "./pointer.js";
import { distance } from "./projection.js";
import { isHandling, placed, projection } from "./world.js";

/** @import { Drag } from "./drags.js" */

/** In pixels: a press that moves no farther is a tap. */
const SLOP = { mouse: 3, finger: 8 };
/** Two fingers never land at once, so until the first has gone this many pixels a second makes it a pinch. */
const HEAD_START = 40;
/** A second tap this near and this soon is half of a double one. */
const DOUBLE = { pixels: 16, ms: 500 };
const KEY_DRAG = 0.02;
const KEY_NUDGE = 0.01;
const KEY_ZOOM = 1.1;
const CENTRE = [0.5, 0.5];

/** @param {PointerEvent} event */
const pixelOf = ({ clientX, clientY }) => [clientX, clientY];

/** @param {ReturnType<typeof handleOf>} handle */
const select = (handle) => selection.set(handle?.body.path ?? null);

/** The pointers that make up the gesture under way, in pixels, by their ids. @type {Map<number, number[]>} */
const pointers = new Map();
/** What the first pointer does, and how far it has gone. @type {{drag: Drag, travelled: number} | null} */
let single = null;
let lastTap = { pixel: [0, 0], until: 0 };

/** @param {PointerEvent} press */
function onPress(press) {
  if (press.button !== 0 || !(press.target === canvas || handleOf(press.target))) return;
  if (press.shiftKey && isHandling.value) return selectNear(placeOf(press));
  if (pointers.size === 0) beginSingle(press);
  else if (pointers.size === 1 && (single?.travelled ?? 0) < HEAD_START) beginPinch(press);
}

/** @param {PointerEvent} press */
function beginSingle(press) {
  gesture("begin");
  const start = placeOf(press);
  const handle = handleNear(start, press.pointerType);
  const mine = { drag: handle ? dragGrip(handle, start) : dragEffect(start), travelled: 0 };
  const slop = press.pointerType === "mouse" ? SLOP.mouse : SLOP.finger;
  // Where a tap does nothing, there is no reason to hold the first pixels back.
  const waits = handle ? press.pointerType !== "mouse" : isHandling.value && placed() !== undefined;
  const selected = selection.value;
  single = mine;
  (handle?.element ?? canvas).focus({ preventScroll: true, focusVisible: false });

  /** @param {PointerEvent} event */
  function move(event) {
    if (single !== mine) return;
    mine.travelled = Math.max(mine.travelled, distance(pixelOf(event), pixelOf(press)));
    if (mine.travelled <= (waits ? slop : 0)) return;
    if (handle) select(handle);
    mine.drag.move(placeOf(event));
  }

  track(press, move, ({ type }) => {
    if (single !== mine) return;
    single = null;
    if (type === "pointercancel") {
      selection.set(selected);
      return mine.drag.cancel();
    }
    mine.drag.end();
    if (mine.travelled > slop) return;
    if (handle) select(handle);
    else tap(press);
  });
}

/** @param {PointerEvent} press */
function beginPinch(press) {
  if (single) {
    single.drag.cancel();
    gesture("cancel");
    gesture("begin");
  }
  single = null;
  track(press);
}

/**
 * Follows a pointer, and zooms for as long as there are two.
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} [move]
 * @param {(event: PointerEvent) => void} [end]
 */
function track(press, move, end) {
  const spread = () => {
    const [a, b] = pointers.values();
    return b ? distance(a, b) : 0;
  };
  pointers.set(press.pointerId, pixelOf(press));
  /** @param {PointerEvent} event */
  const onMove = (event) => {
    const before = spread();
    pointers.set(press.pointerId, pixelOf(event));
    if (before > 0 && spread() > 0) zoom(spread() / before);
    move?.(event);
  };
  follow(/** @type {HTMLElement} */ (press.target), press, onMove, (event) => {
    pointers.delete(press.pointerId);
    if (event.type === "pointercancel") gesture("cancel");
    else if (pointers.size === 0) gesture("end");
    end?.(event);
  });
}

/** @param {PointerEvent} press */
async function tap(press) {
  if (press.timeStamp < lastTap.until && distance(pixelOf(press), lastTap.pixel) < DOUBLE.pixels) return;
  // On a slow link it counts as the same tap until its item is there to be seen.
  const mine = { pixel: pixelOf(press), until: Infinity };
  lastTap = mine;
  selection.set(null);
  await placeItem(placeOf(press)).finally(() => {
    mine.until = Math.max(press.timeStamp + DOUBLE.ms, performance.now());
  });
}

/** The drag that the arrow keys make while one is held, and where it has come to. @type {{drag: Drag, place: number[]} | null} */
let keyed = null;

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (pressKey(event)) return;
  const handle = handleOf(event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || !(handle || event.target === canvas)) return;
  const way = arrow(event);
  const removeItem = () => {
    const item = handle ? handle.body.item : selectedItem();
    canvas.focus();
    return item && remove(item);
  };
  const action = {
    " ": () => (handle ? select(handle) : togglePause()),
    Enter: () => (handle ? select(handle) : placeItem(CENTRE)),
    Escape: () => selection.set(null),
    Delete: removeItem,
    Backspace: removeItem,
    "+": () => zoom(KEY_ZOOM),
    "=": () => zoom(KEY_ZOOM),
    "-": () => zoom(1 / KEY_ZOOM),
  }[event.key];
  if (way) {
    const step = handle ? [KEY_NUDGE / projection().aspect, KEY_NUDGE] : [KEY_DRAG, KEY_DRAG];
    keyed ??= { drag: handle ? dragGrip(handle, CENTRE) : dragEffect(CENTRE), place: CENTRE };
    keyed.place = keyed.place.map((part, axis) => part + way[axis] * step[axis]);
    keyed.drag.move(keyed.place);
  } else if (action) action();
  else return;
  event.preventDefault();
}

function releaseKeys() {
  keyed?.drag.end();
  keyed = null;
}

/** @param {HTMLElement} frame What holds the canvas and the grips on it. */
export function listenForGestures(frame) {
  frame.addEventListener("pointerdown", onPress);
  // The focus has gone to the nearest grip, which need not be the one on top.
  frame.addEventListener("mousedown", (event) => event.preventDefault());
  // Or the browser would take a quick stroke for a fling, and swallow the next tap to stop that.
  frame.addEventListener("touchmove", (event) => event.cancelable && event.preventDefault(), {
    passive: false,
  });
  canvas.addEventListener("pointermove", (event) => event.buttons === 0 && point(placeOf(event), false));
  frame.addEventListener("keydown", onKey);
  frame.addEventListener("keyup", releaseKeys);
  frame.addEventListener("focusout", releaseKeys);
  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad comes as small turns of the wheel with Ctrl.
    zoom(Math.exp(-clamp(pixels * (event.ctrlKey ? 0.01 : 0.001), -0.5, 0.5)));
  };
  frame.addEventListener("wheel", onWheel, { passive: false });
}
