// The Parameters pane, made from the active effect's schema.

import { selection } from "../state/edits.js";
import { params } from "../state/params.js";
import { activeEffect, effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { members, segments } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { options } from "./field.js";
import { grid, group } from "./group.js";
import { list } from "./list.js";
import { number } from "./number.js";
import { choice, color, file, toggle } from "./simple.js";
import { vector } from "./vector.js";

/** @import { Schema } from "../types.js" */
/** @import { Control } from "./field.js" */
/** @import { Build } from "./group.js" */

const CONTROLS = { number, vector, color, toggle, choice, file, group, list };

/** @type {Build} */
const build = (parameter) => CONTROLS[parameter.schema["x-control"]](parameter, build);

export function parameters() {
  const element = h("div");
  /** @type {Schema | undefined} */
  let built;
  /** @type {Control | undefined} */
  let root;
  params.watch((now) => {
    if (now?.schema !== built) {
      built = now?.schema;
      root = built && grid({ name: "", path: "", schema: built }, build);
      const hint = h(
        "p",
        { class: "hint" },
        "No parameters yet. Each member of a uniform struct becomes a control here.",
      );
      element.replaceChildren(built && members(built).length === 0 ? hint : (root?.element ?? ""));
    }
    root?.show(now?.values);
  });
  selection.watch((path) => path && root?.reveal(segments(path)));
  effect.watch(() => {
    selection.value = null;
  });
  return h("div", { class: "parameters" }, element, explanation(element));
}

/**
 * Describes the control under the pointer or the focus, and otherwise the effect.
 * @param {HTMLElement} controls
 */
function explanation(controls) {
  const line = h("p", { "aria-hidden": "true" });
  /** @param {Event} [event] */
  const explain = (event) => {
    const control = event?.target instanceof Element ? event.target.closest("[data-name]") : null;
    const { name = "", description = "" } =
      control instanceof HTMLElement ? control.dataset : (activeEffect() ?? {});
    line.replaceChildren(h("b", {}, name), description);
  };
  controls.addEventListener("pointerover", explain);
  controls.addEventListener("focusin", explain);
  controls.addEventListener("mouseleave", explain);
  watchAll([effect, effects], () => explain());
  const everything = options({ name: "all parameters", path: "", schema: { "x-control": "group" } });
  return h("footer", {}, line, everything);
}
