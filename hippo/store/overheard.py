"""The kept turns of past sessions, which are memories, and the records that each was made from.

By the triggers of migration 0004, what is made from a memory is forgotten, restored and purged with it. So is
any session state that lists the memory's uid under `made_from`. `Purges.erase` does the same for the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from hippo.store.followed import MEMORY_FILE
from hippo.store.matching import pattern_of, unaccented
from hippo.store.memories import IS_NOTE, LIVE, MEMORY, NEWEST_FIRST, MemoryQueries
from hippo.store.records import SESSION, Memory, Scope

MOST_IN_PLAY = 300
MOST_TURNS = 200
LIVE_TURN = f"source = '{SESSION}' AND {LIVE}"
# What came from a file or a study meanwhile was not written in this session.
_BY_SESSION = f"""(session_id = $1 OR session_id IS NULL
                   AND COALESCE(source, '') NOT IN ('{MEMORY_FILE}', 'instructions', 'study'))"""


@dataclass(frozen=True, slots=True)
class Line:
    """A todo, a note, or one line of an entry."""

    uid: UUID
    key: str
    text: str
    created_at: datetime


class PastSessions(MemoryQueries):
    async def turns(self, session_id: str | None, project: str | None) -> list[Memory]:
        """What was kept of a session in one project, in order."""
        condition = f"""{LIVE_TURN} AND session_id = $1 AND project IS NOT DISTINCT FROM $2
                        ORDER BY {NEWEST_FIRST} LIMIT 5 * {MOST_TURNS}"""
        return (await self._where(condition, session_id, project))[::-1]

    async def session_of(self, memory_id: int, scope: Scope) -> list[Memory]:
        """The same for the session that this memory is a turn of. Empty if it is none."""
        turn = await self._first(f"{LIVE_TURN} AND id = $1", memory_id)
        if turn is None or not scope.sees(turn.project):
            return []
        return await self.turns(turn.session_id, turn.project) or [turn]

    async def latest(self, project: str | None, branch: str | None) -> list[Memory]:
        """The project's last turns and that branch's, the newest first."""
        here = f"SELECT {MEMORY} FROM hippo.memories WHERE {LIVE_TURN} AND NOT quiet AND project = $1"
        order = f"ORDER BY {NEWEST_FIRST}"
        sql = f"""({here} {order} LIMIT {MOST_TURNS})
                  UNION ({here} AND written_on = $2 {order} LIMIT 10) {order}"""
        return await self._db.all(Memory, sql, project, branch)

    async def holding(self, stems: Sequence[str], least: int, project: str | None) -> list[Memory]:
        """The turns that hold at least so many of these, in any project if that is None."""
        held = f"SELECT count(*) FROM unnest($1::text[]) AS stem WHERE {unaccented('text')} ~ stem"
        condition = f"source = '{SESSION}' AND ($3::text IS NULL OR project = $3) AND ({held}) >= $2"
        return await self._where(condition, [pattern_of(stem) for stem in stems], least, project)

    async def note_heard(self, turn: Memory) -> None:
        """So that an import of its transcript leaves this turn out, even after it was purged."""
        sql = "INSERT INTO hippo.heard_turns VALUES (md5($1 || $2)::uuid) ON CONFLICT DO NOTHING"
        await self._db.rows(sql, turn.session_id, turn.text)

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
