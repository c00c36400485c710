/**
 * A value that tells when it changes.
 * @template T
 */
export class Signal {
  #value;
  /** @type {((value: T) => void)[]} */
  #watchers = [];

  /** @param {T} value */
  constructor(value) {
    this.#value = value;
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    if (value === this.#value) return;
    this.#value = value;
    for (const watcher of this.#watchers) watcher(this.#value);
  }

  /**
   * Calls `watcher` now and after every change.
   * @param {(value: T) => void} watcher
   */
  watch(watcher) {
    this.#watchers.push(watcher);
    watcher(this.#value);
  }
}

/**
 * @param {Signal<any>[]} signals
 * @param {() => void} watcher
 */
export function watchAll(signals, watcher) {
  for (const signal of signals) signal.watch(watcher);
}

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
