// Maps the next knob, key or fader that moves.

import { apiUrl, call, NOT_FOUND, request } from "../server/http.js";
import { inTurn } from "../state/updates.js";
import { h } from "../ui/dom.js";
import { openDialog, toast } from "../ui/popups.js";

/** @import { Mapping, Value } from "../types.js" */

/**
 * What a mapping does.
 * @param {Mapping} mapping
 */
export const describe = ({ to, value }) => (value === undefined ? to : `${to} = ${JSON.stringify(value)}`);

/**
 * @param {string} name What the user calls the target.
 * @param {{to: string, value?: Value, toggle?: boolean}} target
 */
export async function learn(name, target) {
  const waiting = new AbortController();
  const title = `Learn ${name}`;
  const cancel = h("footer", {}, h("button", {}, "Cancel"));
  const advice = h("p", {}, "Move a knob or a fader, or press a key, on a MIDI or OSC controller.");
  const dialog = openDialog(title, h("form", { method: "dialog" }, h("h2", {}, title), advice, cancel));
  dialog.addEventListener("close", () => waiting.abort());
  try {
    const options = { method: "POST", body: JSON.stringify(target), signal: waiting.signal };
    /** @type {{from: string, replaced: Mapping[]}} */
    const { from, replaced } = await (await request(apiUrl("mappings"), options)).json();
    const before = replaced.length > 0 ? `, in place of ${replaced.map(describe).join(" and ")}` : "";
    toast(`${from} now plays ${name}${before}.`);
  } catch (error) {
    if (!waiting.signal.aborted) throw error;
  } finally {
    dialog.close();
  }
}

/** @param {Mapping} mapping */
export function forget(mapping) {
  const task = () =>
    call("DELETE", apiUrl("mappings"), mapping).catch((error) => {
      // A second click, or another client, may have come first.
      if (error.status !== NOT_FOUND) throw error;
    });
  return inTurn({ task });
}
