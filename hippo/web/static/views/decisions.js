// Edit a save-state's decisions.

import { button } from "../controls/buttons.js";
import { labelled, select, textArea } from "../controls/fields.js";
import { card } from "../controls/layout.js";
import { notify } from "../controls/overlays.js";
import { isDay } from "../dates.js";
import { fill, h } from "../dom.js";

const REVERSIBILITIES = ["easy", "hard", "irreversible"];
const CONFIDENCES = ["high", "medium", "low"];

export function decisionEditor(draft, day) {
  const list = h("ol.decisions");
  const all = () => draft.get("decisions") ?? [];

  function draw() {
    fill(list, all().map((decision, index) => decisionFields(decision, index, change, remove)));
  }

  function change(index, fields) {
    draft.set("decisions", all().with(index, { ...all()[index], ...fields }));
  }

  function add() {
    draft.set("decisions", [...all(), { date: day, workstream: draft.get("tags")?.[0] ?? "" }]);
    draw();
    list.lastElementChild.querySelector("textarea").focus();
  }

  function remove(index) {
    const removed = all()[index];
    draft.set("decisions", all().toSpliced(index, 1));
    draw();
    adder.focus();
    const undo = () => {
      draft.set("decisions", all().toSpliced(index, 0, removed));
      draw();
      notify("The decision is back.");
    };
    notify("Removed the decision.", { action: button("Undo", undo) });
  }

  const adder = button("Add a decision", add);
  draw();
  return card("Decisions", list, h("div.row", adder));
}

function decisionFields(decision, index, change, remove) {
  const edits = (name) => ({
    value: decision[name],
    oninput: (event) => change(index, { [name]: event.target.value }),
  });
  const oneOf = (name, known) =>
    select([["", "–"], ...known.map((it) => [it, it])], decision[name] ?? "", (it) => change(index, { [name]: it }));
  const alternatives = textArea({
    class: "bare",
    placeholder: "What was turned down, one to a line",
    value: (decision.alternatives ?? []).join("\n"),
    oninput: (event) => change(index, { alternatives: event.target.value.split("\n") }),
  });
  // A capture may say "last Tuesday", which a date field would drop.
  const dateType = !decision.date || isDay(decision.date) ? "date" : "text";
  return h("li",
    h("fieldset.stack", { "aria-label": `Decision ${index + 1}` },
      textArea({ class: "bare lead", "aria-label": "Decision", placeholder: "What was decided", ...edits("decision") }),
      h("div.columns",
        labelled("Rationale", textArea({ class: "bare", placeholder: "Why", ...edits("rationale") })),
        labelled("Alternatives", alternatives),
      ),
      h("div.figures",
        labelled("Reversibility", oneOf("reversibility", REVERSIBILITIES)),
        labelled("Confidence", oneOf("confidence", CONFIDENCES)),
        labelled("Date", h("input", { type: dateType, ...edits("date") })),
        labelled("Workstream", h("input.code", edits("workstream"))),
        button("Remove", () => remove(index), "quiet danger", { "aria-label": `Remove decision ${index + 1}` }),
      ),
    ),
  );
}
