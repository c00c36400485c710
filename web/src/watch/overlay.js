// Shows a look in place of the picture, with its key, and takes the click that picks a pixel.

import { inspected } from "../stage/inspection.js";
import { placeOf, shownSize, standIn } from "../stage/picture.js";
import { clamp } from "../state/scale.js";
import { Signal, watchAll } from "../state/signal.js";
import { same } from "../state/tree.js";
import { arrow, follow, h, iconButton } from "../ui/dom.js";
import { codeAt, key } from "./legend.js";
import { fetchWithLegend, shown, shownWatch, tracedWatch, watches } from "./watches.js";

/** A larger picture has pixels skipped, as the preview has. */
const WITHIN = 1920;

/** The pixel whose values are listed, from (0, 0) to (1, 1). */
export const picked = new Signal(/** @type {number[] | null} */ (null));

/** @returns {{route: string, query: object, title?: string} | undefined} */
function wanted() {
  const [look, watch] = [shown.value, shownWatch()];
  if (look && "cost" in look) return { route: "cost.png", query: {}, title: "Loop rounds" };
  if (look && "nan" in look)
    return { route: "nan.png", query: { index: look.nan }, title: "Where it is made" };
  return watch && { route: "watch.png", query: watch.place };
}

/** @param {number[]} place */
function pick(place) {
  picked.set(place.map((part) => clamp(part)));
}

function picker() {
  const mark = h("i");
  const element = h(
    "div",
    { class: "pixel-picker", role: "application", tabindex: 0, "aria-label": "Pixel to follow" },
    mark,
  );
  element.addEventListener("pointerdown", (press) => {
    element.focus({ preventScroll: true });
    pick(placeOf(press));
    follow(element, press, (event) => pick(placeOf(event)));
  });
  element.addEventListener("keydown", (event) => {
    const way = arrow(event);
    if (!way) return;
    event.preventDefault();
    pick((picked.value ?? [0.5, 0.5]).map((part, axis) => part + way[axis] / shownSize.value[axis]));
  });
  picked.watch((place) => {
    mark.hidden = !place;
    if (place) Object.assign(mark.style, { left: `${100 * place[0]}%`, top: `${100 * place[1]}%` });
  });
  watchAll([shown, watches], () => element.toggleAttribute("hidden", !tracedWatch()));
  return element;
}

export function lookOverlay() {
  const title = h("span");
  const back = iconButton("Back to the picture", "close", () => shown.set(null));
  const badge = h("div", { class: "badge look" }, title, back);
  const legend = h("output", { class: "probe key", "aria-label": "Key", "aria-live": "off" });
  /** @type {ReturnType<typeof wanted>} */
  let asked;

  async function fetchLook() {
    const { route, query, title: name } = asked ?? { route: "", query: {} };
    try {
      const seen = await fetchWithLegend(route, { ...query, within: WITHIN });
      title.replaceChildren(name ?? h("code", {}, codeAt(seen.legend ?? {})));
      legend.replaceChildren(...(seen.legend ? key(seen.legend) : []));
      return seen.blob;
    } catch (error) {
      legend.replaceChildren();
      // The cursor is often between values, and the picture stays for that.
      if (!name) {
        title.replaceChildren("No value here");
        return null;
      }
      title.replaceChildren(`Cannot show “${name}”: ${/** @type {Error} */ (error).message}`);
      throw error;
    }
  }

  /** @type {typeof standIn.value} */
  let mine = null;
  watchAll([shown, watches], () => {
    if (asked && same(asked, wanted())) return;
    asked = wanted();
    badge.hidden = legend.hidden = !asked;
    if (asked) inspected.set(null);
    else if (standIn.value !== mine) return;
    mine = asked ? () => fetchLook() : null;
    standIn.set(mine);
  });
  inspected.watch((view) => {
    if (view) shown.set(null);
  });
  return [picker(), badge, legend];
}
