// The editor of a panel, as a user handles it.

/** @import { Panel } from "./panel.js" */

/** The file of the effect `grey`. */
export const FILE = "shaders/grey.wgsl";

/** @param {Panel} panel */
export const code = (panel, path = "grey.wgsl") => panel.find("textbox", path);

/** @param {Panel} panel */
export const textOf = async (panel, path) =>
  (await code(panel, path).locator(".cm-line").allTextContents()).join("\n");

/** @param {Panel} panel */
export async function append(panel, text, path) {
  await code(panel, path).press("Control+End");
  await panel.page.keyboard.type(text);
}

/** @param {Panel} panel */
export const applyByHand = (panel) => panel.find("switch", "Apply as you type").uncheck();

/** An effect of several files, one of them built in. */
export const parts = {
  effect: "parts",
  files: {
    "shaders/parts/effect.toml": '[[draw]]\nshader = "main.wgsl"\n',
    "shaders/parts/tint.wgsl": "const TINT = vec4f(0.0, 1.0, 0.0, 1.0);\n",
    "shaders/parts/main.wgsl":
      '#include "tint.wgsl"\n#include "lib/hash.wgsl"\n@fragment fn main() -> @location(0) vec4f { return TINT; }\n',
  },
};
