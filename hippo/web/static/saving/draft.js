// One record being edited: what was typed, what the daemon last confirmed, and what stands between them.

import { changes, merged, valueAt, withValue } from "./changes.js";
import { RECORDS } from "./records.js";

const PAUSE_MS = 600;
const RETRY_MS = 5000;

export class Draft {
  /** Why the last save failed. For a clash, `theirs` is the version saved elsewhere. */
  problem = null;
  onSaved = () => {};
  #timer;
  #saving = null;
  #onChange;

  /** `kind` and `at` name the record; `base` and `version` are as the daemon last gave them. */
  constructor({ kind, at, base, version, value = base }, onChange) {
    Object.assign(this, { kind, at, base, version, value });
    this.#onChange = onChange;
  }

  get label() {
    return RECORDS[this.kind].label(this.at);
  }

  get unsaved() {
    return this.#saving !== null || changes(this.base, this.value).length > 0;
  }

  get(path) {
    return valueAt(this.value, path.split("."));
  }

  isSaved(path) {
    return this.get(path) === valueAt(this.base, path.split("."));
  }

  set(path, value) {
    this.value = withValue(this.value, path.split("."), value);
    if (!this.unsaved) this.problem = null;
    if (!RECORDS[this.kind].savedOnLeaving) this.#saveIn(PAUSE_MS);
    this.#onChange(this);
  }

  /** Never rejects: a failure becomes `problem`. */
  async save() {
    clearTimeout(this.#timer);
    while (this.#saving) await this.#saving;
    if (!this.unsaved || this.problem?.theirs) return;
    this.#saving = this.#write();
    await this.#saving;
  }

  /** Only the fields edited here replace the other version's. */
  async keepMine() {
    const { theirs } = this.problem;
    this.#rebase(theirs, merged(this.base, this.value, theirs.value));
    await this.save();
  }

  discard() {
    const stored = this.problem?.theirs ?? { value: this.base, version: this.version };
    this.#rebase(stored, stored.value);
  }

  toJSON() {
    const { kind, at, base, version, value } = this;
    return { kind, at, base, version, value };
  }

  async #write() {
    const sent = this.value;
    try {
      const stored = await RECORDS[this.kind].write(this.at, sent, this.version, this.base);
      Object.assign(this, { base: sent, version: stored.version, problem: null });
      this.onSaved(stored);
    } catch (error) {
      await this.#failed(error, sent);
    }
    this.#saving = null;
    this.#onChange(this);
  }

  async #failed(error, sent) {
    const theirs = error.status === 409 ? await RECORDS[this.kind].read(this.at).catch(() => null) : null;
    const clash = theirs !== null && theirs.version !== this.version;
    if (clash && changes(theirs.value, sent).length === 0) {
      // An earlier save arrived, and only its answer was lost.
      Object.assign(this, { base: sent, version: theirs.version, problem: null });
      return;
    }
    this.problem = { cause: error.message, theirs: clash ? theirs : null };
    if (error.status === 0 || error.status >= 500) this.#saveIn(RETRY_MS);
  }

  #rebase(stored, value) {
    Object.assign(this, { base: stored.value, version: stored.version, value, problem: null });
    this.#onChange(this);
  }

  #saveIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), milliseconds);
  }
}
