// The render that this panel follows, and saving what comes of it.

import { apiUrl, call, get, NOT_FOUND, request, token } from "../server/http.js";
import { Signal } from "../state/signal.js";
import { sleep } from "../state/tasks.js";
import { download, h } from "../ui/dom.js";

/** @import { Value } from "../types.js" */

/**
 * @typedef {object} Render
 * @property {number} id
 * @property {string} name
 * @property {"starting" | "drawing" | "done" | "failed"} state
 * @property {number} progress Of this state's work, from 0 to 1.
 * @property {string} message Why it failed, or else any warnings.
 */

const POLL_MS = 300;

export const render = new Signal(/** @type {Render | null} */ (null));

/** @param {Render | null} [now] */
export const isUnderWay = (now) => now?.state === "starting" || now?.state === "drawing";

/** With the token, since a link sends no header. @param {Render} done */
export const fileUrl = ({ id }) => apiUrl(`renders/${id}/file`, { token }).href;

/**
 * Asks after a render until it is over, and gives that. Gives nothing for one that is cancelled.
 * @param {Render} started
 */
async function follow(started) {
  render.set(started);
  const isFollowed = () => render.value?.id === started.id && isUnderWay(render.value);
  while (isFollowed()) {
    await sleep(POLL_MS);
    // A phone that has slept, or has lost its network for a moment, asks again.
    const now = await get(`renders/${started.id}`).catch((error) =>
      error.status === NOT_FOUND ? null : render.value,
    );
    if (isFollowed()) render.set(now);
  }
  return render.value?.id === started.id ? render.value : null;
}

/**
 * Answers once it has begun. Its file is saved when it is done, and `onFailure` hears if it never is.
 * @param {Value} order
 * @param {(message: string) => void} onFailure
 */
export async function startRender(order, onFailure) {
  follow(await call("POST", apiUrl("renders"), order)).then((over) => {
    if (over?.state === "done") h("a", { href: fileUrl(over), download: over.name }).click();
    else if (over) onFailure(over.message);
  });
}

/** Takes up the server's latest render, which another panel may have started, or this one before a reload. */
export async function findRender() {
  const latest = (await get("renders")).at(-1) ?? null;
  if (isUnderWay(render.value)) return;
  if (isUnderWay(latest)) follow(latest);
  else render.set(latest?.state === "done" ? latest : null);
}

export async function cancelRender() {
  const id = render.value?.id;
  render.set(null);
  await call("DELETE", apiUrl(`renders/${id}`));
}

/**
 * @param {string} effect
 * @param {string} language
 */
export async function saveTranslation(effect, language) {
  const response = await request(apiUrl(`effects/${effect}/translation.zip`, { to: language }));
  await download(`${effect}-${language}.zip`, response);
}
