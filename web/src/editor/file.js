// One open file, kept in step with the disk without losing either side's changes.

import { readFile, writeFile } from "../files/api.js";
import { isStale, NOT_FOUND } from "../server/http.js";
import { remembered } from "../state/storage.js";
import { oneAtATime } from "../state/tasks.js";
import { Authorship } from "./authorship.js";
import { showConflicts } from "./conflicts.js";
import { draftOf, keepDraft } from "./drafts.js";
import { isolateHistory, Transaction } from "./libraries.js";
import { changesBetween, liesBetween, merge } from "./merge.js";
import { isScrub } from "./scrub.js";
import { createView, setPath } from "./view.js";

/** @import { ViewUpdate } from "@codemirror/view" */
/** @import { Keep } from "./merge.js" */

/** @typedef {{text: string, etag: string | null}} Version With no tag once the file has gone. */

/** A pause in typing of this length applies the text. */
const TYPING_MS = 200;
const MOST_UNANSWERED = 8;

/** A change from the disk is not this panel's to undo. */
const FROM_DISK = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];

export const applyAsTyped = remembered("live", true);

/**
 * @param {string} project
 * @param {string} path
 * @param {string} [last] The text to go on with if the file has gone.
 * @returns {Promise<Version>}
 */
const read = (project, path, last) =>
  readFile(project, path).catch((error) => {
    if (last === undefined || error.status !== NOT_FOUND) throw error;
    return { text: last, etag: null };
  });

export class OpenFile {
  /** As last seen. The server puts the file's own line ends and encoding back when it saves. */
  #disk;
  /** What the text grew from: the disk's, less the changes that conflict. */
  #base;
  /** Texts that were sent and may have been saved, though no answer said so. @type {string[]} */
  #unanswered = [];
  #authorship = new Authorship();
  #onChange;
  #wantsRead = false;
  #wantsSave = false;
  #wantsToExist = false;
  #isClosed = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** Whether the text is a draft from an earlier visit, which waits for the user's word. */
  restored = false;
  /** Why the last read or save failed. */
  failure = "";
  /** Whether a reload of the page would lose text. */
  atRisk = false;

  /**
   * @param {string} project
   * @param {string} path
   * @param {() => void} onChange
   */
  static async open(project, path, onChange) {
    return new OpenFile(project, path, await read(project, path, draftOf(project, path)?.base), onChange);
  }

  /**
   * @param {string} project
   * @param {string} path
   * @param {Version} disk
   * @param {() => void} onChange
   */
  constructor(project, path, disk, onChange) {
    const { text, base } = draftOf(project, path) ?? { text: disk.text, base: disk.text };
    this.project = project;
    this.path = path;
    this.#disk = disk;
    this.#base = base;
    this.#onChange = onChange;
    this.view = createView(path, text, (update) => this.#edited(update));
    this.#takeInDisk();
    this.restored = this.unsent;
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /** The text that diagnostics refer to. */
  get saved() {
    return this.#disk.text;
  }

  get draft() {
    const { text } = this;
    return text === this.#base ? null : { text, base: this.#base };
  }

  get unsent() {
    return this.draft !== null;
  }

  get conflicted() {
    return this.#base !== this.#disk.text;
  }

  get gone() {
    return this.#disk.etag === null;
  }

  /** Whether a save from elsewhere has taken back changes that were made here. */
  get overwritten() {
    return this.#authorship.hasLosses;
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

  /** Saves a file that has gone, which no other save does. */
  recreate() {
    this.#wantsToExist = true;
    return this.save();
  }

  /** Goes on under the file's new name, with the same text, cursor and steps to undo. @param {string} path */
  moveTo(path) {
    keepDraft(this.project, this.path, null);
    this.path = path;
    setPath(this.view, path);
    this.#changed();
    return this.refresh();
  }

  /** Goes back to the text on disk. Undo brings the draft back. */
  discard() {
    this.#settle(this.#disk.text);
  }

  /** @param {Keep} keep */
  resolve(keep) {
    this.#settle(merge(this.text, this.#base, this.#disk.text, keep).text);
    return this.save();
  }

  /** Brings back what was overwritten, and keeps what the other save added. */
  mend() {
    this.#replace(this.#authorship.mended(this.text));
    this.acceptLosses();
    return this.save();
  }

  acceptLosses() {
    this.#authorship.forgetLosses();
    this.#onChange();
  }

  keepDraft() {
    if (this.#isClosed) return;
    const { draft } = this;
    this.atRisk = !keepDraft(this.project, this.path, draft) && draft !== null;
  }

  /** Its draft stays. */
  close() {
    this.#isClosed = true;
    this.view.destroy();
  }

  /**
   * @param {string} text
   * @param {import("@codemirror/state").Annotation<any>[]} [annotations]
   */
  #replace(text, annotations = [isolateHistory.of("full")]) {
    if (text !== this.text) this.view.dispatch({ changes: changesBetween(this.text, text), annotations });
  }

  /** Takes `text` for the user's answer to all that is on disk. @param {string} text */
  #settle(text) {
    this.#base = this.#disk.text;
    this.#replace(text);
    showConflicts(this.view, []);
    this.#changed();
  }

  #takeInDisk() {
    const { text, base, conflicts } = merge(this.text, this.#base, this.#disk.text);
    this.#authorship.savedElsewhere(this.#base, base);
    this.#base = base;
    this.#replace(text, FROM_DISK);
    showConflicts(this.view, conflicts);
    this.#changed();
  }

  #changed() {
    this.restored &&= this.unsent;
    this.keepDraft();
    this.#onChange();
  }

  /** @param {ViewUpdate} update */
  #edited({ transactions }) {
    if (transactions.every((each) => each.annotation(Transaction.remote))) return;
    if (this.conflicted) this.#takeInDisk();
    else this.#changed();
    if (!applyAsTyped.value) return;
    clearTimeout(this.#timer);
    if (transactions.some(isScrub)) this.save();
    else this.#timer = setTimeout(() => this.save(), TYPING_MS);
  }

  #sync = oneAtATime(async () => {
    try {
      if (this.#wantsRead) await this.#read();
      if (this.#wantsSave) await this.#write();
      this.failure = "";
    } catch (error) {
      this.#wantsRead = true;
      this.failure = /** @type {Error} */ (error).message;
    }
    this.#changed();
  });

  async #read() {
    this.#wantsRead = false;
    const disk = await read(this.project, this.path, this.#disk.text);
    if (disk.etag === this.#disk.etag || this.#isClosed) return;
    const arrived = this.#unanswered.findLast((sent) => liesBetween(this.#disk.text, sent, disk.text));
    if (arrived !== undefined) this.#wrote({ text: arrived, etag: disk.etag });
    this.#unanswered = [];
    this.#disk = disk;
    this.#takeInDisk();
  }

  async #write() {
    if (this.#isClosed || this.conflicted || (this.gone && !this.#wantsToExist)) return;
    this.#wantsSave = false;
    this.#wantsToExist = false;
    if (!this.unsent && !this.gone) return;
    const [text, { etag }] = [this.text, this.#disk];
    this.#unanswered = [...this.#unanswered, text].slice(-MOST_UNANSWERED);
    try {
      this.#wrote({ text, etag: await writeFile(this.project, this.path, text, etag) });
    } catch (error) {
      this.#wantsSave = true;
      if (isStale(error)) await this.#read();
      if (this.#disk.etag === etag) throw error;
      this.#sync();
    }
  }

  /** @param {Version} version */
  #wrote(version) {
    this.#authorship.savedHere(this.#disk.text, version.text);
    this.#unanswered = [];
    this.#disk = version;
    this.#base = version.text;
  }
}
