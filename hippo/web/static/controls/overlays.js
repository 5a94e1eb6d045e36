// Dialogs and passing notices.

import { fill, h } from "../dom.js";
import { button } from "./buttons.js";

const NOTICE_MS = 7000;

export function openDialog(title, ...content) {
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, h("h2", title), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** The verb that the user chose, or "". The focus starts on Cancel. */
export function confirmed(title, consequence, ...verbs) {
  const choices = verbs.map((verb) => button(verb, () => dialog.close(verb), "danger"));
  const dialog = openDialog(title, h("p", consequence), h("div.row", button("Cancel", () => dialog.close()), choices));
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue)));
}

/** How the user wants an entry, a save-state or a diary removed: `{purge}`, or null if not at all. */
export async function removalOf(name) {
  const consequence =
    "It leaves the journal, the briefing and recall. Delete keeps its text under Memories, Replaced. " +
    "Purge erases it for good.";
  const verb = await confirmed(`Delete this ${name}?`, consequence, "Delete", "Purge");
  return verb ? { purge: verb === "Purge" } : null;
}

/** Says what a purge took along and what it had to leave. After a plain deletion there is no `erasure`. */
export function reportPurge(name, erasure) {
  if (!erasure) return;
  const went = Object.entries(erasure.removed).map(([sort, count]) => `${sort}: ${count}`).join(", ");
  const holders = erasure.still_held_by.join(", ");
  const lines = [`Purged ${name}.`, went && `With it went ${went}.`, holders && `Its words are still in: ${holders}.`];
  notify(lines.filter(Boolean).join(" "), { stays: Boolean(holders) });
}

export function noticeBoard() {
  return h("div.notices", { id: "notices", role: "status" });
}

/** A failure, or a notice with an action, stays until it is dismissed or replaced. */
export function notify(text, { failure = false, action, stays = failure || Boolean(action) } = {}) {
  const dismiss = button("×", () => notice.remove(), "quiet", { "aria-label": "Dismiss" });
  const notice = h("div.notice", { class: failure && "failure" }, h("p", text), action, dismiss);
  fill(document.getElementById("notices"), notice);
  if (!stays) setTimeout(() => notice.remove(), NOTICE_MS);
}
