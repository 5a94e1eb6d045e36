// Try what Hippo would do at a prompt, a command, a file or the start of a session. Nothing is stored.

import { api } from "../api.js";
import { form, submitButton } from "../controls/buttons.js";
import { raw, readable } from "../controls/context.js";
import { choice, textArea } from "../controls/fields.js";
import { folded, meta, prose } from "../controls/layout.js";
import { fill, h } from "../dom.js";
import { thoughts, workings } from "./story.js";

const OCCASIONS = {
  prompt: ["Prompt", "What you might say"],
  command: ["Command", "git push origin main"],
  file: ["File", "src/billing/webhooks.py"],
  start: ["New session"],
};

export function trial(page) {
  let occasion = "prompt";
  let latest = 0;
  const text = textArea({ "aria-label": "What to try", placeholder: OCCASIONS.prompt[1], required: true });
  const asking = form("form.adder", rehearse, text, submitButton("Try it"));
  const result = h("div.stack", { "aria-live": "polite" });

  function choose(chosen) {
    occasion = chosen;
    latest += 1;
    asking.hidden = chosen === "start";
    text.placeholder = OCCASIONS[chosen][1] ?? "";
    fill(result);
    if (chosen === "start") rehearse();
  }

  async function rehearse() {
    const turn = ++latest;
    const typed = occasion === "start" ? {} : { text: text.value };
    const { context, items, remarks, would_store } = await api.post("/api/why", { occasion, ...typed, project: page.project });
    if (turn !== latest) return;
    const said = items.filter(({ outcome }) => outcome !== "acted");
    fill(result,
      !context && would_store.length === 0 && h("p", "Hippo would stay silent."),
      would_store.map((receipt) => h("div.thought", { "data-outcome": "acted" }, prose(receipt), meta("Only a trial: nothing was stored."))),
      occasion === "start" ? context && h("div.briefing", readable(page, context)) : thoughts(page, said),
      remarks.map((remark) => h("p.hint", remark)),
      h("div", context && raw(context), folded("What each listener made of it", () => workings(items))),
    );
  }

  const options = Object.entries(OCCASIONS).map(([name, [label]]) => [name, label]);
  return h("section.card", { "aria-label": "Try it" },
    h("div.spread", h("h2.roomy", "Try it"), choice("Try", options, occasion, choose)),
    asking,
    result,
  );
}
