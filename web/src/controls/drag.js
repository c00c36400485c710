// Changing a control by a drag or a held key. In a pane that scrolls, a finger changes nothing until it is plain that
// it is not scrolling.

import { Edit } from "../state/edits.js";
import { follow, intentOf } from "../ui/dom.js";

/** @import { Value } from "../types.js" */

const CLICK_MS = 500;

/**
 * The element needs `touch-action: pan-y`, by which the browser takes upright strokes for itself.
 * @param {HTMLElement} element
 * @param {string} address
 * @param {(press: PointerEvent) => (event: MouseEvent) => Value} begin Gives the value for each place of the pointer.
 * @param {(value: Value | undefined) => void} [hold] Hears the value in hand, and nothing once it is let go.
 */
export function draggable(element, address, begin, hold) {
  /** @type {{time: number, value: Value} | undefined} */
  let tap;
  /** @type {"drag" | "scroll" | undefined} */
  let intent;

  element.addEventListener("pointerdown", (press) => {
    if (press.button !== 0) return;
    const [edit, valueAt] = [new Edit(address), begin(press)];
    intent = undefined;
    tap = undefined;

    /** @param {PointerEvent} event */
    function move(event) {
      intent ??= intentOf(press, event);
      if (intent !== "drag") return;
      const value = valueAt(event);
      hold?.(value);
      edit.set(value);
    }

    move(press);
    follow(element, press, move, ({ type, timeStamp }) => {
      hold?.(undefined);
      if (type === "pointercancel" && intent === "drag") edit.cancel();
      if (type === "pointerup" && !intent) tap = { time: timeStamp, value: valueAt(press) };
    });
  });

  // Or the browser would take a quick stroke for a fling, and swallow the next tap to stop that.
  element.addEventListener(
    "touchmove",
    (event) => intent === "drag" && event.cancelable && event.preventDefault(),
    { passive: false },
  );
  // A touch that only stops a scroll brings no click.
  element.addEventListener("click", ({ timeStamp }) => {
    if (tap && timeStamp - tap.time < CLICK_MS) new Edit(address).set(tap.value);
    tap = undefined;
  });
  // The focus goes to what takes the control's keys.
  element.addEventListener("mousedown", (event) => {
    event.preventDefault();
    (element.querySelector("input") ?? element).focus({ preventScroll: true, focusVisible: false });
  });
}

/**
 * Gives the way to set values from an element's keys. All that one held key does is one change.
 * @param {HTMLElement} element
 * @param {string} address
 */
export function keyed(element, address) {
  /** @type {Edit | undefined} */
  let edit;
  for (const type of ["keyup", "change", "blur"]) {
    element.addEventListener(type, () => {
      edit = undefined;
    });
  }
  return (/** @type {Value} */ value) => {
    edit ??= new Edit(address);
    return edit.set(value);
  };
}
