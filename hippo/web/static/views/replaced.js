// Text that an edit, an import or a deletion replaced, and the way to bring it back.

import { api, path } from "../api.js";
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
  const { title, fields, restore } = reading(revision);

  async function bringBack() {
    const [segments, query] = await restore();
    history.pushState(null, "", page.href(segments, { ...query, project: body.project }));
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
      h("div.row", restore && button("Restore", bringBack, "quiet"), button("Erase", erase, "quiet danger")),
    ),
  );
}

/** `restore` writes it back, and gives the address at which it can be seen. */
function reading({ kind, subject, body: old }) {
  const { name, project, day, source, body, text } = old;
  if (day && Object.hasOwn(KINDS, old.kind)) {
    const restore = async () => {
      if (old.kind === "diary") await restoreDiary(subject, old);
      else await api.put(path`/api/journal/${day}/${source}/${old.kind}`, body, { project });
      return [[KINDS[old.kind].view, day, source]];
    };
    const fields = [...filledFields(old.kind, body), ["Workstreams", plain(body.tags ?? body.topics)]];
    return { title: `${KINDS[old.kind].name} of ${spell(day)}`, fields, restore };
  }
  if (kind === "entry") {
    const restore = async () => {
      await api.put(path`/api/entries/${name}`, { body, aliases: old.aliases }, { project });
      return [["memories", "alphapedia"], { q: name }];
    };
    return { title: name, fields: [["Entry", body], ["Aliases", plain(old.aliases)]], restore };
  }
  if (kind === "memory") {
    const restore = async () => [["memories"], { q: `m${(await api.post("/api/memories", { text, project })).id}` }];
    return { title: "A memory", fields: [["Text", text]], restore };
  }
  if (kind === "todo") {
    const restore = () => api.post("/api/todos", { text, due: old.due, project }).then(() => [["memories", "todos"]]);
    return { title: "A todo", fields: [["Text", text]], restore };
  }
  return { title: `A ${kind}`, fields: [["Value", plain(old.value ?? old)]] };
}

async function restoreDiary(uid, { body, source, session_id, created_at, project }) {
  try {
    await api.put(`/api/diaries/${uid}`, body);
  } catch (error) {
    if (error.status !== 404) throw error;
    await api.post("/api/diaries", { ...body, source, session_id, timestamp: created_at }, { project });
  }
}
