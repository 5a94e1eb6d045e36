// One day's entry in its seven categories, and the diaries written that day.

import { api } from "../api.js";
import { button } from "../controls/buttons.js";
import { draftText } from "../controls/fields.js";
import { facts, meta } from "../controls/layout.js";
import { removalOf, reportPurge } from "../controls/overlays.js";
import { spell } from "../dates.js";
import { h } from "../dom.js";
import { CATEGORIES, filledFields, sourceLabel } from "../episodes.js";
import { projectName } from "../words.js";
import { dayIn, openDay } from "./day.js";

export async function draw(page) {
  const [{ draft, sources, top, bottom }, diaries] = await Promise.all([
    openDay(page, "entry"),
    api.get("/api/diaries", { project: page.project, date: dayIn(page), limit: 1000 }),
  ]);
  return [
    top,
    h("div.categories", CATEGORIES.map((category) => categoryCard(draft, category))),
    bottom,
    h("section.stack",
      h("h2.rule", "The day’s diaries"),
      diaries.items.map((diary) => diaryCard(page, diary, sources)),
      diaries.total === 0 &&
        h("p.hint", "None on this day. A diary is written at a compaction, or when you type /diary."),
    ),
  ];
}

function categoryCard(draft, { path, symbol, label, hint }) {
  return h("label.card.category",
    h("span.title", h("span.symbol", { "aria-hidden": true }, `${symbol}\ufe0e`), label),
    draftText(draft, path, { placeholder: hint, "aria-label": label }),
  );
}

function diaryCard(page, diary, sources) {
  async function remove() {
    const removal = await removalOf("diary");
    if (!removal) return;
    const { erasure } = await api.delete(`/api/episodes/${diary.uid}`, removal);
    await page.refresh();
    reportPurge("the diary", erasure);
  }
  return h("article.card.diary",
    h("div.spread",
      meta(
        h("b", spell(diary.timestamp, "time")),
        sourceLabel(sources, diary.source),
        projectName(diary.project),
        diary.auto_generated && "written automatically",
        diary.topics.join(", "),
      ),
      button("Delete", remove, "quiet danger"),
    ),
    h("p.prose", diary.diary),
    facts(filledFields("diary", { ...diary, diary: "" })),
  );
}
