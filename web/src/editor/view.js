// CodeMirror, set up for one file.

import { languageOf } from "./languages.js";
import * as cm from "./libraries.js";
import { scrub } from "./scrub.js";
import { wrapping } from "./wrapping.js";

/** @import { EditorView, ViewUpdate } from "@codemirror/view" */
/** @import { Diagnostic } from "../types.js" */

const nonce = /** @type {HTMLElement} */ (document.querySelector("[nonce]")).nonce ?? "";

/**
 * @param {string} path
 * @param {string} text
 * @param {(update: ViewUpdate) => void} onEdit
 */
export function createView(path, text, onEdit) {
  const extensions = [
    cm.EditorView.cspNonce.of(nonce),
    cm.EditorView.darkTheme.of(true),
    cm.EditorView.contentAttributes.of({
      "aria-label": path,
      "aria-description": "Escape, then Tab, leaves the editor.",
    }),
    cm.EditorView.updateListener.of((update) => update.docChanged && onEdit(update)),
    cm.EditorState.allowMultipleSelections.of(true),
    cm.indentUnit.of(/^\t/m.test(text) ? "\t" : "    "),
    languageOf(path),
    scrub,
    wrapping,
    cm.lineNumbers(),
    cm.history(),
    cm.drawSelection(),
    cm.highlightActiveLine(),
    cm.highlightActiveLineGutter(),
    cm.highlightSpecialChars(),
    cm.highlightSelectionMatches(),
    cm.bracketMatching(),
    cm.closeBrackets(),
    cm.indentOnInput(),
    cm.autocompletion({ icons: false }),
    cm.keymap.of([
      { key: "Tab", run: cm.acceptCompletion },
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
 * A diagnostic counts characters, and the editor UTF-16 units.
 * @param {EditorView} view
 * @param {Diagnostic} diagnostic
 */
function spanOf({ state: { doc } }, { line, column, length }) {
  const { from, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  /** @param {number} characters */
  const offset = (characters) => from + [...text].slice(0, characters).join("").length;
  return { from: offset(column - 1), to: offset(column - 1 + length) };
}

/**
 * @param {EditorView} view
 * @param {Diagnostic[]} diagnostics
 */
export function mark(view, diagnostics) {
  const marks = diagnostics.map((each) => ({
    ...spanOf(view, each),
    severity: each.severity,
    message: [each.message, ...each.notes].join("\n"),
  }));
  const distinct = new Map(marks.map((each) => [JSON.stringify(each), each]));
  view.dispatch(cm.setDiagnostics(view.state, [...distinct.values()]));
}

/**
 * @param {EditorView} view
 * @param {Diagnostic} diagnostic
 */
export function goTo(view, diagnostic) {
  const { from } = spanOf(view, diagnostic);
  view.dispatch({
    selection: { anchor: from },
    effects: cm.EditorView.scrollIntoView(from, { y: "center" }),
  });
  view.focus();
}
