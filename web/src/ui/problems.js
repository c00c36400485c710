// The list of diagnostics.

import { controlsOnly, diagnostics, effect, effects } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { h } from "./dom.js";

/** @import { Diagnostic } from "../types.js" */

/** With what stands in backticks as code. @param {string} text */
const quoted = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** @param {(diagnostic: Diagnostic) => unknown} reveal */
export function problems(reveal) {
  const list = h("ul");

  /** @param {Diagnostic} diagnostic */
  function row(diagnostic) {
    const { file, line, column, severity, message, source, notes } = diagnostic;
    // A mistake in a whole file has no line, and one in a picture or a mesh has no text to go to.
    const place = source || line > 1 ? `${file}:${line}:${column}` : file;
    const isText =
      place !== file || effects.value.some(({ files }) => files.some((each) => file.endsWith(each)));
    return h(
      "li",
      { class: severity },
      isText && !controlsOnly.value
        ? h("button", { onclick: () => reveal(diagnostic) }, place)
        : h("b", {}, place),
      h("span", {}, ...quoted(message)),
      source.trim() && h("code", {}, source.trim()),
      ...notes.map((note) => h("small", {}, ...quoted(note))),
    );
  }

  watchAll([diagnostics, effect, effects], () => {
    const mine = diagnostics.value.filter((each) => [effect.value, ""].includes(each.effect));
    const others = diagnostics.value.filter((each) => each.severity === "error" && !mine.includes(each));
    // A mistake in a shared file comes once for each effect that includes it.
    const distinct = new Map(
      [...mine, ...others].map((each) => [JSON.stringify({ ...each, effect: "" }), each]),
    );
    list.replaceChildren(...[...distinct.values()].map(row));
  });
  return h("section", { class: "problems", "aria-label": "Diagnostics", "aria-live": "polite" }, list);
}
