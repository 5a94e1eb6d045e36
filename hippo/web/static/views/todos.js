import { api } from "../api.js";
import { button, form, submitButton } from "../controls/buttons.js";
import { draftCheck, draftInput, draftText, unsent } from "../controls/fields.js";
import { emptyState, meta } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { notify } from "../controls/overlays.js";
import { nearMoment } from "../dates.js";
import { fill, h } from "../dom.js";
import { dueWords, repeatWords } from "../notes.js";
import { undelete } from "../saving/records.js";
import { count, projectName } from "../words.js";

export async function todosTab(page) {
  const list = pagedList({
    load: (window) => api.get("/api/todos", { project: page.project, ...window }),
    row: (todo) => todoRow(page, todo),
    summary: (total) => count(total, "todo"),
    empty: () => emptyState("Nothing to do", "Add a todo above, or tell Claude “Remind me to …”."),
    limit: 20,
    look: "ruled",
  });
  await list.reload();
  return [newTodoForm(page), list.element];
}

function newTodoForm(page) {
  const placeholder = "Call Tom tomorrow at 3pm…";
  const text = unsent("todo", h("input", { id: "new-todo", "aria-label": "New todo", placeholder, required: true }));
  async function add() {
    const typed = text.value;
    const added = await api.post("/api/todos", { text: typed, project: page.project });
    text.sent(typed);
    await page.refresh();
    if (added.unclear) notify(`Added${added.due ? ", but" : ", with no due time:"} ${added.unclear}.`, { failure: true });
    else if (added.redacted) notify("Added, without what looked like a secret.");
  }
  return form("form.adder", add, text, submitButton("Add todo"));
}

/** Ticking a todo that recurs moves it to its next time, which the box alone would not show. */
export function tickBox(draft, todo) {
  const label = { "aria-label": `Done: ${todo.text}` };
  let { due } = todo;
  draft.on("stored", (stored) => (due = stored.due));

  async function change(fields) {
    await draft.save();
    const changed = await api.patch(`/api/todos/${draft.at.id}`, fields);
    await draft.catchUp();
    return changed;
  }

  async function onclick(event) {
    if (!draft.get("repeat")) return;
    event.preventDefault();
    if (event.detail > 1) return;
    const ticked = due;
    const next = await change({ done: true, seen_due: ticked });
    const undo = () => change({ done: false, due: ticked }).then(() => notify("It is due as before."));
    notify(`Done. Next ${nearMoment(next.due)}.`, { action: button("Undo", undo) });
  }

  return h("label.tick", draftCheck(draft, "done", { ...label, onclick }));
}

function todoRow(page, todo) {
  const draft = page.drafts.open("todo", todo);
  const small = h("div.meta");
  const once = button("Stop repeating", () => draft.choose("repeat", null), "quiet");

  function describe(it) {
    fill(small, meta(dueWords(it), it.repeat && [repeatWords(it), " ", once], (!page.project || !it.project) && projectName(it.project)));
  }

  async function remove() {
    await draft.save();
    await api.delete(`/api/todos/${draft.at.id}`);
    draft.discard();
    await page.refresh();
    const undo = async () => {
      await undelete(todo.uid);
      await page.refresh();
      notify("The todo is back.");
    };
    notify("Deleted the todo.", { action: button("Undo", undo) });
  }

  describe(todo);
  draft.on("stored", describe);
  draft.on("stored", ({ unclear }) => unclear && notify(`Saved, but ${unclear}.`, { failure: true }));
  return h("li.todo",
    tickBox(draft, todo),
    draftText(draft, "text", { "aria-label": "Todo" }),
    h("div.row",
      draftInput(draft, "day", { type: "date", "aria-label": "Due" }),
      draftInput(draft, "time", { type: "time", "aria-label": "Due time" }),
      button("Delete", remove, "quiet danger"),
    ),
    small,
  );
}
