// One line over the picture that says why things are not happening.

import { outage } from "../server/socket.js";
import { isFading } from "../state/params.js";
import { status } from "../state/session.js";
import { watchAll } from "../state/signal.js";
import { isSlow } from "../state/updates.js";
import { h } from "./dom.js";

function reason() {
  if (outage.value) return outage.value;
  if (isSlow.value) return "Waiting for the server to answer.";
  const isStopped = status.value?.paused || status.value?.speed === 0;
  return isStopped && (isFading.value || status.value?.fading)
    ? "The fade waits while the clock is paused."
    : "";
}

export function notice() {
  const element = h("p", { class: "outage", role: "alert" });
  watchAll([outage, isSlow, isFading, status], () => {
    if (element.textContent !== reason()) element.textContent = reason();
  });
  return element;
}
