// A composer like claude.ai's: a ProseMirror editor that appears late, and a button that wakes later still.

import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";

const LATE_MS = 200;

setTimeout(() => {
  const send = document.createElement("button");
  send.ariaLabel = "Send Message";
  send.disabled = true;
  const draft = document.body.dataset.draft;
  const doc = schema.node("doc", null, schema.node("paragraph", null, draft ? schema.text(draft) : null));
  const view = new EditorView(document.body, {
    state: EditorState.create({ doc }),
    attributes: { style: "white-space: pre-wrap" },
    dispatchTransaction(transaction) {
      view.updateState(view.state.apply(transaction));
      setTimeout(() => (send.disabled = !view.state.doc.textContent), LATE_MS);
    },
  });
  // What is sent is the editor's own document, not whatever stands in the DOM.
  send.onclick = () => {
    const { doc } = view.state;
    fetch("/sent", { method: "POST", body: doc.textBetween(0, doc.content.size, "\n", "\n") });
  };
  document.body.append(send);
}, LATE_MS);
