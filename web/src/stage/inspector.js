// The Passes pane: the frame as it stands after each pass, and every target.

import { status } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { same } from "../state/tree.js";
import { h, iconButton } from "../ui/dom.js";
import { frame, inspected, inspectedIndex, viewOfPass } from "./inspection.js";

/** @import { View } from "./inspection.js" */

/** @typedef {{name: string, note: string, view?: View, ms?: number}} Row */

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
    const onclick = () => inspected.set(same(inspected.value, view) ? null : (view ?? null));
    return view ? h("button", { "aria-label": name, onclick }, ...cells) : h("div", {}, ...cells);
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

  return { element, show };
}

export function inspector() {
  /** @param {number} by */
  const stepBy = (by) => {
    const { passes } = frame.value;
    // The finished picture comes between the last pass and the first.
    const stops = passes.length + 1;
    const pass = ((inspectedIndex() ?? passes.length) + by + stops) % stops;
    inspected.set(pass < passes.length ? viewOfPass(pass) : null);
  };
  const draws = table(
    "Draw passes",
    iconButton("Previous pass", "left", () => stepBy(-1)),
    iconButton("Next pass", "right", () => stepBy(1)),
  );
  const targets = table("Targets");
  const steps = table("Simulation");

  watchAll([frame, inspected], () => {
    const { passes, targets: all } = frame.value;
    draws.show(
      passes.map(({ name, targets, ms }, at) => ({
        name,
        note: targets.join(", "),
        view: viewOfPass(at),
        ms,
      })),
    );
    targets.show(
      all.map(({ name, size, format }) => ({
        name,
        note: `${size.join(" × ")}  ${format}`,
        view: { target: name },
      })),
    );
    const drawn = new Set(passes.flatMap(({ name }) => [name, name.replace(/( \d+)+$/, "")]));
    const simulated = (status.value?.passes ?? []).filter(({ name }) => !drawn.has(name));
    steps.show(simulated.map((pass) => ({ ...pass, note: "" })));
  });
  const element = h(
    "div",
    { class: "inspector" },
    draws.element,
    h("div", {}, targets.element, steps.element),
  );
  inspected.watch(() => element.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" }));
  return element;
}
