// The raw value under the pointer, while the Passes pane is open.

import { call } from "../server/http.js";
import { on } from "../server/socket.js";
import { clamp, rounded } from "../state/scale.js";
import { status } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { oneAtATime, sleep } from "../state/tasks.js";
import { h } from "../ui/dom.js";
import { pane } from "../ui/layout.js";
import { inspected, inspectedUrl } from "./inspection.js";
import { canvas, placeOf, shownSize } from "./picture.js";

/** Each reading costs the renderer a frame, so a moving picture is read only this often. */
const PAUSE_MS = 100;

/** @param {number | string} value NaN and the infinities come as strings. */
const digits = (value) => (typeof value === "number" ? rounded(value, 5) : value);

export function probe() {
  const element = h("output", {
    class: "probe",
    "aria-label": "Value under the pointer",
    "aria-live": "off",
  });
  /** @type {number[]} */
  let place = [0.5, 0.5];

  const read = oneAtATime(async () => {
    element.hidden = pane.value !== "Passes";
    if (element.hidden) return;
    const [x, y] = place;
    /** @type {(number | string)[]} */
    const channels = await call("GET", await inspectedUrl("pixel", { x, y })).catch(() => []);
    // The preview of a large picture is smaller than the picture.
    const size = inspected.value || !status.value ? shownSize.value : status.value.size;
    const texel = size.map((side, axis) => Math.min(side - 1, Math.floor(side * [x, y][axis])));
    element.replaceChildren(
      h("span", {}, texel.join(", ")),
      ...channels.flatMap((value, index) => [
        " ",
        h("span", {}, h("b", {}, "RGBA"[index]), ` ${digits(value)}`),
      ]),
    );
    await sleep(PAUSE_MS);
  });

  /** @param {PointerEvent} event */
  const track = (event) => {
    place = placeOf(event).map((part) => clamp(part));
    read();
  };
  canvas.addEventListener("pointermove", track);
  canvas.addEventListener("pointerdown", track);
  on("preview", read);
  watchAll([pane, inspected, shownSize], read);
  return element;
}
