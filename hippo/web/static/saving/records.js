// How each kind of editable record is read and written.
//
// `stored(record)` gives `{value, version, record}`, and `at` if the record says where it is. `read(at)` gives
// the same, or null if there is none. `write(at, value, version, base)` fails with 409 if the record is no
// longer at `version`. `revive(at, value)` stores one that was deleted.

import { ApiError, api, path } from "../api.js";
import { dayOf, spell, timeOf, today } from "../dates.js";
import { edited } from "./changes.js";

/** No entry was last changed then, so the daemon refuses to replace one that exists. */
export const NEVER = "1970-01-01T00:00:00Z";
const MIDNIGHT = "00:00";

const memory = {
  // Each change of text is a new memory with a new id, so it is not saved on every keystroke.
  savedOnLeaving: true,
  label: ({ id }) => `Memory m${id}`,
  stored(record) {
    const { id, project, text, tags, kind, when, quiet, until, branch } = record;
    return { at: { id, project }, value: { text, tags, kind, when, quiet, until, branch }, version: id, record };
  },
  async read({ id }) {
    const found = await latestVersion(id);
    return found && !found.forgotten_at ? memory.stored(found) : null;
  },
  async write({ id }, value, _, base) {
    const fields = edited(base, value);
    if (fields.when) fields.when = value.when;
    for (const limit of ["until", "branch"]) if (limit in fields) fields[limit] = fields[limit]?.trim() || null;
    const saved = await api.patch(`/api/memories/${id}`, fields);
    if (saved.superseded_by) throw new ApiError(409, "It was corrected elsewhere.");
    return memory.stored(saved);
  },
  async revive({ id, project }, value) {
    const found = await latestVersion(id);
    if (!found) return memory.stored(await api.post("/api/memories", { ...value, project, source: "page" }));
    await api.post(`/api/memories/${found.id}/restore`);
    return memory.stored(await api.patch(`/api/memories/${found.id}`, value));
  },
};

const alphapedia = {
  label: ({ name }) => `The entry “${name}”`,
  stored(record) {
    const { name, project, uid, body, aliases, pinned, quiet, updated_at } = record;
    return { at: { name, project, uid }, value: { body, aliases, pinned, quiet }, version: updated_at, record };
  },
  read: ({ name, project }) => api.get(path`/api/entries/${name}`, { project }).then(alphapedia.stored, absent),
  write: ({ name, project }, value, based_on) =>
    api.put(path`/api/entries/${name}`, { ...value, based_on }, { project }).then(alphapedia.stored),
  async revive(at, value) {
    // It may only have been renamed.
    const { items } = await api.get("/api/entries", { project: at.project, limit: 1000 });
    const entry = items.find(({ uid }) => uid === at.uid) ?? (await undelete(at.uid));
    return alphapedia.write(entry ?? at, value, entry?.updated_at ?? NEVER);
  },
};

const todo = {
  // Its words may name a time, and half of them another.
  savedOnLeaving: true,
  label: () => "A todo",
  stored(record) {
    const { id, uid, project, text, due, done, repeat } = record;
    const [day, time] = due ? [dayOf(due), timeOf(due).replace(MIDNIGHT, "")] : ["", ""];
    // A todo has no version, so its text stands in for one.
    return { at: { id, uid, project }, value: { text, day, time, done, repeat }, version: text, record };
  },
  read: ({ id }) => api.get(`/api/todos/${id}`).then(todo.stored, absent),
  async write({ id }, value, based_on, base) {
    const { day, time, ...fields } = edited(base, value);
    if (day !== undefined || time !== undefined) fields.due = day === "" ? null : dueMoment(value.day, value.time);
    if ("repeat" in fields) fields.repeat = fields.repeat?.trim() || null;
    return todo.stored(await api.patch(`/api/todos/${id}`, { ...fields, based_on }));
  },
  async revive({ uid, project }, value) {
    const back = todo.stored((await undelete(uid)) ?? (await api.post("/api/todos", { text: value.text, project })));
    return todo.write(back.at, value, back.version, back.value);
  },
};

const settings = {
  savedOnLeaving: true,
  label: () => "A setting",
  stored: ({ extension_id, diary_prompt }) => ({ value: { extension_id, diary_prompt }, version: null }),
  read: () => api.get("/api/journal-settings").then(settings.stored),
  write: (_, value, __, base) => api.patch("/api/journal-settings", edited(base, value)).then(settings.stored),
};

/** `at` has a `uid` once the record exists. Until then it is whatever that day and source come to hold. */
function daily(kind, name) {
  const stored = (record) => {
    const { timestamp = null, uid, kind, date, source, project, session_id, redacted, ...value } = record ?? {};
    return { value, version: timestamp, record, at: uid && { day: date, source, project, uid } };
  };
  return {
    label: ({ day }) => `The ${name} of ${spell(day)}`,
    stored,
    async read({ day, source, project, uid }) {
      if (uid) return api.get(`/api/episodes/${uid}`).then(stored, absent);
      const [latest] = recordsOf(kind, await api.get(path`/api/journal/${day}/${source}`, { project }));
      return latest ? stored(latest) : null;
    },
    write({ day, source, project, uid }, value, based_on, base) {
      const route = uid ? `/api/episodes/${uid}` : path`/api/journal/${day}/${source}/${kind}`;
      return api.put(route, { ...edited(base, value), based_on }, { project }).then(stored);
    },
    async revive({ day, source, project, uid }, value) {
      if (!(await undelete(uid))) return stored((await api.post("/api/captures", { [kind]: value, date: day, source }, { project }))[kind]);
      return stored(await api.put(`/api/episodes/${uid}`, value));
    },
  };
}

/** A day's entries or save-states, each by itself, the newest first. */
export function recordsOf(kind, { entries, save_state, earlier }) {
  return kind === "entry" ? entries : [save_state, ...earlier].filter(Boolean);
}

export const RECORDS = {
  memory,
  alphapedia,
  todo,
  settings,
  entry: daily("entry", "journal entry"),
  save_state: daily("save_state", "save-state"),
};

/** In the zone that the request names. A day alone means its start, and a time alone means today. */
export function dueMoment(day, time) {
  return day || time ? `${day || today()}T${time || MIDNIGHT}` : null;
}

export async function latestVersion(id) {
  const found = await api.get(`/api/memories/${id}`).catch(absent);
  return found?.superseded_by ? latestVersion(found.superseded_by) : found;
}

/** The record as it was when it was deleted, back in its place. Null if it was purged. */
export async function undelete(uid) {
  const [deleted] = (await api.get("/api/revisions", { subject: uid, limit: 1 })).items;
  return deleted ? api.post(`/api/revisions/${deleted.id}/restore`) : null;
}

function absent(error) {
  if (error.status !== 404) throw error;
  return null;
}
