// Entries: what a name means, its aliases, and whether it opens every session.

import { api, path } from "../api.js";
import { button, form, submitButton } from "../controls/buttons.js";
import { draftText, draftWords, searchBox, toggle } from "../controls/fields.js";
import { emptyState, meta } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { confirmed } from "../controls/overlays.js";
import { spell } from "../dates.js";
import { h } from "../dom.js";
import { RECORDS } from "../saving/records.js";
import { count, projectName } from "../words.js";

// No entry was last changed then, so the daemon refuses to replace one that exists.
const NEVER = "1970-01-01T00:00:00Z";

export async function alphapediaTab(page) {
  const list = pagedList({
    load: (window) => api.get("/api/entries", { project: page.project, q: page.query.q, ...window }),
    row: (entry) => entryRow(page, entry),
    summary: (total) => count(total, "entry", "entries"),
    look: "pairs",
    empty: () =>
      page.query.q
        ? emptyState("No entry matches", "The search looks at names, aliases and bodies.")
        : emptyState(
            "No names yet",
            "An entry comes to mind when its name or an alias is heard. A pinned one opens every session.",
          ),
  });
  const search = (q) => {
    page.note({ q });
    return list.reload();
  };
  await list.reload();
  return [
    newEntryForm(page),
    h("div.filters", searchBox("Search entries", page.query.q, search)),
    list.element,
  ];
}

function newEntryForm(page) {
  const placeholder = "A person, a pet, a place, a system…";
  const input = h("input", { "aria-label": "New entry’s name", placeholder, required: true, maxlength: 200 });
  async function create() {
    const name = input.value.trim().replace(/\s+/g, " ");
    if (!name) return;
    try {
      await api.put(path`/api/entries/${name}`, { body: "", based_on: NEVER }, { project: page.project });
    } catch (error) {
      if (error.status !== 409) throw error;
    }
    page.note({ q: name });
    await page.refresh();
    document.querySelector(`textarea[aria-label="${CSS.escape(`About ${name}`)}" i]`)?.focus();
  }
  return form("form.adder", create, input, submitButton("Add entry"));
}

function entryRow(page, entry) {
  const { name, project } = entry;
  const draft = page.drafts.open("alphapedia", { name, project }, RECORDS.alphapedia.stored(entry));

  function pin(pinned) {
    draft.set("pinned", pinned);
    return draft.save();
  }

  async function remove() {
    await draft.save();
    if (!(await confirmed(`Delete ${name}?`, "Memories that mention the name stay.", "Delete entry"))) return;
    await api.delete(path`/api/entries/${name}`, { project });
    draft.discard();
    await page.refresh();
  }

  return h("li.card.entry",
    h("div.spread", h("h2", name), toggle("Pinned", draft.get("pinned"), pin)),
    draftText(draft, "body", { class: "bare", "aria-label": `About ${name}`, placeholder: "Facts and feelings…" }),
    draftWords(draft, "aliases", "alias"),
    h("div.spread", meta(projectName(project), spell(entry.updated_at)), button("Delete", remove, "quiet danger")),
  );
}
