// The picture in its frame, with all that lies over it.

import { request } from "../server/http.js";
import { effect, status } from "../state/session.js";
import { download, h, iconButton } from "../ui/dom.js";
import { listenForGestures } from "./gestures.js";
import { handles, hasHandles } from "./handles.js";
import { inspectedBadge, inspectedUrl } from "./inspection.js";
import { canvas, shownSize, standIn } from "./picture.js";
import { probe } from "./probe.js";
import { handlesWanted } from "./world.js";

const frame = h("div", { class: "frame" });
const element = h("main", { class: "stage" }, frame);

/** @param {HTMLElement[]} overlays */
export function stage(...overlays) {
  canvas.tabIndex = 0;
  canvas.setAttribute("role", "application");
  canvas.setAttribute("aria-label", "Picture");
  canvas.setAttribute(
    "aria-description",
    "Arrow keys drag, plus and minus zoom, Enter clicks the centre, Space pauses.",
  );
  frame.append(canvas, handles(), probe(), inspectedBadge(), ...overlays);
  listenForGestures(frame);
  shownSize.watch(([width, height]) => frame.style.setProperty("--aspect", String(width / height)));
  // The layout follows the finished picture, and so stays put while targets of other shapes are inspected.
  status.watch(
    (now) => now && document.body.style.setProperty("--aspect", String(now.size[0] / now.size[1])),
  );
  standIn.watch((source) => frame.classList.toggle("inspected", source !== null));
  return element;
}

async function screenshot() {
  const stamp = new Date().toISOString().slice(0, 19).replace(/\D/g, "-");
  await download(`${effect.value}-${stamp}.png`, await request(await inspectedUrl("frame.png")));
}

export function stageTools() {
  const grips = iconButton("Handles", "handles", () => handlesWanted.set(!handlesWanted.value));
  handlesWanted.watch((shown) => grips.setAttribute("aria-pressed", String(shown)));
  hasHandles.watch((any) => grips.toggleAttribute("hidden", !any));
  return [
    grips,
    iconButton("Screenshot", "camera", screenshot),
    iconButton("Open the picture alone", "screen", () => open(`view${location.search}`), "wide-only"),
    // The whole page goes full screen, and hides the rest of itself, so that its messages still show.
    document.fullscreenEnabled &&
      iconButton("Full screen", "expand", () => document.body.requestFullscreen()),
  ];
}
