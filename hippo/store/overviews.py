"""The store seen from above: what is new, and the journal's calendar, sources, workstreams and scores."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from hippo.store.episodes import MATCHING, NEWEST_FIRST, Filter
from hippo.store.memories import IS_NOTE, LIVE, MEMORY, NOT_INSTRUCTION
from hippo.store.records import Entry, Memory, Page, Scope, in_scope, memory_in
from hippo.store.table import Queries

RECENT_DAYS = 90


@dataclass(frozen=True, slots=True)
class DayContent:
    date: date
    source: str
    project: str | None
    entry: bool
    save_state: bool
    diaries: int


@dataclass(frozen=True, slots=True)
class SourceCounts:
    id: str
    entries: int = 0
    save_states: int = 0
    diaries: int = 0


@dataclass(frozen=True, slots=True)
class Workstream:
    tag: str
    episodes: int
    days: int
    first: date
    last: date
    recent: list[date]


@dataclass(frozen=True, slots=True)
class Activity:
    date: date
    count: int


@dataclass(frozen=True, slots=True)
class ShockScore:
    date: date
    source: str
    project: str | None
    score: float


@dataclass(frozen=True, slots=True)
class Learnt:
    """A note or an entry, and when it was last written."""

    at: datetime
    memory: Memory | None = None
    entry: Entry | None = None


class Overviews(Queries):
    async def lately(self, scope: Scope, limit: int) -> Page[Learnt]:
        """The newest first. A correction keeps its note's date, but is new here."""
        notes = f"hippo.memories WHERE {LIVE} AND {IS_NOTE} AND {in_scope(1)} AND {NOT_INSTRUCTION}"
        entries = f"hippo.entries WHERE {in_scope(1)}"
        sql = f"SELECT {MEMORY}, stored_at FROM {notes} ORDER BY id DESC LIMIT $3"
        rows = await self._db.rows(sql, *scope.seen, limit)
        latest = await self._db.page(Entry, entries, "updated_at DESC", *scope.seen, limit=limit, offset=0)
        learnt = [Learnt(row["stored_at"], memory=memory_in(row)) for row in rows]
        learnt += [Learnt(entry.updated_at, entry=entry) for entry in latest.items]
        learnt.sort(key=lambda item: item.at, reverse=True)
        note_count = await self._db.value(f"SELECT count(*) FROM {notes}", *scope.seen)
        return Page(learnt[:limit], note_count + latest.total)

    async def calendar(self, which: Filter) -> list[DayContent]:
        sql = f"""SELECT day AS date, source, project, bool_or(kind = 'entry') AS entry,
                         bool_or(kind = 'save_state') AS save_state,
                         count(*) FILTER (WHERE kind = 'diary') AS diaries
                  FROM hippo.episodes WHERE {MATCHING} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"""
        return await self._db.all(DayContent, sql, *which.arguments)

    async def sources(self, which: Filter) -> list[SourceCounts]:
        sql = f"""SELECT source AS id, count(*) FILTER (WHERE kind = 'entry') AS entries,
                         count(*) FILTER (WHERE kind = 'save_state') AS save_states,
                         count(*) FILTER (WHERE kind = 'diary') AS diaries
                  FROM hippo.episodes WHERE {MATCHING} GROUP BY 1 ORDER BY 1"""
        return await self._db.all(SourceCounts, sql, *which.arguments)

    async def workstreams(self, which: Filter) -> list[Workstream]:
        sql = f"""SELECT tag, sum(held)::int AS episodes, count(*) AS days,
                         min(day) AS first, max(day) AS last,
                         array_agg(day ORDER BY day) FILTER (WHERE day > latest - {RECENT_DAYS}) AS recent
                  FROM (SELECT tag, day, count(*) AS held, max(day) OVER (PARTITION BY tag) AS latest
                        FROM hippo.episodes, unnest(tags) AS tag WHERE {MATCHING} GROUP BY 1, 2) AS tagged
                  GROUP BY tag ORDER BY last DESC, tag"""
        return await self._db.all(Workstream, sql, *which.arguments)

    async def activity(self, which: Filter) -> list[Activity]:
        sql = f"SELECT day AS date, count(*) FROM hippo.episodes WHERE {MATCHING} GROUP BY 1 ORDER BY 1"
        return await self._db.all(Activity, sql, *which.arguments)

    async def shock_scores(self, which: Filter) -> list[ShockScore]:
        sql = f"""SELECT day AS date, source, project, score
                  FROM hippo.episodes, jsonb_extract_path(body, 'metrics', 'shockScore') AS score
                  WHERE {MATCHING} AND kind = 'save_state' AND jsonb_typeof(score) = 'number'
                  ORDER BY day, updated_at"""
        return await self._db.all(ShockScore, sql, *which.arguments)

    async def decisions(self, which: Filter, limit: int | None = None) -> list[dict[str, Any]]:
        """The `decisions` field and the tags of each episode that has any, the newest first."""
        sql = f"""SELECT uid, day, source, project, body -> 'decisions' AS decisions,
                         body -> CASE kind WHEN 'diary' THEN 'topics' ELSE 'tags' END AS tags
                  FROM hippo.episodes WHERE {MATCHING} AND body -> 'decisions' NOT IN ('[]', '""')
                  ORDER BY {NEWEST_FIRST} LIMIT $9"""
        return [dict(row) for row in await self._db.rows(sql, *which.arguments, limit)]
