// Toasts, menus and questions.

import { h } from "./dom.js";

/** @import { Child } from "./dom.js" */

const TOAST_MS = 2500;
const ERROR_MS = 8000;
const MARGIN = 8;

export const toasts = h("div", { class: "toasts", role: "status", "aria-label": "Messages" });

/**
 * @param {string} text
 * @param {"note" | "error"} [kind]
 */
export function toast(text, kind = "note") {
  const element = h("p", { class: kind }, text);
  toasts.replaceChildren(element);
  setTimeout(() => element.remove(), kind === "error" ? ERROR_MS : TOAST_MS);
}

/**
 * @param {HTMLElement} anchor
 * @param {Record<string, () => unknown>} actions By their labels.
 * @param {Child[]} heading
 */
export function openMenu(anchor, actions, ...heading) {
  const items = Object.entries(actions).map(([label, action], index) => {
    const onclick = () => {
      menu.hidePopover();
      return action();
    };
    return h("button", { role: "menuitem", autofocus: index === 0, onclick }, label);
  });
  const menu = h("div", { class: "menu", role: "menu", popover: "auto" }, ...heading, ...items);
  menu.addEventListener("toggle", () => menu.matches(":popover-open") || menu.remove());
  menu.addEventListener("keydown", (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    items.at((items.findIndex((item) => item.matches(":focus")) + by) % items.length)?.focus();
  });
  anchor.focus();
  document.body.append(menu);
  menu.showPopover();
  const { right, top, bottom } = anchor.getBoundingClientRect();
  const fitsBelow = bottom + menu.offsetHeight + MARGIN < innerHeight;
  menu.style.left = `${Math.max(MARGIN, right - menu.offsetWidth)}px`;
  menu.style.top = `${fitsBelow ? bottom : Math.max(MARGIN, top - menu.offsetHeight)}px`;
}

/**
 * Shows a modal dialog, which leaves the page when it closes.
 * @param {string} label
 * @param {Child[]} content
 */
export function openDialog(label, ...content) {
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": label, onclose: () => dialog.remove() }, ...content);
  document.body.appendChild(dialog).showModal();
  return dialog;
}

/**
 * Asks before acting. The dialog stays open, and says why, if the action fails.
 * @param {string} title
 * @param {string} verb
 * @param {() => Promise<unknown>} action
 * @param {Child[]} content
 */
export function ask(title, verb, action, ...content) {
  const failure = h("p", { class: "failure", role: "alert" });
  let isActing = false;
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (isActing) return;
    isActing = true;
    try {
      await action();
      dialog.close();
    } catch (error) {
      if (!dialog.open) throw error;
      failure.replaceChildren(/** @type {Error} */ (error).message);
    } finally {
      isActing = false;
    }
  }
  const buttons = h(
    "footer",
    {},
    h("button", { onclick: () => dialog.close() }, "Cancel"),
    h("button", { class: "primary" }, verb),
  );
  const dialog = openDialog(title, h("form", { onsubmit }, h("h2", {}, title), ...content, failure, buttons));
}
