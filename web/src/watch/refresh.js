// Keeps what the Watch pane shows in step with the picture.

import { on } from "../server/socket.js";
import { oneAtATime, watchAll } from "../state/signal.js";
import { pane } from "../ui/layout.js";

/** @import { Signal } from "../state/signal.js" */

const LEAST_REST_MS = 150;
/** Each look draws a frame, so the rest after one is this many times as long as it took. */
const REST_FACTOR = 3;

/**
 * Runs `task` for each new picture, with rests between, and at once when a signal changes. Only while the pane is on show.
 * @param {Signal<any>[]} signals
 * @param {() => Promise<void>} task
 */
export function keepFresh(signals, task) {
  let isUrgent = false;
  let wake = () => {};
  const refresh = oneAtATime(async () => {
    if (pane.value !== "Watch" || document.hidden) return;
    const start = performance.now();
    isUrgent = false;
    await task();
    if (isUrgent) return;
    await new Promise((resolve) => {
      wake = () => resolve(null);
      setTimeout(wake, Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - start)));
    });
  });
  watchAll([pane, ...signals], () => {
    isUrgent = true;
    wake();
    refresh();
  });
  on("preview", refresh);
  on("diagnostics", refresh);
}
