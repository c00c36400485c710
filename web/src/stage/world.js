// What is known of the active effect's world: how it is seen, and the surface in it.

import { current, params } from "../state/params.js";
import { effect, status } from "../state/session.js";
import { Signal, watchAll } from "../state/signal.js";
import { oneAtATime, sleep } from "../state/tasks.js";
import { same } from "../state/tree.js";
import { isBusy } from "../state/updates.js";
import { pane } from "../ui/layout.js";
import { placeable } from "./bodies.js";
import { inspected } from "./inspection.js";
import { canvas } from "./picture.js";
import { Projection } from "./projection.js";
import { Surface } from "./surface.js";

/** The surface is read once things have been still for this long, or at the latest after `MOST_WAITS` such spells. */
const STILL_MS = 200;
const MOST_WAITS = 10;
/** A large picture is read seldom: the rest after a reading is this many times as long as that took. */
const REST_FACTOR = 5;

/** The user's own switch for handles and placing. */
export const handlesWanted = new Signal(true);
/** Whether a pointer on the picture handles items. While passes are inspected it reads pixels instead. */
export const isHandling = new Signal(true);
/** As last read, which may be a moment ago. Only for a list that is placed in three dimensions. */
export const surface = new Signal(/** @type {Surface | null} */ (null));

watchAll([handlesWanted, pane, inspected], () =>
  isHandling.set(handlesWanted.value && pane.value !== "Passes" && !inspected.value),
);

/** What scenes carry about, as pairs of a path and the matrix from its frame to the world. */
const carried = (now = status.value) =>
  Object.values(now?.scenes ?? {}).flatMap((scene) => Object.entries(scene.carried ?? {}));

/** How the positions at an address are seen, or with none, those of the world. */
export function projection(address = "", now = status.value) {
  const [, frame] =
    carried(now).find(([path]) => `${address}/`.startsWith(`${params.value?.effect}/${path}/`)) ?? [];
  return new Projection(now?.view, canvas.width / canvas.height, frame);
}

/** The list that a click on the picture adds to. */
export const placed = () => (params.value ? placeable(params.value.schema, params.value.effect) : undefined);

/** What the surface depends on. */
const causes = () => ({
  values: params.value?.values,
  view: [status.value?.view, carried()],
  drawn: status.value?.drawn,
});

/** @type {ReturnType<typeof causes> | undefined} */
let readFor;
/** @type {Promise<Surface | null>} */
let reading = Promise.resolve(null);

/** @param {typeof readFor} earlier */
function isUnchanged(earlier) {
  const { values, view, drawn } = causes();
  return earlier?.values === values && same(earlier?.view, view) && earlier?.drawn === drawn;
}

/** The surface as it is now. */
export function freshSurface() {
  if (isUnchanged(readFor)) return reading;
  readFor = causes();
  const list = placed();
  const width = status.value?.size[0];
  const mine =
    list?.schema.maxItems === 3 && width
      ? Surface.read(list.target, projection(list.path), width)
      : Promise.resolve(null);
  // Without it, every dot shows and moves parallel to the screen.
  const read = mine.catch(() => null);
  reading = read;
  read.then((found) => {
    if (reading === read) surface.set(found);
  });
  return read;
}

const refresh = oneAtATime(async () => {
  const list = isHandling.value && placed();
  if (!list || current(list.path).length === 0 || document.hidden || isUnchanged(readFor)) return;
  for (let waits = 0, before; waits < MOST_WAITS && (isBusy.value || !isUnchanged(before)); waits++) {
    before = causes();
    await sleep(STILL_MS);
  }
  const start = performance.now();
  await freshSurface();
  await sleep(REST_FACTOR * (performance.now() - start));
});

effect.watch(() => surface.set(null));
watchAll([params, status, isHandling], refresh);
document.addEventListener("visibilitychange", refresh);
