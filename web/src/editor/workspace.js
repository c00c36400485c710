// The editor's tabs, and what it says about the file on show.

import { on } from "../server/socket.js";
import { activeEffect, diagnostics, effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { recall, remember } from "../state/storage.js";
import { same } from "../state/tree.js";
import { h, iconButton } from "../ui/dom.js";
import { openMenu } from "../ui/popups.js";
import { applyAsTyped, draftOf, OpenFile } from "./file.js";
import { goTo, mark } from "./view.js";

/** @import { Diagnostic } from "../types.js" */

/** Diagnostics name files from the project's root, and the editor from here. */
const SHADERS = /^shaders\//;

/** @param {string} path */
const diagnosticsOf = (path) => diagnostics.value.filter(({ file }) => file.replace(SHADERS, "") === path);

/** @param {string} path */
const isOwn = (path) => path.startsWith(`${effect.value}/`);

/** @param {string} path */
const label = (path) => (isOwn(path) ? path.slice(effect.value.length + 1) : path);

/**
 * What the user must know about a file, and what they can do about it.
 * @param {OpenFile | undefined} file
 * @returns {[string, Record<string, () => unknown>] | null}
 */
function noticeFor(file) {
  if (file?.restored)
    return ["This text was never applied.", { Apply: () => file.save(), Discard: () => file.discard() }];
  if (file?.conflicted) {
    const choices = {
      "Keep mine": () => file.resolve("mine"),
      "Keep the disk's": () => file.resolve("theirs"),
      "Keep both": () => file.resolve("both"),
    };
    return ["The same lines changed here and on disk. Both versions are below.", choices];
  }
  if (file?.failure && file.unsent) return [`Not saved. ${file.failure}`, { "Try again": () => file.save() }];
  return null;
}

/** @param {HTMLElement} parent */
export function workspace(parent) {
  /** @type {Map<string, Promise<OpenFile>>} */
  const opening = new Map();
  /** @type {Set<OpenFile>} */
  const files = new Set();

  /** @type {WeakMap<OpenFile, Diagnostic[]>} */
  const marked = new WeakMap();
  let wanted = "";
  /** @type {OpenFile | undefined} */
  let shown;
  /** @type {string[]} */
  let listed = [];

  const tabs = h("div", { role: "tablist", "aria-label": "Files" });
  const all = iconButton("All files", "down", () =>
    openMenu(all, Object.fromEntries(listed.map((path) => [path, () => show(path)]))),
  );
  const notice = h("div", { class: "notice", role: "alert" });
  const views = h("div", { class: "views" });
  const state = h("span", { class: "about" });
  const apply = h("button", { type: "button", title: "Ctrl-S", onclick: () => shown?.save() }, "Apply");
  const live = h("input", { type: "checkbox", role: "switch", checked: applyAsTyped.value });
  live.addEventListener("change", () => {
    applyAsTyped.value = live.checked;
    if (live.checked) shown?.save();
    draw();
  });
  parent.replaceChildren(
    h("div", { class: "files" }, tabs, all),
    notice,
    views,
    h("footer", {}, state, apply, h("label", {}, "Apply as you type", live)),
  );

  function drawTabs() {
    const unsent = [...files].filter((file) => file.unsent).map(({ path }) => path);
    const paths = [...new Set([...(activeEffect()?.files ?? []), ...unsent, wanted])].filter(Boolean);
    paths.sort((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
    if (!same(paths, listed)) {
      listed = paths;
      all.hidden = paths.length < 3;
      tabs.replaceChildren(
        ...paths.map((path) =>
          h("button", { type: "button", role: "tab", title: path, onclick: () => show(path) }, label(path)),
        ),
      );
    }
    for (const [index, path] of paths.entries()) {
      const tab = tabs.children[index];
      tab.setAttribute("aria-selected", String(path === wanted));
      tab.classList.toggle("unsent", opening.has(path) ? unsent.includes(path) : draftOf(path) !== null);
      tab.classList.toggle(
        "broken",
        diagnosticsOf(path).some(({ severity }) => severity === "error"),
      );
    }
  }

  function drawNotice() {
    const [text, choices] = noticeFor(shown) ?? ["", {}];
    const key = `${shown?.path} ${text}`;
    if (notice.dataset.key === key) return;
    notice.dataset.key = key;
    notice.hidden = !text;
    const buttons = Object.entries(choices).map(([label, onclick]) =>
      h("button", { type: "button", onclick }, label),
    );
    notice.replaceChildren(h("p", {}, text), ...buttons);
  }

  function draw() {
    drawTabs();
    drawNotice();
    state.textContent = shown?.unsent ? "Not applied" : "Drag a number to change it";
    apply.hidden = applyAsTyped.value;
    for (const file of files) {
      file.view.dom.parentElement?.toggleAttribute("hidden", file !== shown);
      // Places refer to the text on disk; marks made for it follow later edits by themselves.
      if (file.unsent || marked.get(file) === diagnostics.value) continue;
      marked.set(file, diagnostics.value);
      mark(file.view, diagnosticsOf(file.path));
    }
  }

  /** @param {string} path */
  async function open(path) {
    const file = await OpenFile.open(path, () => queueMicrotask(draw)).catch((error) => {
      opening.delete(path);
      throw error;
    });
    files.add(file);
    views.append(h("div", { hidden: true }, file.view.dom));
    // It may have changed while it was on its way.
    file.refresh();
    return file;
  }

  /** @param {string} path */
  async function show(path) {
    wanted = path;

    if (!opening.has(path)) opening.set(path, open(path));
    const file = await opening.get(path);
    if (wanted !== path) return;
    shown = file;
    remember(`file/${effect.value}`, path);
    draw();
    tabs.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  let shownFor = "";
  watchAll([effect, effects], () => {
    const paths = activeEffect()?.files ?? [];
    if (paths.length > 0 && shownFor !== effect.value) {
      shownFor = effect.value;
      show(paths.find((path) => path === recall(`file/${effect.value}`)) ?? paths[0]);
    }
    draw();
  });
  diagnostics.watch(draw);
  on("files", ({ paths }) => {
    for (const file of files) if (paths.includes(file.path)) file.refresh();
  });
  on("open", () => {
    if (wanted && !opening.has(wanted)) show(wanted);
    for (const file of files) file.refresh();
  });
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
    event.preventDefault();
    shown?.save();
  });
  addEventListener(
    "beforeunload",
    (event) => [...files].some(({ atRisk }) => atRisk) && event.preventDefault(),
  );

  return {
    /** @param {Diagnostic} diagnostic */
    async reveal(diagnostic) {
      const path = diagnostic.file.replace(SHADERS, "");
      const isEditable =
        SHADERS.test(diagnostic.file) || effects.value.some(({ files }) => files.includes(path));
      if (!isEditable)
        throw new Error(`Only shaders and manifests open here. Open ${path} in your own editor.`);
      await show(path);
      if (shown?.path === path) goTo(shown.view, diagnostic);
    },
  };
}
