// Say whether everything is saved, and offer a way out when it is not.

import { button } from "../controls/buttons.js";
import { fill, h } from "../dom.js";
import { spaced } from "../words.js";
import { changes } from "./changes.js";

export function saveStatus(drafts) {
  const status = h("p.save-status", { role: "status" });
  drafts.addEventListener("change", () => {
    const { unsaved } = drafts;
    const state = unsaved.some((it) => it.problem) ? "Not saved" : unsaved.length ? "Editing" : "Saved";
    if (status.textContent !== state) status.textContent = status.dataset.state = state;
  });
  return status;
}

/** `onResolved` is called when the text on the screen no longer matches its draft. */
export function saveProblems(drafts, onResolved) {
  const region = h("div.problems");
  let shown = "";
  drafts.addEventListener("change", () => {
    const failed = drafts.unsaved.filter((draft) => draft.problem);
    const summary = JSON.stringify(failed.map((draft) => [draft.at, draft.problem]));
    if (summary === shown) return;
    shown = summary;
    fill(region, failed.map((draft) => (draft.problem.theirs ? clash : failure)(draft, onResolved)));
  });
  return region;
}

function failure(draft, onResolved) {
  const typed = h("div");
  const showTyped = () => fill(typed, fieldList(changes(draft.base, draft.value)));
  return h("div.problem", { role: "alert" },
    h("p", h("strong", `${draft.label} is not saved. `), draft.problem.cause, " Your text is kept."),
    h("details", { ontoggle: showTyped }, h("summary", "What you typed"), typed),
    h("div.row",
      button("Try again", () => draft.save(), "primary"),
      button("Discard my change", () => discard(draft, onResolved)),
    ),
  );
}

function clash(draft, onResolved) {
  return h("div.problem", { role: "alert" },
    h("p",
      h("strong", `${draft.label} was changed elsewhere. `),
      "Your text is kept, but not yet saved. The other version says:",
    ),
    fieldList(changes(draft.base, draft.problem.theirs.value)),
    h("div.row",
      button("Keep my changes", () => draft.keepMine().then(onResolved), "primary"),
      button("Take the other version", () => discard(draft, onResolved)),
    ),
  );
}

function discard(draft, onResolved) {
  draft.discard();
  return onResolved();
}

function fieldList(changed) {
  return h("dl.facts", { tabindex: 0 },
    changed.map(({ path, value }) => [h("dt", spaced(path.join(" "))), h("dd", plain(value) || "(empty)")]),
  );
}

function plain(value) {
  if (Array.isArray(value)) return value.map(plain).join(value[0]?.constructor === Object ? "\n" : ", ");
  if (value?.constructor === Object) return Object.values(value).map(plain).filter(Boolean).join(" · ");
  return String(value ?? "");
}
