// The Passes pane: the frame as it stands after each pass, and every target.

import { apiUrl, call, request } from "../server/http.js";
import { effect, status } from "../state/session.js";
import { oneAtATime, Signal, watchAll } from "../state/signal.js";
import { same } from "../state/tree.js";
import { h, iconButton } from "../ui/dom.js";
import { pane } from "../ui/layout.js";
import { standIn } from "./picture.js";

/** @import { Pass, Target } from "../types.js" */

/** @typedef {{pass?: number, target?: string}} View */
/** @typedef {{name: string, note: string, view?: View, ms?: number}} Row */

const REFRESH_MS = 1000;

/** @type {Pass[]} */
let passes = [];

/** What the canvas shows; `null` for the finished picture. */
export const inspected = new Signal(/** @type {View | null} */ (null));

inspected.watch((view) => {
  standIn.value = view && (async () => (await request(apiUrl("frame.png", view))).blob());
});

/**
 * A titled list whose rows stay in place while their times change.
 * @param {string} title
 * @param {HTMLElement[]} tools
 */
function table(title, ...tools) {
  const list = h("div", { role: "group", "aria-label": title });
  const element = h(
    "div",
    { class: "table" },
    h("div", { class: "toolbar" }, h("h2", {}, title), ...tools),
    list,
  );
  /** @type {Row[]} */
  let rows = [];

  /** @param {Row} row */
  function build({ name, note, view }) {
    const cells = [
      h("span", { class: "name" }, name),
      h("span", { class: "about" }, note),
      h("i"),
      h("data"),
    ];
    const onclick = () => {
      inspected.value = same(inspected.value, view) ? null : (view ?? null);
    };
    return view
      ? h("button", { type: "button", "aria-label": name, onclick }, ...cells)
      : h("div", {}, ...cells);
  }

  /** @param {Row[]} next */
  function show(next) {
    const untimed = (/** @type {Row[]} */ all) => all.map((row) => ({ ...row, ms: 0 }));
    if (!same(untimed(next), untimed(rows))) list.replaceChildren(...next.map(build));
    rows = next;
    element.hidden = rows.length === 0;
    const longest = Math.max(...rows.map(({ ms }) => ms ?? 0));
    for (const [index, { view, ms }] of rows.entries()) {
      const row = /** @type {HTMLElement} */ (list.children[index]);
      if (view) row.setAttribute("aria-pressed", String(same(view, inspected.value)));
      if (ms === undefined) continue;
      row.style.setProperty("--share", String(ms / longest || 0));
      row.lastElementChild?.replaceChildren(`${ms.toFixed(ms < 1 ? 3 : 2)} ms`);
    }
  }

  inspected.watch(() => {
    show(rows);
    list.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
  });
  return { element, show };
}

export function inspector() {
  /** @param {number} by */
  const stepBy = (by) => {
    // The finished picture comes between the last pass and the first.
    const stops = passes.length + 1;
    const pass = ((inspected.value?.pass ?? passes.length) + by + stops) % stops;
    inspected.value = pass < passes.length ? { pass } : null;
  };
  const draws = table(
    "Draw passes",
    iconButton("Previous pass", "left", () => stepBy(-1)),
    iconButton("Next pass", "right", () => stepBy(1)),
  );
  const targets = table("Targets");
  const steps = table("Simulation");

  const refresh = oneAtATime(async () => {
    if (pane.value !== "Passes" || document.hidden) return;
    // An effect that cannot be drawn has neither, and the diagnostics say why.
    passes = await call("GET", apiUrl("passes")).catch(() => []);
    /** @type {{targets: Target[]}} */
    const resources = await call("GET", apiUrl("targets")).catch(() => ({ targets: [] }));
    draws.show(
      passes.map(({ name, targets, ms }, pass) => ({ name, note: targets.join(", "), view: { pass }, ms })),
    );
    targets.show(
      resources.targets.map(({ name, size, format }) => ({
        name,
        note: `${size.join(" × ")}  ${format}`,
        view: { target: name },
      })),
    );
    const drawn = new Set(passes.flatMap(({ name }) => [name, name.replace(/( \d+)+$/, "")]));
    steps.show(
      (status.value?.passes ?? [])
        .filter(({ name }) => !drawn.has(name))
        .map((pass) => ({ ...pass, note: "" })),
    );
    const { pass = -1, target } = inspected.value ?? {};
    if (pass >= passes.length || (target && !resources.targets.some(({ name }) => name === target)))
      inspected.value = null;
  });
  watchAll([pane, effect], refresh);
  effect.watch(() => {
    inspected.value = null;
  });
  setInterval(refresh, REFRESH_MS);
  return h("div", { class: "inspector" }, draws.element, h("div", {}, targets.element, steps.element));
}

/** Says on the picture that it is not the finished one, and leads back to that. */
export function inspectedBadge() {
  const label = h("span");
  const back = iconButton("Back to the picture", "close", () => {
    inspected.value = null;
  });
  const element = h("div", { class: "badge" }, label, back);
  inspected.watch((view) => {
    element.hidden = view === null;
    const pass = passes[view?.pass ?? -1];
    label.textContent = pass ? `${pass.targets[0] ?? "picture"} after ${pass.name}` : (view?.target ?? "");
  });
  return element;
}
