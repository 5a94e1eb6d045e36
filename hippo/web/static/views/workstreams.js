// Each tag's activity, decisions and open threads, and the shock scores.

import { api, path } from "../api.js";
import { linkButton } from "../controls/buttons.js";
import { activityStrip, shockPlot } from "../controls/charts.js";
import { card, emptyState, heading, meta } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { spell, today } from "../dates.js";
import { h } from "../dom.js";
import { count, scopeName } from "../words.js";

const DECISIONS_AT_FIRST = 8;

export function draw(page) {
  return page.parts[0] ? oneWorkstream(page, page.parts[0]) : allWorkstreams(page);
}

async function allWorkstreams(page) {
  const { project } = page;
  const [workstreams, scores] = await Promise.all([
    api.get("/api/workstreams", { project }),
    api.get("/api/shock-scores", { project }),
  ]);
  const begin = linkButton("Open the journal", page.href(["journal"]), "primary");
  // Every topic of every diary is a workstream, so there may be thousands.
  const tiles = pagedList({
    load: ({ limit, offset }) => ({ items: workstreams.items.slice(offset, offset + limit), total: workstreams.total }),
    row: (workstream) => workstreamTile(page, workstream),
    summary: (total) => `${count(total, "workstream")}, the latest first`,
    empty: () => emptyState("No workstreams yet", "Tag an entry or a save-state, and its story gathers here.", begin),
    limit: 30,
    look: "tiles",
  });
  await tiles.reload();
  return [heading(scopeName(project), "Workstreams"), scores.total > 0 && shockCard(scores.items), tiles.element];
}

function workstreamTile(page, { tag, days, last, recent }) {
  return h("li",
    h("a.card", { href: page.href(["workstreams", tag]) },
      h("h2", tag),
      activityStrip(recent, today(), 13),
      meta(count(days, "day"), `last on ${spell(last)}`),
    ),
  );
}

async function oneWorkstream(page, tag) {
  const { project } = page;
  const detail = await api.get(path`/api/workstreams/${tag}`, { project });
  const { activity, open_threads, shock_scores } = detail;
  const decisions = pagedList({
    // The newest came with the workstream. Counting them all is slow, so that waits until it is asked for.
    load: ({ limit, offset }) =>
      offset === 0
        ? { items: detail.decisions.slice(0, DECISIONS_AT_FIRST), total: detail.decisions.length }
        : api.get("/api/decisions", { project, workstream: tag, limit, offset }),
    row: (decision) => decisionRow(decision),
    empty: () => h("p.hint", "None recorded."),
    look: "ruled",
  });
  await decisions.reload();
  const days = activity.map((it) => it.date).sort();
  const top = heading("Workstream", tag,
    linkButton("All workstreams", page.href(["workstreams"]), "quiet"),
    linkButton("In the timeline", page.href(["timeline"], { tag })),
  );
  if (days.length === 0) return [top, emptyState("Nothing has this tag", "It may belong to another project.")];
  return [
    top,
    card("Activity",
      activityStrip(days, today(), 52),
      meta(count(days.length, "day"), `${spell(days[0])} to ${spell(days.at(-1))}`, "the last 52 weeks are shown"),
    ),
    shockCard(shock_scores),
    h("div.halves.top",
      card("Decisions", decisions.element),
      card("Open threads",
        open_threads.length > 0
          ? h("ul.rows.ruled", open_threads.map((thread) => threadRow(page, thread)))
          : h("p.hint", "Nothing is left open."),
      ),
    ),
  ];
}

function shockCard(scores) {
  return card("Shock scores",
    scores.length > 0 ? shockPlot(scores) : h("p.hint", "A save-state’s shock score is plotted here."),
  );
}

function decisionRow({ decision, rationale, alternatives, reversibility, confidence, date }) {
  return h("li",
    h("p.prose", decision),
    rationale && h("p.prose.hint", rationale),
    meta(
      spell(date),
      alternatives.length > 0 && `over ${alternatives.join("; ")}`,
      reversibility && (reversibility === "irreversible" ? reversibility : `${reversibility} to undo`),
      confidence && `${confidence} confidence`,
    ),
  );
}

function threadRow(page, { text, date, source, project }) {
  return h("li",
    h("p.prose", text),
    meta(h("a", { href: page.href(["journal", date, source], { project }) }, spell(date))),
  );
}
