// Inputs. Those that take a draft and a path show that value and edit it.

import { fill, h } from "../dom.js";

const SEARCH_PAUSE_MS = 180;
const CHARACTERS_PER_ROW = 60;

export function labelled(label, control) {
  if (!control.ariaLabel) control.ariaLabel = label;
  return h("label.field", h("span.label", label), control);
}

export function textArea(attributes = {}) {
  // Where CSS can size the field to its text, `rows` is ignored.
  const lines = (attributes.value ?? "").split("\n");
  const rows = lines.reduce((sum, line) => sum + 1 + Math.floor(line.length / CHARACTERS_PER_ROW), 1);
  return h("textarea", { rows: Math.min(rows, 20), ...attributes });
}

export function draftText(draft, path, attributes = {}) {
  return textArea({ ...bound(draft, path), ...attributes });
}

export function draftInput(draft, path, attributes = {}) {
  return h("input", { ...bound(draft, path), ...attributes });
}

/** `options` are `[value, label]`. */
export function select(options, value, onChoose, attributes = {}) {
  const known = options.some(([option]) => option === value) ? options : [...options, [value, value]];
  return h("select", { value, onchange: (event) => onChoose(event.target.value), ...attributes },
    known.map(([option, label]) => h("option", { value: option }, label)),
  );
}

export function searchBox(label, value, onSearch) {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => target.isConnected && onSearch(target.value.trim()), SEARCH_PAUSE_MS);
  };
  return h("input.search", { type: "search", "aria-label": label, placeholder: label, value, oninput });
}

/** A switch that goes back if `onSwitch` fails. */
export function toggle(label, checked, onSwitch, attributes = {}) {
  const onchange = async ({ target }) => {
    const wanted = target.checked;
    try {
      await onSwitch(wanted);
    } catch (error) {
      target.checked = !wanted;
      throw error;
    }
  };
  return h("label.toggle", h("input", { type: "checkbox", role: "switch", checked, onchange, ...attributes }), label);
}

/** One of a few, as chips. `options` are `[value, label]`. */
export function choice(legend, options, chosen, onChoose) {
  return h("div.chips", { role: "radiogroup", "aria-label": legend },
    options.map(([value, label]) =>
      h("label.chip",
        h("input", { type: "radio", name: legend, checked: value === chosen, onchange: () => onChoose(value) }),
        label,
      ),
    ),
  );
}

/** A list of short words: tags or aliases. Enter, a comma or leaving the field adds what is typed. */
export function draftWords(draft, path, noun) {
  const words = () => draft.get(path) ?? [];
  const shown = h("span.contents");
  const input = h("input", {
    "aria-label": `Add ${noun}`,
    placeholder: `+ ${noun}`,
    maxlength: 200,
    onblur: add,
    onkeydown(event) {
      if (event.isComposing || !["Enter", ","].includes(event.key)) return;
      event.preventDefault();
      add();
    },
  });

  function add() {
    const typed = input.value.split(",").map((word) => word.trim()).filter(Boolean);
    input.value = "";
    if (typed.length) change([...new Set([...words(), ...typed])]);
  }

  function remove(word) {
    change(words().filter((other) => other !== word));
    input.focus();
  }

  function change(list) {
    draft.set(path, list);
    draft.save();
    show();
  }

  function show() {
    const tag = (word) =>
      h("span.tag", word,
        h("button", { type: "button", "aria-label": `Remove ${noun} ${word}`, onclick: () => remove(word) }, "×"),
      );
    fill(shown, words().map(tag));
  }

  show();
  return h("div.words", shown, input);
}

function bound(draft, path) {
  return {
    value: String(draft.get(path) ?? ""),
    oninput: (event) => draft.set(path, event.target.value),
    onblur: () => draft.save(),
  };
}
