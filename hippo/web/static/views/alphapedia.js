// Entries: what a name means, its aliases, and whether it opens every session.

import { api, path } from "../api.js";
import { button, form, linkButton, submitButton } from "../controls/buttons.js";
import { draftCheck, draftText, draftWords, labelled, searchBox } from "../controls/fields.js";
import { emptyState, meta } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { confirmed, notify, openDialog, reportPurge } from "../controls/overlays.js";
import { spell } from "../dates.js";
import { h } from "../dom.js";
import { NEVER } from "../saving/records.js";
import { count, projectName } from "../words.js";

export async function alphapediaTab(page) {
  const list = pagedList({
    load: (window) => api.get("/api/entries", { project: page.project, q: page.query.q, ...window }),
    row: (entry) => entryRow(page, entry),
    summary: (total) => count(total, "entry", "entries"),
    look: "pairs",
    limit: 20,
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
    const typed = input.value.trim().replace(/\s+/g, " ");
    if (!typed) return;
    const { project } = page;
    // A blank twin in this project would hide a global entry.
    const [known] = (await api.get("/api/entries", { project, called: typed })).items.filter((it) => project || !it.project);
    const { name } = known ?? (await api.put(path`/api/entries/${typed}`, { body: "", based_on: NEVER }, { project }));
    page.note({ q: name });
    await page.refresh();
    document.querySelector(`textarea[aria-label="${CSS.escape(`About ${name}`)}" i]`)?.focus();
    if (known) notify(`${name} has an entry already.`);
  }
  return form("form.adder", create, input, submitButton("Add entry"));
}

function entryRow(page, entry) {
  const { name, project } = entry;
  const draft = page.drafts.open("alphapedia", entry);

  async function remove() {
    await draft.save();
    const consequence = "Memories that mention the name stay. Delete keeps its text under Replaced. Purge erases it for good.";
    const verb = await confirmed(`Delete ${name}?`, consequence, "Delete entry", "Purge");
    if (!verb) return;
    const { erasure } = await api.delete(path`/api/entries/${name}`, { project, purge: verb === "Purge" });
    draft.discard();
    await page.refresh();
    reportPurge(name, erasure);
  }

  const flag = (field, label) => h("label.toggle", draftCheck(draft, field, { role: "switch" }), label);
  return h("li.card.entry",
    h("div.spread", h("h2", name), h("div.row", flag("pinned", "Pinned"), flag("quiet", "Quiet"))),
    draftText(draft, "body", { "aria-label": `About ${name}`, placeholder: "Facts and feelings…" }),
    draftWords(draft, "aliases", "alias"),
    h("div.footer",
      meta(projectName(project), spell(entry.updated_at)),
      h("div.row",
        button("Rename", () => rename(page, draft), "quiet"),
        linkButton("History", page.href(["memories", "replaced"], { subject: entry.uid }), "quiet"),
        button("Delete", remove, "quiet danger"),
      ),
    ),
  );
}

function rename(page, draft) {
  const { name, project } = draft.at;
  const input = h("input", { value: name, required: true, maxlength: 200 });
  const problem = h("p.warning", { role: "alert" });

  async function submit() {
    await draft.save();
    try {
      const renamed = await api.patch(path`/api/entries/${name}`, { name: input.value }, { project });
      draft.at = { ...draft.at, name: renamed.name };
    } catch (error) {
      problem.textContent = error.message;
      return;
    }
    if (page.query.q) page.note({ q: draft.at.name });
    await page.refresh();
  }

  const dialog = openDialog(`Rename ${name}`,
    form("form.stack", submit,
      labelled("New name", input),
      problem,
      h("div.row.end", button("Cancel", () => dialog.close()), submitButton("Rename")),
    ),
  );
}
