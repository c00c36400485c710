// Choosing the effect.

import { apiUrl, call } from "../server/http.js";
import { effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { h } from "./dom.js";

const CONFLICT = 409;

/** @param {string} name */
export const activate = (name) => call("PUT", apiUrl("active"), { effect: name });

export function picker() {
  const picker = h("select", { class: "picker", "aria-label": "Effect" });

  const showActive = () => {
    picker.value = effect.value;

    document.title = effect.value ? `${effect.value} · Cutwater` : "Cutwater";
  };
  effects.watch((all) => {
    picker.replaceChildren(
      ...all.map(({ name, description }) => h("option", { value: name, title: description }, name)),
    );
  });
  watchAll([effects, effect], showActive);
  picker.addEventListener("change", () => {
    const chosen = picker.value;
    activate(chosen).catch((error) => {
      showActive();
      // The diagnostics already show why, with a link to the line.
      if (error.status === CONFLICT) throw new Error(`${chosen} has a mistake to mend before it can run.`);
      throw error;
    });
  });
  return picker;
}
