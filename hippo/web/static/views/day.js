// What Journal and Save-State share: one day and source, and the ways to reach another.

import { api, path } from "../api.js";
import { button, linkButton } from "../controls/buttons.js";
import { draftText, draftWords } from "../controls/fields.js";
import { icon } from "../controls/icons.js";
import { card, facts, heading, meta } from "../controls/layout.js";
import { removalOf, reportPurge } from "../controls/overlays.js";
import { addDays, dateOf, isDay, spell, today, weekOf } from "../dates.js";
import { fill, h } from "../dom.js";
import { KINDS, filledFields } from "../episodes.js";
import { recordsOf } from "../saving/records.js";
import { projectName } from "../words.js";
import { openCaptureDialog } from "./capture.js";

export function dayIn(page) {
  return isDay(page.parts[0] ?? "") ? page.parts[0] : today();
}

/** Reads the day's entry or save-state. `top` and `bottom` go around the view's own fields. */
export async function openDay(page, kind) {
  const { project } = page;
  const day = dayIn(page);
  const week = weekOf(day);
  const read = (id) => api.get(path`/api/journal/${day}/${id}`, { project });
  const listing = api.get("/api/journal", { project, start: week[0], end: week[6] });
  const written = (it) => it.date === day && it.project === project && it[kind];
  const choosing = Promise.resolve(page.parts[1] ?? listing.then((it) => it.items.find(written)?.source ?? "default"));
  const [{ items: slots }, { items: sources }, source, records] = await Promise.all([
    listing,
    api.get("/api/sources", { project }),
    choosing,
    choosing.then(read),
  ]);
  // The first source is only a default, so another day may open on the one that it has.
  const kept = page.parts[1] ?? (slots.some(written) ? source : null);
  const linkTo = (other) => page.href([page.view, other, kept]);
  const goTo = (other) => (location.hash = linkTo(other));
  const move = (days) => () => goTo(addDays(day, days));
  page.keys = {
    ArrowLeft: move(-1),
    ArrowRight: move(1),
    "Shift+ArrowLeft": move(-7),
    "Shift+ArrowRight": move(7),
    t: () => goTo(today()),
  };
  page.parts = [day, source];
  const captures = recordsOf(kind, records);
  const chosen = captures.find((it) => it.uid === page.query.capture) ?? captures[0];
  if (!sources.some((it) => it.id === source)) sources.push({ id: source, label: source });
  const draft = page.drafts.open(kind, chosen, { day, source, project });
  page.onReturn = async () => (await draft.catchUp()) || page.refresh();

  const days = h("div.days");
  const chips = h("nav.chips", { "aria-label": "Sources" });
  const erase = button(`Delete this ${KINDS[kind].name.toLowerCase()}`, () => remove(page, draft), "quiet danger");
  const earlier = linkButton("Earlier versions", "", "quiet");
  function drawMarks() {
    fill(days, week.map((it) => dayLink(linkTo(it), it, it === day, slots, kind)));
    const filled = new Set(slots.filter(written).map((it) => it.source));
    fill(chips, sources.map((it) => sourceLink(page, day, it, it.id === source, filled.has(it.id))));
  }
  function drawActions(record) {
    erase.hidden = earlier.hidden = !record;
    earlier.href = page.href(["memories", "replaced"], { subject: record?.uid });
  }
  draft.on("stored", (value) => {
    drawActions(value);
    let slot = slots.find((it) => it.date === day && it.project === project && it.source === source);
    if (!slot) slots.push((slot = { date: day, project, source }));
    const [wasFilled, isFilled] = [Boolean(slot[kind]), filledFields(kind, value).length > 0];
    slot[kind] = isFilled;
    if (isFilled !== wasFilled) drawMarks();
  });
  drawMarks();
  drawActions(chosen);

  const openDialog = () => openCaptureDialog(page, { day, source, sources });
  const named = { id: "paste", "aria-label": "Paste a capture" };
  const paste = button(h("span", "Paste", h("span.roomy", " a capture")), openDialog, "primary", named);
  const top = [
    heading([KINDS[kind].name, dateOf(day).getFullYear(), projectName(project)].join(" · "), spell(day, "long"), dayChooser(page, day, linkTo), paste),
    h("nav.week", { "aria-label": "Days" }, weekButtons(day, linkTo, "wide").toSpliced(1, 0, days)),
    h("div.spread.origins", chips, tagEditor(page, draft)),
    elsewhere(page, slots.filter((it) => it.date === day && it.project !== project && it[kind])),
  ];
  const title = "Also in the capture";
  const unplaced = draft.get("unplaced") && card(title, draftText(draft, "unplaced", { "aria-label": title }));
  const others = captures.filter((it) => it !== chosen).map((it) => otherCapture(page, it));
  if (others.length > 0) {
    top.push(h("p.aside", `This day has ${captures.length} captures. This is that of ${spell(chosen.timestamp, "time")}, and the rest are below.`));
  }
  const rest = others.length > 0 && h("section.stack", h("h2.rule", "Also captured this day"), others);
  return { day, draft, sources, top, bottom: [unplaced, h("div.row.end", earlier, erase), rest] };
}

function otherCapture(page, record) {
  const edit = linkButton("Edit", page.href([page.view, ...page.parts], { capture: record.uid }), "quiet");
  return h("article.card",
    h("div.spread", meta(h("b", spell(record.timestamp, "time")), record.tags.join(", ")), edit),
    facts(filledFields(record.kind, record)),
  );
}

/** The buttons for the week before and the week after. */
function weekButtons(day, linkTo, look) {
  const step = (name, label, count) =>
    h("a.button.round", { id: `${name}-${look}`, class: look, href: linkTo(addDays(day, count)), "aria-label": label },
      icon(name),
    );
  return [step("earlier", "Previous week", -7), step("later", "Next week", 7)];
}

function dayChooser(page, day, linkTo) {
  // It names no date, because the page may have been open since yesterday.
  const todayLink = linkButton("Today", linkTo("today"));
  todayLink.addEventListener("click", () => todayLink.hash === location.hash && page.refresh());
  todayLink.id = "today";
  const [earlier, later] = weekButtons(day, linkTo, "on-a-phone");
  return [todayLink, earlier, datePicker(day, linkTo), later];
}

/** A date picked from the calendar is gone to at once. One being typed waits for Enter, or for leaving. */
function datePicker(day, linkTo) {
  let typing = false;
  const go = () => isDay(input.value) && input.value !== day && (location.hash = linkTo(input.value));
  const input = h("input", {
    id: "date-picker",
    type: "date",
    "aria-label": "Go to a date",
    value: day,
    onkeydown: (event) => (event.key === "Enter" ? go() : (typing = true)),
    onpointerdown: () => (typing = false),
    onchange: () => typing || go(),
    onblur: () => typing && go(),
  });
  return input;
}

function dayLink(href, day, isShown, slots, kind) {
  const filled = slots.filter((it) => it.date === day && (it[kind] || (kind === "entry" && it.diaries)));
  const attributes = {
    id: `day-${dateOf(day).getDay()}`,
    href,
    class: day === today() && "today",
    "aria-current": isShown && "date",
  };
  return h("a.day", attributes,
    h("span.label", spell(day, "weekday")),
    h("span.number", dateOf(day).getDate()),
    h("span.dots", filled.slice(0, 4).map(() => h("i.dot")), filled.length > 0 && h("span.unseen", "has content")),
  );
}

function sourceLink(page, day, { id, label, icon: symbol }, isShown, isFilled) {
  return h("a.chip", { id: `source-${id}`, href: page.href([page.view, day, id]), "aria-current": isShown },
    symbol && h("span.symbol", { "aria-hidden": true }, symbol),
    label,
    isFilled && [h("i.dot"), h("span.unseen", "has content")],
  );
}

/** The tags already in use are offered, but fetched only when the field is first entered. */
function tagEditor(page, draft) {
  const editor = draftWords(draft, "tags", "workstream");
  const input = editor.querySelector("input");
  async function suggest() {
    const { items } = await api.get("/api/workstreams", { project: page.project });
    editor.append(h("datalist", { id: "known-tags" }, items.map(({ tag }) => h("option", { value: tag }))));
  }
  input.setAttribute("list", "known-tags");
  input.addEventListener("focus", suggest, { once: true });
  return editor;
}

function elsewhere(page, slots) {
  const projects = new Map(slots.map((it) => [it.project, it]));
  const link = ({ date, source, project }) =>
    h("a", { href: page.href([page.view, date, source], { project }) }, projectName(project));
  return projects.size > 0 && h("p.aside", "Also written this day in", [...projects.values()].map(link));
}

async function remove(page, draft) {
  const name = KINDS[draft.kind].name.toLowerCase();
  const removal = await removalOf(name);
  if (!removal) return;
  await draft.save();
  const removed = await api.delete(`/api/episodes/${draft.at.uid}`, removal);
  draft.discard();
  await page.refresh();
  reportPurge(`the ${name}`, removed?.erasure);
}
