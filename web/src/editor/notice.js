// What the user must know about the file on show, and what they can do about it.

import { h } from "../ui/dom.js";

/** @import { OpenFile } from "./file.js" */

/** @typedef {[string, Record<string, () => unknown>]} Notice The text, and the choices by their labels. */

/**
 * @param {OpenFile} file
 * @param {() => void} close
 * @returns {Notice | null}
 */
export function noticeFor(file, close) {
  if (file.conflicted) {
    const choices = {
      "Keep mine": () => file.resolve("mine"),
      "Keep the disk's": () => file.resolve("theirs"),
      "Keep both": () => file.resolve("both"),
    };
    return ["The same lines changed here and on disk. Both versions are below.", choices];
  }
  if (file.gone) {
    const choices = { "Save it again": () => file.recreate(), [file.unsent ? "Discard" : "Close"]: close };
    return ["This file has been renamed or deleted.", choices];
  }
  if (file.restored)
    return ["This text was never applied.", { Apply: () => file.save(), Discard: () => file.discard() }];
  if (file.failure && file.unsent) return [`Not saved. ${file.failure}`, { "Try again": () => file.save() }];
  if (file.overwritten) {
    const choices = { "Put mine back": () => file.mend(), "Leave it": () => file.acceptLosses() };
    return ["A save from elsewhere replaced changes that you made here.", choices];
  }
  return null;
}

export function noticeBar() {
  const element = h("div", { class: "notice", role: "alert", hidden: true });
  /** @type {Notice[1]} */
  let choices = {};
  let drawn = "";

  /** @param {Notice | null} notice */
  function draw(notice) {
    const text = notice?.[0] ?? "";
    choices = notice?.[1] ?? {};
    // Buttons that were made again would lose a press that is under way.
    const key = [text, ...Object.keys(choices)].join();
    if (key === drawn) return;
    drawn = key;
    element.hidden = !text;
    const buttons = Object.keys(choices).map((label) =>
      h("button", { onclick: () => choices[label]() }, label),
    );
    element.replaceChildren(h("p", {}, text), ...buttons);
  }

  return { element, draw };
}
