// One record being edited: what is on screen, what the daemon last held, and what stands between them.

import { changes, same, valueAt, withValue } from "./changes.js";
import { asStored, merge, renewed } from "./merge.js";
import { RECORDS } from "./records.js";

const PAUSE_MS = 600;
const RETRY_MS = 5000;
const RACES = 4;
const REDACTED = /\[redacted/gi;

/** Fires "shown" when `value` changed other than by typing, and "stored" with the record as it now is. */
export class Draft extends EventTarget {
  /** Why the last save failed: `{cause, gone}`. */
  problem = null;
  /** Fields that were also changed elsewhere. They are saved, and wait only to be looked at. */
  clashes = [];
  #timer;
  #saving = null;
  #onChange;

  /** `kind` and `at` name the record. `unanswered` are the saves that may or may not have arrived. */
  constructor({ kind, at, base, version, value = base, unanswered = [] }, onChange) {
    super();
    Object.assign(this, { kind, at, base, version, value, unanswered });
    this.#onChange = onChange;
  }

  get label() {
    return RECORDS[this.kind].label(this.at);
  }

  get unsaved() {
    return this.#saving !== null || this.unanswered.length > 0 || this.#isEdited;
  }

  get #isEdited() {
    return changes(this.base, this.value).length > 0;
  }

  on(name, listen) {
    this.addEventListener(name, (event) => listen(event.detail));
  }

  get(path) {
    return valueAt(this.value, path.split("."));
  }

  /** With `onLeaving`, half of the value would mislead, so the field saves it when it is left. */
  set(path, value, { onLeaving = RECORDS[this.kind].savedOnLeaving } = {}) {
    this.value = withValue(this.value, path.split("."), value);
    if (!this.unsaved) this.problem = null;
    if (onLeaving) clearTimeout(this.#timer);
    else this.#saveIn(PAUSE_MS);
    this.#onChange(this);
  }

  /** Set a value that no field on screen holds yet, and save it. */
  choose(path, value) {
    this.set(path, value);
    this.#tell("shown");
    return this.save();
  }

  /** Never rejects: a failure becomes `problem`. */
  save() {
    return this.#inTurn(() => this.#write());
  }

  /** Store all that is on screen, although the record was deleted elsewhere. */
  revive() {
    return this.#inTurn(async () => {
      const sent = this.value;
      this.#confirm(sent, await RECORDS[this.kind].revive(this.at, sent));
    });
  }

  /** Take in what was changed elsewhere. False if the record is gone. */
  async catchUp() {
    const { version } = this;
    const theirs = await RECORDS[this.kind].read(this.at);
    if (this.unsaved || this.version !== version) return true;
    if (theirs) this.#takeIn(theirs);
    return theirs !== null || version === null;
  }

  /** `value` takes the place of the clashing field. Without one, the field stays as it is. */
  async settle(clash, value) {
    if (value !== undefined) await this.catchUp();
    // More was typed elsewhere. It is now on show, in a new clash, and the choice must be made again.
    if (!this.clashes.includes(clash)) return;
    this.clashes = this.clashes.filter((other) => other !== clash);
    if (value === undefined) return this.#onChange(this);
    return this.choose(clash.path.join("."), value);
  }

  discard() {
    clearTimeout(this.#timer);
    Object.assign(this, { value: this.base, problem: null, unanswered: [], clashes: [] });
    this.#tell("shown");
    this.#onChange(this);
  }

  toJSON() {
    const { kind, at, base, version, value, unanswered } = this;
    return { kind, at, base, version, value, unanswered };
  }

  async #inTurn(work) {
    clearTimeout(this.#timer);
    while (this.#saving) await this.#saving;
    if (!this.unsaved) return;
    this.#saving = work()
      .catch((error) => {
        this.problem = { cause: error.message };
        if (error.status === 0 || error.status >= 500) this.#saveIn(RETRY_MS);
      })
      .then(() => {
        this.#saving = null;
        this.#onChange(this);
      });
    await this.#saving;
  }

  async #write(races = RACES) {
    const record = RECORDS[this.kind];
    const theirs = await record.read(this.at);
    if (theirs) this.#takeIn(theirs);
    else if (this.version !== null) return (this.problem = { gone: true });
    if (!this.#isEdited) return Object.assign(this, { problem: null, unanswered: [] });
    const sent = this.value;
    this.unanswered.push(sent);
    this.#onChange(this);
    try {
      this.#confirm(sent, await record.write(this.at, sent, this.version, this.base));
    } catch (error) {
      if (error.status > 0 && error.status < 500) this.unanswered.pop();
      if (![404, 409, 410].includes(error.status) || races === 0) throw error;
      await this.#write(races - 1);
    }
  }

  #takeIn(theirs) {
    if (theirs.version === this.version && same(theirs.value, this.base)) return;
    // What an unanswered save left there is this tab's own, and no rival to what was typed since.
    const own = this.unanswered.flatMap((sent) => changes(this.base, sent));
    const arrived = own.filter(({ path, value }) => same(valueAt(theirs.value, path), value));
    const base = arrived.reduce((record, { path, value }) => withValue(record, path, value), this.base);
    const { value, clashes } = merge(base, this.value, theirs.value);
    const isNew = (old) => !clashes.some(({ path }) => same(path, old.path));
    const hasMoved = ({ path }) => !same(valueAt(base, path), valueAt(theirs.value, path));
    const earlier = this.clashes.filter(isNew).map((old) => (hasMoved(old) ? renewed(old, valueAt(value, old.path)) : old));
    this.clashes = [...earlier, ...clashes];
    this.#standOn(theirs, value);
    this.#onChange(this);
  }

  #confirm(sent, stored) {
    const redactions = (value) => JSON.stringify(value).match(REDACTED)?.length ?? 0;
    Object.assign(this, { problem: null, unanswered: [] });
    this.#standOn(stored, asStored(sent, this.value, stored.value));
    if (redactions(stored.value) > redactions(sent)) this.#tell("redacted");
  }

  #standOn(stored, value) {
    Object.assign(this, { at: stored.at ?? this.at, base: stored.value, version: stored.version, value });
    this.#tell("shown");
    this.#tell("stored", stored.record);
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  #saveIn(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), milliseconds);
  }
}
