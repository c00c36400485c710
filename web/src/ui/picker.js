// Choosing the effect: by its name with the keys, and from a gallery of pictures with a pointer.

import { apiUrl, CONFLICT, call, get, request } from "../server/http.js";
import { allowed, may } from "../state/access.js";
import { effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { h, iconButton, optionsOf, paint } from "./dom.js";
import { fadeChoice } from "./fade.js";
import { openDialog } from "./popups.js";

/** @import { Diagnostic, Effect } from "../types.js" */

/** It outlasts the gallery, and holds for a switch by the keys too. */
const fade = fadeChoice();
/** By effect. Each is kept, to show until a newer picture has come. @type {Map<string, HTMLCanvasElement>} */
const thumbnails = new Map();

/**
 * @param {string} name
 * @param {{over: number | null}} [timing]
 */
export function activate(name, timing) {
  return call("PUT", apiUrl("active", timing), { effect: name }).catch(async (error) => {
    if (error.status !== CONFLICT) throw error;
    // The diagnostics show why, with a link to the line. The socket may not have told of them yet.
    /** @type {Diagnostic[]} */
    const all = await get("diagnostics");
    if (all.some(({ effect, severity }) => effect === name && severity === "error"))
      error.message = `${name} has a mistake to mend before it can run.`;
    throw error;
  });
}

/** Switches to an effect, and says whether it runs. @param {string} name */
export const tryEffect = (name) =>
  activate(name).then(
    () => true,
    (error) => (error.status === CONFLICT ? false : Promise.reject(error)),
  );

/** @param {string} name */
const choose = (name) => activate(name, fade.query());

/** @param {string} name */
function thumbnail(name) {
  const canvas = thumbnails.get(name) ?? h("canvas", { width: 16, height: 9 });
  thumbnails.set(name, canvas);
  return canvas;
}

/**
 * @param {string} name
 * @param {{cached?: "true"}} [query]
 */
async function showThumbnail(name, query) {
  const response = await request(apiUrl(`effects/${name}/thumbnail.jpg`, query));
  await paint(thumbnail(name), await response.blob());
  thumbnail(name).className = "drawn";
}

/**
 * First all that the server has at hand. Then it draws what is new, one at a time, while the gallery is open.
 * @param {HTMLElement} gallery
 */
async function fetchThumbnails(gallery) {
  const names = effects.value.map(({ name }) => name);
  await Promise.allSettled(names.map((name) => showThumbnail(name, { cached: "true" })));
  const isBlank = (/** @type {string} */ name) => Number(!thumbnail(name).matches(".drawn"));
  for (const name of names.sort((a, b) => isBlank(b) - isBlank(a))) {
    if (!gallery.isConnected) return;
    await showThumbnail(name).catch(() => thumbnail(name).classList.add("missing"));
  }
}

/** @param {HTMLElement} anchor */
function openGallery(anchor) {
  /** @param {Effect} each */
  function card({ name, description }) {
    const onclick = () => {
      gallery.close();
      return choose(name);
    };
    const autofocus = name === effect.value;
    const attributes = {
      "aria-label": name,
      "aria-current": String(autofocus),
      title: description,
      autofocus,
    };
    return h("button", { ...attributes, onclick }, thumbnail(name), h("span", { class: "name" }, name));
  }
  const close = iconButton("Close", "close", () => gallery.close());
  anchor.focus();
  const gallery = openDialog(
    "Effects",
    h("div", { class: "toolbar" }, h("h2", {}, "Effects"), fade.element, close),
    h("div", { class: "cards" }, ...effects.value.map(card)),
  );
  // Only a click on the backdrop has the dialog itself as its target.
  gallery.addEventListener("click", ({ target }) => target === gallery && gallery.close());
  fetchThumbnails(gallery);
}

export function picker() {
  const select = h("select", { class: "picker", "aria-label": "Effect" });
  const showActive = () => {
    select.value = effect.value;
    document.title = effect.value ? `${effect.value} · Cutwater` : "Cutwater";
  };
  effects.watch((all) => select.replaceChildren(...optionsOf(all.map(({ name }) => name))));
  watchAll([effects, effect], showActive);
  allowed.watch(() => select.toggleAttribute("disabled", !may("active")));
  select.addEventListener("change", () =>
    choose(select.value).catch((error) => {
      showActive();
      throw error;
    }),
  );
  // The gallery opens in place of the browser's own list.
  /** @param {Event} event */
  const open = (event) => {
    event.preventDefault();
    openGallery(select);
  };
  select.addEventListener("mousedown", (event) => event.button === 0 && open(event));
  select.addEventListener("keydown", (event) => [" ", "Enter"].includes(event.key) && open(event));
  return select;
}
