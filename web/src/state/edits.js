// The changes that a user can make to values, each with its way back.

import { Unanswered } from "../server/socket.js";
import { may } from "./access.js";
import { driverChangesSince, drivers } from "./drivers.js";
import { activeHistory, record, revert } from "./history.js";
import { isKey } from "./items.js";
import { current, declared, effectOf, keysOf, pathOf, settled } from "./params.js";
import { Signal } from "./signal.js";
import { isGroup, join, leaves, namedIn, same, segments } from "./tree.js";
import { inTurn, write } from "./updates.js";

/** @import { Value } from "../types.js" */
/** @import { Step } from "./history.js" */

/** The address of the list item or the position that the user is working on. */
export const selection = new Signal(/** @type {string | null} */ (null));

/** Any number of values for one address, such as those of a drag, that are undone as one. */
export class Edit {
  #address;
  #history = activeHistory();
  /** @type {Step | undefined} */
  #step;
  /** What could be redone before it began. @type {Step[]} */
  #future = [];

  /** @param {string} address */
  constructor(address) {
    this.#address = address;
  }

  /** @param {Value} value For a group, the members to change. */
  async set(value) {
    const address = this.#address;
    if (same(namedIn(current(address), value), value)) return;
    const task = async () => {
      /** @type {Value} */
      let before;
      await write(() => {
        before = namedIn(settled(address), value);
        return { method: isGroup(value) ? "PATCH" : "PUT", address, value };
      }).catch((error) => {
        // It may have been made, and undoing a step that was not does no harm.
        if (error instanceof Unanswered) this.#note(before, value);
        throw error;
      });
      this.#note(before, value);
    };
    await inTurn({ task, owner: this, changes: leaves(value, address) });
  }

  /**
   * @param {Value} before
   * @param {Value} after
   */
  #note(before, after) {
    if (this.#step && this.#history.past.includes(this.#step)) {
      this.#step.after = after;
    } else {
      this.#step = { address: this.#address, before, after };
      this.#future = this.#history.future;
      record(this.#history, this.#step);
    }
  }

  /** Leaves the values, undo and redo as if it had never begun. */
  cancel() {
    const task = async () => {
      const history = this.#history;
      if (!this.#step) return;
      await revert(this.#step);
      if (history.past.at(-1) === this.#step) history.future = this.#future;
      history.past = history.past.filter((step) => step !== this.#step);
    };
    return inTurn({ task, owner: this });
  }
}

/**
 * A change that is whole in itself.
 * @param {string} address
 * @param {Value} value
 */
export const commit = (address, value) => new Edit(address).set(value);

/**
 * Makes a change of any kind in its turn, and records the step that it says it was.
 * @param {() => Promise<Step | undefined>} change
 */
export function undoable(change) {
  const history = activeHistory();
  const task = async () => {
    const known = drivers.value;
    const step = await change();
    if (!step) return;
    const effect = effectOf(step.address);
    // The change has been made, so it is recorded even if the line is lost just now.
    step.drivers = await driverChangesSince(effect, known[effect]).catch(() => []);
    // A visitor may be allowed a preset, and not all that would take it back.
    const needs = [
      join("params", step.address),
      ...step.drivers.map(({ path }) => join("drivers", effect, path)),
    ];
    const isChange = step.drivers.length > 0 || !same(step.before, step.after);
    if (isChange && needs.every(may)) record(history, step);
  };
  return inTurn({ task });
}

/** @param {string} address */
export function reset(address) {
  // The server would remove a list's item, and cannot tell which of the default items it once was.
  if (segments(address).slice(1).some(isKey)) return commit(address, declared(address).initial);
  return undoable(async () => {
    const before = settled(address);
    await write(() => ({ method: "DELETE", address }));
    return { address, before, after: settled(address) };
  });
}

/**
 * @param {string} list
 * @param {Value} item
 */
export function add(list, item) {
  return undoable(async () => {
    const index = (await write(() => ({ method: "POST", address: list, value: item })))?.index ?? -1;
    const [after, key] = [settled(list), keysOf(list)[index]];
    if (!key) return;
    selection.set(join(list, key));
    return { address: list, before: after.toSpliced(index, 1), after };
  });
}

/**
 * Does nothing if the item is gone by the time that its turn comes, as after a double click.
 * @param {string} item
 */
export function remove(item) {
  const list = join(...segments(item).slice(0, -1));
  return undoable(async () => {
    /** @type {Step | undefined} */
    let step;
    await write(() => {
      step = undefined;
      if (pathOf(item) === undefined) return;
      const before = settled(list);
      const index = keysOf(list).findIndex((key) => join(list, key) === item);
      step = { address: list, before, after: before.toSpliced(index, 1) };
      return { method: "DELETE", address: item };
    });
    return step;
  });
}
