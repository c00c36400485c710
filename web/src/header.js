// Choosing an effect, and starting a new one.

import { askForEffect } from "./files/dialogs.js";
import { h, iconButton } from "./ui/dom.js";
import { picker } from "./ui/picker.js";

export function header() {
  const create = iconButton("New effect", "plus", askForEffect, "writes");
  return h("header", {}, h("img", { src: "icon.svg", alt: "Cutwater" }), picker(), create);
}
