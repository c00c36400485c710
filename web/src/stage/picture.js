// The canvas, and the previews that fill it.

import { on, send } from "../server/socket.js";
import { Signal } from "../state/signal.js";
import { oneAtATime } from "../state/tasks.js";
import { same } from "../state/tree.js";
import { h, paint } from "../ui/dom.js";

export const canvas = h("canvas", { width: 16, height: 9 });
/** The size in pixels of what the canvas shows. */
export const shownSize = new Signal([16, 9]);
/**
 * Fetches what to show in place of the finished picture, each time that one changes. It gives `null` to leave the
 * picture there. If it fails the canvas is blank, since anything on it would be taken for what was asked for.
 */
export const standIn = new Signal(/** @type {(() => Promise<Blob | null>) | null} */ (null));

const context = /** @type {ImageBitmapRenderingContext} */ (
  canvas.getContext("bitmaprenderer", { alpha: false })
);
/** @type {Blob | undefined} */
let preview;
let asked = false;

/**
 * Where a pointer is, from (0, 0) at the picture's top left to (1, 1).
 * @param {{clientX: number, clientY: number}} event
 */
export function placeOf({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

/** The next preview is asked for only when the last is being decoded, so a slow or hidden page skips frames. */
function ask() {
  if (!asked && !document.hidden) asked = send({ type: "frame" });
}

const draw = oneAtATime(async () => {
  try {
    const blob = (await standIn.value?.()) ?? preview;
    if (!blob) return;
    ask();
    await paint(canvas, blob);
    const size = [canvas.width, canvas.height];
    if (!same(size, shownSize.value)) shownSize.set(size);
  } catch {
    context.transferFromImageBitmap(null);
  } finally {
    ask();
  }
});

on("preview", (blob) => {
  preview = blob;
  asked = false;
  draw();
});
on("open", () => {
  asked = false;
  ask();
});
document.addEventListener("visibilitychange", ask);
standIn.watch(draw);
