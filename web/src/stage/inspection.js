// Which pass or target the picture shows in place of the finished frame.

import { apiUrl, call, request } from "../server/http.js";
import { on } from "../server/socket.js";
import { effect } from "../state/session.js";
import { oneAtATime, Signal, watchAll } from "../state/signal.js";
import { h, iconButton } from "../ui/dom.js";
import { pane } from "../ui/layout.js";
import { standIn } from "./picture.js";

/** @import { Pass, Target } from "../types.js" */

/** @typedef {{pass?: number, target?: string}} View */

const REFRESH_MS = 1000;
/** Timing draws a frame, so a slow effect is timed seldom: the rest is this many times as long as the timing took. */
const REST_FACTOR = 10;

/** What a frame is made of. It is kept fresh only while the Passes pane is open. */
export const frame = new Signal(
  /** @type {{passes: Pass[], targets: Target[]}} */ ({ passes: [], targets: [] }),
);
/** `null` for the finished picture. */
export const inspected = new Signal(/** @type {View | null} */ (null));
/** The one channel to show, as grey from its least value to its greatest. */
const channel = new Signal(/** @type {string | null} */ (null));

/** @param {View | null} view */
function targetOf(view) {
  const name = view?.target ?? frame.value.passes[view?.pass ?? -1]?.targets[0] ?? "picture";
  return frame.value.targets.find((target) => target.name === name);
}

const channels = () => targetOf(inspected.value)?.format.match(/^[rgba]+/)?.[0] ?? "";

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

const refresh = oneAtATime(async () => {
  clearTimeout(timer);
  if (pane.value !== "Passes" || document.hidden) return;
  const start = performance.now();
  // An effect that cannot be drawn has neither, and the diagnostics say why.
  const passes = await call("GET", apiUrl("passes")).catch(() => []);
  const { targets } = await call("GET", apiUrl("targets")).catch(() => ({ targets: [] }));
  frame.value = { passes, targets };
  timer = setTimeout(refresh, Math.max(REFRESH_MS, REST_FACTOR * (performance.now() - start)));
  if ((inspected.value?.pass ?? -1) >= passes.length || !targetOf(inspected.value)) inspected.value = null;
});

watchAll([pane, effect], refresh);
on("files", refresh);
document.addEventListener("visibilitychange", refresh);
effect.watch(() => {
  inspected.value = null;
});
watchAll([inspected, channel], () => {
  const view = inspected.value;
  if (!view || !channels().includes(channel.value ?? "")) channel.value = null;
  const url = apiUrl("frame.png", { ...view, channel: channel.value });
  standIn.value = view && (async () => (await request(url)).blob());
});

/** Says on the picture that it is not the finished one, and leads back to that. */
export function inspectedBadge() {
  const label = h("span");
  const buttons = [..."rgba"].map((letter) => {
    const name = `Channel ${letter.toUpperCase()} alone`;
    const onclick = () => {
      channel.value = channel.value === letter ? null : letter;
    };
    const button = h(
      "button",
      { type: "button", class: "icon", "aria-label": name, title: name, onclick },
      letter.toUpperCase(),
    );
    watchAll([inspected, channel], () => {
      button.hidden = !channels().includes(letter);
      button.setAttribute("aria-pressed", String(channel.value === letter));
    });
    return button;
  });
  const back = iconButton("Back to the picture", "close", () => {
    inspected.value = null;
  });
  const element = h("div", { class: "badge" }, label, ...buttons, back);
  inspected.watch((view) => {
    const pass = frame.value.passes[view?.pass ?? -1];
    element.hidden = view === null;
    label.textContent = `${targetOf(view)?.name}${pass ? ` after ${pass.name}` : ""}`;
  });
  return element;
}
