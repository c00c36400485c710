// Decorations that move with edits until they are replaced.

import { Decoration, EditorView, StateEffect, StateField } from "./libraries.js";

/** @import { Range, StateEffectType } from "@codemirror/state" */

export function decorationLayer() {
  /** @type {StateEffectType<Range<Decoration>[]>} */
  const replace = StateEffect.define();
  const extension = StateField.define({
    create: () => Decoration.none,
    update(shown, { effects, changes }) {
      const ranges = effects.find((effect) => effect.is(replace))?.value;
      return ranges ? Decoration.set(ranges, true) : shown.map(changes);
    },
    provide: (field) => EditorView.decorations.from(field),
  });
  return { extension, replace };
}
