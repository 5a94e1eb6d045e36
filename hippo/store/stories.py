"""The trace as people read it: sessions by their first request, their steps, and what surfaced in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from hippo.store.memories import LIVE
from hippo.store.records import Page, Scope, in_scope
from hippo.store.table import Queries

Order = Literal["latest", "most"]

# As the trace's partial index spells it.
SPOKE = """verdicts @> '[{"outcome": "said"}]'"""
ORDERS: dict[Order, str] = {"latest": "step DESC, memory_id", "most": "times DESC, step DESC, memory_id"}


@dataclass(frozen=True, slots=True)
class Story:
    id: str
    project: str | None
    title: str
    """The session's first request. Empty if it made none."""
    started_at: datetime
    last_heard_at: datetime
    hooks: int
    prompts: int
    surfaced: int
    """How many memories and entries came to mind."""


@dataclass(frozen=True, slots=True)
class Step:
    id: int
    at: datetime
    event: str
    agent: str | None
    """The subagent that it happened in."""
    heard: str
    milliseconds: float
    verdicts: list[dict[str, Any]]
    context: str
    """What the model read at a session's start. Any purge empties it."""


@dataclass(frozen=True, slots=True)
class Surfacing:
    """How often a memory surfaced while the trace lasts, and the last time that it did."""

    memory_id: int
    times: int
    at: datetime
    session_id: str
    step: int
    event: str
    heard: str
    reason: str


class Stories(Queries):
    async def page(self, scope: Scope, *, limit: int, offset: int) -> Page[Story]:
        """The one heard last comes first."""
        recent = f"""SELECT session_id, max(id) AS latest FROM hippo.trace WHERE {in_scope(1)}
                     GROUP BY 1 ORDER BY 2 DESC LIMIT $3 OFFSET $4"""
        stories = await self._db.all(Story, _stories_of(recent), *scope.seen, limit, offset)
        count = f"SELECT count(*) FROM (SELECT FROM hippo.trace WHERE {in_scope(1)} GROUP BY session_id) AS s"
        return Page(stories, await self._db.value(count, *scope.seen))

    async def find(self, session_id: str) -> Story | None:
        only = "SELECT session_id, id AS latest FROM hippo.trace WHERE session_id = $1 LIMIT 1"
        return await self._db.one(Story, _stories_of(only), session_id)

    async def steps(self, session_id: str, **window: int) -> Page[Step]:
        return await self._db.page(Step, "hippo.trace WHERE session_id = $1", "id", session_id, **window)

    async def surfacings(
        self, scope: Scope, order: Order, ids: Sequence[int], **window: int
    ) -> Page[Surfacing]:
        """Of the live memories that surfaced in this scope's sessions: all, or those among `ids`."""
        source = f"""(
          SELECT memory_id, times, step, at, session_id, event, heard, reason FROM (
            SELECT split_part(key, ':', 2)::bigint AS memory_id, count(*) AS times, max(id) AS step,
                   (array_agg(reason ORDER BY id DESC))[1] AS reason
            FROM hippo.trace, jsonb_to_recordset(verdicts) AS verdict(outcome text, key text, reason text)
            WHERE {SPOKE} AND {in_scope(1)} AND outcome = 'said'
              AND key ~ '^(memory|pause):[0-9]{{1,18}}(:|$)'
            GROUP BY 1) AS said JOIN hippo.trace ON id = step
          WHERE (cardinality($3::bigint[]) = 0 OR memory_id = ANY($3)) AND EXISTS (
            SELECT FROM hippo.memories WHERE id = memory_id AND {LIVE})
        ) AS surfacings"""
        return await self._db.page(Surfacing, source, ORDERS[order], *scope.seen, ids, **window)


def _stories_of(sessions: str) -> str:
    return f"""SELECT session_id AS id, project, COALESCE(title, '') AS title, started_at, last_heard_at,
                      hooks, prompts, surfaced
               FROM ({sessions}) AS chosen,
               LATERAL (
                 SELECT max(project) AS project, min(at) AS started_at, max(at) AS last_heard_at,
                        count(*) AS hooks, count(*) FILTER (WHERE event = 'prompt') AS prompts,
                        (array_agg(heard ORDER BY id)
                         FILTER (WHERE event = 'prompt' AND heard <> ''))[1] AS title
                 FROM hippo.trace WHERE session_id = chosen.session_id) AS heard,
               LATERAL (
                 SELECT count(*) AS surfaced
                 FROM hippo.trace, jsonb_to_recordset(verdicts) AS verdict(outcome text, key text)
                 WHERE session_id = chosen.session_id AND {SPOKE}
                   AND outcome = 'said' AND key ~ '^(memory|pause|entry):') AS said
               ORDER BY latest DESC"""
