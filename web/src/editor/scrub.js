// Changing a number in the text by dragging it sideways, or with Ctrl and the up and down keys.

import { follow, intentOf } from "../ui/dom.js";
import { Annotation, EditorView, isolateHistory, keymap, syntaxTree, Transaction } from "./libraries.js";

/** @import { EditorState } from "@codemirror/state" */

const PIXELS_PER_STEP = 4;

const scrubbing = Annotation.define();

/** @param {Transaction} transaction */
export const isScrub = (transaction) => transaction.annotation(scrubbing) === true;

/** @param {MouseEvent} press */
const isPlain = ({ button, ctrlKey, metaKey }) => button === 0 && !ctrlKey && !metaKey;

/**
 * The decimal literal that touches `position`, and what it becomes when its last digit moves by some steps.
 * @param {EditorState} state
 * @param {number} position
 */
function literalAt(state, position) {
  const nodes = /** @type {const} */ ([1, -1]).map((side) => syntaxTree(state).resolveInner(position, side));
  const node = nodes.find(({ name }) => name === "number");
  const parts =
    node && state.sliceDoc(node.from, node.to).match(/^(-?\d*(?:\.(\d*))?)((?:e[+-]?\d+)?[fhiu]?)$/i);
  if (!parts) return null;
  const [, digits, fraction, suffix] = parts;
  const before = state.sliceDoc(Math.max(0, node.from - 40), node.from);
  // A minus belongs to the number unless it subtracts it from something.
  const isNegated = /(^|[^\w)\].\s]|\breturn)\s*-$/.test(before);
  const decimals = fraction === undefined ? 0 : Math.max(fraction.length, 2);
  const start = Number(digits) * (isNegated ? -1 : 1);

  /** @param {number} steps */
  function moved(steps) {
    const value = Math.round(start * 10 ** decimals + steps) / 10 ** decimals;
    if (value < 0 && /u/i.test(suffix)) return `0${suffix}`;
    const gap = value < 0 && !isNegated && before.endsWith("-") ? " " : "";
    return gap + value.toFixed(decimals) + suffix;
  }

  return { from: node.from - Number(isNegated), to: node.to, moved };
}

/**
 * @param {PointerEvent} press
 * @param {EditorView} view
 */
function pointerdown(press, view) {
  const token = /** @type {Element} */ (press.target).closest(".literal");
  const literal = isPlain(press) && token && literalAt(view.state, view.posAtDOM(token));
  if (!literal) return;
  const { from } = literal;
  const { anchor } = view.state.selection.main;
  const original = view.state.sliceDoc(from, literal.to);
  let text = original;
  let x = press.clientX;
  let steps = 0;
  let hasMoved = false;
  /** @type {ReturnType<typeof intentOf>} */
  let intent;
  // One time stamp makes the whole drag one step to undo.
  const stamp = Transaction.time.of(Date.now());

  /** @param {string} insert */
  function write(insert) {
    const to = from + text.length;
    // A change from the disk may have moved the number away.
    if (view.state.sliceDoc(from, to) !== text) return;
    const annotations = [scrubbing.of(true), stamp, ...(hasMoved ? [] : [isolateHistory.of("before")])];
    view.dispatch({ changes: { from, to, insert }, annotations });
    text = insert;
    hasMoved = true;
  }

  /** @param {PointerEvent} event */
  const move = (event) => {
    intent ??= intentOf(press, event);
    if (intent !== "drag") return;
    const { clientX, shiftKey } = event;
    // Shift speeds up what is still to come, and leaves the way so far as it was.
    const notches = Math.trunc((clientX - x) / PIXELS_PER_STEP);
    if (notches === 0) return;
    x += notches * PIXELS_PER_STEP;
    steps += notches * (shiftKey ? 10 : 1);
    write(literal.moved(steps));
  };

  /** @param {PointerEvent} event */
  const end = ({ type }) => {
    if (type === "pointercancel" && hasMoved) write(original);
    // A Shift-click that never became a drag selects, as it does anywhere else.
    if (press.shiftKey && !hasMoved && anchor <= view.state.doc.length)
      view.dispatch({ selection: { anchor, head: view.state.selection.main.head } });
  };

  follow(view.scrollDOM, press, move, end);
}

/**
 * A single press on a number places the cursor, but starts no selection.
 * @param {MouseEvent} press
 * @param {EditorView} view
 */
function mousedown(press, view) {
  const anchor = view.posAtCoords({ x: press.clientX, y: press.clientY });
  const isOnNumber = document.elementFromPoint(press.clientX, press.clientY)?.closest(".literal");
  if (!isOnNumber || anchor === null || press.detail > 1 || !isPlain(press)) return false;
  view.dispatch({ selection: { anchor } });
  view.focus();
  return true;
}

/** @param {number} steps */
const nudge = (steps) => (/** @type {EditorView} */ view) => {
  const literal = literalAt(view.state, view.state.selection.main.head);
  if (!literal) return false;
  const { from, to } = literal;
  const insert = literal.moved(steps);
  view.dispatch({
    changes: { from, to, insert },
    selection: { anchor: from + insert.length },
    annotations: scrubbing.of(true),
  });
  return true;
};

export const scrub = [
  EditorView.domEventHandlers({ pointerdown, mousedown }),
  keymap.of([
    { key: "Mod-ArrowUp", run: nudge(1), shift: nudge(10) },
    { key: "Mod-ArrowDown", run: nudge(-1), shift: nudge(-10) },
  ]),
];
