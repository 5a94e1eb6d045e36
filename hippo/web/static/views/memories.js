// What Hippo holds besides the journal, as tabs.

import { heading } from "../controls/layout.js";
import { h, whenShown } from "../dom.js";
import { scopeName } from "../words.js";
import { alphapediaTab } from "./alphapedia.js";
import { looksTab } from "./looks.js";
import { pondTab, rulesTab } from "./pond.js";
import { replacedTab } from "./replaced.js";
import { studiesTab } from "./studies.js";
import { todosTab } from "./todos.js";

const TABS = [
  { name: undefined, title: "Notes", draw: pondTab },
  { name: "rules", title: "Rules", draw: rulesTab },
  { name: "looks", title: "Needs a look", draw: looksTab },
  { name: "studies", title: "Studies", draw: studiesTab },
  { name: "alphapedia", title: "Alphapedia", draw: alphapediaTab },
  { name: "todos", title: "Todos", draw: todosTab },
  { name: "replaced", title: "Replaced", draw: replacedTab, isGlobal: true },
];

export async function draw(page) {
  const shown = TABS.find((tab) => tab.name === page.parts[0]) ?? TABS[0];
  const link = (tab) =>
    h("a",
      { id: `tab-${tab.title}`, href: page.href(["memories", tab.name]), "aria-current": tab === shown && "page" },
      tab.title,
    );
  const tabs = h("nav.tabs", { "aria-label": "Kinds of memory" }, TABS.map(link));
  // On a phone the row slides, and the chosen tab may be past its edge.
  whenShown(tabs).then(() => (tabs.scrollLeft = tabs.children[TABS.indexOf(shown)].offsetLeft - tabs.clientWidth / 2));
  return [
    heading(scopeName(shown.isGlobal ? null : page.project), "Memories"),
    tabs,
    await shown.draw(page),
  ];
}
