// Noticing when a save from elsewhere takes back this panel's work, as one from a stale buffer does.

import { hunks, merge, patched } from "./merge.js";

/** Blank lines and lone brackets are anybody's. @param {string} line */
const isTelling = (line) => /\w/.test(line);

export class Authorship {
  /** Lines that this panel put on disk. @type {Set<string>} */
  #written = new Set();
  /** Lines that it took away. @type {Set<string>} */
  #erased = new Set();
  /** Each such save, and the same with this panel's work in it. @type {{saved: string, mended: string}[]} */
  #losses = [];

  get hasLosses() {
    return this.#losses.length > 0;
  }

  /**
   * @param {string} before
   * @param {string} after
   */
  savedHere(before, after) {
    const changes = hunks(before, after);
    for (const line of changes.flatMap(({ removed }) => removed)) {
      this.#written.delete(line);
      this.#erased.add(line);
    }
    for (const line of changes.flatMap(({ added }) => added)) {
      this.#erased.delete(line);
      this.#written.add(line);
    }
  }

  /**
   * @param {string} before
   * @param {string} after
   */
  savedElsewhere(before, after) {
    const changes = hunks(before, after);
    const arrived = new Set(changes.flatMap(({ added }) => added));
    let shift = 0;
    const mends = changes.flatMap(({ from, to, insert, removed, added }) => {
      const start = from + shift;
      shift += insert.length - (to - from);
      const lost = removed.filter(
        (line) => this.#written.has(line) && !(isTelling(line) && arrived.has(line)),
      );
      const revived = added.filter((line) => this.#erased.has(line));
      if (![...lost, ...revived].some(isTelling)) return [];
      // Their new lines stay. Ours go where the lines that they had replaced are, or else on the side where they stood.
      const side = lost[0] === removed[0] ? 0 : added.length;
      const place = revived.length > 0 ? added.indexOf(revived[0]) : side;
      const lines = added.filter((line) => !revived.includes(line)).toSpliced(place, 0, ...lost);
      return { from: start, to: start + insert.length, insert: lines.map((line) => `${line}\n`).join("") };
    });
    if (mends.length > 0) this.#losses.push({ saved: after, mended: patched(after, mends) });
    for (const line of changes.flatMap(({ removed }) => removed))
      if (!arrived.has(line)) this.#written.delete(line);
    for (const line of arrived) this.#erased.delete(line);
  }

  /** The text with all that was lost in it again. @param {string} text */
  mended(text) {
    return this.#losses.reduce((now, { saved, mended }) => merge(now, saved, mended, "both").text, text);
  }

  forgetLosses() {
    this.#losses = [];
  }
}
