// The Live pane: what is heard, the beat, and every driver and mapping.

import { apiUrl, call, get } from "../server/http.js";
import { may, needing } from "../state/access.js";
import { drive, drivers } from "../state/drivers.js";
import { effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { h, iconButton } from "../ui/dom.js";
import { pathDrawing } from "../ui/icons.js";
import { pane } from "../ui/layout.js";
import { openMenu } from "../ui/popups.js";
import { describe, forget, learn } from "./learn.js";
import { heard, mappings } from "./state.js";

/** @import { Heard } from "../types.js" */

const LEVELS = /** @type {const} */ (["level", "bass", "mid", "high", "onset"]);
const SILENT =
  "Nothing is heard. Start Cutwater with --audio and a file, default (the microphone) or system.";
const MAX_ROWS = 200;

/** @param {(now: Heard) => void} show */
const whileShown = (show) =>
  watchAll([heard, pane], () => pane.value === "Live" && heard.value && show(heard.value));

function meters() {
  const bars = LEVELS.map((name) => h("meter", { "aria-label": `audio.${name}` }));
  const { drawing, path } = pathDrawing("0 0 1 255");
  whileShown(({ audio, spectrum }) => {
    for (const [index, name] of LEVELS.entries()) bars[index].value = audio[name];
    const width = 1 / spectrum.length;
    path.setAttribute(
      "d",
      spectrum.map((height, band) => `M${band * width} 255v${-height}h${0.8 * width}V255`).join(""),
    );
  });
  return h(
    "div",
    { class: "meters" },
    h("div", { class: "spectrum", role: "img", "aria-label": "Spectrum" }, drawing),
    h("div", {}, ...bars.map((bar, index) => h("label", {}, LEVELS[index], bar))),
  );
}

function beat() {
  const source = h("p", { class: "source" });
  const lights = [0, 1, 2, 3].map(() => h("i"));
  const tempo = h("output", { "aria-label": "Tempo", "aria-live": "off" });
  const tap = h("button", { onclick: () => call("POST", apiUrl("beat/tap")) }, "Tap");
  const listen = h("button", { onclick: () => call("DELETE", apiUrl("beat")) }, "Follow the sound");
  whileShown(({ source: name, is_tempo_set, beat: { phase, count, bpm } }) => {
    source.textContent = name ? `Hearing ${name}` : SILENT;
    tempo.textContent = bpm > 0 ? `${bpm.toFixed()} bpm` : "no beat";
    listen.hidden = !is_tempo_set;
    for (const [index, light] of lights.entries())
      light.style.setProperty(
        "--lit",
        String(bpm > 0 && index === count % lights.length ? 1 - phase / 2 : 0),
      );
  });
  return h(
    "div",
    { class: "toolbar" },
    source,
    h("div", { class: "beat" }, needing(listen, "beat"), ...lights, tempo, needing(tap, "beat/tap")),
  );
}

/**
 * @param {string} name
 * @param {string} detail
 * @param {false | (() => unknown)} remove
 */
const row = (name, detail, remove) =>
  h(
    "li",
    {},
    h("code", {}, name),
    h("code", { title: detail }, detail),
    remove && iconButton(`Remove ${name}`, "close", remove),
  );

function driverList() {
  const list = h("ul", { "data-empty": "None yet. Choose Drive in a control's menu." });
  watchAll([drivers, effect], () => {
    const name = effect.value;
    const all = Object.entries(drivers.value[name] ?? {}).slice(0, MAX_ROWS);
    list.replaceChildren(
      ...all.map(([path, formulas]) =>
        row(path, [formulas].flat().join(", "), may(`drivers/${name}/${path}`) && (() => drive(name, path))),
      ),
    );
  });
  return h("section", { "aria-label": "Drivers" }, h("header", {}, h("h2", {}, "Drivers")), list);
}

/** What a controller can do besides moving a control. */
async function targets() {
  const name = effect.value;
  /** @type {string[]} */
  const presets = await get(`presets/${name}`);
  /** @type {[string, Parameters<typeof learn>[1]][]} */
  const all = [
    ["Tap", { to: "beat/tap" }],
    ["Pause", { to: "clock/paused", toggle: true }],
    ["Speed", { to: "clock/speed" }],
    ["Reset", { to: "clock/reset" }],
  ];
  if (effects.value.length > 1) all.push([`Switch to ${name}`, { to: "active", value: name }]);
  for (const preset of presets) all.push([`Preset ${preset}`, { to: `presets/${name}/${preset}/apply` }]);
  return Object.fromEntries(all.map(([label, target]) => [label, () => learn(label, target)]));
}

function mappingList() {
  const list = h("ul", { "data-empty": "None yet. Choose Learn in a control's menu, and move a knob." });
  /** @type {HTMLElement} */
  const add = iconButton("Learn a mapping", "plus", async () => openMenu(add, await targets()), "writes");
  mappings.watch((all) => {
    const rows = all.map((mapping) => row(mapping.from, describe(mapping), () => forget(mapping)));
    for (const each of rows) each.lastElementChild?.classList.add("writes");
    list.replaceChildren(...rows);
  });
  return h("section", { "aria-label": "Mappings" }, h("header", {}, h("h2", {}, "Mappings"), add), list);
}

export const live = () =>
  h("div", { class: "live" }, beat(), meters(), h("div", { class: "lists" }, driverList(), mappingList()));
