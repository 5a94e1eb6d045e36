// What each session heard, what surfaced and why, and a box to try a prompt.

import { api, path } from "../api.js";
import { form, submitButton } from "../controls/buttons.js";
import { textArea } from "../controls/fields.js";
import { card, emptyState, heading, meta } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { spell } from "../dates.js";
import { fill, h } from "../dom.js";
import { count, projectName, spaced } from "../words.js";

const EVENTS = { UserPromptSubmit: "You said", Stop: "Claude said", PreCompact: "Compaction" };
const OUTCOMES = { said: "surfaced" };
const SESSIONS_SHOWN = 12;
const VERDICTS_SHOWN = 120;

export async function reflexesView(page) {
  let chosen = page.parts[0];
  const sessions = pagedList({
    async load(window) {
      const listed = await api.get("/api/sessions", window);
      chosen ??= listed.items[0]?.id;
      return listed;
    },
    row: (session) => sessionRow(page, session, chosen),
    empty: () => null,
    limit: SESSIONS_SHOWN,
    look: "picks",
  });
  await sessions.reload();
  return [
    heading("What came to mind, and why", "Reflexes"),
    trial(page),
    chosen
      ? h("div.split",
          h("nav", { "aria-label": "Sessions" }, h("h2.label", "Sessions"), sessions.element),
          h("section", h("h2.label", "Heard, the latest first"), await trace(page, chosen)),
        )
      : emptyState(
          "Nothing heard yet",
          ["Run ", h("code", "hippo install"), " and talk to Claude Code. Each session appears here for 30 days."],
        ),
  ];
}

function trial(page) {
  const placeholder = "Type what you might say to Claude. Nothing is stored.";
  const prompt = textArea({ "aria-label": "Prompt to try", placeholder, required: true });
  const result = h("div.stack", { "aria-live": "polite" });
  async function rehearse() {
    const { context, items } = await api.post("/api/why", { text: prompt.value, project: page.project });
    fill(result,
      h("h3.label", context ? "Claude would be given" : "Hippo would stay silent"),
      context && h("pre", context),
      verdictList(page, items),
    );
  }
  return card("Try a prompt", form("form.adder", rehearse, prompt, submitButton("Try it")), result);
}

function sessionRow(page, { id, project, last_heard_at, hooks, surfaced }, chosen) {
  return h("li",
    h("a", { id: `session-${id}`, href: page.href(["reflexes", id]), "aria-current": id === chosen },
      h("strong", projectName(project)),
      meta(spell(last_heard_at, "moment")),
      meta(`${hooks} heard`, `${surfaced} surfaced`),
    ),
  );
}

async function trace(page, session) {
  let verdictsRead = 0;
  const list = pagedList({
    // The daemon pages by verdict and this list by hook, so a hook that a page cuts short waits for the next.
    async load({ limit, offset }) {
      const { items, total } = await api.get(path`/api/sessions/${session}/trace`, { limit, offset: verdictsRead });
      const hooks = [...Map.groupBy(items, (item) => item.hook).values()];
      if (verdictsRead + items.length < total && hooks.length > 1) hooks.pop();
      verdictsRead += hooks.flat().length;
      return { items: hooks, total: offset + hooks.length + (verdictsRead < total ? 1 : 0) };
    },
    row: (verdicts) => hookRow(page, verdicts),
    empty: () => emptyState("Nothing is left of this session", "A trace is dropped after 30 idle days."),
    limit: VERDICTS_SHOWN,
  });
  await list.reload();
  return list.element;
}

function hookRow(page, verdicts) {
  const [{ event, at, heard, milliseconds }] = verdicts;
  const silent = verdicts.filter((it) => it.outcome === "silent");
  const spoken = verdicts.filter((it) => it.outcome !== "silent");
  return h("li.card.hook", { class: spoken.some((it) => it.outcome === "said") && "lit" },
    h("div.spread",
      h("span.label", EVENTS[event] ?? spaced(event)),
      meta(spell(at, "time"), `${Math.round(milliseconds)} ms`),
    ),
    heard && h("p.prose.heard", heard),
    spoken.length > 0 && verdictList(page, spoken),
    silent.length > 0 &&
      h("details", { open: spoken.length === 0 },
        h("summary", `${count(new Set(silent.map((it) => it.listener)).size, "listener")} kept silent`),
        verdictList(page, silent),
      ),
  );
}

function verdictList(page, verdicts) {
  return h("ul.verdicts", verdicts.map((verdict) => verdictRow(page, verdict)));
}

function verdictRow(page, { listener, outcome, reason, key, score, text }) {
  const mark = key?.startsWith("memory:") && key.replace("memory:", "m");
  return h("li",
    h("span.outcome", { "data-outcome": outcome }, OUTCOMES[outcome] ?? outcome),
    h("div",
      text && h("p.prose", text),
      meta(
        h("b", listener),
        reason,
        mark ? h("a", { href: page.href(["memories"], { q: mark }) }, mark) : key,
        score !== null && `score ${score.toFixed(2)}`,
      ),
    ),
  );
}
