// The briefing that wakes a new chat.

import { api } from "../api.js";
import { copy } from "../clipboard.js";
import { button, linkButton } from "../controls/buttons.js";
import { choice } from "../controls/fields.js";
import { emptyState, heading, meta } from "../controls/layout.js";
import { notify } from "../controls/overlays.js";
import { raw, readable } from "../controls/context.js";
import { fill, h } from "../dom.js";
import { askExtension } from "../wake.js";
import { count, projectName } from "../words.js";

const NEW_CHAT = "https://claude.ai/new";
const MODES = {
  structured: ["Structured", "What happened: the latest entries and diaries"],
  hot: ["Hot resume", "Where the mind was: the latest save-states"],
  full: ["Full context", "What happened, and where the mind was"],
};

export async function draw(page) {
  const { project, query } = page;
  const mode = () => (Object.hasOwn(MODES, query.mode) ? query.mode : "full");
  const result = h("div.stack");
  let asked;
  let shown;
  page.onReturn = load;

  async function load() {
    const { sources, everywhere } = query;
    const request = (asked = api.get("/api/briefing", { project, mode: mode(), sources, everywhere }));
    const briefing = await request;
    if (request === asked && briefing.text !== shown) {
      shown = briefing.text;
      fill(result, briefing.empty ? nothingToTell(page) : briefingText(page, briefing.text, MODES[mode()][1]));
    }
    return briefing.text;
  }

  function change(filters) {
    page.note(filters);
    shown = null;
    return load();
  }

  const [sources, settings] = await Promise.all([
    api.get("/api/sources", { project }),
    api.get("/api/journal-settings"),
    load(),
  ]);
  const modes = Object.entries(MODES).map(([name, [label]]) => [name, label]);
  const narrowing = h("div.choices",
    h("span.label", "Sources"),
    sourceChoice(sources.items, query.sources, (it) => change({ sources: it })),
    h("span.label", "Projects"),
    choice("Projects",
      [["", project ? `${projectName(project)} and global` : "Global only"], ["true", "Every project"]],
      query.everywhere ?? "",
      (it) => change({ everywhere: it }),
    ),
  );
  return [
    heading(`For a new chat · ${projectName(project)}`, "Briefing",
      button("Copy", async () => copyBriefing(await load())),
      button("Wake", async () => wake(await load(), settings.extension_id), "primary"),
    ),
    choice("Mode", modes, mode(), (it) => change({ mode: it })),
    h("details", { open: Boolean(query.sources || query.everywhere) }, h("summary", "Sources and projects"), narrowing),
    result,
  ];
}

/** With none named the daemon takes every source, so the last one cannot be unticked. */
function sourceChoice(sources, named, onChoose) {
  const chosen = new Set(named ? named.split(",") : sources.map((it) => it.id));
  function onchange({ target }) {
    if (target.checked) chosen.add(target.value);
    else if (chosen.size > 1) chosen.delete(target.value);
    else target.checked = true;
    onChoose(sources.every((it) => chosen.has(it.id)) ? "" : [...chosen].join(","));
  }
  return h("div.chips", { role: "group", "aria-label": "Sources" },
    sources.map(({ id, label }) =>
      h("label.chip", h("input", { type: "checkbox", value: id, checked: chosen.has(id), onchange }), label),
    ),
  );
}

function briefingText(page, text, description) {
  return [
    h("article.card.briefing", readable(page, text)),
    meta(description, count(text.length, "character")),
    raw(text),
  ];
}

function nothingToTell(page) {
  return emptyState(
    "Nothing to tell yet",
    "These sources hold nothing. Wake still teaches a new chat to /hibernate.",
    linkButton("Open the journal", page.href(["journal"])),
  );
}

async function copyBriefing(text) {
  if (await copy(text)) notify("The briefing is on your clipboard.");
  else notify("The browser refused to copy. Select the text and copy it yourself.", { failure: true });
}

async function wake(text, extensionId) {
  // Copied first: only this click may write to the clipboard, and the extension may yet miss the composer.
  const copied = await copy(text);
  const { ok, cause } = await askExtension(extensionId, { type: "wake", text });
  if (ok) return notify("Waking Claude in a new tab.");
  const advice = copied ? "The briefing is on your clipboard: paste it into a new chat." : "Copy it by hand.";
  const open = h("a.button.primary", { href: NEW_CHAT, target: "_blank", rel: "noreferrer" }, "Open claude.ai");
  notify(`${cause} ${advice}`, { action: open });
  open.focus();
}
