// Maps the next knob, key or fader that moves.

import { apiUrl, call, request } from "../server/http.js";
import { same } from "../state/tree.js";
import { inTurn } from "../state/updates.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/popups.js";

/** @import { Mapping, Value } from "../types.js" */

/**
 * @param {string} name What the user calls the target.
 * @param {{to: string, value?: Value, toggle?: boolean}} target
 */
export async function learn(name, target) {
  const waiting = new AbortController();
  const onclose = () => {
    waiting.abort();
    dialog.remove();
  };
  const title = `Learn ${name}`;
  const cancel = h("footer", {}, h("button", {}, "Cancel"));
  const advice = h("p", {}, "Move a knob or a fader, or press a key, on a MIDI or OSC controller.");
  const form = h("form", { method: "dialog" }, h("h2", {}, title), advice, cancel);
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": title, onclose }, form);
  document.body.appendChild(dialog).showModal();
  try {
    const options = { method: "POST", body: JSON.stringify(target), signal: waiting.signal };
    /** @type {Mapping} */
    const { from } = await (await request(apiUrl("mappings"), options)).json();
    toast(`${from} now plays ${name}.`);
  } catch (error) {
    if (!waiting.signal.aborted) throw error;
  } finally {
    dialog.close();
  }
}

/**
 * The server knows a mapping only by its place, which an earlier removal may have changed.
 * @param {Mapping} mapping
 */
export function forget(mapping) {
  const task = async () => {
    /** @type {Mapping[]} */
    const all = await call("GET", apiUrl("mappings"));
    const index = all.findIndex((each) => same(each, mapping));
    if (index >= 0) await call("DELETE", apiUrl(`mappings/${index}`));
  };
  return inTurn({ task });
}
