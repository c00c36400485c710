// Building elements. Strings become text nodes, never markup.

import { icon } from "./icons.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/** How far a finger goes, in pixels, before its direction counts. */
const SLOP = 10;

/** The attributes of a field for names and formulas, which a phone must not correct. */
export const PLAIN_TEXT = { type: "text", autocomplete: "off", autocapitalize: "none", spellcheck: "false" };

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes] A function under `onclick` listens for `click`.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  // A button with an action of its own submits no form.
  if (tag === "button" && attributes.onclick) element.setAttribute("type", "button");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (typeof value === "boolean") element.toggleAttribute(name, value);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children.flatMap((child) => child || []));
  return element;
}

/**
 * @param {string} label
 * @param {Parameters<typeof icon>[0]} name
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {string} [classes]
 */
export function iconButton(label, name, onclick, classes = "") {
  return h("button", { class: `icon ${classes}`, "aria-label": label, title: label, onclick }, icon(name));
}

/** A select's options, each labelled by its value. @param {string[]} values */
export const optionsOf = (values) => values.map((value) => h("option", { value }, value));

/**
 * Follows a pointer from its press until it is let go or taken away.
 * @param {HTMLElement} element
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} move
 * @param {(event: PointerEvent) => void} [end]
 */
export function follow(element, press, move, end) {
  const over = new AbortController();
  /** @type {(type: "pointermove" | "pointerup" | "pointercancel", listener: (event: PointerEvent) => void) => void} */
  const listen = (type, listener) =>
    addEventListener(type, (event) => event.pointerId === press.pointerId && listener(event), {
      signal: over.signal,
    });
  /** @param {PointerEvent} event */
  const finish = (event) => {
    over.abort();
    end?.(event);
  };
  element.setPointerCapture(press.pointerId);
  listen("pointermove", move);
  listen("pointerup", finish);
  listen("pointercancel", finish);
}

/**
 * What a pointer in a pane that scrolls is doing, once that is plain.
 * @param {PointerEvent} press
 * @param {PointerEvent} event
 */
export function intentOf(press, event) {
  if (press.pointerType === "mouse") return "drag";
  const [across, along] = [event.clientX - press.clientX, event.clientY - press.clientY].map(Math.abs);
  if (Math.max(across, along) > SLOP) return across > along ? "drag" : "scroll";
}

/**
 * The way that an arrow key points on the screen, ten times as far with Shift.
 * @param {KeyboardEvent} event
 */
export function arrow({ key, shiftKey }) {
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
  return way?.map((part) => part * (shiftKey ? 10 : 1));
}

/** @param {string} text */
export async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Plain HTTP to another machine has no clipboard API.
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const field = document.body.appendChild(h("textarea", { class: "unseen", readonly: true }, text));
  field.select();
  document.execCommand("copy");
  field.remove();
  focused?.focus();
}

/**
 * Has the browser save what a request answers.
 * @param {string} name
 * @param {Response} response
 */
export async function download(name, response) {
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Shows a picture on a canvas, which takes its size.
 * @param {HTMLCanvasElement} canvas
 * @param {Blob} picture
 */
export async function paint(canvas, picture) {
  const bitmap = await createImageBitmap(picture, { colorSpaceConversion: "none" });
  const { width, height } = bitmap;
  if (width !== canvas.width || height !== canvas.height) Object.assign(canvas, { width, height });
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
}
