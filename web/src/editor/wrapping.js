// Long lines wrap, and go on a little further in than they began.

import { Decoration, EditorView, ViewPlugin } from "./libraries.js";

/** @import { ViewUpdate } from "@codemirror/view" */

const DEEPEST = 24;

/** @param {EditorView} view */
function indents({ state, viewportLineBlocks }) {
  const lines = viewportLineBlocks.map(({ from }) => {
    const { text } = state.doc.lineAt(from);
    // A negative indent would move the tab stops.
    const hang = text.includes("\t") ? 0 : Math.min(DEEPEST, text.search(/\S|$/) + 2);
    return Decoration.line({ attributes: { style: `--hang: ${hang}ch` } }).range(from);
  });
  return Decoration.set(lines);
}

const hanging = ViewPlugin.define(
  (view) => ({
    lines: indents(view),
    /** @param {ViewUpdate} update */
    update({ docChanged, viewportChanged }) {
      if (docChanged || viewportChanged) this.lines = indents(view);
    },
  }),
  { decorations: ({ lines }) => lines },
);

export const wrapping = [EditorView.lineWrapping, hanging];
