// The Watch pane: values from inside the shader, the search for NaNs, and the heat map of loop rounds.

import { get } from "../server/http.js";
import { on } from "../server/socket.js";
import { effect } from "../state/session.js";
import { Signal, watchAll } from "../state/signal.js";
import { same } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { cards } from "./cards.js";
import { codeAt } from "./legend.js";
import { trace } from "./trace.js";
import { shown, toggle } from "./watches.js";

/** @import { Culprit, Located } from "../types.js" */

const FINDINGS = {
  NaN: "makes NaN",
  Infinity: "makes an infinity",
  read: "reads a number that is not finite",
};

/** @param {(location: Located) => unknown} reveal Takes a file as the editor names it. */
function nanSearch(reveal) {
  /** `null` until it is asked for, and once it is out of date. */
  const culprits = new Signal(/** @type {Culprit[] | null} */ (null));
  const list = h("div", { class: "culprits", role: "group", "aria-label": "NaNs", "aria-live": "polite" });

  /** @param {number} index */
  function show(index) {
    shown.set({ nan: index });
    return reveal(/** @type {Culprit[]} */ (culprits.value)[index]);
  }

  async function search() {
    button.disabled = true;
    culprits.set(await get("nan").finally(() => button.removeAttribute("disabled")));
    if (culprits.value?.length) await show(0);
  }

  /**
   * @param {Culprit} culprit
   * @param {number} index
   */
  function row(culprit, index) {
    const { file, line, column, pass, pixels, found, step } = culprit;
    const when = step === undefined ? "" : `, at step ${step}`;
    const count = `${pixels.toLocaleString()} ${pixels === 1 ? "pixel" : "pixels"}`;
    return h(
      "button",
      { "aria-pressed": String(same(shown.value, { nan: index })), onclick: () => show(index) },
      h("span", {}, h("code", {}, codeAt(culprit)), ` ${FINDINGS[found]}`),
      h("small", {}, `${file}:${line}:${column} · ${count} in ${pass}${when}`),
    );
  }

  function forget() {
    culprits.set(null);
    if (shown.value && "nan" in shown.value) shown.set(null);
  }

  const button = h("button", { onclick: search }, "Find the NaN");
  watchAll([culprits, shown], () => {
    const none = h("p", {}, "Nothing makes a NaN or an infinity in this frame.");
    list.replaceChildren(...(culprits.value?.length === 0 ? [none] : (culprits.value?.map(row) ?? [])));
  });
  effect.watch(forget);
  on("files", forget);
  return { button, list };
}

/** @param {Parameters<typeof nanSearch>[0]} reveal */
export function watchPane(reveal) {
  const nans = nanSearch(reveal);
  const cost = h("button", { onclick: () => toggle({ cost: true }) }, "Loop rounds");
  shown.watch((look) => cost.setAttribute("aria-pressed", String(same(look, { cost: true }))));
  const hint = h("p", { class: "about" }, "Put the cursor on a variable, or select an expression.");
  return h(
    "div",
    { class: "watch" },
    h("div", { class: "toolbar" }, hint, nans.button, cost),
    nans.list,
    h("div", {}, cards(), trace()),
  );
}
