// Totals, sources, listeners, the prompts and the extension. Backups, export and import are in transfer.js.

import { api, path, signOut } from "../api.js";
import { copy } from "../clipboard.js";
import { button, form, submitButton } from "../controls/buttons.js";
import { draftInput, draftText, labelled, toggle } from "../controls/fields.js";
import { card, heading, meta, table } from "../controls/layout.js";
import { notify } from "../controls/overlays.js";
import { h } from "../dom.js";
import { BUNDLED_EXTENSION, askExtension } from "../wake.js";
import { backupCard, exportCard, importCard } from "./transfer.js";

const TOTALS = {
  memories: "Memories",
  entries: "Alphapedia",
  open_todos: "Open todos",
  journal_entries: "Journal",
  save_states: "Save-states",
  diaries: "Diaries",
};

export async function draw(page) {
  const [stats, sources, listeners, settings, importing] = await Promise.all([
    api.get("/api/stats"),
    api.get("/api/sources"),
    api.get("/api/listeners"),
    api.get("/api/journal-settings"),
    importCard(page),
  ]);
  const draft = page.drafts.open("settings", settings, {});
  const counted = totals(stats.totals);
  page.onImport = async () => counted.replaceChildren(...totals((await api.get("/api/stats")).totals).children);
  return [
    heading("For every project", "Settings", button("Sign out", signOut)),
    counted,
    h("div.halves", backupCard(page, stats.backup), exportCard()),
    importing,
    sourcesCard(page, sources.items),
    card("Listeners", h("ul.rows.ruled", listeners.items.map(listenerRow))),
    h("div.halves.top", hibernateCard(settings.hibernate_prompt), extensionCard(draft)),
    card("The diary prompt",
      h("p.explains", "What Claude is asked when a diary is due. Clear it to bring back the default."),
      draftText(draft, "diary_prompt", {
        class: "code",
        "aria-label": "The diary prompt",
        placeholder: settings.default_diary_prompt,
      }),
    ),
  ];
}

function totals(counts) {
  const total = ([name, label]) => h("div", h("dt.label", label), h("dd", counts[name].toLocaleString()));
  return h("dl.card.totals", Object.entries(TOTALS).map(total));
}

function sourcesCard(page, sources) {
  const placeholder = "Another place you talk to Claude…";
  const name = h("input", { id: "new-source", "aria-label": "New source", placeholder, required: true });
  const columns = ["Source", "Entries", "Save-states", "Diaries", h("span.unseen", "Actions")];
  const add = () => api.post("/api/sources", { label: name.value }).then(page.refresh);
  const remove = (id) => api.delete(path`/api/sources/${id}`).then(page.refresh);
  const row = ({ id, label, icon, custom, entries, save_states, diaries }) => [
    [h("span", { "aria-hidden": true }, icon, " "), label],
    ...[entries, save_states, diaries].map((count) => count.toLocaleString()),
    custom && button("Remove", () => remove(id), "quiet danger", { "aria-label": `Remove ${label}` }),
  ];
  return card("Sources",
    table("Counts by source", columns, sources.map(row)),
    form("form.adder", add, name, submitButton("Add source", "")),
  );
}

function listenerRow({ name, description, enabled, error }) {
  const onSwitch = (wanted) => api.patch(path`/api/listeners/${name}`, { enabled: wanted });
  return h("li.listener",
    toggle(name, enabled, onSwitch, { disabled: Boolean(error) }),
    error ? meta(h("span.warning", `Did not load. ${error}`)) : h("p.explains", description),
  );
}

function hibernateCard(prompt) {
  async function copyPrompt() {
    const copied = await copy(prompt);
    notify(copied ? "The prompt is on your clipboard." : "The browser refused to copy.", { failure: !copied });
  }
  return card("The /hibernate prompt",
    h("p.explains", "It teaches a chat to write a capture. Every briefing carries it; paste it into any other chat."),
    h("details", h("summary", "Read it"), h("pre", prompt)),
    h("div.row", button("Copy the prompt", copyPrompt)),
  );
}

function extensionCard(draft) {
  const result = h("p.meta", { role: "status" });
  async function check() {
    const { ok, cause } = await askExtension(draft.get("extension_id"), { type: "ping" });
    result.textContent = ok ? "The extension answers." : cause;
  }
  return card("The wake extension",
    h("p.explains",
      "Load Hippo’s ", h("code", "hook_shims/chrome"), " folder unpacked, at ", h("code", "chrome://extensions"), ".",
    ),
    labelled("Extension id, if not this one",
      draftInput(draft, "extension_id", { class: "code", placeholder: BUNDLED_EXTENSION, spellcheck: "false" }),
    ),
    h("div.row", button("Check", check), result),
  );
}
