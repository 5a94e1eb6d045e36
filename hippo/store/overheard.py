"""Which records a session's turn was made from.

By the triggers of migration 0004, what is made from a memory is forgotten, restored and purged with it. So is
any session state that lists the memory's uid under `made_from`. `Purges.erase` does the same for the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from hippo.store.memories import IS_NOTE, MemoryQueries
from hippo.store.records import Memory

CLAUDE_MEMORY = "claude-memory"
MOST_IN_PLAY = 300

# What came from a file or a study meanwhile was not written in this session.
_BY_SESSION = f"""(session_id = $1 OR session_id IS NULL
                   AND COALESCE(source, '') NOT IN ('{CLAUDE_MEMORY}', 'instructions', 'study'))"""


@dataclass(frozen=True, slots=True)
class Line:
    """A todo, a note, or one line of an entry."""

    uid: UUID
    key: str
    text: str
    created_at: datetime


class Provenance(MemoryQueries):
    async def stored_since(self, session_id: str, project: str | None, since: datetime) -> list[Memory]:
        """The notes that this session may have stored, by any path."""
        # Ordered by id alone, Postgres comes to walk the whole table in the hope of reaching the limit soon.
        condition = f"""stored_at > $3 AND (project = $2 OR project IS NULL) AND {_BY_SESSION} AND {IS_NOTE}
                        ORDER BY stored_at DESC, id DESC LIMIT {MOST_IN_PLAY}"""
        return await self._where(condition, session_id, project, since)

    async def met_by(self, session_id: str) -> list[str]:
        """The keys of the memories that a session was told, and of the notes that it made."""
        sql = f"""SELECT substr(key, 6) FROM hippo.session_state
                  WHERE session_id = $1 AND key ~ '^said:memory:[0-9]{{1,18}}$'
                  UNION SELECT 'memory:' || id FROM hippo.memories WHERE session_id = $1 AND {IS_NOTE}"""
        return await self._db.column(sql, session_id)

    async def lines_of(self, keys: Sequence[str]) -> list[Line]:
        """Those of the records with these keys."""
        sql = f"""SELECT uid, 'todo:' || id AS key, text, created_at FROM hippo.todos WHERE id = ANY($1)
                  UNION ALL SELECT uid, 'memory:' || id, text, created_at FROM hippo.memories
                  WHERE id = ANY($3) AND {IS_NOTE}
                  UNION ALL SELECT uid, 'entry:' || id, line, created_at
                  FROM hippo.entries, string_to_table(body, E'\\n') AS line
                  WHERE id = ANY($2) AND line <> '' LIMIT {MOST_IN_PLAY}"""
        ids: dict[str, list[int]] = {"todo": [], "entry": [], "memory": []}
        for key in keys:
            sort, _, number = key.partition(":")
            ids[sort].append(int(number))
        return await self._db.all(Line, sql, *ids.values())

    async def link(self, memory_ids: Sequence[int], uids: Sequence[str]) -> None:
        """If one of them is forgotten already, so are these."""
        if not (memory_ids and uids):
            return
        await self._db.rows(
            """UPDATE hippo.memories SET
                 extra = extra || jsonb_build_object('made_from', ARRAY(
                   SELECT jsonb_array_elements_text(COALESCE(extra -> 'made_from', '[]'))
                   UNION SELECT unnest($2::text[]))),
                 forgotten_at = COALESCE(forgotten_at, (
                   SELECT min(forgotten_at) FROM hippo.memories WHERE uid = ANY($2::text[]::uuid[])))
               WHERE id = ANY($1) AND NOT COALESCE(extra -> 'made_from', '[]') ?& $2::text[]""",
            *(memory_ids, uids),
        )
