// Which pass or target the picture shows in place of the finished frame.

import { apiUrl, get, request } from "../server/http.js";
import { on, outage } from "../server/socket.js";
import { params } from "../state/params.js";
import { effect } from "../state/session.js";
import { Signal, watchAll } from "../state/signal.js";
import { paced } from "../state/tasks.js";
import { h, iconButton } from "../ui/dom.js";
import { pane } from "../ui/layout.js";
import { toast } from "../ui/popups.js";
import { standIn } from "./picture.js";

/** @import { Pass, Target } from "../types.js" */

/**
 * A target, or a pass. A pass's index moves when those before it repeat more or less often, so it goes by its name,
 * and by how many before it have that name.
 * @typedef {{pass?: string, namesakes?: number, target?: string}} View
 */

/** What a frame is made of. It is kept fresh only while it is looked at. */
export const frame = new Signal(
  /** @type {{passes: Pass[], targets: Target[]}} */ ({ passes: [], targets: [] }),
);
/** `null` for the finished picture. */
export const inspected = new Signal(/** @type {View | null} */ (null));
/** The one channel to show, as grey from its least value to its greatest. */
const channel = new Signal(/** @type {string | null} */ (null));
/** Why what is inspected is not on show; empty while it is. */
const failure = new Signal("");

/**
 * @param {number} index
 * @returns {View}
 */
export function viewOfPass(index) {
  const { passes } = frame.value;
  const pass = passes[index].name;
  return { pass, namesakes: passes.slice(0, index).filter(({ name }) => name === pass).length };
}

/** @param {View | null} view */
const passOf = (view) =>
  frame.value.passes.filter(({ name }) => name === view?.pass).at(view?.namesakes ?? 0);

/** The inspected pass's, if it is a pass. */
export function inspectedIndex() {
  const pass = passOf(inspected.value);
  return pass && frame.value.passes.indexOf(pass);
}

/** @param {View | null} view */
function targetOf(view) {
  const name = view?.target ?? passOf(view)?.targets[0] ?? "picture";
  return frame.value.targets.find((target) => target.name === name);
}

const channels = () => targetOf(inspected.value)?.format.match(/^[rgba]+/)?.[0] ?? "";

/** The values that `frame` was listed for, until a file changes. @type {unknown} */
let listedFor;
let listing = Promise.resolve();

async function list() {
  if (outage.value) return;
  // An effect that cannot be drawn has neither, and the diagnostics say why.
  const passes = await get("passes").catch(() => []);
  const { targets } = await get("targets").catch(() => ({ targets: [] }));
  frame.set({ passes, targets });
  const view = inspected.value;
  if (!view || (view.pass ? passOf(view) : targetOf(view))) return;
  inspected.set(null);
  toast(`The frame no longer has ${view.pass ?? view.target}.`);
}

function listAgain() {
  listedFor = params.value?.values;
  listing = listing.then(list);
  return listing;
}

/**
 * The address of a picture or a pixel of what is on show.
 * @param {string} route
 * @param {Parameters<typeof apiUrl>[1]} [query]
 */
export async function inspectedUrl(route, query = { channel: channel.value }) {
  if (inspected.value?.pass) await (listedFor === params.value?.values ? listing : listAgain());
  return apiUrl(route, { target: inspected.value?.target, pass: inspectedIndex(), ...query });
}

// Times are taken again only for a new picture, so a still one costs nothing.
const isWanted = () => pane.value === "Passes" || inspected.value !== null;
const refresh = paced({ isWanted, leastMs: 1000, factor: 10 }, listAgain);

function refreshNow() {
  listedFor = undefined;
  refresh.now();
}

watchAll([pane, effect], refreshNow);
on("files", refreshNow);
on("preview", refresh.soon);
effect.watch(() => inspected.set(null));

async function fetchInspected() {
  try {
    const blob = await (await request(await inspectedUrl("frame.png"))).blob();
    failure.set("");
    return blob;
  } catch (error) {
    failure.set(/** @type {Error} */ (error).message);
    throw error;
  }
}

watchAll([inspected, channel], () => {
  const view = inspected.value;
  if (!view || !channels().includes(channel.value ?? "")) channel.set(null);
  failure.set("");
  standIn.set(view && (() => fetchInspected()));
});

/** Says on the picture that it is not the finished one, and leads back to that. */
export function inspectedBadge() {
  const label = h("span");
  const buttons = [..."rgba"].map((letter) => {
    const name = `Channel ${letter.toUpperCase()} alone`;
    const onclick = () => channel.set(channel.value === letter ? null : letter);
    const button = h(
      "button",
      { class: "icon", "aria-label": name, title: name, onclick },
      letter.toUpperCase(),
    );
    watchAll([inspected, channel], () => {
      button.hidden = !channels().includes(letter);
      button.setAttribute("aria-pressed", String(channel.value === letter));
    });
    return button;
  });
  const back = iconButton("Back to the picture", "close", () => inspected.set(null));
  const element = h("div", { class: "badge" }, label, ...buttons, back);
  watchAll([inspected, failure], () => {
    const view = inspected.value;
    const name = `${targetOf(view)?.name}${view?.pass ? ` after ${view.pass}` : ""}`;
    element.hidden = view === null;
    label.textContent = label.title = failure.value ? `Cannot show ${name}: ${failure.value}` : name;
  });
  return element;
}
