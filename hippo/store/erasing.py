"""What a purge takes along, by provenance, and what it must leave: the same words in other records."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from hippo.store.database import Database

SOUGHT_CHARACTERS = 60
# A word or two is found everywhere, and tells nothing.
SHORTEST_SOUGHT = 8
MOST_SOUGHT = 50
MOST_NAMED = 50


@dataclass(frozen=True, slots=True)
class Erasure:
    removed: dict[str, int]
    """How many rows of each sort were made from the record, and went with it."""
    still_held_by: list[str]
    """The records that hold its words but were not made from it."""


async def erase_earlier_texts(db: Database, subject: UUID) -> None:
    """Its revisions, and what an import kept in order to be undone."""
    await db.rows(
        """WITH ledger AS (DELETE FROM hippo.import_changes
                           WHERE key = $1::uuid::text AND (before IS NOT NULL OR type <> 'memory'))
           DELETE FROM hippo.revisions WHERE subject = $1""",
        subject,
    )


async def dependants(db: Database, uids: Sequence[UUID]) -> tuple[list[int], int]:
    """The kept turns and diary rows that were made from these records, and the count of their revisions."""
    [(made, revisions)] = await db.rows(
        """SELECT ARRAY(SELECT id FROM hippo.memories WHERE extra -> 'made_from' ?| $1::uuid[]::text[]),
                  (SELECT count(*) FROM hippo.revisions WHERE subject = ANY($1))""",
        uids,
    )
    return made, revisions


async def erase_made_from(db: Database, uids: Sequence[UUID]) -> None:
    """For a memory, a trigger does this."""
    await db.rows(
        """WITH state AS (DELETE FROM hippo.session_state WHERE value -> 'made_from' ?| $1::uuid[]::text[]),
                made AS (DELETE FROM hippo.memories WHERE extra -> 'made_from' ?| $1::uuid[]::text[]
                         RETURNING episode_id),
                diaries AS (DELETE FROM hippo.episodes WHERE id IN (TABLE made) RETURNING uid)
           DELETE FROM hippo.revisions WHERE subject IN (TABLE diaries)""",
        uids,
    )


def openings_of(texts: Sequence[str]) -> list[str]:
    lines = (
        " ".join(line.split())[:SOUGHT_CHARACTERS].rstrip(".") for it in texts for line in it.split("\n")
    )
    return list(dict.fromkeys(line for line in lines if len(line) >= SHORTEST_SOUGHT))[:MOST_SOUGHT]


async def holders(db: Database, texts: Sequence[str]) -> list[str]:
    """In words for the user: whatever holds the opening of a line of these texts."""
    openings = openings_of(texts)
    sought = list({*openings, *(json.dumps(it, ensure_ascii=False)[1:-1] for it in openings)})
    rows = await db.rows(
        f"""SELECT DISTINCT name FROM (
              SELECT 'memory m' || id AS name, text FROM hippo.memories WHERE episode_id IS NULL
              UNION ALL SELECT 'entry ' || name, body FROM hippo.entries
              UNION ALL SELECT 'todo ' || id, text FROM hippo.todos
              UNION ALL SELECT replace(kind, '_', '-') || ' of ' || day, body::text FROM hippo.episodes
              UNION ALL SELECT 'revision ' || id, body::text FROM hippo.revisions
              UNION ALL SELECT 'the trace of session ' || session_id, heard || ' ' || context FROM hippo.trace
              UNION ALL SELECT 'the state of session ' || session_id, value::text FROM hippo.session_state
            ) AS held, unnest($1::text[]) AS words
            WHERE strpos(lower(text), lower(words)) > 0 ORDER BY name LIMIT {MOST_NAMED}""",
        sought,
    )
    return [name for (name,) in rows]
