// The place for the editor, which is loaded only once it is on show.

import { h } from "../ui/dom.js";
import { codeShown, showCode } from "../ui/layout.js";

/** @import { Diagnostic, Located } from "../types.js" */

const MISSING =
  "This build has no editor, because Node.js and npm could not be used when it was compiled. " +
  "Files that you save from any other editor still reload at once.";

const element = h("section", { class: "code", "aria-label": "Editor" });
/** @type {ReturnType<typeof load> | undefined} */
let loading;

async function load() {
  try {
    const { workspace } = await import("./workspace.js");
    return workspace(element);
  } catch (error) {
    const isBuilt = (await fetch("editor/libraries.js").catch(() => null))?.status !== 404;
    const hint = isBuilt ? `The editor did not load; reload the page to try again. ${error}` : MISSING;
    element.replaceChildren(h("p", { class: "hint" }, hint));
  }
}

export function codePane() {
  codeShown.watch((shown) => {
    if (shown) loading ??= load();
  });
  return element;
}

/** @param {Diagnostic} diagnostic */
export async function reveal(diagnostic) {
  showCode();
  await (await loading)?.reveal(diagnostic);
}

/**
 * Goes to a place if the code is on show, and takes no room from any other pane.
 * @param {Located} location With its file as the editor names it.
 */
export async function revealSource(location) {
  if (codeShown.value) await (await loading)?.goToSource(location);
}
