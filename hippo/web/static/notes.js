// How a memory's kind and origin, and a todo's time, are put into words.

import { dayOf, nearDay, nearMoment, timeOf, today } from "./dates.js";
import { h } from "./dom.js";

export const NOTE_KINDS = { fact: "Fact", rule: "Rule", fix: "Fix" };
const SPEAKERS = { user: "you said it", claude: "Claude noted it" };
const SOURCES = {
  page: "written here",
  cli: "from the command line",
  mcp: "Claude stored it",
  study: "learnt in a study",
};

export function kindBadge(kind) {
  return h("span.badge", { class: `${kind}-kind` }, NOTE_KINDS[kind]);
}

export function originOf({ episode_id, source, speaker, origin, corrected_at }) {
  if (source === "session") return origin ? `from a past ${origin} session` : "from a past session";
  if (episode_id) return "from the journal";
  if (corrected_at) return `corrected ${nearDay(corrected_at)}`;
  if (origin) return `from ${origin}`;
  return SOURCES[source] ?? SPEAKERS[speaker] ?? (source && `from ${source}`);
}

/** When and where a note holds, if not always and everywhere. */
export function limitsOf({ until, branch, folder, for_session, written_on }) {
  return [
    until && (until < today() ? h("span.warning", `ended ${nearDay(until)}`) : `until ${nearDay(until)}`),
    for_session && "for one session",
    branch ? `only on ${branch}` : written_on && `written on ${written_on}`,
    folder && `only in ${folder}`,
  ];
}

export function dueWords({ due, done }) {
  if (!due || done) return null;
  const hasTime = timeOf(due) !== "00:00";
  const when = hasTime ? nearMoment(due) : nearDay(due);
  const isOverdue = hasTime ? new Date(due) < Date.now() : dayOf(due) < today();
  return isOverdue ? h("span.warning", `overdue since ${when}`) : `due ${when}`;
}

export function repeatWords({ repeat, zone, clock }) {
  const isElsewhere = zone && zone !== Intl.DateTimeFormat().resolvedOptions().timeZone;
  return repeat && (isElsewhere ? `${repeat} at ${clock} in ${zone}` : repeat);
}
