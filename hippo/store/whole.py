"""The store as a whole: whether it answers, how much it holds, and what changes in it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from hippo.store.changes import Change, changes
from hippo.store.database import Database
from hippo.store.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Totals:
    memories: int
    forgotten: int
    entries: int
    open_todos: int
    diaries: int
    journal_entries: int
    save_states: int


class Whole:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.was_waiting = db.was_waiting

    async def ping(self) -> None:
        await self._db.rows("SELECT")

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Snapshot]:
        async with self._db.transaction("repeatable_read") as connection:
            await connection.execute("SET TRANSACTION READ ONLY; SET LOCAL TIME ZONE 'UTC'")
            yield Snapshot(connection)

    def changes(self) -> AsyncIterator[Change]:
        return changes(self._db)

    async def totals(self) -> Totals:
        [counted] = await self._db.all(
            Totals,
            """SELECT * FROM
               (SELECT count(*) FILTER (WHERE forgotten_at IS NULL AND superseded_by IS NULL) AS memories,
                       count(forgotten_at) AS forgotten FROM hippo.memories WHERE episode_id IS NULL) AS pond,
               (SELECT count(*) AS entries FROM hippo.entries) AS alphapedia,
               (SELECT count(*) AS open_todos FROM hippo.todos WHERE NOT done) AS todos,
               (SELECT count(*) FILTER (WHERE kind = 'diary') AS diaries,
                       count(*) FILTER (WHERE kind = 'entry') AS journal_entries,
                       count(*) FILTER (WHERE kind = 'save_state') AS save_states
                FROM hippo.episodes) AS episodes""",
        )
        return counted
