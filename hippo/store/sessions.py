"""Session state and the trace: the only things that age out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from hippo.store.matching import holds_all, pattern_of
from hippo.store.records import Page, fields_of
from hippo.store.table import Queries
from hippo.text import storable_json

Outcome = Literal["said", "held", "dropped", "silent", "acted", "failed"]
# Between a session's id and a subagent's, in the id that the subagent's state is kept under.
SUBAGENT = " subagent "


@dataclass(frozen=True, slots=True)
class Verdict:
    """What became of one proposal, or why a listener made none."""

    listener: str
    outcome: Outcome
    reason: str
    key: str | None = None
    score: float | None = None
    text: str | None = None


@dataclass(frozen=True, slots=True)
class Hearing:
    """One hook, as the trace records it."""

    at: datetime
    event: str
    project: str | None
    heard: str
    milliseconds: float
    verdicts: list[Verdict]
    about: Sequence[str] = ()
    """The keys of the records that it was made from or quotes."""
    context: str = ""
    """What the model was given at a session's start."""


@dataclass(frozen=True, slots=True)
class Heard:
    id: int
    at: datetime
    heard: str
    about: list[str]
    has_acted: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class TraceItem(Verdict):
    hook: int
    at: datetime
    event: str
    heard: str
    milliseconds: float


# Losing a moment of this to a Postgres crash costs a repeat at worst. Waiting for the disk costs every time.
_NO_FSYNC = "set_config('synchronous_commit', 'off', TRUE)"


def _row(hearing: Hearing) -> dict[str, Any]:
    return fields_of(hearing) | {"verdicts": list(map(fields_of, hearing.verdicts))}


class Sessions(Queries):
    async def state(self, session_id: str) -> dict[str, Any]:
        sql = "SELECT key, value FROM hippo.session_state WHERE session_id = $1"
        return dict(map(tuple, await self._db.rows(sql, session_id)))

    async def claim(self, session_id: str, keys: Sequence[str], value: object) -> set[str]:
        """The keys that nobody held. Of any number of concurrent callers, one wins each."""
        won = await self._db.column(
            f"""INSERT INTO hippo.session_state (session_id, key, value)
                SELECT $1, key, $3 FROM unnest($2::text[]) AS key ORDER BY key
                ON CONFLICT DO NOTHING RETURNING key, {_NO_FSYNC}""",
            *(session_id, keys, value),
        )
        return set(won)

    async def save(
        self,
        session_id: str,
        changed: Mapping[str, Any],
        removed: Sequence[str],
        hearing: Hearing | None = None,
    ) -> None:
        """Write a hook's state and its trace in one statement."""
        await self._db.rows(
            f"""WITH changed AS (
                  INSERT INTO hippo.session_state (session_id, key, value)
                  SELECT $1, key, value FROM jsonb_each($2)
                  ON CONFLICT (session_id, key) DO UPDATE SET value = EXCLUDED.value, updated_at = NOW()),
                removed AS (DELETE FROM hippo.session_state WHERE session_id = $1 AND key = ANY($3)),
                traced AS (
                  INSERT INTO hippo.trace
                    (session_id, agent, at, event, project, heard, milliseconds, verdicts, about, context)
                  SELECT split_part($1, '{SUBAGENT}', 1), NULLIF(split_part($1, '{SUBAGENT}', 2), ''),
                         at, event, project, heard, milliseconds, verdicts, about, context
                  FROM jsonb_populate_recordset(NULL::hippo.trace, $4))
                SELECT {_NO_FSYNC}""",
            session_id,
            storable_json(changed),
            removed,
            [storable_json(_row(hearing))] if hearing else [],
        )

    async def put(self, session_id: str, key: str, value: object) -> None:
        """Unlike the others, it leaves the transaction that it is part of to wait for the disk."""
        sql = "INSERT INTO hippo.session_state (session_id, key, value) VALUES ($1, $2, $3)"
        await self._db.rows(sql, session_id, key, value)

    async def extend(self, session_id: str, key: str, items: Sequence[str], most: int) -> None:
        """Add to a list in the state, of which the last `most` stay. Concurrent callers lose nothing."""
        await self._db.rows(
            f"""INSERT INTO hippo.session_state AS held (session_id, key, value) VALUES ($1, $2, $3)
                ON CONFLICT (session_id, key) DO UPDATE SET updated_at = NOW(), value =
                  jsonb_path_query_array((held.value - $4::text[]) || EXCLUDED.value,
                                         '$[last - {most - 1} to last]')
                RETURNING {_NO_FSYNC}""",
            *(session_id, key, items[-most:], items),
        )

    async def last_utterances(self, session_id: str, count: int) -> list[Heard]:
        """The newest first."""
        return await self._db.all(
            Heard,
            """SELECT id, at, heard, about, verdicts @> '[{"outcome": "acted"}]' AS has_acted FROM hippo.trace
               WHERE session_id = $1 AND event IN ('prompt', 'reply', 'subagent_stop') AND heard <> ''
               ORDER BY id DESC LIMIT $2""",
            *(session_id, count),
        )

    async def unhear_last_turn(self, session_id: str) -> None:
        await self._db.rows(
            """DELETE FROM hippo.trace WHERE session_id = $1
               AND id >= (SELECT max(id) FROM hippo.trace WHERE session_id = $1 AND event = 'prompt')""",
            session_id,
        )

    async def prompts_holding(self, words: str, project: str | None, limit: int) -> list[str]:
        """The openings of the last day's prompts, the newest first. With no project, any prompt counts."""
        sql = f"""SELECT heard FROM hippo.trace WHERE event = 'prompt' AND at > NOW() - INTERVAL '1 day'
                  AND ($1::text IS NULL OR project = $1) AND {holds_all("heard", 2)}
                  ORDER BY id DESC LIMIT $3"""
        return await self._db.column(sql, project, [pattern_of(words)], limit)

    async def attribute(self, row_id: int, keys: Sequence[str]) -> None:
        sql = f"UPDATE hippo.trace SET about = about || $2::text[] WHERE id = $1 RETURNING {_NO_FSYNC}"
        await self._db.rows(sql, row_id, keys)

    async def erase(self, keys: Sequence[str]) -> tuple[int, int]:
        """Remove what was made from these records, or quotes them. Returns how many trace and state rows."""
        [(trace, state)] = await self._db.rows(
            """WITH trace AS (DELETE FROM hippo.trace WHERE about && $1::text[] RETURNING 1),
               state AS (
                 DELETE FROM hippo.session_state WHERE value->'about' ?| $1
                   OR key ~ '^(said|held):' AND split_part(substr(key, 6), '@', 1) = ANY($1)
                 RETURNING 1),
               notices AS (DELETE FROM hippo.notices WHERE about && $1::text[])
               SELECT (SELECT count(*) FROM trace), (SELECT count(*) FROM state)""",
            keys,
        )
        # A briefing quotes more records than it names, and a silence may say what it nearly matched.
        await self._db.rows(
            """UPDATE hippo.trace SET context = '', verdicts = (
                 SELECT jsonb_agg(CASE WHEN it->>'key' = ANY($1) THEN it || $2 ELSE it END ORDER BY place)
                 FROM jsonb_array_elements(verdicts) WITH ORDINALITY AS verdict(it, place))
               WHERE context <> '' OR EXISTS (
                 SELECT FROM jsonb_array_elements(verdicts) AS it WHERE it->>'key' = ANY($1))""",
            keys,
            {"key": None, "score": None, "reason": "what came closest has been purged"},
        )
        return trace, state

    async def reset(self, session_id: str) -> None:
        sql = "DELETE FROM hippo.session_state WHERE session_id = $1 OR starts_with(session_id, $1 || $2)"
        await self._db.rows(sql, session_id, SUBAGENT)

    async def trace(self, session_id: str, **window: int) -> Page[TraceItem]:
        """The newest hook first."""
        source = f"{_TRACE_ITEMS} WHERE session_id = $1"
        return await self._db.page(TraceItem, source, "hook DESC, place", session_id, **window)

    async def last_prompt(self, project: str | None) -> Page[TraceItem]:
        """With the pauses since, and what subagents were given as they began."""
        here = "($1::text IS NULL OR project = $1)"
        source = f"""{_TRACE_ITEMS} WHERE hook = ANY(ARRAY(
            WITH prompt AS (SELECT max(id) AS id FROM hippo.trace WHERE event = 'prompt' AND {here})
            TABLE prompt UNION ALL
            SELECT id FROM hippo.trace WHERE id > COALESCE((TABLE prompt), 0) AND {here}
              AND event IN ('before_tool', 'subagent_start') AND verdicts @> '[{{"outcome": "said"}}]'))"""
        return await self._db.page(TraceItem, source, "hook, place", project, limit=1000, offset=0)

    async def last_heard(
        self, project: str | None, other_than: str, near: datetime, within: timedelta
    ) -> str | None:
        """The session of this project that was talking nearest to that time."""
        found: str | None = await self._db.value(
            """SELECT session_id FROM hippo.trace
               WHERE project IS NOT DISTINCT FROM $1 AND session_id <> $2 AND event <> 'session_end'
                 AND at BETWEEN $3::timestamptz - $4::interval AND $3::timestamptz + $4::interval
               ORDER BY abs(extract(epoch FROM at - $3)) LIMIT 1""",
            *(project, other_than, near, within),
        )
        return found

    async def at_work_in(self, project: str | None) -> str | None:
        """The session that was heard last, if its turn is still running. With no project, any counts."""
        found: str | None = await self._db.value(
            """SELECT session_id FROM (
                 SELECT session_id, event, at FROM hippo.trace WHERE $1::text IS NULL OR project = $1
                 ORDER BY id DESC LIMIT 1) AS latest
               WHERE event NOT IN ('reply', 'session_end') AND at > NOW() - INTERVAL '1 hour'""",
            project,
        )
        return found

    async def recent_milliseconds(self, count: int) -> list[float]:
        sql = "SELECT milliseconds FROM hippo.trace WHERE event = 'prompt' ORDER BY id DESC LIMIT $1"
        return await self._db.column(sql, count)

    async def age_out(self, idle: timedelta) -> None:
        await self._db.rows(
            """WITH idle AS (
                 SELECT session_id FROM (SELECT session_id, updated_at AS at FROM hippo.session_state
                                         UNION ALL SELECT session_id, at FROM hippo.trace) AS activity
                 GROUP BY session_id HAVING max(at) < NOW() - $1::interval),
               state AS (DELETE FROM hippo.session_state WHERE session_id IN (TABLE idle))
               DELETE FROM hippo.trace WHERE session_id IN (TABLE idle)""",
            idle,
        )


_TRACE_ITEMS = """(
  SELECT id AS hook, session_id, at, event, heard, milliseconds, verdict.*
  FROM hippo.trace, ROWS FROM (jsonb_to_recordset(verdicts) AS
    (listener text, outcome text, reason text, key text, score float8, text text))
    WITH ORDINALITY AS verdict(listener, outcome, reason, key, score, text, place)) AS items"""
