"""The kept turns of past sessions. Each is a memory whose source is "session"."""

from collections.abc import Sequence

from hippo.store.database import Database
from hippo.store.matching import pattern_of, unaccented
from hippo.store.memories import MEMORY, STATES
from hippo.store.records import SESSION, Memory, Scope

MOST_TURNS = 200
TURNS = f"SELECT {MEMORY} FROM hippo.memories WHERE source = '{SESSION}'"
LIVE_TURNS = f"{TURNS} AND {STATES['live']}"
NEWEST_FIRST = "ORDER BY created_at DESC, id DESC"


class PastSessions:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def turns(self, session_id: str | None, project: str | None) -> list[Memory]:
        """What was kept of a session in one project, in order."""
        sql = f"{LIVE_TURNS} AND session_id = $1 AND project IS NOT DISTINCT FROM $2 {NEWEST_FIRST}"
        return (await self._db.all(Memory, f"{sql} LIMIT 5 * {MOST_TURNS}", session_id, project))[::-1]

    async def session_of(self, memory_id: int, scope: Scope) -> list[Memory]:
        """The same for the session that this memory is a turn of. Empty if it is none."""
        turn = await self._db.one(Memory, f"{LIVE_TURNS} AND id = $1", memory_id)
        if turn is None or not scope.sees(turn.project):
            return []
        return await self.turns(turn.session_id, turn.project) or [turn]

    async def latest(self, project: str | None, branch: str | None) -> list[Memory]:
        """The project's last turns and that branch's, the newest first."""
        here = f"{LIVE_TURNS} AND NOT quiet AND project = $1"
        sql = f"""({here} {NEWEST_FIRST} LIMIT {MOST_TURNS})
                  UNION ({here} AND written_on = $2 {NEWEST_FIRST} LIMIT 10) {NEWEST_FIRST}"""
        return await self._db.all(Memory, sql, project, branch)

    async def holding(self, stems: Sequence[str], least: int, project: str | None) -> list[Memory]:
        """The turns that hold at least so many of these, in any project if that is None."""
        held = f"SELECT count(*) FROM unnest($1::text[]) AS stem WHERE {unaccented('text')} ~ stem"
        sql = f"{TURNS} AND ($3::text IS NULL OR project = $3) AND ({held}) >= $2"
        return await self._db.all(Memory, sql, [pattern_of(stem) for stem in stems], least, project)

    async def note_heard(self, turn: Memory) -> None:
        """So that an import of its transcript leaves this turn out, even after it was purged."""
        sql = "INSERT INTO hippo.heard_turns VALUES (md5($1 || $2)::uuid) ON CONFLICT DO NOTHING"
        await self._db.rows(sql, turn.session_id, turn.text)

    async def delete(self, ids: Sequence[int]) -> None:
        await self._db.rows("DELETE FROM hippo.memories WHERE id = ANY($1)", ids)
