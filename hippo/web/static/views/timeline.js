// Every entry, save-state and diary, the newest first.

import { api } from "../api.js";
import { linkButton } from "../controls/buttons.js";
import { choice, searchBox, select } from "../controls/fields.js";
import { emptyState, heading, meta } from "../controls/layout.js";
import { pagedList } from "../controls/list.js";
import { dateOf, spell } from "../dates.js";
import { h, whenShown } from "../dom.js";
import { KINDS, filledFields, sourceLabel } from "../episodes.js";
import { count, projectName, scopeName } from "../words.js";

const FIELDS_SHOWN = 3;
const EXCERPT_CHARACTERS = 220;

export async function draw(page) {
  const { project, query } = page;
  const sources = api.get("/api/sources", { project }).then((it) => it.items);
  let known;
  const list = pagedList({
    async load(window) {
      const [found, listed] = await Promise.all([api.get("/api/timeline", { ...query, ...window }), sources]);
      known = listed;
      return found;
    },
    row: (record, previous) => episodeRow(page, record, previous, known),
    summary: (total) => count(total, "record"),
    empty: () => nothingFound(page),
    look: "timeline",
  });
  await list.reload();
  const filter = (name) => (value) => {
    page.note({ [name]: value });
    return list.reload();
  };
  const origins = [["", "Every source"], ...known.map(({ id, label }) => [id, label])];
  const kinds = [["", "Every kind"], ...Object.entries(KINDS).map(([kind, { name }]) => [kind, name])];
  return [
    heading(scopeName(project), "Timeline"),
    h("div.filters",
      searchBox("Search the journal", query.q, filter("q")),
      workstreamChooser(page, filter("tag")),
      select(kinds, query.kind ?? "", filter("kind"), { "aria-label": "Kind" }),
    ),
    choice("Source", origins, query.source ?? "", filter("source")),
    list.element,
  ];
}

/** There may be thousands, so the list does not wait for them. */
function workstreamChooser({ project, query }, onChoose) {
  const chooser = select([["", "Every workstream"]], query.tag ?? "", onChoose, { "aria-label": "Workstream" });
  whenShown(chooser).then(async () => {
    const { items } = await api.get("/api/workstreams", { project });
    const others = items.filter(({ tag }) => ![...chooser.options].some(({ value }) => value === tag));
    chooser.append(...others.map(({ tag }) => h("option", { value: tag }, tag)));
  });
  return chooser;
}

function nothingFound(page) {
  const { q, tag, source, kind } = page.query;
  if (q || tag || source || kind) {
    const clear = linkButton("Show everything", page.href(["timeline"]));
    return emptyState("Nothing matches", "Try fewer words or filters.", clear);
  }
  const begin = linkButton("Write today’s entry", page.href(["journal"]), "primary");
  return emptyState("No days yet", "Entries, save-states and diaries gather here as they are written.", begin);
}

function episodeRow(page, record, previous, sources) {
  const { kind, date, source, project } = record;
  const words = (page.query.q ?? "").split(/[\s"“”„]+/).filter(Boolean);
  const pattern = words.length > 0 ? new RegExp(`(${words.map(withAnyAccents).join("|")})`, "iu") : null;
  const fields = filledFields(kind, record).map(([label, text]) => [label, pattern ? text.normalize("NFD") : text]);
  const matching = pattern ? fields.filter(([, text]) => pattern.test(text)) : [];
  const shown = (matching.length ? matching : fields).slice(0, FIELDS_SHOWN);
  const tagLink = (tag) => h("a.tag", { href: page.href(["workstreams", tag]) }, tag);
  return h("li",
    h("div.when",
      date !== previous?.date && [
        h("span.number", dateOf(date).getDate()),
        h("span.label", `${spell(date, "shortMonth")} ${dateOf(date).getFullYear()}`),
      ],
    ),
    h("article.card",
      h("div.spread",
        meta(
          h("a", { href: page.href([KINDS[kind].view, date, source], { project, capture: kind === "diary" ? null : record.uid }) },
            KINDS[kind].name,
            h("span.unseen", ` of ${spell(date)}`),
          ),
          sourceLabel(sources, source),
          projectName(project),
        ),
        h("div.words", (record.tags ?? record.topics).map(tagLink)),
      ),
      h("dl.facts", shown.map(([label, text]) => [h("dt", label), h("dd", excerpt(text, pattern))])),
    ),
  );
}

/** The part of `text` around the first match, with each match marked. */
function excerpt(text, pattern) {
  const found = pattern ? text.search(pattern) : 0;
  const start = found > EXCERPT_CHARACTERS / 2 ? Math.floor(found - EXCERPT_CHARACTERS / 3) : 0;
  const end = start + EXCERPT_CHARACTERS;
  const part = `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
  return pattern ? part.split(pattern).map((piece, index) => (index % 2 ? h("mark", piece) : piece)) : part;
}

function withAnyAccents(word) {
  const letters = [...word.normalize("NFD").replace(/\p{M}/gu, "")];
  return letters.map((letter) => `${letter.replace(/[\\^$.*+?()[\]{}|]/, "\\$&")}\\p{M}*`).join("");
}
