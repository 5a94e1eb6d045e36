// Notes that have lapsed, have lost their file, or were pointed out by a study.

import { api } from "../api.js";
import { button } from "../controls/buttons.js";
import { emptyState, meta, prose, withCode } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { notify } from "../controls/overlays.js";
import { h } from "../dom.js";
import { count, projectName } from "../words.js";

const KEEP = { lapsed: "Make it lasting", missing: "It still holds", pointed_out: "Keep it" };

export async function looksTab(page) {
  const list = pagedList({
    load: (window) => api.get("/api/looks", { project: page.project, ...window }),
    row: (look) => lookRow(page, look),
    summary: (total) => count(total, "note"),
    empty: () => emptyState("Nothing needs a look", "A note comes here when it lapses, loses its file, or is doubted by a study."),
    look: "ruled",
  });
  await list.reload();
  return list.element;
}

export function lookRow(page, { memory, reason, detail }) {
  const mark = `m${memory.id}`;

  async function keep() {
    await api.post(`/api/looks/${memory.id}/keep`);
    await page.refresh();
    notify(`Kept ${mark}.`);
  }

  async function forget() {
    const { id } = await api.delete(`/api/memories/${memory.id}`);
    await page.refresh();
    const undo = () => api.post(`/api/memories/${id}/restore`).then(page.refresh);
    notify(`Forgot m${id}.`, { action: button("Undo", undo) });
  }

  const link = h("a", { href: page.href(["memories"], { q: mark }) }, mark);
  return h("li.look",
    prose(memory.text, "clamped"),
    h("div.footer",
      h("div.about", meta(link, h("span.warning", withCode(detail)), !page.project && projectName(memory.project))),
      h("div.row", button(KEEP[reason] ?? "Keep it", keep, "quiet"), button("Forget", forget, "quiet")),
    ),
  );
}
