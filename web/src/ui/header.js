// Choosing an effect, and starting a new one.

import { STARTERS } from "../editor/starters.js";
import { apiUrl, request } from "../server/http.js";
import { effects } from "../state/session.js";
import { h, iconButton } from "./dom.js";
import { showCode } from "./layout.js";
import { activate, picker } from "./picker.js";
import { ask } from "./popups.js";

export function header() {
  const create = iconButton("New effect", "plus", askForEffect);
  create.classList.add("writes");
  return h("header", {}, h("img", { src: "icon.svg", alt: "Cutwater" }), picker(), create);
}

function askForEffect() {
  const name = h("input", { required: true, autofocus: true, autocomplete: "off", autocapitalize: "none" });
  const kind = h("select", {}, ...Object.keys(STARTERS).map((label) => h("option", {}, label)));
  const create = async () => {
    const chosen = name.value.trim().replace(/\.(wgsl|glsl)$/i, "");
    if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} _-]*$/u.test(chosen)) {
      throw new Error("Use letters, digits, spaces, - and _, and start with a letter or a digit.");
    }
    if (effects.value.some(({ name }) => name === chosen))
      throw new Error(`There is already an effect ${chosen}.`);
    for (const [ending, body] of Object.entries(STARTERS[kind.value])) {
      await request(apiUrl(`files/${chosen}${ending}`), {
        method: "PUT",
        headers: { "If-None-Match": "*" },
        body,
      });
    }
    await activate(chosen);
    showCode();
  };
  ask("New effect", "Create", create, h("label", {}, "Name", name), h("label", {}, "Kind", kind));
}
