"""The kept turns of past sessions. Each is a memory whose source is "session"."""

from collections.abc import Sequence

from hippo.store.matching import pattern_of, unaccented
from hippo.store.memories import LIVE, MEMORY, NEWEST_FIRST, MemoryQueries
from hippo.store.records import SESSION, Memory, Scope

MOST_TURNS = 200
LIVE_TURN = f"source = '{SESSION}' AND {LIVE}"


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
