// The picture alone, for a second screen or OBS.

import { connect, on, outage } from "./server/socket.js";
import { canvas } from "./stage/picture.js";
import { h } from "./ui/dom.js";

const notice = h("p", { role: "status" });
canvas.setAttribute("role", "img");
canvas.setAttribute("aria-label", "Picture");
document.body.replaceChildren(canvas, notice);

outage.watch((reason) => notice.replaceChildren(reason));
// An audience is better off with the last picture than with a message.
on("preview", () => notice.remove());

addEventListener("dblclick", () =>
  document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen?.(),
);

/** A browser may refuse, and lets go whenever the page is hidden. */
const keepAwake = () => navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", keepAwake);
keepAwake();
connect();
