// Unsent text, kept in the browser. A draft belongs to one project and one page, until that page has gone.

import { attempt, recall, remember } from "../state/storage.js";
import { sleep } from "../state/tasks.js";

/** @typedef {{text: string, base: string}} Draft The text, and the text on disk that it grew from. */

/** How long other pages have to say that they are still open. */
const ROLL_CALL_MS = 300;

const page = crypto.getRandomValues(new Uint32Array(2)).join("-");
const channel = new BroadcastChannel("cutwater/drafts");
channel.addEventListener(
  "message",
  ({ data }) => data.asked?.includes(page) && channel.postMessage({ page }),
);

/** The page that this tab showed before it was reloaded. */
const predecessor = attempt(() => sessionStorage.getItem("cutwater/page"));
attempt(() => sessionStorage.setItem("cutwater/page", page));

/** @type {(project: string, path: string, owner?: string) => string} */
const keyOf = (project, path, owner = page) => `draft/${project}/${owner}/${path}`;

/** This page's, by their keys, so that they outlast a change of project even with no storage. @type {Map<string, Draft | null>} */
const own = new Map();

/** @type {(project: string, path: string) => Draft | null} */
export const draftOf = (project, path) => own.get(keyOf(project, path)) ?? null;

/**
 * @param {string} project
 * @param {string} path
 * @param {Draft | null} draft
 * @returns {boolean} Whether it will outlast the page.
 */
export function keepDraft(project, path, draft) {
  own.set(keyOf(project, path), draft);
  return remember(keyOf(project, path), draft);
}

/** @param {string} project */
function draftsIn(project) {
  const pattern = new RegExp(`/draft/${project}/([^/]+)/(.+)`);
  const matches = (attempt(() => Object.keys(localStorage)) ?? []).map((key) => key.match(pattern));
  return matches.flatMap((match) => (match ? { owner: match[1], path: match[2] } : []));
}

/** Those of the pages that are still open. @param {string[]} asked */
async function present(asked) {
  /** @type {Set<string>} */
  const answered = new Set();
  if (asked.length === 0) return answered;
  const signal = AbortSignal.timeout(ROLL_CALL_MS);
  channel.addEventListener("message", ({ data }) => answered.add(data.page), { signal });
  channel.postMessage({ asked });
  await sleep(ROLL_CALL_MS);
  return answered;
}

/**
 * Takes over one draft of each file from the pages that have gone, this tab's own first.
 * @param {string} project
 * @returns {Promise<string[]>} The paths that this page has drafts of.
 */
export async function adoptDrafts(project) {
  const others = draftsIn(project).filter(({ owner }) => owner !== page);
  const open = await present(others.map(({ owner }) => owner));
  const orphans = others.filter(({ owner }) => !open.has(owner));
  orphans.sort((a, b) => Number(b.owner === predecessor) - Number(a.owner === predecessor));
  for (const { owner, path } of orphans) {
    if (draftOf(project, path)) continue;
    const key = keyOf(project, path, owner);
    const draft = recall(key);
    // Storage may have no room for both.
    remember(key, null);
    keepDraft(project, path, draft);
  }
  const start = keyOf(project, "");
  return [...own].flatMap(([key, draft]) => (draft && key.startsWith(start) ? key.slice(start.length) : []));
}
