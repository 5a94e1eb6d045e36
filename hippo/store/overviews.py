"""The journal seen from above: its calendar, sources, workstreams, decisions and shock scores."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from hippo.store.database import Database
from hippo.store.episodes import MATCHING, NEWEST_FIRST, Filter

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


class Overviews:
    def __init__(self, db: Database) -> None:
        self._db = db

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
