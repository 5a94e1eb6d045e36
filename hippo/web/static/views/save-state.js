// Where the mind was when a session stopped: every field of a v2.5 save-state.

import { button } from "../controls/buttons.js";
import { draftInput, draftText, labelled } from "../controls/fields.js";
import { card } from "../controls/layout.js";
import { h } from "../dom.js";
import { SECTIONS } from "../episodes.js";
import { openDay } from "./day.js";
import { decisionEditor } from "./decisions.js";

const HEATS = [["🔴", "Urgent"], ["🟡", "Active"], ["🟢", "Background"]];
const HEAT_MARK = /^(?:🔴|🟡|🟢) ?/u;

export async function draw(page) {
  const { day, draft, top, bottom } = await openDay(page, "save_state");
  const section = (name) => textSection(draft, SECTIONS[name]);
  return [
    top,
    h("div.halves", section("vibe"), section("tension")),
    hotCache(draft),
    decisionEditor(draft, day),
    h("div.halves", section("guardrails"), section("antiGoals")),
    section("truth"),
    section("wakeUp"),
    metrics(draft),
    bottom,
  ];
}

function textSection(draft, { title, fields }) {
  const field = ({ path, label, hint }) => {
    const name = label ? `${title}: ${label}` : title;
    const text = draftText(draft, path, { placeholder: hint, "aria-label": name });
    return label ? labelled(label, text) : text;
  };
  return card(title, h("div.columns", fields.map(field)));
}

function hotCache(draft) {
  const section = textSection(draft, SECTIONS.hotCache);
  const text = section.querySelector("textarea");

  function markLine(heat) {
    const start = text.value.slice(0, text.selectionStart).lastIndexOf("\n") + 1;
    const old = text.value.slice(start).match(HEAT_MARK)?.[0] ?? "";
    const end = start + old.length;
    text.setRangeText(`${heat} `, start, end, text.selectionStart > end ? "preserve" : "end");
    text.focus();
    draft.set("hotCache", text.value);
  }

  const marks = HEATS.map(([heat, label]) => button(`${heat} ${label}`, () => markLine(heat), "quiet"));
  section.append(h("div.row", { role: "group", "aria-label": "Mark this line" }, marks));
  return section;
}

function metrics(draft) {
  const { title, fields } = SECTIONS.metrics;
  const inputs = fields.map(({ path }) => draftInput(draft, path, { class: "figure", placeholder: "–" }));
  return card(title, h("div.figures", fields.map(({ label }, index) => labelled(label, inputs[index]))));
}
