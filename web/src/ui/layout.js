// Which panes are on show. A wide screen has the code beside the rest; a narrow one has it as a tab.

import { allowed, may, maySome } from "../state/access.js";
import { canRedo, canUndo, redo, undo } from "../state/history.js";
import { clamp } from "../state/scale.js";
import { controlsOnly, effect } from "../state/session.js";
import { Signal, watchAll } from "../state/signal.js";
import { remembered } from "../state/storage.js";
import { arrow, follow, h, iconButton } from "./dom.js";

/** @typedef {"Parameters" | "Presets" | "Live" | "Passes" | "Watch" | "Code"} Pane */

const wide = matchMedia("(min-width: 1000px)");
const codeBeside = remembered("code", true);

export const pane = new Signal(/** @type {Pane} */ ("Parameters"));
export const codeShown = new Signal(false);

export function showCode() {
  if (wide.matches) codeBeside.set(true);
  else pane.set("Code");
}

/** Where the owner lists what visitors may change, they get only the tabs that bear on it. @param {Pane} name */
function isOffered(name) {
  if (name === "Presets") return maySome(`presets/${effect.value}`);
  if (name === "Live") return maySome("beat") || maySome(`drivers/${effect.value}`);
  return name !== "Passes" || may("");
}

function arrange() {
  if (!isOffered(pane.value)) pane.set("Parameters");
  if (pane.value === "Code" && (wide.matches || controlsOnly.value)) pane.set("Parameters");
  const shown = !controlsOnly.value && (wide.matches ? codeBeside.value : pane.value === "Code");
  document.body.classList.toggle("with-code", shown);
  document.body.classList.toggle("controls-only", controlsOnly.value === true);
  codeShown.set(shown && controlsOnly.value === false);
}

watchAll([pane, codeBeside, controlsOnly, allowed, effect], arrange);
wide.addEventListener("change", arrange);

export function codeToggle() {
  const button = iconButton("Code", "code", () => codeBeside.set(!codeBeside.value), "wide-only writes");
  codeBeside.watch((shown) => button.setAttribute("aria-pressed", String(shown)));
  return button;
}

/**
 * The row of tabs, followed by their panes.
 * @param {Record<Exclude<Pane, "Code">, HTMLElement>} panes
 */
export function dock(panes) {
  const names = /** @type {Pane[]} */ ([...Object.keys(panes), "Code"]);
  const tabs = names.map((name) => {
    const kind = name === "Code" ? "narrow-only writes" : name === "Watch" ? "writes" : undefined;
    const tab = h("button", { role: "tab", class: kind, onclick: () => pane.set(name) }, name);
    pane.watch((shown) => tab.setAttribute("aria-selected", String(shown === name)));
    watchAll([allowed, effect], () => tab.classList.toggle("forbidden", !isOffered(name)));
    return tab;
  });
  const panels = Object.entries(panes).map(([name, content]) => {
    const panel = h("section", { class: "pane", role: "tabpanel", "aria-label": name }, content);
    pane.watch((shown) => panel.toggleAttribute("hidden", shown !== name));
    return panel;
  });
  const back = iconButton("Undo", "undo", undo);
  const forth = iconButton("Redo", "redo", redo);
  canUndo.watch((can) => back.setAttribute("aria-disabled", String(!can)));
  canRedo.watch((can) => forth.setAttribute("aria-disabled", String(!can)));
  return [h("nav", { class: "tabs" }, h("div", { role: "tablist" }, ...tabs), back, forth), ...panels];
}

/** The edge between the picture and the code. */
export function splitter() {
  const element = h("div", { class: "splitter wide-only", role: "separator", tabindex: 0 });
  element.setAttribute("aria-label", "Width of the code");
  element.setAttribute("aria-orientation", "vertical");
  const percent = remembered("split", 40);
  const resize = (/** @type {number} */ wanted) => percent.set(clamp(wanted, 25, 65));
  percent.watch((width) => {
    document.body.style.setProperty("--code-width", `${width}vw`);
    element.setAttribute("aria-valuenow", width.toFixed());
  });
  element.addEventListener("keydown", (event) => resize(percent.value - (arrow(event)?.[0] ?? 0)));
  element.addEventListener("pointerdown", (press) =>
    follow(element, press, ({ clientX }) => resize(100 - (100 * clientX) / innerWidth)),
  );
  return element;
}
