// The WebSocket, opened again whenever it is lost.

import { Signal } from "../state/signal.js";
import { apiUrl, Refusal, request, token } from "./http.js";

/** @import { Messages } from "../types.js" */

const RETRY_MS = 1000;
/** A network that drops closes nothing, so a line that is quiet for this long gets checked. */
const QUIET_MS = 5000;
const PATIENCE_MS = 10_000;
const GONE = "The server is gone. Waiting for it to come back.";

/** The line was lost with a message on it, which the server may or may not have acted on. */
export class Unanswered extends Error {
  constructor() {
    super("The server stopped answering. It may still make the last change.");
  }
}

/** @type {Map<string, ((message: any) => void)[]>} */
const listeners = new Map();
/** @type {WebSocket | undefined} */
let socket;
/** By their messages' ids. @type {Map<unknown, {resolve: (done: Messages["done"]) => void, reject: (error: Error) => void}>} */
const awaited = new Map();
let lastId = 0;

/** Why the server cannot be reached; empty while it can. */
export const outage = new Signal("");

/**
 * @template {keyof Messages} Type
 * @param {Type} type
 * @param {(message: Messages[Type]) => void} listener
 */
export function on(type, listener) {
  listeners.set(type, [...(listeners.get(type) ?? []), listener]);
}

/**
 * A signal that holds a part of the latest message of a type.
 * @template {keyof Messages} Type
 * @template T
 * @param {Type} type
 * @param {(message: Messages[Type]) => T} pick
 * @param {T} initial
 */
export function latest(type, pick, initial) {
  const signal = new Signal(initial);
  on(type, (message) => signal.set(pick(message)));
  return signal;
}

/**
 * @param {{type: string} & Record<string, unknown>} message
 * @returns {boolean} Whether there was a line to send it on.
 */
export function send(message) {
  if (socket?.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify(message));
  return true;
}

/**
 * Sends a message, and settles once the changes that it caused have been heard.
 * @param {Parameters<typeof send>[0]} message
 * @returns {Promise<Messages["done"]>}
 */
export function exchange(message) {
  const id = ++lastId;
  if (!send({ ...message, id })) return Promise.reject(new Error("The server is gone; nothing was changed."));
  return new Promise((resolve, reject) => awaited.set(id, { resolve, reject })).finally(() =>
    awaited.delete(id),
  );
}

/** Settles once all that the server has done so far has been heard. */
export const catchUp = () => exchange({ type: "ping" });

on("done", (done) => awaited.get(done.id)?.resolve(done));
on("problem", ({ id, problem }) => awaited.get(id)?.reject(new Refusal(problem)));
on("close", () => {
  for (const { reject } of awaited.values()) reject(new Unanswered());
});

export function connect() {
  const url = apiUrl("ws", { token });
  url.protocol = url.protocol.replace("http", "ws");
  const line = new WebSocket(url);
  socket = line;
  let heard = false;

  const watchdog = setInterval(async () => {
    if (heard) heard = false;
    else if (await diagnose()) drop();
  }, QUIET_MS);

  async function drop() {
    if (socket !== line) return;
    socket = undefined;
    clearInterval(watchdog);
    line.onmessage = null;
    line.close();
    emit("close");
    outage.set(outage.value || GONE);
    outage.set((await diagnose()) || outage.value);
    setTimeout(connect, RETRY_MS);
  }

  line.onclose = drop;
  line.onopen = () => {
    outage.set("");
    emit("open");
  };
  line.onmessage = ({ data }) => {
    heard = true;
    if (data instanceof Blob) return emit("preview", data);
    const message = JSON.parse(data);
    emit(message.type, message);
  };
}

/** What is wrong, if anything. A WebSocket never tells why it was refused, but a plain request does. */
async function diagnose() {
  try {
    await request(apiUrl("clock"), { signal: AbortSignal.timeout(PATIENCE_MS) });
    return "";
  } catch (error) {
    if (!(error instanceof Refusal)) return GONE;
    if (error.status !== 401) return error.message;
    const cause = token ? "The token in this address is not the server's." : "This server needs its token.";
    return `${cause} Open the address that it printed.`;
  }
}

/**
 * @param {string} type
 * @param {unknown} [message]
 */
function emit(type, message) {
  for (const listener of listeners.get(type) ?? []) listener(message);
}
