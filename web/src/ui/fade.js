// The choice of how long a change takes.

import { h } from "./dom.js";

const SECONDS = [0, 0.5, 1, 2, 5, 10, 30];

export function fadeChoice() {
  const select = h(
    "select",
    {},
    ...SECONDS.map((value) => h("option", { value }, value ? `${value} s` : "None")),
  );
  return { element: h("label", {}, "Fade", select), query: () => ({ over: Number(select.value) || null }) };
}
