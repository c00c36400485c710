// Applying, saving and deleting the active effect's presets.

import { apiUrl, call } from "../server/http.js";
import { catchUp, on } from "../server/socket.js";
import { undoable } from "../state/edits.js";
import { settled } from "../state/params.js";
import { effect } from "../state/session.js";
import { oneAtATime, watchAll } from "../state/signal.js";
import { same } from "../state/tree.js";
import { h, iconButton } from "./dom.js";
import { fadeChoice } from "./fade.js";
import { pane } from "./layout.js";
import { ask, toast } from "./popups.js";

/** It names its effect, since another panel may switch while a question is open. @typedef {{effect: string, name: string}} Preset */

/** @param {Preset} preset */
const route = ({ effect, name }) => `presets/${effect}/${name}`;

/**
 * @param {string} effect
 * @returns {Promise<string[]>}
 */
const namesOf = (effect) => call("GET", apiUrl(`presets/${effect}`));

/**
 * @param {Preset} preset
 * @param {{over: number | null}} fade
 */
function apply(preset, fade) {
  return undoable(async () => {
    const before = settled(preset.effect);
    /** @type {{skipped: {path: string, reason: string}[]}} */
    const { skipped } = await call("POST", apiUrl(`${route(preset)}/apply`, fade));
    await catchUp();
    const left = skipped.map(({ path, reason }) => `${path}: ${reason}`);
    if (left.length > 0) toast(`Some of ${preset.name} no longer fits.\n${left.join("\n")}`, "error");
    return { address: preset.effect, before, after: settled(preset.effect) };
  });
}

function saving() {
  const field = h("input", {
    required: true,
    placeholder: "New preset",
    "aria-label": "Preset name",
    autocomplete: "off",
  });

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const preset = { effect: effect.value, name: field.value.trim() };
    if (/[/\\]|^\.*$/.test(preset.name))
      throw new Error("A preset's name is a file's name, without slashes.");
    const save = async () => {
      await call("PUT", apiUrl(route(preset)));
      field.value = "";
    };
    const isTaken = (await namesOf(preset.effect)).includes(preset.name);
    if (isTaken) ask(`Replace the preset ${preset.name} of ${preset.effect}?`, "Replace", save);
    else await save();
  }

  return h("form", { class: "writes", onsubmit }, field, h("button", {}, "Save"));
}

export function presets() {
  /** @type {Preset[]} */
  let shown = [];
  const list = h("ul", { class: "presets" });
  const fade = fadeChoice();

  /** @param {Preset} preset */
  function card(preset) {
    const remove = iconButton(`Delete ${preset.name}`, "close", () =>
      ask(`Delete the preset ${preset.name} of ${preset.effect}?`, "Delete", () =>
        call("DELETE", apiUrl(route(preset))),
      ),
    );
    remove.classList.add("writes");
    const onclick = () => apply(preset, fade.query());
    return h("li", {}, h("button", { type: "button", onclick }, preset.name), remove);
  }

  /** @param {Preset[]} all */
  function show(all) {
    if (!same(all, shown)) list.replaceChildren(...all.map(card));
    shown = all;
  }

  const refresh = oneAtATime(async () => {
    const asked = effect.value;
    if (pane.value !== "Presets" || !asked) return;
    const names = await namesOf(asked);
    if (asked === effect.value) show(names.map((name) => ({ effect: asked, name })));
  });
  effect.watch(() => show([]));
  watchAll([pane, effect], refresh);
  on("presets", refresh);
  on("open", refresh);

  return h("div", {}, h("div", { class: "toolbar" }, saving(), fade.element), list);
}
