// Choosing the effect: by its name with the keys, and from a gallery of pictures with a pointer.

import { apiUrl, call, request } from "../server/http.js";
import { allowed, may } from "../state/access.js";
import { effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { h, iconButton } from "./dom.js";
import { fadeChoice } from "./fade.js";

/** @import { Diagnostic, Effect } from "../types.js" */

const CONFLICT = 409;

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
    const all = await call("GET", apiUrl("diagnostics"));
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
  const bitmap = await createImageBitmap(await response.blob());
  const canvas = thumbnail(name);
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height, className: "drawn" });
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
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
    const isActive = name === effect.value;
    return h(
      "button",
      {
        type: "button",
        "aria-label": name,
        "aria-current": String(isActive),
        title: description,
        autofocus: isActive,
        onclick,
      },
      thumbnail(name),
      h("span", { class: "name" }, name),
    );
  }
  const close = iconButton("Close", "close", () => gallery.close());
  /** @type {HTMLDialogElement} */
  const gallery = h(
    "dialog",
    { class: "gallery", "aria-label": "Effects", onclose: () => gallery.remove() },
    h("div", { class: "toolbar" }, h("h2", {}, "Effects"), fade.element, close),
    h("div", { class: "cards" }, ...effects.value.map(card)),
  );
  // Only a click on the backdrop has the dialog itself as its target.
  gallery.addEventListener("click", ({ target }) => target === gallery && gallery.close());
  anchor.focus();
  document.body.appendChild(gallery).showModal();
  fetchThumbnails(gallery);
}

export function picker() {
  const select = h("select", { class: "picker", "aria-label": "Effect" });
  const showActive = () => {
    select.value = effect.value;
    document.title = effect.value ? `${effect.value} · Cutwater` : "Cutwater";
  };
  effects.watch((all) =>
    select.replaceChildren(...all.map(({ name }) => h("option", { value: name }, name))),
  );
  watchAll([effects, effect], showActive);
  allowed.watch(() => {
    select.disabled = !may("active");
  });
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
