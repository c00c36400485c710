// The editor's side of watches: it tells where the cursor is, underlines what is pinned, and carries both through saves.

import { watchAll } from "../state/signal.js";
import { pane } from "../ui/layout.js";
import { CURSOR, cursor, pinCursor, pins, shown } from "../watch/watches.js";
import { decorationLayer } from "./decorations.js";
import { Decoration, EditorView, keymap, StateEffect } from "./libraries.js";
import { changesBetween } from "./merge.js";
import { opened, renamed, revision } from "./opened.js";

/** @import { Anchor } from "../watch/watches.js" */
/** @import { OpenFile } from "./file.js" */

/** Each new place costs a compile, so a cursor on its way somewhere is not followed. */
const REST_MS = 120;

const underline = Decoration.mark({ class: "pinned" });
const underlines = decorationLayer();

/**
 * The same code in another text of its file.
 * @template {Anchor} T
 * @param {T} anchor
 * @param {string} text
 * @returns {T}
 */
function carried(anchor, text) {
  if (anchor.text === text) return anchor;
  const changes = changesBetween(anchor.text, text);
  // What is typed beside it stays outside, and what replaces it is taken in.
  const inner = { from: changes.mapPos(anchor.from, 1), to: changes.mapPos(anchor.to, -1) };
  const outer = { from: changes.mapPos(anchor.from, -1), to: changes.mapPos(anchor.to, 1) };
  return { ...anchor, text, ...(inner.from < inner.to ? inner : outer) };
}

/** @param {OpenFile} file */
function noteCursor({ path, view: { state }, text, saved }) {
  const { main } = state.selection;
  const next = { from: main.head, to: Math.min(main.head + 1, state.doc.lineAt(main.head).to) };
  const { from, to } = main.empty ? (state.wordAt(main.head) ?? next) : main;
  cursor.set(carried({ file: path, text, from, to }, saved));
}

/** @param {OpenFile} file */
function extend(file) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  // While someone types, the watch stays where it was, and shows what the typing does to it.
  const listener = EditorView.updateListener.of(({ selectionSet, docChanged }) => {
    if (!selectionSet || docChanged) return;
    clearTimeout(timer);
    timer = setTimeout(() => noteCursor(file), REST_MS);
  });
  function run() {
    noteCursor(file);
    pinCursor();
    if (pane.value !== "Code") pane.set("Watch");
    shown.set({ watch: CURSOR });
    return true;
  }
  const keys = keymap.of([{ key: "Alt-w", mac: "Ctrl-w", run }]);
  file.view.dispatch({ effects: StateEffect.appendConfig.of([listener, underlines.extension, keys]) });
}

/** @param {Anchor} anchor */
const savedText = ({ file, text }) => opened.get(file)?.saved ?? text;

export function followWatches() {
  /** The pins that each file's underlines were made from. @type {WeakMap<OpenFile, unknown>} */
  const drawn = new WeakMap();
  renamed.watch((names) => {
    if (!names) return;
    if (cursor.value?.file === names.from) cursor.set({ ...cursor.value, file: names.to });
    pins.set(pins.value.map((pin) => (pin.file === names.from ? { ...pin, file: names.to } : pin)));
  });
  revision.watch(() => {
    if (cursor.value) cursor.set(carried(cursor.value, savedText(cursor.value)));
    if (pins.value.some((pin) => pin.text !== savedText(pin)))
      pins.set(pins.value.map((pin) => carried(pin, savedText(pin))));
  });
  watchAll([revision, pins], () => {
    for (const file of opened.values()) {
      if (!drawn.has(file)) extend(file);
      if (drawn.get(file) === pins.value) continue;
      drawn.set(file, pins.value);
      const own = pins.value.filter((pin) => pin.file === file.path).map((pin) => carried(pin, file.text));
      const marks = own.filter(({ from, to }) => from < to).map(({ from, to }) => underline.range(from, to));
      file.view.dispatch({ effects: underlines.replace.of(marks) });
    }
  });
}
