// What each study of past sessions learnt, to keep, edit or forget, or to undo whole.

import { api } from "../api.js";
import { button, linkButton } from "../controls/buttons.js";
import { emptyState, meta } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { confirmed, notify } from "../controls/overlays.js";
import { nearMoment } from "../dates.js";
import { h } from "../dom.js";
import { count, projectName, spaced } from "../words.js";
import { memoryCard } from "./memory.js";

const NOTES_SHOWN = 20;

export async function studiesTab(page) {
  if (page.parts[1]) return oneStudy(page, page.parts[1]);
  const list = pagedList({
    load: (window) => api.get("/api/studies", { project: page.project, ...window }),
    row: (study) => h("li", h("a.card.plain", { href: page.href(["memories", "studies", study.id]) }, summary(study))),
    summary: (total) => count(total, "study", "studies"),
    empty: () => emptyState("No study yet", ["Run ", h("code", "hippo learn"), ", and Hippo learns from your past sessions."]),
  });
  await list.reload();
  return list.element;
}

async function oneStudy(page, id) {
  const study = await api.get(`/api/studies/${encodeURIComponent(id)}`);
  const { changes } = study;
  const notes = pagedList({
    load: ({ limit, offset }) => ({ items: changes.slice(offset, offset + limit), total: changes.length }),
    row: ({ action, memory, why }) => memoryCard(page, memory, h("b", why ? `${spaced(action)}: ${why}` : spaced(action))),
    summary: () => "Each note is kept unless you change or forget it.",
    empty: () => h("p.hint", "It changed nothing."),
    limit: NOTES_SHOWN,
    keepsPlace: true,
  });
  await notes.reload();

  async function undo() {
    const consequence = "What it added goes, and what it replaced or retired comes back. What you edited since stays.";
    if (!(await confirmed("Undo this study?", consequence, "Undo study"))) return;
    await api.post(`/api/studies/${study.id}/undo`);
    await page.refresh();
    notify("The study is undone.");
  }

  const actions = h("div.row",
    linkButton("All studies", page.href(["memories", "studies"]), "quiet"),
    !study.undone && button("Undo", undo, "quiet danger"),
  );
  return h("article.study", h("div.spread", h("div", summary(study)), actions), notes.element);
}

function summary({ id, project, created_at, sessions, counts, undone }) {
  const changes = Object.entries(counts).filter(([, number]) => number > 0);
  return [
    h("h2", `Study ${id} of ${projectName(project)}`),
    meta(
      nearMoment(created_at),
      count(sessions, "session"),
      ...changes.map(([action, number]) => `${number} ${spaced(action)}`),
      undone && h("b", "undone"),
    ),
  ];
}
