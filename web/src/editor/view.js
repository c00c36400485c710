// CodeMirror, set up for one file.

import { clamp } from "../state/scale.js";
import { conflicts } from "./conflicts.js";
import { languageOf } from "./languages.js";
import * as cm from "./libraries.js";
import { changesBetween } from "./merge.js";
import { scrub } from "./scrub.js";
import { wrapping } from "./wrapping.js";

/** @import { EditorView, ViewUpdate } from "@codemirror/view" */
/** @import { Diagnostic, Located } from "../types.js" */

const nonce = /** @type {HTMLElement} */ (document.querySelector("[nonce]")).nonce ?? "";

const UNDO_STEPS = 10_000;
/** How long after Escape a Tab leaves the editor. */
const ESCAPE_MS = 2000;

/** Takes the chosen completion, or else the first. @param {EditorView} view */
const complete = (view) =>
  cm.acceptCompletion(view) || (cm.moveCompletionSelection(true)(view) && cm.acceptCompletion(view));

/** CodeMirror's own way out hears only an Escape that has nothing to close or deselect. */
const wayOut = cm.EditorView.domEventObservers({
  keydown: ({ key }, view) => key === "Escape" && view.setTabFocusMode(ESCAPE_MS),
});

/** A dropped file is the panel's to make an effect of, and no text to insert. */
const leaveFiles = cm.EditorView.domEventHandlers({
  drop: ({ dataTransfer }) => dataTransfer?.types.includes("Files"),
});

const byPath = new cm.Compartment();

/** @param {string} path */
const extensionsFor = (path) => [
  cm.EditorView.contentAttributes.of({ "aria-label": path }),
  languageOf(path),
];

/** @type {(view: EditorView, path: string) => void} */
export const setPath = (view, path) => view.dispatch({ effects: byPath.reconfigure(extensionsFor(path)) });

/**
 * @param {string} path
 * @param {string} text
 * @param {(update: ViewUpdate) => void} onEdit
 */
export function createView(path, text, onEdit) {
  const extensions = [
    cm.EditorView.cspNonce.of(nonce),
    cm.EditorView.darkTheme.of(true),
    cm.EditorView.contentAttributes.of({ "aria-description": "Escape, then Tab, leaves the editor." }),
    cm.EditorView.updateListener.of((update) => update.docChanged && onEdit(update)),
    cm.EditorState.allowMultipleSelections.of(true),
    cm.indentUnit.of(/^\t/m.test(text) ? "\t" : "    "),
    byPath.of(extensionsFor(path)),
    scrub,
    wrapping,
    conflicts.extension,
    wayOut,
    leaveFiles,
    cm.lineNumbers(),
    cm.history({ minDepth: UNDO_STEPS }),
    cm.drawSelection(),
    cm.highlightActiveLine(),
    cm.highlightActiveLineGutter(),
    cm.highlightSpecialChars(),
    cm.highlightSelectionMatches(),
    cm.bracketMatching(),
    cm.closeBrackets(),
    cm.indentOnInput(),
    // With nothing chosen until an arrow key chooses it, Enter always means a new line.
    cm.autocompletion({ icons: false, selectOnOpen: false }),
    cm.keymap.of([
      { key: "Tab", run: complete },
      cm.indentWithTab,
      ...cm.closeBracketsKeymap,
      ...cm.defaultKeymap,
      ...cm.historyKeymap,
      ...cm.searchKeymap,
      ...cm.lintKeymap,
    ]),
  ];
  const view = new cm.EditorView({ doc: text, extensions });
  // Diagnostics and a phone's keyboard take room from below, and must not hide the line being typed.
  new ResizeObserver(() => {
    if (view.hasFocus)
      view.dispatch({ effects: cm.EditorView.scrollIntoView(view.state.selection.main.head) });
  }).observe(view.dom);
  return view;
}

/**
 * Gives the place in the editor of a diagnostic, which counts characters in the saved text.
 * @param {EditorView} view
 * @param {string} saved
 */
function locator(view, saved) {
  const doc = view.state.toText(saved);
  const unsent = changesBetween(saved, view.state.doc.toString());
  return (/** @type {Located} */ { line, column, length }) => {
    const { from, text } = doc.line(clamp(line, 1, doc.lines));
    /** @param {number} characters */
    const offset = (characters) => from + [...text].slice(0, characters).join("").length;
    const start = unsent.mapPos(offset(column - 1), 1);
    return { from: start, to: Math.max(start, unsent.mapPos(offset(column - 1 + length), -1)) };
  };
}

/**
 * @param {EditorView} view
 * @param {string} saved
 * @param {Diagnostic[]} diagnostics
 */
export function mark(view, saved, diagnostics) {
  const locate = locator(view, saved);
  const marks = diagnostics.map((each) => ({
    ...locate(each),
    severity: each.severity,
    message: [each.message, ...each.notes].join("\n"),
  }));
  const distinct = new Map(marks.map((each) => [JSON.stringify(each), each]));
  view.dispatch(cm.setDiagnostics(view.state, [...distinct.values()]));
}

/**
 * @param {EditorView} view
 * @param {string} saved
 * @param {Located} location
 */
export function goTo(view, saved, location) {
  const { from } = locator(view, saved)(location);
  view.dispatch({
    selection: { anchor: from },
    effects: cm.EditorView.scrollIntoView(from, { y: "center" }),
  });
  view.focus();
}
