// The editor's pane: which file is on show, and all that surrounds it.

import { requested } from "../files/api.js";
import { on } from "../server/socket.js";
import { activeEffect, diagnostics, effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { recall, remember } from "../state/storage.js";
import { h, iconButton } from "../ui/dom.js";
import { openMenu } from "../ui/popups.js";
import { actionsFor } from "./actions.js";
import { applyAsTyped } from "./file.js";
import { noticeBar, noticeFor } from "./notice.js";
import { close, listing, open, opened, originOf, relist, renamed, revision } from "./opened.js";
import { diagnosticsOf, editorPath, tabs } from "./tabs.js";
import { goTo, mark } from "./view.js";
import { followWatches } from "./watching.js";

/** @import { Diagnostic, Located } from "../types.js" */
/** @import { OpenFile } from "./file.js" */
/** @import { Notice } from "./notice.js" */

/** What each file's marks were made from. @type {WeakMap<OpenFile, {from: Diagnostic[], saved: string}>} */
const marked = new WeakMap();

/** @param {OpenFile} file */
function updateMarks(file) {
  const last = marked.get(file);
  if (last?.from === diagnostics.value && last.saved === file.saved) return;
  marked.set(file, { from: diagnostics.value, saved: file.saved });
  mark(file.view, file.saved, diagnosticsOf(file.path));
}

/** The file of the active effect that was last on show. */
function usualFile() {
  const paths = activeEffect()?.files ?? [];
  return paths.find((path) => path === recall(`file/${effect.value}`)) ?? paths[0] ?? "";
}

/** @param {HTMLElement} parent */
export function workspace(parent) {
  let path = "";
  /** Why the file at `path` did not open. */
  let failure = "";
  /** Whether the user last did something in the text, and so may be about to do more. */
  let isInUse = false;

  const row = tabs(show);
  const more = iconButton("File actions", "more", () => openMenu(more, actionsFor(path, show)));
  const notice = noticeBar();
  const views = h("div", { class: "views" });
  const state = h("span", { class: "about" });
  const apply = h("button", { title: "Ctrl-S", onclick: save }, "Apply");
  const live = h("input", { type: "checkbox", role: "switch", checked: applyAsTyped.value });
  live.addEventListener("change", () => {
    applyAsTyped.set(live.checked);
    for (const file of opened.values()) if (live.checked && !file.restored) file.save();
  });
  parent.replaceChildren(
    h("div", { class: "files" }, ...row.elements, more),
    notice.element,
    views,
    h("footer", {}, state, apply, h("label", {}, "Apply as you type", live)),
  );

  function save() {
    return opened.get(path)?.save();
  }

  /** @returns {Notice | null} */
  function noticeNow() {
    const file = opened.get(path);
    if (!file)
      return failure ? [`${path} did not open. ${failure}`, { "Try again": () => show(path) }] : null;
    return noticeFor(file, () => {
      close(file);
      show();
    });
  }

  function draw() {
    const hint =
      originOf(path) === "changed" ? "Differs from the built-in file" : "Drag a number to change it";
    row.draw(path);
    notice.draw(noticeNow());
    state.textContent = opened.get(path)?.unsent ? "Not applied" : hint;
    apply.hidden = applyAsTyped.value;
    for (const frame of views.querySelectorAll(":scope > :empty")) frame.remove();
    for (const file of opened.values()) {
      const frame = file.view.dom.parentElement ?? views.appendChild(h("div", {}, file.view.dom));
      frame.hidden = file.path !== path;
      updateMarks(file);
    }
  }

  /** The last file goes at once, so that nothing can be typed into it under another's tab. */
  async function show(next = usualFile()) {
    path = next;
    failure = "";
    draw();
    row.reveal();
    if (!next) return;
    if (activeEffect()?.files.includes(next)) remember(`file/${effect.value}`, next);
    // Only files that an effect uses are watched.
    opened.get(next)?.refresh();
    await open(next).catch((error) => {
      if (path === next) failure = error.message;
    });
    draw();
  }

  let shownFor = "";
  watchAll([listing, effect, effects], () => {
    const subject = `${listing.value?.project}/${effect.value}`;
    if (!listing.value || !usualFile() || subject === shownFor) return draw();
    // A file that was asked for while the editor was loading stays too.
    const stays = shownFor ? isInUse && opened.has(path) : path !== "";
    shownFor = subject;
    if (stays) draw();
    else show();
  });
  watchAll([diagnostics, revision, applyAsTyped], draw);
  requested.watch((request) => request && show(request.path));
  renamed.watch((names) => names?.from === path && show(names.to));
  on("open", () => failure && show(path));
  for (const type of ["pointerdown", "keydown", "input"]) {
    /** @param {Event} event */
    const note = ({ target }) => {
      isInUse = target instanceof Node && views.contains(target);
    };
    addEventListener(type, note, { capture: true });
  }
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
    event.preventDefault();
    save();
  });

  followWatches();

  /** @param {Located} location */
  async function goToSource(location) {
    await show(location.file);
    const file = opened.get(location.file);
    if (file && path === location.file) goTo(file.view, file.saved, location);
  }

  return {
    goToSource,
    /** @param {Diagnostic} diagnostic */
    async reveal(diagnostic) {
      if (!originOf(editorPath(diagnostic.file) ?? "")) await relist();
      const target = editorPath(diagnostic.file) ?? "";
      if (!originOf(target))
        throw new Error(`Only shaders and manifests open here. Open ${diagnostic.file} in your own editor.`);
      await goToSource({ ...diagnostic, file: target });
    },
  };
}
