// Memories: the Pond, Alphapedia and the todos, as three tabs.

import { heading } from "../controls/layout.js";
import { h } from "../dom.js";
import { scopeName } from "../words.js";
import { alphapediaTab } from "./alphapedia.js";
import { pondTab } from "./pond.js";
import { todosTab } from "./todos.js";

const TABS = [
  { name: undefined, title: "Pond", draw: pondTab },
  { name: "alphapedia", title: "Alphapedia", draw: alphapediaTab },
  { name: "todos", title: "Todos", draw: todosTab },
];

export async function memoriesView(page) {
  const shown = TABS.find((tab) => tab.name === page.parts[0]) ?? TABS[0];
  const link = (tab) =>
    h("a",
      { id: `tab-${tab.title}`, href: page.href(["memories", tab.name]), "aria-current": tab === shown && "page" },
      tab.title,
    );
  return [
    heading(scopeName(page.project), "Memories"),
    h("nav.tabs", { "aria-label": "Kinds of memory" }, TABS.map(link)),
    await shown.draw(page),
  ];
}
