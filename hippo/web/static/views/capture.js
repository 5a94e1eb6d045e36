// Paste a /hibernate capture, choose its source, see how it is read, and save it.

import { ApiError, api } from "../api.js";
import { button, form, submitButton } from "../controls/buttons.js";
import { choice, labelled, textArea, unsent } from "../controls/fields.js";
import { facts } from "../controls/layout.js";
import { notify, openDialog } from "../controls/overlays.js";
import { spell } from "../dates.js";
import { fill, h } from "../dom.js";
import { KINDS, filledFields, sourceLabel } from "../episodes.js";

const PREVIEW_PAUSE_MS = 200;

export function openCaptureDialog(page, { day, source, sources }) {
  let timer;
  let latest = 0;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(showPreview, PREVIEW_PAUSE_MS);
  };
  const placeholder = "Say /hibernate to Claude, and paste the whole reply here.";
  const text = textArea({ class: "code", placeholder, required: true, spellcheck: "false", autofocus: true, oninput });
  unsent("capture", text);
  const preview = h("section.preview", { "aria-label": "Preview", tabindex: 0 });
  const problem = h("p.warning", { role: "alert" });
  const send = (query) =>
    api.post("/api/captures", { text: text.value, source, date: day }, { project: page.project, ...query });

  async function showPreview() {
    const turn = ++latest;
    const read = text.value.trim() ? await send({ preview: true }).catch(explained) : null;
    if (turn !== latest) return;
    problem.textContent = read instanceof ApiError ? read.message : "";
    const waiting = h("p.hint", "How Hippo reads it appears here, before anything is saved.");
    fill(preview, read && !(read instanceof ApiError) ? previewOf(read) : waiting);
  }

  function chooseSource(chosen) {
    source = chosen;
    return showPreview();
  }

  async function save() {
    const pasted = text.value;
    const saved = await send().catch(explained);
    if (saved instanceof ApiError) {
      problem.textContent = saved.message;
      return;
    }
    text.sent(pasted);
    dialog.close();
    const view = saved.entry && saved.save_state ? page.view : KINDS[saved.entry ? "entry" : "save_state"].view;
    history.replaceState(null, "", page.href([view, saved.date, saved.source]));
    await page.refresh();
    notify(`Saved the capture under ${sourceLabel(sources, saved.source)}.`);
  }

  const dialog = openDialog(`A capture for ${spell(day, "long")}`,
    form("form.stack", save,
      choice("Source", sources.map(({ id, label }) => [id, label]), source, chooseSource),
      h("div.halves", labelled("Capture", text), h("div.field", h("span.label", "Preview"), preview)),
      problem,
      h("div.row.end", button("Cancel", () => dialog.close()), submitButton("Save capture")),
    ),
  );
  dialog.classList.add("wide");
  showPreview();
}

function previewOf(read) {
  function part(kind) {
    const { name } = KINDS[kind];
    if (!read[kind]) return h("p.hint", `No ${name.toLowerCase()} in it.`);
    const joins = read.joins.includes(kind) && h("p.hint", "This source has one on this day already. Both are kept.");
    return [h("h3", name), joins, facts(filledFields(kind, read[kind]))];
  }
  const unplaced = [h("h3", "Kept, but in no field"), h("p.prose", read.unplaced.join("\n"))];
  return [part("entry"), part("save_state"), read.unplaced.length > 0 && unplaced];
}

/** A notice would be hidden behind the dialog, so the daemon's refusals are shown inside it. */
function explained(error) {
  if (error instanceof ApiError) return error;
  throw error;
}
