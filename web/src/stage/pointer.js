// What the effect itself hears of pointers: the server turns these into an orbit, a stir or a shader's `mouse`.

import { send } from "../server/socket.js";
import { may } from "../state/access.js";

/** @param {Parameters<typeof send>[0]} message */
const tell = (message) => may("pointer") && send(message);

/** @type {(position: number[], down: boolean) => void} */
export const point = (position, down) => tell({ type: "pointer", position, down });

/** @param {number} by */
export const zoom = (by) => tell({ type: "zoom", by });

/** A cancel takes back the orbit and the zoom since the beginning. @param {"begin" | "end" | "cancel"} phase */
export const gesture = (phase) => tell({ type: "gesture", phase });
