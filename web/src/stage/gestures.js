// The pointer and keys on the picture itself: a click places an item, and all else goes to the effect.

import { apiUrl, call } from "../server/http.js";
import { send } from "../server/socket.js";
import { add, selection } from "../state/edits.js";
import { params } from "../state/params.js";
import { arrow, follow } from "../ui/dom.js";
import { togglePause } from "../ui/transport.js";
import { placeable } from "./bodies.js";
import { tidy } from "./grips.js";
import { handlesShown, projection, selectNear } from "./handles.js";
import { canvas, placeOf } from "./picture.js";
import { distance } from "./projection.js";

/** A press that moves less than this many pixels is a click. */
const SLOP = 5;
const KEY_DRAG = 0.02;
const KEY_ZOOM = 1.1;
const CENTRE = [0.5, 0.5];

/**
 * @param {number[]} position
 * @param {boolean} down
 */
function point(position, down) {
  send({ type: "pointer", position, down });
}

/** @param {number} by */
const zoom = (by) => send({ type: "zoom", by });

/** @param {number[]} place */
async function click(place) {
  selection.value = null;
  const list = handlesShown.value && params.value && placeable(params.value.schema);
  if (!list) return;
  const view = projection();
  const far = (await call("GET", apiUrl("pixel", { x: place[0], y: place[1], target: list.target }))).at(-1);
  if (!(far > 0)) return;
  const position = list.schema.maxItems === 2 ? view.beside(place, [0, 0]) : view.along(place, far);
  const height = view.heightAt(position);
  await add(list.path, { [list.member]: position.map((part) => tidy(part, list.schema, height)) });
}

/** The pointers that are down, in pixels, by their ids. @type {Map<number, number[]>} */
const pressed = new Map();
/** Whether the press under way has had a second finger. */
let pinched = false;

function spread() {
  const [a, b] = pressed.values();
  return b ? distance(a, b) : 0;
}

/** @param {PointerEvent} press */
function onPress(press) {
  if (press.button !== 0) return;
  if (press.shiftKey) return selectNear(placeOf(press));
  const start = [press.clientX, press.clientY];
  let place = placeOf(press);
  let dragged = false;
  pressed.set(press.pointerId, start);
  pinched = pressed.size > 1;
  point(place, !pinched);

  /** @param {PointerEvent} event */
  function move(event) {
    const now = [event.clientX, event.clientY];
    const before = spread();
    pressed.set(press.pointerId, now);
    if (before > 0 && spread() > 0) zoom(spread() / before);
    dragged ||= distance(now, start) > SLOP;
    if (pinched || !dragged) return;
    place = placeOf(event);
    point(place, true);
  }

  follow(canvas, press, move, ({ type }) => {
    pressed.delete(press.pointerId);
    point(place, false);
    if (type === "pointerup" && !dragged && !pinched) click(place);
  });
}

/** Where the arrow keys have dragged to, while one is held. @type {number[] | null} */
let keyed = null;

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const way = arrow(event);
  const action = {
    " ": togglePause,
    Enter: () => click(CENTRE),
    Escape: () => (selection.value = null),
    "+": () => zoom(KEY_ZOOM),
    "=": () => zoom(KEY_ZOOM),
    "-": () => zoom(1 / KEY_ZOOM),
  }[event.key];
  if (way) {
    if (!keyed) point(CENTRE, true);
    keyed = (keyed ?? CENTRE).map((part, axis) => part + way[axis] * KEY_DRAG);
    point(keyed, true);
  } else if (action) action();
  else return;
  event.preventDefault();
}

function releaseKeys() {
  if (keyed) point(keyed, false);
  keyed = null;
}

/** @param {HTMLElement} frame What holds the canvas and the grips on it. */
export function listenForGestures(frame) {
  canvas.addEventListener("pointerdown", onPress);
  canvas.addEventListener("pointermove", (event) => event.buttons === 0 && point(placeOf(event), false));
  canvas.addEventListener("keydown", onKey);
  canvas.addEventListener("keyup", releaseKeys);
  canvas.addEventListener("blur", releaseKeys);
  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad comes as small turns of the wheel with Ctrl.
    zoom(Math.exp(-Math.max(-0.5, Math.min(0.5, pixels * (event.ctrlKey ? 0.01 : 0.001)))));
  };
  frame.addEventListener("wheel", onWheel, { passive: false });
}
