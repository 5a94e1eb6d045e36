// The fields of a journal entry, a save-state and a diary: their names, order and hints.

export const CATEGORIES = [
  { path: "highlights", symbol: "✦", label: "Highlights", hint: "What made the day?" },
  { path: "builds", symbol: "⚙", label: "What We Built", hint: "What exists now that did not before?" },
  { path: "decisions", symbol: "⚖", label: "Key Decisions", hint: "What was chosen, why, and over what?" },
  { path: "openThreads", symbol: "→", label: "Open Threads", hint: "What is unfinished? One to a line." },
  { path: "momentum", symbol: "↑", label: "Momentum", hint: "Where is this heading?" },
  { path: "personal", symbol: "♥", label: "Life & Family", hint: "What happened away from the work?" },
  { path: "vibe", symbol: "~", label: "Vibe Check", hint: "How did it feel?" },
];

export const SECTIONS = {
  vibe: {
    title: "Vibe",
    fields: [
      { path: "vibe.state", label: "State", hint: "How the session felt" },
      { path: "vibe.directive", label: "Directive", hint: "How the next one should act" },
    ],
  },
  tension: {
    title: "Zeigarnik Tension",
    fields: [
      { path: "zeigarnikTension.primary", label: "Primary", hint: "The one unfinished thing that pulls hardest" },
      { path: "zeigarnikTension.secondary", label: "Secondary", hint: "What else is left open" },
    ],
  },
  hotCache: { title: "Hot Cache", fields: [{ path: "hotCache", hint: "What is in working memory, one to a line" }] },
  guardrails: { title: "Guardrails", fields: [{ path: "guardrails", hint: "Rules that always hold" }] },
  antiGoals: { title: "Anti-Goals", fields: [{ path: "antiGoals", hint: "Tempting, and not to be done" }] },
  truth: {
    title: "Truth Status",
    fields: [
      { path: "truthStatus.knownTrue", label: "Known true", hint: "Seen or tested" },
      { path: "truthStatus.inferred", label: "Inferred", hint: "Likely, but unchecked" },
      { path: "truthStatus.unknown", label: "Unknown", hint: "Still to find out" },
    ],
  },
  wakeUp: {
    title: "Wake-Up Injection",
    fields: [
      { path: "wakeUpInjection.primary", label: "Primary", hint: "The next session’s first sentence" },
      { path: "wakeUpInjection.fallback", label: "Fallback", hint: "The same, if days have passed" },
    ],
  },
  metrics: {
    title: "Session Metrics",
    fields: [
      { path: "metrics.tokenEstimate", label: "Token estimate" },
      { path: "metrics.workstreamCount", label: "Workstreams" },
      { path: "metrics.shockScore", label: "Shock score" },
      { path: "metrics.priorShockScore", label: "Prior shock score" },
      { path: "metrics.delta", label: "Delta" },
    ],
  },
};

const SAVE_STATE_FIELDS = Object.values(SECTIONS).flatMap(({ title, fields }) =>
  fields.map(({ path, label }) => ({ path, label: label ? `${title}: ${label}` : title })),
);

export const KINDS = {
  entry: { name: "Journal entry", view: "journal", fields: CATEGORIES },
  save_state: {
    name: "Save-state",
    view: "save-state",
    fields: [...SAVE_STATE_FIELDS, { path: "decisions", label: "Decisions" }],
  },
  diary: {
    name: "Diary",
    view: "journal",
    fields: [
      { path: "diary", label: "Diary" },
      { path: "tasks_completed", label: "Done" },
      { path: "decisions", label: "Decided" },
      { path: "open_items", label: "Still open" },
      { path: "notes_to_future_claude", label: "For next time" },
      { path: "files_modified", label: "Files" },
    ],
  },
};

/** `[label, text]` for each field of the record that holds something. */
export function filledFields(kind, record) {
  const textAt = (path) => asText(path.split(".").reduce((inner, key) => inner?.[key], record));
  return KINDS[kind].fields.map(({ path, label }) => [label, textAt(path)]).filter(([, text]) => text.trim());
}

export function sourceLabel(sources, id) {
  return sources.find((source) => source.id === id)?.label ?? id;
}

function asText(value) {
  if (Array.isArray(value)) return value.map(asText).join("\n");
  if (value?.constructor === Object) return [value.decision, value.rationale].filter(Boolean).join(" — ");
  return String(value ?? "");
}
