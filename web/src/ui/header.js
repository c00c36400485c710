// Choosing an effect, and starting a new one.

import { STARTERS } from "../editor/starters.js";
import { apiUrl, call, request } from "../server/http.js";
import { effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { h, iconButton } from "./dom.js";
import { showCode } from "./layout.js";
import { ask } from "./popups.js";

const CONFLICT = 409;

/** @param {string} name */
const activate = (name) => call("PUT", apiUrl("active"), { effect: name });

export function header() {
  const picker = h("select", { class: "picker", "aria-label": "Effect" });

  const showActive = () => {
    picker.value = effect.value;

    document.title = effect.value ? `${effect.value} · Cutwater` : "Cutwater";
  };
  effects.watch((all) => {
    picker.replaceChildren(
      ...all.map(({ name, description }) => h("option", { value: name, title: description }, name)),
    );
  });
  watchAll([effects, effect], showActive);
  picker.addEventListener("change", () => {
    const chosen = picker.value;
    activate(chosen).catch((error) => {
      showActive();
      // The diagnostics already show why, with a link to the line.
      if (error.status === CONFLICT) throw new Error(`${chosen} has a mistake to mend before it can run.`);
      throw error;
    });
  });
  const create = iconButton("New effect", "plus", askForEffect);
  create.classList.add("writes");
  return h("header", {}, h("img", { src: "icon.svg", alt: "Cutwater" }), picker, create);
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
