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

  /** @param {T} value */
  set(value) {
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
