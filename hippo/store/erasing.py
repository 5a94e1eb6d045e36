"""What a purge takes along, by provenance, and what it must leave: the same words in other records."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from hippo.store.matching import pattern_of, unaccented
from hippo.store.table import Queries

SOUGHT_CHARACTERS = 60
# A word or two is found everywhere, and tells nothing.
SHORTEST_SOUGHT = 8
MOST_SOUGHT = 50
MOST_NAMED = 50
MADE_FROM = "-> 'made_from' ?| $1::uuid[]::text[]"
RECORDS = ("memories", "entries", "episodes", "todos")
STILL_GONE = " AND ".join(f"NOT EXISTS (SELECT FROM hippo.{table} WHERE uid = it.uid)" for table in RECORDS)


@dataclass(frozen=True, slots=True)
class Erasure:
    removed: dict[str, int]
    """How many rows of each sort were made from the record, and went with it."""
    still_held_by: list[str]
    """The records that hold its words but were not made from it."""


def openings_of(texts: Sequence[str]) -> list[str]:
    lines = (" ".join(line.split())[:SOUGHT_CHARACTERS].rstrip(".") for line in "\n".join(texts).split("\n"))
    return list(dict.fromkeys(line for line in lines if len(line) >= SHORTEST_SOUGHT))[:MOST_SOUGHT]


class Purges(Queries):
    async def marked(self, among: Sequence[UUID] | None = None) -> dict[UUID, datetime]:
        """When each was purged. One that the user has brought back since does not count."""
        sql = f"SELECT * FROM hippo.purged AS it WHERE ($1::uuid[] IS NULL OR uid = ANY($1)) AND {STILL_GONE}"
        return {row["uid"]: row["purged_at"] for row in await self._db.rows(sql, among)}

    async def dependants(self, uids: Sequence[UUID]) -> list[int]:
        """The ids of the memories that were made from these records."""
        return await self._db.column(f"SELECT id FROM hippo.memories WHERE extra {MADE_FROM}", uids)

    async def erase(self, uids: Sequence[UUID]) -> int:
        """These records and what was made from them go, and stay out of every backup.

        So do their revisions, which are counted, and what an import kept of them in order to be undone.
        """
        revisions = await self._db.column(
            f"""WITH made AS (SELECT uid, episode_id FROM hippo.memories WHERE extra {MADE_FROM}),
                marks AS (
                  INSERT INTO hippo.purged (uid) SELECT unnest($1::uuid[]) UNION SELECT uid FROM made
                  UNION SELECT uid FROM hippo.episodes WHERE id IN (SELECT episode_id FROM made)
                  ON CONFLICT (uid) DO UPDATE SET purged_at = NOW()),
                ledger AS (DELETE FROM hippo.import_changes
                           WHERE key = ANY($1::uuid[]::text[]) AND (before IS NOT NULL OR type <> 'memory'))
                DELETE FROM hippo.revisions WHERE subject = ANY($1) RETURNING id""",
            uids,
        )
        for table in RECORDS:
            await self._db.rows(f"DELETE FROM hippo.{table} WHERE uid = ANY($1)", uids)
        await self._db.rows(
            f"""WITH state AS (DELETE FROM hippo.session_state WHERE value {MADE_FROM}),
                     made AS (DELETE FROM hippo.memories WHERE extra {MADE_FROM} RETURNING episode_id),
                     diaries AS (DELETE FROM hippo.episodes WHERE id IN (TABLE made) RETURNING uid)
                DELETE FROM hippo.revisions WHERE subject IN (TABLE diaries)""",
            uids,
        )
        return len(revisions)

    async def holders(self, texts: Sequence[str]) -> list[str]:
        """In words for the user: whatever holds the opening of a line of these texts."""
        openings = openings_of(texts)
        sought = {*openings, *(json.dumps(opening, ensure_ascii=False)[1:-1] for opening in openings)}
        return await self._db.column(
            f"""SELECT DISTINCT name FROM (
                  SELECT 'memory m' || id AS name, concat_ws(' ', text, quote) AS text FROM hippo.memories
                  WHERE episode_id IS NULL
                  UNION ALL SELECT 'entry ' || name, body FROM hippo.entries
                  UNION ALL SELECT 'todo ' || id, text FROM hippo.todos
                  UNION ALL SELECT replace(kind, '_', '-') || ' of ' || day, body::text FROM hippo.episodes
                  UNION ALL SELECT 'revision ' || id, body::text FROM hippo.revisions
                  UNION ALL SELECT 'the trace of session ' || session_id, heard || ' ' || context
                            FROM hippo.trace
                  UNION ALL SELECT 'the state of session ' || session_id, value::text FROM hippo.session_state
                ) AS held
                WHERE $1 <> '' AND {unaccented("text")} ~ $1 ORDER BY name LIMIT {MOST_NAMED}""",
            "|".join(map(pattern_of, sought)),
        )
