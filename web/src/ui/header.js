// Choosing an effect, and starting a new one.

import { STARTERS } from "../editor/starters.js";
import { apiUrl, call, request } from "../server/http.js";
import { effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { h, iconButton } from "./dom.js";
import { showCode } from "./layout.js";
import { ask } from "./popups.js";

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
  picker.addEventListener("change", () =>
    activate(picker.value).catch((error) => {
      showActive();
      throw error;
    }),
  );
  const create = iconButton("New effect", "plus", askForEffect);
  create.classList.add("writes");
  return h("header", {}, h("img", { src: "icon.svg", alt: "Cutwater" }), picker, create);
}

function askForEffect() {
  const name = h("input", { required: true, autofocus: true, autocomplete: "off", autocapitalize: "none" });
  const languages = Object.keys(STARTERS).map((ending) =>
    h("option", { value: ending }, ending.toUpperCase()),
  );
  const language = h("select", {}, ...languages);
  const create = async () => {
    const chosen = name.value.trim().replace(/\.(wgsl|glsl)$/i, "");
    if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} _-]*$/u.test(chosen)) {
      throw new Error("Use letters, digits, spaces, - and _, and start with a letter or a digit.");
    }
    if (effects.value.some(({ name }) => name === chosen))
      throw new Error(`There is already an effect ${chosen}.`);
    const options = { method: "PUT", headers: { "If-None-Match": "*" }, body: STARTERS[language.value] };
    await request(apiUrl(`files/${chosen}.${language.value}`), options);
    await activate(chosen);
    showCode();
  };
  ask("New effect", "Create", create, h("label", {}, "Name", name), h("label", {}, "Language", language));
}
