// One open file, kept in step with the disk without losing either side's changes.

import { apiUrl, Refusal, request } from "../server/http.js";
import { oneAtATime, Signal } from "../state/signal.js";
import { recall, remember } from "../state/storage.js";
import { isolateHistory } from "./libraries.js";
import { changesBetween, hasConflict, merge, resolved } from "./merge.js";
import { isScrub } from "./scrub.js";
import { createView } from "./view.js";

/** @import { ViewUpdate } from "@codemirror/view" */

/** A pause in typing of this length applies the text. */
const TYPING_MS = 200;

export const applyAsTyped = new Signal(/** @type {boolean} */ (recall("live") ?? true));
applyAsTyped.watch((live) => remember("live", live));

/**
 * The unsent text that the browser keeps for a file, and the text on disk that it grew from.
 * @param {string} path
 * @returns {{text: string, base: string} | null}
 */
export const draftOf = (path) => recall(`draft/${path}`);

/** @param {string} path */
async function read(path) {
  const response = await request(apiUrl(`files/${path}`));
  return { text: (await response.text()).replace(/\r\n?/g, "\n"), etag: response.headers.get("ETag") };
}

export class OpenFile {
  /** The text on disk, as last seen. The server puts the file's own line ends back when it saves. */
  #base;
  /** `null` once the file has gone from the disk. */
  #etag;
  #onChange;
  #wantsRead = false;
  #wantsSave = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** The unsent text that this page last put in the browser's storage. @type {string | undefined} */
  #kept;

  /** Whether the text is a draft from an earlier visit, which waits for the user's word. */
  restored = false;
  /** Why the last read or save failed. */
  failure = "";
  /** Whether a reload of the page would lose text. */
  atRisk = false;

  /**
   * @param {string} path From `shaders/`.
   * @param {() => void} onChange
   */
  static async open(path, onChange) {
    return new OpenFile(path, await read(path), onChange);
  }

  /**
   * @param {string} path
   * @param {Awaited<ReturnType<typeof read>>} disk
   * @param {() => void} onChange
   */
  constructor(path, disk, onChange) {
    this.path = path;
    this.#base = disk.text;
    this.#etag = disk.etag;
    this.#onChange = onChange;
    const draft = draftOf(path);
    this.#kept = draft?.text;
    const text = draft ? merge(draft.text, draft.base, disk.text) : disk.text;
    this.view = createView(path, text, (update) => this.#edited(update));
    this.restored = this.unsent;
    this.#keepDraft();
  }

  get text() {
    return this.view.state.doc.toString();
  }

  get unsent() {
    return this.text !== this.#base;
  }

  get conflicted() {
    return this.unsent && hasConflict(this.text);
  }

  /** Takes in whatever has changed on disk, and sends a save that could not get through. */
  refresh() {
    this.#wantsRead = true;
    return this.#sync();
  }

  save() {
    this.restored = false;
    this.#wantsSave = true;
    return this.#sync();
  }

  /** Goes back to the text on disk. Undo brings the draft back. */
  discard() {
    this.#replace(this.#base);
  }

  /** @param {Parameters<typeof resolved>[1]} keep */
  resolve(keep) {
    this.#replace(resolved(this.text, keep));
    return this.save();
  }

  /** @param {string} text */
  #replace(text) {
    if (text === this.text) return;
    this.view.dispatch({
      changes: changesBetween(this.text, text),
      annotations: isolateHistory.of("full"),
      userEvent: "merge",
    });
  }

  /** @param {ViewUpdate} update */
  #edited({ transactions }) {
    this.restored &&= this.unsent;
    this.#keepDraft();
    this.#onChange();
    if (!applyAsTyped.value || transactions.some((each) => each.isUserEvent("merge"))) return;
    clearTimeout(this.#timer);
    if (transactions.some(isScrub)) this.save();
    else this.#timer = setTimeout(() => this.save(), TYPING_MS);
  }

  #keepDraft() {
    const key = `draft/${this.path}`;
    const { text, unsent } = this;
    this.atRisk = unsent && !remember(key, { text, base: this.#base });
    // Another tab's draft of the same file is not ours to forget.
    if (!unsent && draftOf(this.path)?.text === this.#kept) remember(key, null);
    this.#kept = unsent ? text : undefined;
  }

  #sync = oneAtATime(async () => {
    try {
      if (this.#wantsRead) await this.#read();
      if (this.#wantsSave) await this.#write();
      this.failure = "";
    } catch (error) {
      this.failure = /** @type {Error} */ (error).message;
    }
    this.#keepDraft();
    this.#onChange();
  });

  async #read() {
    this.#wantsRead = false;
    const disk = await read(this.path).catch((error) => {
      if (error instanceof Refusal && error.status === 404) return { text: this.#base, etag: null };
      throw error;
    });
    const merged = merge(this.text, this.#base, disk.text);
    this.#base = disk.text;
    this.#etag = disk.etag;
    this.#replace(merged);
  }

  async #write() {
    this.#wantsSave = false;
    if ((this.#etag && !this.unsent) || this.conflicted) return;
    const { text } = this;
    const headers = new Headers(this.#etag ? { "If-Match": this.#etag } : { "If-None-Match": "*" });
    try {
      const response = await request(apiUrl(`files/${this.path}`), { method: "PUT", headers, body: text });
      this.#base = text;
      this.#etag = response.headers.get("ETag");
    } catch (error) {
      this.#wantsSave = true;
      const refused = this.#etag;
      if (error instanceof Refusal && error.status === 412) await this.#read();
      if (this.#etag === refused) throw error;
      this.#sync();
    }
  }
}
