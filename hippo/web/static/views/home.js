// The first screen: what is due, what Hippo learnt, and what needs a look.

import { api } from "../api.js";
import { linkButton } from "../controls/buttons.js";
import { card, heading, meta, prose, withCode } from "../controls/layout.js";
import { addDays, dayOf, nearDay, spell, today } from "../dates.js";
import { fill, h } from "../dom.js";
import { dueWords, kindBadge, originOf, repeatWords } from "../notes.js";
import { because } from "../reasons.js";
import { projectName, scopeName } from "../words.js";
import { lookRow } from "./looks.js";
import { tickBox } from "./todos.js";

const SHOWN = 5;
const SHOWN_ASIDE = 3;
const DAYS_AHEAD = 7;
const TODOS_READ = 1000;
const STALE_MS = 60_000;

export async function draw(page) {
  const { project } = page;
  const [learnt, looks, todos, surfaced] = await Promise.all([
    api.get("/api/lately", { project, limit: SHOWN }),
    api.get("/api/looks", { project, limit: SHOWN_ASIDE }),
    api.get("/api/todos", { project, done: false, limit: TODOS_READ }),
    api.get("/api/surfacings", { project, limit: SHOWN_ASIDE }),
  ]);
  const drawnAt = Date.now();
  page.onReturn = () => Date.now() - drawnAt > STALE_MS && page.refresh();
  const top = heading(scopeName(project), spell(today(), "long"));
  if (learnt.total + todos.total === 0) return [top, beginning(page)];

  function panel(title, { items, total }, row, [label, ...address], otherwise) {
    const more = total - items.length;
    const link = linkButton(more > 0 ? `${more.toLocaleString()} more` : label, page.href(...address), "quiet");
    return h("section.card", { "aria-label": title },
      h("div.spread", h("h2", title), link),
      items.length > 0 ? h("ul.rows.ruled", items.map((item) => row(page, item))) : h("p.hint", withCode(otherwise)),
    );
  }

  return [
    top,
    h("div.home",
      h("div.stack",
        panel("Due", dueSoon(todos.items), dueRow, ["All todos", ["memories", "todos"]], "Nothing is due this week."),
        panel("Learnt lately", learnt, learntRow, ["All memories", ["memories"]],
          "Nothing yet. Run `hippo learn`, and Hippo studies your past sessions."),
      ),
      h("div.stack",
        panel("Needs a look", looks, lookRow, ["The list", ["memories", "looks"]],
          "Nothing has lapsed, lost its file, or been doubted by a study."),
        panel("Brought up", surfaced, surfacedRow, ["Most often", ["memories"], { state: "surfaced" }],
          "Nothing yet. Hippo stays silent until a memory bears on what you or Claude are doing."),
      ),
    ),
  ];
}

function beginning(page) {
  const step = (title, text) => h("li", card(title, prose(text)));
  return [
    h("p.hint", "Hippo knows nothing here yet. What is due, what it learnt and what needs your look will be on this screen."),
    h("ol.steps",
      step("Run a first study", "In a terminal, run `hippo learn`. It says what it would send to your agent, asks, and learns from your past sessions."),
      step("Tell it something", "Say “Remember that staging is wiped on Sundays”, or “From now on, never push to main”."),
      step("Carry on", "In a later session, the note reaches Claude when a prompt, a command or a file calls for it."),
    ),
    h("div.row",
      linkButton("Write a first memory", page.href(["memories"]), "primary"),
      linkButton("Import what you have", page.href(["settings"])),
    ),
  ];
}

/** Today's come first, so that a pile of overdue ones cannot hide them. */
function dueSoon(todos) {
  const dated = todos.filter(({ due }) => due && dayOf(due) <= addDays(today(), DAYS_AHEAD));
  const overdue = dated.filter(({ due }) => dayOf(due) < today()).reverse();
  const todays = dated.filter(({ due }) => dayOf(due) === today());
  const coming = dated.filter(({ due }) => dayOf(due) > today());
  return { items: [...todays, ...overdue, ...coming].slice(0, SHOWN), total: dated.length };
}

function dueRow(page, todo) {
  const draft = page.drafts.open("todo", todo);
  const small = h("div", meta(dueWords(todo), repeatWords(todo)));
  draft.on("stored", (it) => fill(small, meta(dueWords(it) ?? "done", repeatWords(it))));
  return h("li.due", tickBox(draft, todo), h("div", prose(todo.text, "clamped"), small));
}

function learntRow(page, { at, memory, entry }) {
  const { project } = memory ?? entry;
  const where = !page.project && projectName(project);
  if (entry) {
    return h("li",
      h("a.plain", { href: page.href(["memories", "alphapedia"], { q: entry.name }) },
        prose(`${entry.name}: ${entry.body}`, "clamped"),
        meta(h("span.badge", "Entry"), nearDay(at), where),
      ),
    );
  }
  return h("li",
    h("a.plain", { href: page.href(["memories"], { q: `m${memory.id}` }) },
      prose(memory.text, "clamped"),
      meta(kindBadge(memory.kind), !memory.corrected_at && nearDay(at), originOf(memory), where),
    ),
  );
}

function surfacedRow(page, { memory, surfacing: { at, session_id, step, reason } }) {
  return h("li",
    h("a.plain", { href: page.href(["reflexes", session_id], { step }) },
      prose(memory.text, "clamped"),
      meta(nearDay(at), withCode(because(reason))),
    ),
  );
}
