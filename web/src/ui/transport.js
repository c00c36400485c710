// The clock's buttons and readings.

import { apiUrl, call } from "../server/http.js";
import { may, needing } from "../state/access.js";
import { status } from "../state/session.js";
import { h, iconButton } from "./dom.js";
import { icon } from "./icons.js";
import { toast } from "./popups.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];

/** @param {{paused?: boolean, speed?: number}} change */
const setClock = (change) => call("PATCH", apiUrl("clock"), change);

export const togglePause = () => may("clock") && setClock({ paused: !status.value?.paused });

async function step() {
  await setClock({ paused: true });
  await call("POST", apiUrl("clock/step"), { frames: 1 });
}

async function toggleRecording() {
  if (status.value?.recording) {
    const { file, seconds } = await call("DELETE", apiUrl("recording"));
    toast(`Recorded ${seconds.toFixed(1)} s to ${file}`);
  } else {
    toast(`Recording to ${(await call("POST", apiUrl("recording"))).file}`);
  }
}

function recordButton() {
  const button = iconButton("Record", "record", toggleRecording, "record writes");
  status.watch((now) => {
    button.setAttribute("aria-pressed", String(Boolean(now?.recording)));
    button.title = now?.recording ? `Stop recording to ${now.recording}` : "Record. Simulations start again.";
  });
  return button;
}

export function transport() {
  const pause = iconButton("Pause", "pause", togglePause);
  /** @type {HTMLSelectElement} */
  const speed = h("select", {
    "aria-label": "Speed",
    onchange: () => setClock({ speed: Number(speed.value) }),
  });
  const time = h("span", { class: "time", role: "timer", "aria-label": "Time" });
  const rate = h("span", { class: "rate" });
  status.watch((now) => {
    if (!now) return;
    const label = now.paused ? "Play" : "Pause";
    if (pause.title !== label) {
      pause.replaceChildren(icon(now.paused ? "play" : "pause"));
      pause.title = label;
      pause.setAttribute("aria-label", label);
    }
    if (speed.dataset.shown !== String(now.speed)) {
      const speeds = [...new Set([...SPEEDS, now.speed])].sort((a, b) => a - b);
      speed.replaceChildren(...speeds.map((value) => h("option", { value }, `${value}×`)));
      speed.value = speed.dataset.shown = String(now.speed);
    }
    time.textContent = `${now.time.toFixed(2)} s`;
    rate.textContent = now.fps > 0 ? `${now.fps.toFixed()} fps` : "still";
    rate.title = `${now.size.join(" × ")} on ${now.adapter}`;
  });
  return h(
    "div",
    { class: "transport", role: "group", "aria-label": "Clock" },
    needing(
      iconButton("Reset the clock", "rewind", () => call("POST", apiUrl("clock/reset"))),
      "clock/reset",
    ),
    needing(pause, "clock"),
    needing(iconButton("Step one frame", "step", step), "clock"),
    recordButton(),
    needing(speed, "clock"),
    time,
    rate,
  );
}
