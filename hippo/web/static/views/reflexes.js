// The sessions that Hippo heard, and a box to try what it would do.

import { api } from "../api.js";
import { select } from "../controls/fields.js";
import { emptyState, heading } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { h } from "../dom.js";
import { story, storyFacts, storyTitle } from "./story.js";
import { trial } from "./trial.js";

const SESSIONS_SHOWN = 15;
const TITLE_CHARACTERS = 70;

export async function draw(page) {
  let chosen = page.parts[0];
  let told = chosen && story(page, chosen);
  const chooser = select([], "", (id) => page.go(["reflexes", id]), { class: "session-chooser", "aria-label": "Session" });
  chooser.replaceChildren();
  const sessions = pagedList({
    async load(window) {
      const listed = await api.get("/api/stories", { project: page.project, ...window });
      chosen ??= listed.items[0]?.id;
      told ||= chosen && story(page, chosen);
      const option = (it) => h("option", { value: it.id, selected: it.id === chosen }, storyTitle(it).slice(0, TITLE_CHARACTERS));
      chooser.append(...listed.items.map(option));
      return listed;
    },
    row: (session) => sessionRow(page, session, chosen),
    empty: () => null,
    limit: SESSIONS_SHOWN,
    look: "picks",
  });
  await Promise.all([sessions.reload(), told]);
  return [
    heading("What came to mind, and why", "Reflexes"),
    trial(page),
    chosen
      ? h("div.split", h("nav", { "aria-label": "Sessions" }, sessions.element), chooser, await told)
      : emptyState(
          "Nothing heard yet",
          ["Run ", h("code", "hippo install"), " and talk to Claude Code. Each session appears here for 30 days."],
        ),
  ];
}

function sessionRow(page, session, chosen) {
  const { id } = session;
  return h("li",
    h("a", { id: `session-${id}`, href: page.href(["reflexes", id]), "aria-current": id === chosen },
      h("span.clamped", storyTitle(session)),
      storyFacts(session, page, { isBrief: true }),
    ),
  );
}
