// A card for each watch, with its picture and its range.

import { watchAll } from "../state/signal.js";
import { h, iconButton, paint } from "../ui/dom.js";
import { codeAt, rangeOf } from "./legend.js";
import { keepFresh } from "./refresh.js";
import { fetchWithLegend, pinCursor, shown, shownWatch, toggle, unpin, watches } from "./watches.js";

/** @import { Place } from "../types.js" */
/** @import { Watch } from "./watches.js" */

const THUMBNAIL_PIXELS = 320;
const KINDS = { cursor: "At the cursor", pinned: "Pinned", marked: "@watch" };

/** @param {Watch} watch */
function card({ id, kind }) {
  const canvas = h("canvas", { width: 16, height: 9 });
  const [code, range, where] = [h("code", {}, "…"), h("span"), h("small", {}, KINDS[kind])];
  const button = h("button", { onclick: () => toggle({ watch: id }) }, canvas, code, range, where);
  const tool = {
    cursor: () => iconButton("Pin", "pin", pinCursor),
    pinned: () => iconButton("Unpin", "close", () => unpin(id)),
    marked: () => null,
  }[kind]();
  const element = h("li", {}, button, tool);

  /** @param {Place} place */
  async function refresh(place) {
    try {
      const { blob, legend } = await fetchWithLegend("watch.png", { ...place, within: THUMBNAIL_PIXELS });
      await paint(canvas, blob);
      if (!legend) return;
      code.textContent = codeAt(legend);
      range.textContent = [legend.type, rangeOf(legend), legend.nan > 0 && "NaN"].filter(Boolean).join(" · ");
      where.textContent = `${KINDS[kind]} · ${legend.file}:${legend.line}`;
      element.classList.remove("stale");
    } catch (error) {
      range.textContent = /** @type {Error} */ (error).message.replace(/^\S+:\d+:\d+: /, "");
      where.textContent = `${KINDS[kind]} · ${place.file}:${place.line}`;
      if (kind === "cursor") code.textContent = "";
      element.classList.add("stale");
    }
  }

  return { element, button, refresh };
}

export function cards() {
  const list = h("ul", { class: "watches", "aria-label": "Watches" });
  /** @type {Map<string, ReturnType<typeof card>>} */
  let byId = new Map();
  watches.watch((all) => {
    const next = new Map(all.map((watch) => [watch.id, byId.get(watch.id) ?? card(watch)]));
    if (String([...next.keys()]) !== String([...byId.keys()]))
      list.replaceChildren(...[...next.values()].map(({ element }) => element));
    byId = next;
  });
  watchAll([watches, shown], () => {
    for (const [id, { button }] of byId) button.setAttribute("aria-pressed", String(id === shownWatch()?.id));
  });
  keepFresh([watches], async () => {
    for (const { id, place } of watches.value) await byId.get(id)?.refresh(place);
  });
  return list;
}
