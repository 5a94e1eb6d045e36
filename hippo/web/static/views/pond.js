// The lists of memories: all of them, those that surface most, and the rules.

import { api } from "../api.js";
import { button, form, submitButton } from "../controls/buttons.js";
import { marksIn } from "../controls/context.js";
import { choice, searchBox, textArea, unsent } from "../controls/fields.js";
import { emptyState } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { notify } from "../controls/overlays.js";
import { nearDay } from "../dates.js";
import { h } from "../dom.js";
import { count } from "../words.js";
import { memoryCard } from "./memory.js";

const MARK = /^\[?m(\d{1,15})\]?$/i;
const SHOWN = 20;
/** Each one's label, and what it says when it is empty. */
const LISTS = {
  "": ["All", "The Pond is still", "Run “hippo learn”, write a first memory above, or tell Claude “Remember that …”."],
  surfaced: ["Surface most", "Nothing has surfaced", "What comes to mind most often in your sessions is listed here."],
  forgotten: ["Forgotten", "Nothing is forgotten", "What you forget waits here to be restored."],
  superseded: ["Corrected", "Nothing was corrected", "When you change a memory, its old wording is kept here."],
};

export async function pondTab(page) {
  const state = () => (Object.hasOwn(LISTS, page.query.state ?? "") ? page.query.state ?? "" : "");
  const list = pagedList({
    load: (window) => find(page, state(), window),
    row: (found) => memoryCard(page, found),
    summary: (total) => summary(total, state(), page.query.q),
    empty: () =>
      page.query.q
        ? emptyState("Nothing matches", "Try other words, a tag, a “quoted phrase”, a date, or a mark such as m12.")
        : emptyState(...LISTS[state()].slice(1)),
    limit: SHOWN,
  });
  const isSearchable = (name) => name !== "surfaced";
  const search = searchBox("Search memories", page.query.q, (q) => filter(q, isSearchable(state()) ? state() : ""));
  const options = Object.entries(LISTS).map(([name, [label]]) => [name, label]);
  const lists = choice("Show", options, state(), (name) => filter(isSearchable(name) ? page.query.q : null, name));

  const deeper = button("Search deeper", () => filter(page.query.q, state(), true), "more");

  function filter(q, name, deep) {
    page.note({ q, state: name, deep });
    if (!isSearchable(name)) search.value = "";
    lists.querySelectorAll("input")[Object.keys(LISTS).indexOf(name)].checked = true;
    return show();
  }

  function show() {
    deeper.hidden = Boolean(!page.query.q || page.query.deep || state() || MARK.test(page.query.q));
    return list.reload();
  }

  await show();
  return [rememberForm(page, "memory", "Something to keep…"), h("div.filters", search, lists), list.element, deeper];
}

export async function rulesTab(page) {
  // Whether a rule fits depends on all else in its project's briefing, so that briefing is rehearsed.
  const briefings = new Map();
  function briefed(project) {
    const rehearse = () => api.post("/api/why", { occasion: "start", project }).then((it) => it.context);
    if (!briefings.has(project)) briefings.set(project, rehearse());
    return briefings.get(project);
  }
  const list = pagedList({
    async load(window) {
      const [{ items, total }] = await Promise.all([
        api.get("/api/memories", { project: page.project, kind: "rule", ...window }),
        briefed(page.project),
      ]);
      const placed = async (it) => ({ ...it, briefing: await briefed(page.project ?? it.project) });
      return { items: await Promise.all(items.map(placed)), total };
    },
    row: (rule) => memoryCard(page, rule, !rule.quiet && fitBadge(rule)),
    summary: (total) => `${count(total, "rule")}. Those that fit open every session. The others come up when they apply.`,
    empty: () => emptyState("No rules yet", "A rule opens every session. Write one above, or tell Claude “From now on, …”."),
    limit: SHOWN,
  });
  await list.reload();
  return [rememberForm(page, "rule", "Never push to main…"), list.element];
}

function fitBadge({ id, briefing, until, branch, for_session }) {
  if (!briefing) return "the briefing is switched off";
  if (marksIn(briefing).includes(id)) return h("b.fits", "in the briefing");
  return until || branch || for_session ? "not in the briefing" : "no room in the briefing";
}

async function find({ project, query: { q, deep } }, state, window) {
  if (state === "surfaced") {
    const { items, total } = await api.get("/api/surfacings", { project, order: "most", ...window });
    return { items: items.map(({ memory, surfacing }) => ({ ...memory, surfacing })), total };
  }
  const id = q?.match(MARK)?.[1];
  const marked = Number(id) > 0 && (await api.get(`/api/memories/${id}`).catch(() => null));
  if (marked) return { items: [marked], total: 1 };
  const search = (quick) => api.get("/api/memories", { project, q, state, quick, ...window });
  const found = await search(!deep);
  // The nearest hundred may all be pieces of the journal, which this list leaves out.
  return q && !deep && found.total === 0 ? search(false) : found;
}

function summary(total, state, q) {
  if (state === "surfaced") return `${count(total, "memory", "memories")} came up lately. A quiet one waits to be asked for.`;
  return q ? count(total, "match", "matches") : count(total, "memory", "memories");
}

function rememberForm(page, noun, placeholder) {
  const text = unsent(noun, textArea({ id: "new-memory", "aria-label": `New ${noun}`, placeholder, required: true }));
  async function remember() {
    const note = { text: text.value, kind: noun === "rule" ? noun : null, project: page.project, source: "page" };
    const { id, until, redacted } = await api.post("/api/memories", note);
    text.sent(note.text);
    page.note({ q: null, state: null });
    await page.refresh();
    notify(`Remembered as m${id}${until ? `, until ${nearDay(until)}` : ""}${redacted ? ", without what looked like a secret" : ""}.`);
  }
  return form("form.adder", remember, text, submitButton("Remember"));
}
