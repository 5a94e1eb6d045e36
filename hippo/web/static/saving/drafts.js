// Every unsaved draft in this tab. They outlive their view, and a reload too.

import { Draft } from "./draft.js";

const KEPT = "hippo.drafts";

export class Drafts extends EventTarget {
  #unsaved = new Set();

  constructor() {
    super();
    for (const kept of JSON.parse(sessionStorage.getItem(KEPT) ?? "[]")) this.#unsaved.add(this.#draft(kept));
  }

  get unsaved() {
    return [...this.#unsaved];
  }

  /** The draft for a record just read. Text that is still unsaved takes the place of what was read. */
  open(kind, at, { value, version }) {
    const isThis = (draft) => draft.kind === kind && JSON.stringify(draft.at) === JSON.stringify(at);
    return this.unsaved.find(isThis) ?? this.#draft({ kind, at, base: value, version });
  }

  async saveAll() {
    await Promise.all(this.unsaved.map((draft) => draft.save()));
  }

  #draft(fields) {
    return new Draft(fields, (draft) => this.#changed(draft));
  }

  #changed(draft) {
    if (draft.unsaved) this.#unsaved.add(draft);
    else this.#unsaved.delete(draft);
    try {
      sessionStorage.setItem(KEPT, JSON.stringify(this.unsaved));
    } catch {
      // Too large to keep across a reload. It is still in memory, and leaving the page asks first.
      sessionStorage.removeItem(KEPT);
    }
    this.dispatchEvent(new Event("change"));
  }
}
