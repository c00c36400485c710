// Running a task that is asked for more often than it can be done.

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Wraps a task so that one run is under way at most. Calls made meanwhile become one more run, and wait for it.
 * @param {() => Promise<void>} task
 */
export function oneAtATime(task) {
  let running = false;
  let wanted = false;
  let runs = Promise.resolve();
  async function run() {
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await task();
      }
    } finally {
      running = false;
    }
  }
  return () => {
    wanted = true;
    if (!running) runs = run();
    return runs;
  };
}

/**
 * For a task that costs the server a frame. After each run it rests `factor` times as long as that took, and at least
 * `leastMs`. `soon` asks for a run after the rest, and `now` cuts the rest short. A hidden page runs none.
 * @param {{isWanted: () => boolean, leastMs: number, factor: number}} pace
 * @param {() => Promise<unknown>} task
 */
export function paced({ isWanted, leastMs, factor }, task) {
  let isUrgent = false;
  let wake = () => {};
  const soon = oneAtATime(async () => {
    if (!isWanted() || document.hidden) return;
    const start = performance.now();
    isUrgent = false;
    await task();
    if (isUrgent) return;
    await new Promise((resolve) => {
      wake = () => resolve(null);
      setTimeout(wake, Math.max(leastMs, factor * (performance.now() - start)));
    });
  });
  function now() {
    isUrgent = true;
    wake();
    soon();
  }
  document.addEventListener("visibilitychange", soon);
  return { soon, now };
}
