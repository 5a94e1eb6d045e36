// Text that an edit, an import or a deletion replaced, and the way to bring it back.

import { api } from "../api.js";
import { button, linkButton } from "../controls/buttons.js";
import { emptyState, facts, meta } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { confirmed, notify, reportPurge } from "../controls/overlays.js";
import { nearMoment, spell } from "../dates.js";
import { h } from "../dom.js";
import { KINDS, filledFields } from "../episodes.js";
import { plain } from "../saving/changes.js";
import { count, projectName } from "../words.js";

export async function replacedTab(page) {
  const { subject } = page.query;
  const list = pagedList({
    load: (window) => api.get("/api/revisions", { subject, ...window }),
    row: (revision) => revisionRow(page, revision),
    summary: (total) => `${count(total, "earlier version")}. Restoring one keeps what it replaces.`,
    empty: () => emptyState("Nothing was replaced", "Text that is overwritten or deleted is kept here, to be restored."),
  });
  await list.reload();
  return [list.element, subject && h("div.row", linkButton("Show those of every record", page.href(["memories", "replaced"])))];
}

function revisionRow(page, revision) {
  const { id, body, reason, replaced_at } = revision;
  const { title, fields, address } = reading(revision);

  async function bringBack() {
    const record = await api.post(`/api/revisions/${id}/restore`);
    const [segments, query] = address(record);
    history.pushState(null, "", page.href(segments, { ...query, project: record.project }));
    await page.refresh();
    notify("Restored.");
  }

  async function erase() {
    if (!(await confirmed("Erase this version?", "This cannot be undone.", "Erase for good"))) return;
    const { erasure } = await api.delete(`/api/revisions/${id}`);
    await page.refresh();
    reportPurge("this version", erasure);
  }

  return h("li.card",
    h("h2", title),
    facts(fields),
    h("div.footer",
      h("div.about", meta(`${reason} ${nearMoment(replaced_at)}`, projectName(body.project))),
      h("div.row", address && button("Restore", bringBack, "quiet"), button("Erase", erase, "quiet danger")),
    ),
  );
}

/** `address(record)` is where the restored record can be seen. What has none cannot be restored. */
function reading({ kind, body: old }) {
  const { name, day, body, text } = old;
  if (day && Object.hasOwn(KINDS, old.kind)) {
    return {
      title: `${KINDS[old.kind].name} of ${spell(day)}`,
      fields: [...filledFields(old.kind, body), ["Workstreams", plain(body.tags ?? body.topics)]],
      address: ({ date, source, uid }) => [[KINDS[old.kind].view, date, source], { capture: uid }],
    };
  }
  if (kind === "entry") {
    const fields = [["Entry", body], ["Aliases", plain(old.aliases)]];
    return { title: name, fields, address: (entry) => [["memories", "alphapedia"], { q: entry.name }] };
  }
  if (kind === "memory") {
    const fields = [["Text", text], ["Triggers", plain(old.when)]];
    return { title: `A ${old.kind ?? "memory"}`, fields, address: ({ id }) => [["memories"], { q: `m${id}` }] };
  }
  if (kind === "todo") return { title: "A todo", fields: [["Text", text]], address: () => [["memories", "todos"]] };
  return { title: `A ${kind}`, fields: [["Value", plain(old.value ?? old)]] };
}
