// What is watched, and which look inside the shader the picture shows.

import { apiUrl, request } from "../server/http.js";
import { controlsOnly, effect, status } from "../state/session.js";
import { Signal, watchAll } from "../state/signal.js";
import { same } from "../state/tree.js";
import { pane } from "../ui/layout.js";

/** @import { Legend, Place } from "../types.js" */

/** Some characters of a file's saved text. @typedef {{file: string, text: string, from: number, to: number}} Anchor */
/** @typedef {{id: string, kind: "cursor" | "pinned" | "marked", place: Place}} Watch */
/** @typedef {{watch: string} | {nan: number} | {cost: true}} Look */

export const CURSOR = "cursor";

/** Where the editor's cursor was last. */
export const cursor = new Signal(/** @type {Anchor | null} */ (null));
export const pins = new Signal(/** @type {(Anchor & {id: string})[]} */ ([]));
/** The cursor's, the pinned ones, and those that `/// @watch` marks. */
export const watches = new Signal(/** @type {Watch[]} */ ([]));
/** `null` for the picture itself. */
export const shown = new Signal(/** @type {Look | null} */ (null));

let pinsMade = 0;

export function pinCursor() {
  const anchor = cursor.value;
  if (!anchor || pins.value.some((pin) => same(placeOf(pin), placeOf(anchor)))) return;
  pins.set([...pins.value, { ...anchor, id: `pin ${++pinsMade}` }]);
}

/** @param {string} id */
export function unpin(id) {
  pins.set(pins.value.filter((pin) => pin.id !== id));
}

/** Shows a look, or the picture if that look is on show already. @param {Look} look */
export function toggle(look) {
  shown.set(same(look, shown.value) ? null : look);
}

export function shownWatch() {
  const look = shown.value;
  return watches.value.find(({ id }) => look && "watch" in look && look.watch === id);
}

/** The watch whose values a click on the picture lists. Over NaNs or loop rounds, that is the cursor's. */
export function tracedWatch() {
  const look = shown.value;
  return look && !("watch" in look) ? watches.value.find(({ id }) => id === CURSOR) : shownWatch();
}

/**
 * @param {Anchor} anchor
 * @returns {Place}
 */
function placeOf({ file, text, from, to }) {
  const [[line, column], [end_line, end_column]] = [from, to].map((offset) => {
    const lines = text.slice(0, offset).split("\n");
    return [lines.length, [...lines[lines.length - 1]].length + 1];
  });
  return { file, line, column, end_line, end_column };
}

/**
 * A picture from inside the shader, and how to read it.
 * @param {string} route
 * @param {Parameters<typeof apiUrl>[1]} query
 * @returns {Promise<{blob: Blob, legend: Legend | null}>}
 */
export async function fetchWithLegend(route, query) {
  const response = await request(apiUrl(route, query));
  const legend = JSON.parse(decodeURIComponent(response.headers.get("Cutwater-Legend") ?? "null"));
  return { blob: await response.blob(), legend };
}

watchAll([cursor, pins, status], () => {
  /** @type {Watch[]} */
  const all = [
    ...pins.value.map((pin) => /** @type {Watch} */ ({ id: pin.id, kind: "pinned", place: placeOf(pin) })),
    ...(status.value?.watches ?? []).map(
      (place, index) => /** @type {Watch} */ ({ id: `marked ${index}`, kind: "marked", place }),
    ),
  ];
  if (cursor.value) all.unshift({ id: CURSOR, kind: "cursor", place: placeOf(cursor.value) });
  if (same(all, watches.value)) return;
  // Someone in another editor has just written `/// @watch`, and cannot click here. The Code tab may be in use.
  const marked = (/** @type {Watch[]} */ some) => some.filter(({ kind }) => kind === "marked").length;
  const hasNewMark = marked(all) > marked(watches.value);
  watches.set(all);
  if (hasNewMark && !controlsOnly.value && pane.value !== "Watch" && pane.value !== "Code") {
    pane.set("Watch");
    shown.set(null);
  }
});

pane.watch((now) => {
  // On a narrow screen the code takes the pane's place, and the cursor is still followed.
  if (now === "Watch") shown.set(shown.value ?? { watch: CURSOR });
  else if (now !== "Code") shown.set(null);
});

effect.watch(() => {
  cursor.set(null);
  pins.set([]);
  shown.set(pane.value === "Watch" ? { watch: CURSOR } : null);
});
