// Colours, toggles and choices.

import { apiUrl, call } from "../server/http.js";
import { commit, Edit } from "../state/edits.js";
import { current, fullPathOf } from "../state/params.js";
import { clamp } from "../state/scale.js";
import { join } from "../state/tree.js";
import { inTurn } from "../state/updates.js";
import { h, optionsOf, PLAIN_TEXT } from "../ui/dom.js";
import { toast } from "../ui/popups.js";
import { field, named, typed } from "./field.js";
import { slider } from "./number.js";

/** @import { Parameter, Schema } from "../types.js" */

/** @type {Schema} */
const ALPHA = { "x-control": "number", minimum: 0, maximum: 1 };

/** @param {number[]} channels */
function hexOf(channels) {
  const bytes = channels.slice(0, 3).map((channel) => Math.round(255 * clamp(channel)));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

/** @param {Parameter} parameter */
export function color(parameter) {
  const { path, schema } = parameter;
  /**
   * @param {Edit} edit
   * @param {string} text
   */
  function setColour(edit, text) {
    const digits = text.trim().replace(/^#?(.)(.)(.)$/, "$1$1$2$2$3$3");
    const pairs = digits.match(/^#?([\da-f]{2})([\da-f]{2})([\da-f]{2})$/i)?.slice(1);
    if (!pairs) return toast("Write a colour as six hex digits, such as #ff8000.", "error");
    const channels = pairs.map((pair) => Number((Number.parseInt(pair, 16) / 255).toFixed(3)));
    edit.set([...channels, ...current(path).slice(3)]);
  }
  /** All that is tried in the browser's picker, until it closes. @type {Edit | undefined} */
  let picking;
  const swatch = h("input", { type: "color", ...named(parameter) });
  swatch.addEventListener("input", () => {
    picking ??= new Edit(path);
    setColour(picking, swatch.value);
  });
  swatch.addEventListener("change", () => {
    picking = undefined;
  });
  const hex = typed(h("input", { ...PLAIN_TEXT, ...named(parameter, "hex") }), path, (text) =>
    setColour(new Edit(path), text),
  );
  const alpha = schema.maxItems === 4 ? slider(named(parameter, "alpha"), ALPHA, join(path, 3)) : null;
  /** @param {number[]} value */
  const show = (value) => {
    swatch.value = hexOf(value);
    hex.show(hexOf(value));
    alpha?.show(value[3]);
  };
  return field(parameter, show, swatch, alpha?.element, hex.element);
}

/** The server lets go by itself, so a press leaves nothing to undo. @param {Parameter} parameter */
function button(parameter) {
  const task = async () => call("POST", apiUrl(join("press", fullPathOf(parameter.path))));
  const input = h("button", { onclick: () => inTurn({ task }), ...named(parameter) }, "Press");
  return field(parameter, () => {}, input);
}

/** @param {Parameter} parameter */
export function toggle(parameter) {
  if (parameter.schema["x-button"]) return button(parameter);
  const input = h("input", { type: "checkbox", role: "switch", ...named(parameter) });
  input.addEventListener("change", () => commit(parameter.path, input.checked));
  /** @param {boolean} value */
  const show = (value) => {
    input.checked = value;
  };
  return field(parameter, show, h("label", {}, input));
}

/** @param {Parameter} parameter */
export function choice(parameter) {
  const select = h("select", named(parameter), ...optionsOf(parameter.schema.enum ?? []));
  select.addEventListener("change", () => commit(parameter.path, select.value));
  /** @param {string} value */
  const show = (value) => {
    select.value = value;
  };
  return field(parameter, show, select);
}
