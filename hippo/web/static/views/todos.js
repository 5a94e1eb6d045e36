import { api } from "../api.js";
import { button, form, submitButton } from "../controls/buttons.js";
import { draftInput, draftText } from "../controls/fields.js";
import { emptyState, meta } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { notify } from "../controls/overlays.js";
import { today } from "../dates.js";
import { h } from "../dom.js";
import { RECORDS, dueMoment } from "../saving/records.js";
import { count, projectName } from "../words.js";

export async function todosTab(page) {
  const list = pagedList({
    load: (window) => api.get("/api/todos", { project: page.project, ...window }),
    row: (todo) => todoRow(page, todo),
    summary: (total) => count(total, "todo"),
    empty: () => emptyState("Nothing to do", "Add a todo above, or tell Claude “Remind me to …”."),
    limit: 50,
    look: "ruled",
  });
  await list.reload();
  return [newTodoForm(page), list.element];
}

function newTodoForm(page) {
  const text = h("input", { id: "new-todo", "aria-label": "New todo", placeholder: "Remind me to…", required: true });
  const due = h("input", { type: "date", "aria-label": "New todo’s due date" });
  async function add() {
    await api.post("/api/todos", { text: text.value, due: dueMoment(due.value), project: page.project });
    await page.refresh();
  }
  return form("form.adder", add, text, due, submitButton("Add todo"));
}

function todoRow(page, todo) {
  const draft = page.drafts.open("todo", { id: todo.id }, RECORDS.todo.stored(todo));
  const overdue = !todo.done && draft.get("due") && draft.get("due") < today();

  function tick({ target }) {
    draft.set("done", target.checked);
    draft.save();
  }

  async function remove() {
    await draft.save();
    const { text, due, project, done } = await api.delete(`/api/todos/${todo.id}`);
    draft.discard();
    await page.refresh();
    const undo = async () => {
      const { id } = await api.post("/api/todos", { text, due, project });
      await api.patch(`/api/todos/${id}`, { done });
      await page.refresh();
      notify("The todo is back.");
    };
    notify("Deleted the todo.", { action: button("Undo", undo) });
  }

  return h("li.todo",
    h("input", { type: "checkbox", "aria-label": `Done: ${todo.text}`, checked: draft.get("done"), onchange: tick }),
    draftText(draft, "text", { class: "bare", "aria-label": "Todo" }),
    h("div.row",
      meta(overdue && h("span.warning", "overdue"), projectName(todo.project)),
      draftInput(draft, "due", { type: "date", "aria-label": "Due" }),
      button("Delete", remove, "quiet danger"),
    ),
  );
}
