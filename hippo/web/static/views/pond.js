// Search, add, correct, forget, restore and purge memories.

import { api } from "../api.js";
import { button, form, submitButton } from "../controls/buttons.js";
import { choice, draftText, draftWords, searchBox, textArea } from "../controls/fields.js";
import { emptyState, facts, meta } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { confirmed, notify, openDialog } from "../controls/overlays.js";
import { spell } from "../dates.js";
import { fill, h } from "../dom.js";
import { RECORDS } from "../saving/records.js";
import { count, projectName } from "../words.js";

const STATES = [["", "Remembered"], ["forgotten", "Forgotten"], ["superseded", "Corrected"]];
const MARK = /^\[?m(\d{1,15})\]?$/i;

export async function pondTab(page) {
  const list = pagedList({
    load: (window) => find(page, window),
    row: (memory) => memoryRow(page, memory),
    summary: (total) => summary(total, page.query),
    empty: () => nothingFound(page.query),
  });
  const filter = (query) => {
    page.note(query);
    return list.reload();
  };
  await list.reload();
  return [
    rememberForm(page),
    h("div.filters",
      searchBox("Search memories", page.query.q, (q) => filter({ q })),
      choice("Show", STATES, page.query.state ?? "", (state) => filter({ state })),
    ),
    list.element,
  ];
}

async function find({ project, query: { q, state } }, window) {
  const id = q?.match(MARK)?.[1];
  const marked = Number(id) > 0 && (await api.get(`/api/memories/${id}`).catch(() => null));
  return marked ? { items: [marked], total: 1 } : api.get("/api/memories", { project, q, state, ...window });
}

function summary(total, { q, state }) {
  const counted = q ? count(total, "match", "matches") : count(total, "memory", "memories");
  return state ? counted : `${counted} · to correct one, type over it`;
}

function nothingFound({ q, state }) {
  if (q) return emptyState("Nothing matches", "Try other words, a name, a date, or a mark such as m12.");
  if (state === "forgotten") return emptyState("Nothing is forgotten", "What you forget waits here to be restored.");
  if (state) return emptyState("Nothing was corrected", "When you change a memory, its old wording is kept here.");
  return emptyState("The Pond is still", "Write a first memory above, or tell Claude “Note to self: …”.");
}

function rememberForm(page) {
  const placeholder = "Something worth remembering…";
  const text = textArea({ id: "new-memory", "aria-label": "New memory", placeholder, required: true });
  async function remember() {
    const { id } = await api.post("/api/memories", { text: text.value, project: page.project, source: "page" });
    page.note({ q: null, state: null });
    await page.refresh();
    notify(`Remembered as m${id}.`);
  }
  return form("form.adder", remember, text, submitButton("Remember"));
}

function memoryRow(page, listed) {
  const row = h("li.card.memory");
  let memory = listed;
  let draft;

  function draw() {
    const editable = !memory.forgotten_at && !memory.superseded_by && !memory.episode_id;
    draft = page.drafts.open("memory", { id: memory.id }, RECORDS.memory.stored(memory));
    const text = editable && draftText(draft, "text", { class: "bare", "aria-label": "Memory" });
    draft.onSaved = (stored) => {
      memory = stored.memory;
      drawFooter();
    };
    row.classList.toggle("faded", !editable);
    row.toggleAttribute("data-left", Boolean(memory.forgotten_at) !== Boolean(listed.forgotten_at));
    const tags = editable && draftWords(draft, "tags", "tag");
    fill(row, text || h("p.prose", memory.text), h("div.footer", small, tags, buttons));
    drawFooter();
  }

  // The buttons are kept, because leaving the text for one of them saves, and the click must still land.
  const small = h("div");
  const actions = {
    history: button("History", () => showHistory(memory), "quiet"),
    forget: button("Forget", () => change(() => api.delete(`/api/memories/${memory.id}`), "restore"), "quiet"),
    restore: button("Restore", () => change(() => api.post(`/api/memories/${memory.id}/restore`), "forget"), "quiet"),
    purge: button("Purge", purge, "quiet danger"),
  };
  const buttons = h("div.row", Object.values(actions));

  function drawFooter() {
    const successor = memory.superseded_by && `m${memory.superseded_by}`;
    fill(small,
      meta(
        h("b", `m${memory.id}`),
        spell(memory.created_at),
        projectName(memory.project),
        memory.episode_id && "from the journal",
        memory.forgotten_at && "forgotten",
        successor && h("a", { href: page.href(["memories"], { q: successor }) }, `corrected by ${successor}`),
      ),
    );
    actions.history.hidden = memory.source !== "correction";
    actions.forget.hidden = Boolean(memory.forgotten_at || successor);
    actions.restore.hidden = !memory.forgotten_at;
    actions.purge.hidden = Boolean(memory.episode_id);
  }

  async function change(call, nextAction) {
    await draft.save();
    memory = await call();
    draw();
    actions[nextAction].focus();
  }

  async function purge() {
    await draft.save();
    const consequence = "It is erased with its earlier versions and its place in the trace. This cannot be undone.";
    if (!(await confirmed(`Purge m${memory.id}?`, consequence, "Purge for good"))) return;
    await api.delete(`/api/memories/${memory.id}`, { purge: true });
    draft.discard();
    await page.refresh();
    notify(`Purged m${memory.id}.`);
  }

  draw();
  return row;
}

async function showHistory({ id }) {
  const { items } = await api.get(`/api/memories/${id}/history`);
  const dialog = openDialog(`History of m${id}`,
    facts(items.map((version) => [`m${version.id} · ${spell(version.created_at)}`, version.text])),
    h("div.row", button("Close", () => dialog.close())),
  );
}
