// One memory: its text, kind and triggers, where it came from, and when it last surfaced.

import { api } from "../api.js";
import { button } from "../controls/buttons.js";
import { draftInput, draftLines, draftSelect, draftText, draftWords, labelled } from "../controls/fields.js";
import { meta, prose } from "../controls/layout.js";
import { confirmed, notify, openDialog, reportPurge } from "../controls/overlays.js";
import { nearDay, spell } from "../dates.js";
import { fill, h, whenShown } from "../dom.js";
import { NOTE_KINDS, kindBadge, limitsOf, originOf } from "../notes.js";
import { latestVersion } from "../saving/records.js";
import { count, projectName } from "../words.js";

const TRIGGERS = {
  before: { lead: "Pauses before", label: "Pause before these commands", example: "git push" },
  commands: { lead: "Running", label: "When running", example: "make typecheck" },
  paths: { lead: "Editing", label: "When editing", example: "packages/*/tsconfig.json" },
  errors: { lead: "Seeing", label: "When seeing", example: "Cannot find module" },
  cues: { lead: "Hearing", label: "When hearing", example: "it builds here but not in CI", isProse: true },
};

let asking = null;

/** `remark` is what the list that it is in has to say of it. */
export function memoryCard(page, listed, remark) {
  const card = h("li.card.memory");
  const [quote, triggers, about, details] = [h("p.quote"), h("p.triggers"), h("div.about"), h("div.stack", { hidden: true })];
  let memory = listed;
  let { surfacing } = listed;
  let draft;

  // The buttons are kept, because leaving the text for one of them saves, and the click must still land.
  const actions = {
    details: button("Details", toggleDetails, "quiet", { "aria-expanded": false }),
    quieten: button("Quieten", () => draft.choose("quiet", !draft.get("quiet")), "quiet"),
    forget: button("Forget", () => change((id) => api.delete(`/api/memories/${id}`), "restore"), "quiet"),
    restore: button("Restore", () => change((id) => api.post(`/api/memories/${id}/restore`), "forget"), "quiet"),
    purge: button("Purge", purge, "quiet danger"),
  };
  const history = button("History", () => showHistory(draft), "quiet");
  const footer = h("div.footer", about, h("div.row", Object.values(actions)));
  const isEditable = () => !memory.forgotten_at && !memory.superseded_by && !memory.episode_id;

  function draw() {
    const own = (draft = page.drafts.open("memory", memory));
    draft.on("stored", (record) => {
      if (own !== draft) return;
      memory = record;
      describe();
    });
    card.classList.toggle("faded", !isEditable());
    card.toggleAttribute("data-left", Boolean(memory.forgotten_at) !== Boolean(listed.forgotten_at));
    fill(details);
    showDetails(false);
    const text = isEditable() ? draftText(draft, "text", { "aria-label": "Memory" }) : prose(memory.text);
    fill(card, text, quote, triggers, footer, details);
    describe();
  }

  function describe() {
    const successor = memory.superseded_by && `m${memory.superseded_by}`;
    const inSession = (id, words, step) => h("a", { href: page.href(["reflexes", id], { step }) }, words);
    const origin = originOf(memory);
    fill(triggers, Object.entries(TRIGGERS).map(([name, trigger]) => triggerWords(trigger, memory.when[name])));
    quote.textContent = `You said: “${memory.quote}”`;
    quote.hidden = !memory.quote || memory.quote === memory.text;
    triggers.hidden = triggers.childElementCount === 0;
    fill(about,
      meta(
        kindBadge(memory.kind),
        remark,
        `m${memory.id}`,
        nearDay(memory.created_at),
        origin && memory.session_id && !memory.episode_id ? inSession(memory.session_id, origin) : origin,
        (!page.project || !memory.project) && projectName(memory.project),
        memory.tags.map((tag) => `#${tag}`).join(" "),
        ...limitsOf(memory),
        memory.checkout.shared_as && `shared as ${memory.checkout.shared_as}`,
        memory.repeats > 0 && `said ${count(memory.repeats + 1, "time")}`,
        memory.quiet && h("b", "quiet"),
        memory.forgotten_at && "forgotten",
        successor && h("a", { href: page.href(["memories"], { q: successor }) }, `corrected by ${successor}`),
        surfacing && inSession(surfacing.session_id, surfacedWords(surfacing), surfacing.step),
      ),
    );
    actions.quieten.textContent = memory.quiet ? "Let it surface" : "Quieten";
    actions.details.hidden = actions.quieten.hidden = !isEditable();
    actions.forget.hidden = Boolean(memory.forgotten_at || successor);
    actions.restore.hidden = !memory.forgotten_at;
    actions.purge.hidden = Boolean(memory.episode_id) || isEditable();
    history.hidden = !memory.corrected_at;
  }

  function toggleDetails() {
    if (!details.firstChild) fill(details, detailFields(draft, history, memory.project && shareButton(draft), button("Purge", purge, "quiet danger")));
    showDetails(details.hidden);
  }

  function showDetails(isShown) {
    details.hidden = !isShown;
    actions.details.ariaExpanded = isShown;
  }

  async function change(call, nextAction) {
    await draft.save();
    // It may have been corrected elsewhere, and it is the live version that surfaces.
    memory = await call(((await latestVersion(memory.id)) ?? memory).id);
    draw();
    actions[nextAction].focus();
  }

  async function purge() {
    await draft.save();
    const consequence = "It is erased with its earlier versions and its place in the trace. This cannot be undone.";
    if (!(await confirmed(`Purge m${memory.id}?`, consequence, "Purge for good"))) return;
    const { id } = (!memory.superseded_by && (await latestVersion(memory.id))) || memory;
    const erasure = await api.delete(`/api/memories/${id}`, { purge: true });
    draft.discard();
    await page.refresh();
    reportPurge(`m${memory.id}`, erasure);
  }

  draw();
  if (!surfacing) {
    lastSurfacing(card, memory.id).then((found) => (surfacing = found) && describe());
  }
  return card;
}

/** The cards that are drawn together ask in one request, once they are on screen. */
async function lastSurfacing(card, id) {
  if (!asking) {
    const ids = [];
    const found = whenShown(card).then(() => api.get("/api/surfacings", { id: ids })).catch(() => ({ items: [] }));
    asking = { ids, found };
    queueMicrotask(() => (asking = null));
  }
  asking.ids.push(id);
  return (await asking.found).items.find((it) => it.memory.id === id)?.surfacing;
}

function surfacedWords({ times, at }) {
  return times > 1 ? `surfaced ${count(times, "time")}, most recently ${nearDay(at)}` : `surfaced ${nearDay(at)}`;
}

function triggerWords({ lead, isProse }, all = []) {
  return all.length > 0 && h("span", lead, all.map((it, at) => (isProse ? `${at ? "," : ""} “${it}”` : [" ", h("code", it)])));
}

function detailFields(draft, ...actions) {
  const lines = ([name, { label, example, isProse }]) =>
    labelled(label, draftLines(draft, `when.${name}`, { placeholder: `e.g. ${example}`, class: !isProse && "code" }));
  return [
    h("div.trigger-fields",
      labelled("Kind", draftSelect(draft, "kind", Object.entries(NOTE_KINDS))),
      Object.entries(TRIGGERS).map(lines),
      labelled("Last day", draftInput(draft, "until", { type: "date" })),
      labelled("Only on the branch", draftInput(draft, "branch", { placeholder: "any" })),
    ),
    h("div.footer", draftWords(draft, "tags", "tag"), meta("Write triggers one to a line."), h("div.row", actions)),
  ];
}

function shareButton(draft) {
  async function share() {
    await draft.save();
    const { file } = await api.post(`/api/memories/${draft.at.id}/share`);
    notify(`Your next session in this project writes it to ${file}. Commit that file to share it.`, { stays: true });
  }
  return button("Share with the team", share, "quiet");
}

async function showHistory(draft) {
  await draft.save();
  const { id } = draft.at;
  const { items } = await api.get(`/api/memories/${id}/history`);
  function version({ id: own, text, corrected_at, created_at }) {
    const restore = () => {
      dialog.close();
      return draft.choose("text", text);
    };
    const small = meta(`m${own}`, spell(corrected_at ?? created_at, "moment"));
    return h("li", prose(text), h("div.spread", small, own !== id && button("Use this wording", restore, "quiet")));
  }
  const dialog = openDialog(`History of m${id}`,
    h("ul.rows.ruled", items.map(version)),
    h("div.row", button("Close", () => dialog.close())),
  );
}
