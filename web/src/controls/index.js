// The Parameters pane, made from the schemas of the active effect and of those that it shows inside itself.

import { selection } from "../state/edits.js";
import { params, paramsOf } from "../state/params.js";
import { activeEffect, controlsOnly, effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { leaves, members, segments } from "../state/tree.js";
import { h } from "../ui/dom.js";
import { options } from "./field.js";
import { file } from "./file.js";
import { grid, group, hasMatch } from "./group.js";
import { list } from "./list.js";
import { number } from "./number.js";
import { choice, color, toggle } from "./simple.js";
import { vector } from "./vector.js";

/** @import { Params } from "../state/params.js" */
/** @import { Schema } from "../types.js" */
/** @import { Build } from "./group.js" */

const CONTROLS = { number, vector, color, toggle, choice, file, group, list };
/** What a value starts with if it names another effect's picture. */
const INNER = "effect:";
/** Fewer controls than this are seen at a glance. */
const WORTH_A_SEARCH = 12;

/** @type {Build} */
const build = (parameter) => CONTROLS[parameter.schema["x-control"]](parameter, build);

/**
 * @param {Schema} schema
 * @returns {number}
 */
function countControls(schema) {
  const parts = members(schema.items ?? schema);
  return parts.reduce((sum, [, part]) => sum + countControls(part), parts.length > 0 ? 0 : 1);
}

/** The active effect's parameters, and then those of each effect inside it. */
function onShow() {
  const all = params.value ? [params.value] : [];
  for (const { values } of all) {
    for (const { value } of leaves(values)) {
      const inner =
        typeof value === "string" && value.startsWith(INNER) && paramsOf(value.slice(INNER.length));
      if (inner && members(inner.schema).length > 0 && !all.some(({ effect }) => effect === inner.effect))
        all.push(inner);
    }
  }
  return all;
}

/**
 * @param {Params} params
 * @param {boolean} isInner
 */
function controlsOf({ effect, schema }, isInner) {
  const description = "An effect that is shown inside this one.";
  const control = (isInner ? group : grid)(
    { name: effect, path: effect, schema: { ...schema, description } },
    build,
  );
  control.element.classList.toggle("inner", isInner);
  return { effect, schema, isInner, control };
}

const whyEmpty = () =>
  controlsOnly.value
    ? "This effect has no controls for visitors."
    : "No parameters yet. Each member of a uniform struct becomes a control here.";

export function parameters() {
  const search = h("input", {
    type: "search",
    "aria-label": "Search the parameters",
    placeholder: "Search",
    oninput: filter,
  });
  const hint = h("p", { class: "hint" });
  const holder = h("div");
  const element = h("div", {}, holder, hint);
  /** @type {ReturnType<typeof controlsOf>[]} */
  let built = [];

  function filter() {
    const words = (search.hidden ? "" : search.value).toLowerCase().match(/[^\s./]+/g) ?? [];
    for (const { schema, control } of built) {
      control.search?.(words);
      control.element.classList.toggle("unmatched", !hasMatch(words, schema));
    }
    holder.classList.toggle("searched", words.length > 0);
    hint.hidden =
      built.length === 0 || built.some(({ schema }) => members(schema).length > 0 && hasMatch(words, schema));
    hint.textContent = words.length > 0 ? "No parameter has that in its name or description." : whyEmpty();
  }

  params.watch(() => {
    const all = onShow();
    const next = all.map((each, index) => {
      const kept = built.find(({ schema, isInner }) => schema === each.schema && isInner === index > 0);
      return kept ?? controlsOf(each, index > 0);
    });
    const before = built;
    const isNew = next.length !== before.length || next.some((each, at) => each !== before[at]);
    built = next;
    if (isNew) {
      // Those that stay are not moved, which would take the focus from them.
      for (const each of before) if (!next.includes(each)) each.control.element.remove();
      for (const each of next)
        if (!before.includes(each)) holder[each.isInner ? "append" : "prepend"](each.control.element);
      search.hidden = next.reduce((sum, { schema }) => sum + countControls(schema), 0) < WORTH_A_SEARCH;
      filter();
    }
    for (const [index, { control }] of next.entries()) control.show(all[index].values);
  });
  selection.watch((address) => {
    const [name, ...keys] = segments(address ?? "");
    built.find(({ effect }) => effect === name)?.control.reveal(keys);
  });
  effect.watch(() => {
    selection.set(null);
    search.value = "";
    filter();
    element.scrollTop = 0;
  });
  return h("div", { class: "parameters" }, element, footerOf(element, search));
}

/**
 * Describes the control under the pointer or the focus, and otherwise the effect.
 * @param {HTMLElement} controls
 * @param {HTMLElement} search
 */
function footerOf(controls, search) {
  const line = h("p", { "aria-hidden": "true" });
  const footer = h("footer");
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
  effect.watch((path) =>
    footer.replaceChildren(
      line,
      search,
      options({ name: "all parameters", path, schema: { "x-control": "group" } }),
    ),
  );
  return footer;
}
