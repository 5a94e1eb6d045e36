// How each kind of editable record is read and written.
//
// `stored(answer)` and `read(at)` give `{value, version}`. `write(at, value, version, base)` gives the same,
// or fails with 409 if the record is no longer at `version`.

import { ApiError, api, path } from "../api.js";
import { dayOf, spell } from "../dates.js";
import { merged } from "./changes.js";

const memory = {
  // Each change of text is a new memory with a new id, so it is not saved on every keystroke.
  savedOnLeaving: true,
  label: ({ id }) => `Memory m${id}`,
  stored: (it) => ({ value: { text: it.text, tags: it.tags }, version: it.id, memory: it }),
  async read({ id }) {
    const found = await api.get(`/api/memories/${id}`);
    return found.superseded_by ? memory.read({ id: found.superseded_by }) : memory.stored(found);
  },
  async write(_, value, id, base) {
    const saved = await api.patch(`/api/memories/${id}`, edited(base, value));
    if (saved.superseded_by) throw new ApiError(409, "It was corrected elsewhere.");
    return memory.stored(saved);
  },
};

const alphapedia = {
  label: ({ name }) => `The entry “${name}”`,
  stored: ({ body, aliases, pinned, updated_at }) => ({ value: { body, aliases, pinned }, version: updated_at }),
  read: ({ name, project }) => api.get(path`/api/entries/${name}`, { project }).then(alphapedia.stored),
  write: ({ name, project }, value, based_on) =>
    api.put(path`/api/entries/${name}`, { ...value, based_on }, { project }).then(alphapedia.stored),
};

const todo = {
  label: () => "A todo",
  // A todo has no version, so its text stands in for one.
  stored: ({ text, due, done }) => ({ value: { text, due: due ? dayOf(due) : "", done }, version: text }),
  read: ({ id }) => api.patch(`/api/todos/${id}`, {}).then(todo.stored),
  async write({ id }, value, version, base) {
    const fields = edited(base, value);
    if ("text" in fields && (await todo.read({ id })).version !== version) {
      throw new ApiError(409, "It was changed elsewhere.");
    }
    if ("due" in fields) fields.due = dueMoment(fields.due);
    const saved = todo.stored(await api.patch(`/api/todos/${id}`, fields));
    return "text" in fields ? saved : { ...saved, version };
  },
};

const settings = {
  savedOnLeaving: true,
  label: () => "A setting",
  stored: ({ extension_id, diary_prompt }) => ({ value: { extension_id, diary_prompt }, version: null }),
  read: () => api.get("/api/journal-settings").then(settings.stored),
  write: (_, value, __, base) => api.patch("/api/journal-settings", edited(base, value)).then(settings.stored),
};

function daily(kind, name) {
  const stored = (record) => {
    const { timestamp = null, uid, kind, date, source, project, session_id, ...value } = record ?? {};
    return { value, version: timestamp };
  };
  return {
    label: ({ day }) => `The ${name} of ${spell(day)}`,
    stored,
    read: async ({ day, source, project }) =>
      stored((await api.get(path`/api/journal/${day}/${source}`, { project }))[kind]),
    async write({ day, source, project }, value, based_on, base) {
      const fields = { ...edited(base, value), based_on };
      return stored(await api.put(path`/api/journal/${day}/${source}/${kind}`, fields, { project }));
    },
  };
}

export const RECORDS = {
  memory,
  alphapedia,
  todo,
  settings,
  entry: daily("entry", "journal entry"),
  save_state: daily("save_state", "save-state"),
};

/** The start of that day, in the zone that the request names. */
export function dueMoment(day) {
  return day ? `${day}T00:00:00` : null;
}

function edited(base, value) {
  return merged(base, value, {});
}
