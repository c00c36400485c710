// While a shader reads the keyboard, keys on the picture are its own.

import { send } from "../server/socket.js";
import { may } from "../state/access.js";
import { status } from "../state/session.js";
import { canvas } from "./picture.js";

/** The codes of the keys that are down. @type {Set<number>} */
const held = new Set();

/**
 * Says whether the shader took it. Tab still leaves the picture, and the browser keeps its shortcuts.
 * @param {KeyboardEvent} event
 */
export function pressKey(event) {
  if (!status.value?.reads_keys || !may("pointer")) return false;
  if (event.target !== canvas || event.key === "Tab" || event.metaKey) return false;
  if (!event.ctrlKey && !event.altKey && !/^F\d/.test(event.key)) event.preventDefault();
  if (!held.has(event.keyCode)) send({ type: "key", code: event.keyCode, down: true });
  held.add(event.keyCode);
  return true;
}

/** @param {number} code */
function release(code) {
  if (held.delete(code)) send({ type: "key", code, down: false });
}

canvas.addEventListener("keyup", ({ keyCode }) => release(keyCode));
canvas.addEventListener("blur", () => held.forEach(release));
