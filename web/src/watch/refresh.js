// Keeps what the Watch pane shows in step with the picture.

import { on } from "../server/socket.js";
import { watchAll } from "../state/signal.js";
import { paced } from "../state/tasks.js";
import { pane } from "../ui/layout.js";

/**
 * Runs `task` for each new picture, with rests between, and at once when a signal changes. Only while the pane is on show.
 * @param {Parameters<typeof watchAll>[0]} signals
 * @param {() => Promise<void>} task
 */
export function keepFresh(signals, task) {
  const { soon, now } = paced({ isWanted: () => pane.value === "Watch", leastMs: 150, factor: 3 }, task);
  watchAll([pane, ...signals], now);
  on("preview", soon);
  on("diagnostics", soon);
}
