// Applying, saving and deleting the active effect's presets.

import { apiUrl, call, get, request } from "../server/http.js";
import { on, outage } from "../server/socket.js";
import { may } from "../state/access.js";
import { undoable } from "../state/edits.js";
import { declared } from "../state/params.js";
import { effect } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { oneAtATime } from "../state/tasks.js";
import { difference, leaves, same, segments } from "../state/tree.js";
import { h, iconButton } from "./dom.js";
import { fadeChoice } from "./fade.js";
import { pane } from "./layout.js";
import { ask, toast } from "./popups.js";

/** @import { Value } from "../types.js" */

/** Nothing watches the presets' folder, so it is listed this often while it is looked at. */
const LISTING_MS = 2000;

/** It names its effect, since another panel may switch while a question is open. @typedef {{effect: string, name: string}} Preset */

/** @param {Preset} preset */
const route = ({ effect, name }) => `presets/${effect}/${name}`;

/**
 * @param {string} effect
 * @param {{own?: "true"}} [query]
 * @returns {Promise<string[]>}
 */
const namesOf = (effect, query) => get(`presets/${effect}`, query);

/**
 * @param {string} effect
 * @param {string} source The route of a preset, or of a replaced set of values.
 * @param {{over: number | null}} timing
 */
function apply(effect, source, timing) {
  return undoable(async () => {
    const options = { method: "POST", headers: { Prefer: "return=representation" } };
    /** @type {{skipped: {path: string, reason: string}[], before: Value, after: Value}} */
    const { skipped, before, after } = await (
      await request(apiUrl(`${source}/apply`, timing), options)
    ).json();
    const left = skipped.map(({ path, reason }) => `${path}: ${reason}`);
    if (left.length > 0) toast(`Some of it no longer fits.\n${left.join("\n")}`, "error");
    return { address: effect, before, after };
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

/**
 * A list that is built anew only when its entries differ, so that the focus stays.
 * @template Entry
 * @param {string} kind
 * @param {(entry: Entry) => HTMLElement} build
 */
function listOf(kind, build) {
  const element = h("ul", { class: kind });
  /** @type {Entry[]} */
  let shown = [];
  /** @param {Entry[]} entries */
  const show = (entries) => {
    if (!same(entries, shown)) element.replaceChildren(...entries.map(build));
    shown = entries;
  };
  return { element, show };
}

/**
 * What tells one replaced set from another: the parameters that it has changed from their defaults.
 * @param {string} effect
 * @param {number} id
 */
async function describe(effect, id) {
  const values = await get(`history/${effect}/${id}`);
  const changes = leaves(difference(declared(effect).initial, values) ?? {}).map(({ path, value }) => {
    const short =
      typeof value === "number" ? Number(value.toPrecision(3)) : typeof value === "object" ? "" : value;
    return `${segments(path).join(".")} ${short}`.trim();
  });
  return changes.join(", ") || "The defaults";
}

export function presets() {
  const fade = fadeChoice();

  const cards = listOf("presets", (/** @type {Preset & {isOwn: boolean}} */ preset) => {
    const title = `Delete the preset ${preset.name} of ${preset.effect}?`;
    const confirm = () => ask(title, "Delete", () => call("DELETE", apiUrl(route(preset))));
    const remove = iconButton(`Delete ${preset.name}`, "close", confirm, "writes");
    const onclick = () => apply(preset.effect, route(preset), fade.query());
    return h("li", {}, h("button", { onclick }, preset.name), preset.isOwn && remove);
  });

  /** A set's id is when it was replaced. */
  const sets = listOf("replaced", (/** @type {{effect: string, id: number}} */ { effect, id }) => {
    const date = new Date(id);
    const isToday = date.toDateString() === new Date().toDateString();
    const time = date.toLocaleString(
      [],
      isToday ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" },
    );
    const about = h("span", { class: "about" });
    // It may have just dropped off the history's end.
    describe(effect, id).then(
      (text) => about.append(text),
      () => {},
    );
    const onclick = () => apply(effect, `history/${effect}/${id}`, fade.query());
    return h("li", {}, h("button", { onclick }, h("time", {}, time), about));
  });
  const history = h(
    "details",
    { class: "history writes" },
    h("summary", {}, "Replaced values"),
    sets.element,
  );

  const refresh = oneAtATime(async () => {
    const asked = effect.value;
    if (pane.value !== "Presets" || !asked || outage.value || document.hidden) return;
    // An effect that has never loaded has none of these, and an outage has its own message.
    /** @type {[string[], string[], number[]]} */
    const [names, own, ids] = await Promise.all([
      namesOf(asked),
      namesOf(asked, { own: "true" }),
      get(`history/${asked}`),
    ]).catch(() => [[], [], []]);
    if (asked !== effect.value) return;
    const offered = names.filter((name) => may(`${route({ effect: asked, name })}/apply`));
    cards.show(offered.map((name) => ({ effect: asked, name, isOwn: own.includes(name) })));
    history.hidden = ids.length === 0;
    sets.show(history.open ? ids.map((id) => ({ effect: asked, id })) : []);
  });
  effect.watch(() => {
    cards.show([]);
    history.hidden = true;
  });
  watchAll([pane, effect, outage], refresh);
  on("presets", refresh);
  history.addEventListener("toggle", refresh);
  setInterval(refresh, LISTING_MS);

  return h("div", {}, h("div", { class: "toolbar" }, saving(), fade.element), cards.element, history);
}
