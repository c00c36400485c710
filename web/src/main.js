// Puts the panel together.

import { parameters } from "./controls/index.js";
import { codePane, reveal, revealSource } from "./editor/pane.js";
import { exportButton } from "./export/dialog.js";
import { takeArrivals } from "./files/arrivals.js";
import { header } from "./header.js";
import { live } from "./live/pane.js";
import { connect, outage } from "./server/socket.js";
import { inspector } from "./stage/inspector.js";
import { stage, stageTools } from "./stage/stage.js";
import { redo, undo } from "./state/history.js";
import { h } from "./ui/dom.js";
import { codeToggle, dock, splitter } from "./ui/layout.js";
import { notice } from "./ui/notice.js";
import { toast, toasts } from "./ui/popups.js";
import { presets } from "./ui/presets.js";
import { problems } from "./ui/problems.js";
import { transport } from "./ui/transport.js";
import { lookOverlay } from "./watch/overlay.js";
import { watchPane } from "./watch/pane.js";

const needsServer = [
  header(),
  transport(),
  h("div", { class: "tools" }, exportButton(), ...stageTools(), codeToggle()),
  stage(...lookOverlay()),
  ...dock({
    Parameters: parameters(),
    Presets: presets(),
    Live: live(),
    Passes: inspector(),
    Watch: watchPane(revealSource),
  }),
];
document.body.replaceChildren(...needsServer, splitter(), codePane(), problems(reveal), notice(), toasts);

outage.watch((reason) => {
  // The tabs stay alive, since they lead to the code, which can be edited meanwhile.
  for (const element of needsServer) element.inert = Boolean(reason) && !element.matches(".tabs");
});

// Every action is a promise, and any that fails tells the user here.
addEventListener("unhandledrejection", (event) => {
  // A TypeError and its like is a bug, which the console should have too.
  if (event.reason.name === "Error") event.preventDefault();
  toast(event.reason.message, "error");
});

addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).closest(".code, form, [type=search], .typing");
  if (isTyping || !(event.ctrlKey || event.metaKey)) return;
  const action = { z: event.shiftKey ? redo : undo, y: redo }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});

takeArrivals();
connect();
