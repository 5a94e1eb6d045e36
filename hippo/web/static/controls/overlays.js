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

/** True if the user agrees. The focus starts on Cancel. */
export function confirmed(title, consequence, verb) {
  const dialog = openDialog(title,
    h("p", consequence),
    h("div.row", button("Cancel", () => dialog.close()), button(verb, () => dialog.close("yes"), "danger")),
  );
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));
}

export function noticeBoard() {
  return h("div.notices", { id: "notices", role: "status" });
}

/** A failure, or a notice with an action, stays until it is dismissed or replaced. */
export function notify(text, { failure = false, action } = {}) {
  const dismiss = button("×", () => notice.remove(), "quiet", { "aria-label": "Dismiss" });
  const notice = h("div.notice", { class: failure && "failure" }, h("p", text), action, dismiss);
  fill(document.getElementById("notices"), notice);
  if (!failure && !action) setTimeout(() => notice.remove(), NOTICE_MS);
}
