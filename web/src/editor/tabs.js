// The row of tabs: the active effect's files, and any other that is on show or has something to tell.

import { folderOfEffect } from "../files/api.js";
import { clamp } from "../state/scale.js";
import { activeEffect, diagnostics } from "../state/session.js";
import { same } from "../state/tree.js";
import { h, iconButton } from "../ui/dom.js";
import { openMenu } from "../ui/popups.js";
import { listing, opened, originOf } from "./opened.js";

/**
 * What the editor calls a file that a diagnostic names from the project's root.
 * @param {string} file
 */
export function editorPath(file) {
  const start = listing.value?.folder ? `${listing.value.folder}/` : "";
  return file.startsWith(start) ? file.slice(start.length) : null;
}

/** @param {string} path */
export const diagnosticsOf = (path) => diagnostics.value.filter(({ file }) => editorPath(file) === path);

/** @param {(path: string) => unknown} show */
export function tabs(show) {
  /** @type {string[]} */
  let listed = [];
  /** @type {string | null} */
  let folder = null;
  const row = h("div", { role: "tablist", "aria-label": "Files" });

  const all = iconButton("All files", "down", () => {
    const others = (listing.value?.files ?? []).filter(({ origin }) => origin !== "builtin");
    const paths = [...listed, ...others.map(({ path }) => path)];
    openMenu(all, Object.fromEntries(paths.map((path) => [path, () => show(path)])));
  });

  /** @param {string} path */
  const isOwn = (path) => folder !== null && path.startsWith(folder);

  /** @param {string} path */
  function tab(path) {
    const label = isOwn(path) ? path.slice(folder?.length) : path;
    return h("button", { role: "tab", onclick: () => show(path) }, label);
  }

  /** @param {string} shown */
  function draw(shown) {
    const [before, active] = [folder, activeEffect()];
    folder = active ? folderOfEffect(active) : null;
    const beside = (listing.value?.files ?? []).filter(({ path, origin }) => isOwn(path) && origin === "own");
    const waiting = [...opened.values()].filter(({ unsent, overwritten }) => unsent || overwritten);
    const others = [...beside, ...waiting].map(({ path }) => path);
    const paths = [...new Set([...(active?.files ?? []), ...others, shown])].filter(Boolean);
    paths.sort((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
    if (!same(paths, listed) || folder !== before) {
      listed = paths;
      row.replaceChildren(...paths.map(tab));
    }
    for (const [index, path] of paths.entries()) {
      const [element, file] = [row.children[index], opened.get(path)];
      const isChanged = originOf(path) === "changed";
      const isBroken = diagnosticsOf(path).some(({ severity }) => severity === "error");
      element.setAttribute("aria-selected", String(path === shown));
      element.setAttribute("title", isChanged ? `${path}, changed from the built-in file` : path);
      element.classList.toggle("changed", isChanged);
      element.classList.toggle("broken", isBroken);
      element.classList.toggle("unsent", Boolean(file?.unsent));
      element.classList.toggle("troubled", Boolean(file?.conflicted || file?.overwritten));
    }
  }

  // Not `scrollIntoView`: Chromium 150 then starts the page's first Tab from here, past all of the controls.
  function reveal() {
    const tab = row.querySelector("[aria-selected=true]")?.getBoundingClientRect();
    const { left, right } = row.getBoundingClientRect();
    const faded = parseFloat(getComputedStyle(row).paddingRight);
    if (tab) row.scrollLeft += clamp(0, tab.right - (right - faded), tab.left - left);
  }

  return { elements: [row, all], draw, reveal };
}
