// The disk's version of each conflict, shown under this editor's. It is no part of the text, so it cannot be saved.

import { clamp } from "../state/scale.js";
import { h } from "../ui/dom.js";
import { decorationLayer } from "./decorations.js";
import { Decoration, EditorView, WidgetType } from "./libraries.js";

/** @import { Change } from "./merge.js" */

class OnDisk extends WidgetType {
  /** @param {string} lines */
  constructor(lines) {
    super();
    this.lines = lines;
  }

  /** @param {OnDisk} other */
  eq(other) {
    return other.lines === this.lines;
  }

  toDOM() {
    const caption = this.lines ? "On disk" : "Removed on disk";
    return h("div", { class: "on-disk" }, h("small", {}, caption), h("div", {}, this.lines));
  }
}

const contested = Decoration.line({ class: "contested" });

export const conflicts = decorationLayer();

/**
 * @param {EditorView} view
 * @param {Change[]} found
 */
export function showConflicts(view, found) {
  const { doc } = view.state;
  /** @param {number} position */
  const lineAt = (position) => doc.lineAt(clamp(position, 0, doc.length));
  const decorations = found.flatMap(({ from, to, insert }) => {
    const [first, last] = [lineAt(from), lineAt(to - 1)];
    const count = from < to ? last.number - first.number + 1 : 0;
    const mine = Array.from({ length: count }, (_, index) => doc.line(first.number + index).from);
    const theirs = Decoration.widget({ widget: new OnDisk(insert), block: true, side: 1 });
    return [...mine.map((start) => contested.range(start)), theirs.range(last.to)];
  });
  // Whoever is typing keeps their place.
  const scroll =
    decorations.length > 0 && !view.hasFocus ? [EditorView.scrollIntoView(decorations[0].from)] : [];
  view.dispatch({ effects: [conflicts.replace.of(decorations), ...scroll] });
}
