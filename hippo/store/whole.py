"""The store as a whole: whether it answers, what it holds at one moment, and what changes in it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hippo.store.changes import Change, changes
from hippo.store.database import Database
from hippo.store.episodes import Episode
from hippo.store.memories import STATES
from hippo.store.records import Entry, Item, Memory, Todo, columns
from hippo.store.rows import LEDGERS

if TYPE_CHECKING:
    from hippo.store.database import Connection

PAGE_ROWS = 200

_EPISODE_OF = """COALESCE((SELECT jsonb_build_object('episode', uid, 'episode_updated_at', updated_at)
                           FROM hippo.episodes WHERE id = it.episode_id), '{}')"""
# A backup is also made before a migration, so these name as few columns as they can:
# each must work on every released schema that has its table.
_BACKUP = (
    ("project", "projects", "to_jsonb(it)", 'ORDER BY name COLLATE "C"'),
    ("preference", "preferences", "to_jsonb(it)", 'ORDER BY key COLLATE "C"'),
    ("entry", "entries", "to_jsonb(it) - '{id,name_key}'::text[]", "ORDER BY id"),
    ("episode", "episodes", "to_jsonb(it) - '{id,words,tags}'::text[]", "ORDER BY id"),
    (
        "memory",
        "memories",
        "to_jsonb(it) - '{revision,superseded_by,episode_id}'::text[] || " + _EPISODE_OF,
        "ORDER BY id",
    ),
    (
        "correction",
        "memories",
        "jsonb_build_object('memory', it.uid, 'superseded_by', later.uid)",
        "JOIN hippo.memories AS later ON later.id = it.superseded_by ORDER BY it.id",
    ),
    ("todo", "todos", "to_jsonb(it)", "ORDER BY id"),
    ("revision", "revisions", "to_jsonb(it) - 'id'", "ORDER BY id"),
    *((table, table, "to_jsonb(it) - 'id'", f"ORDER BY {key}") for table, key in LEDGERS.items()),
    (
        "study_change",
        "study_changes",
        "jsonb_build_object('study', studies.created_at, 'memory', uid, 'action', action, 'why', why)",
        "JOIN hippo.studies ON studies.id = study_id "
        "JOIN hippo.memories ON memories.id = memory_id ORDER BY it.id",
    ),
)
# A followed instruction file is not Hippo's to export, and says nothing of whether the store is in use.
_OWN_MEMORY = "source IS DISTINCT FROM 'instructions'"


class Snapshot:
    def __init__(self, connection: "Connection") -> None:
        self._connection = connection

    async def last_ids(self) -> dict[str, int]:
        sql = """SELECT (SELECT COALESCE(max(id), 0) FROM hippo.memories) AS memory,
                        (SELECT COALESCE(max(id), 0) FROM hippo.todos) AS todo"""
        [row] = await self._connection.fetch(sql)
        return dict(row)

    async def schema_version(self) -> str:
        return str(await self._connection.fetchval("SELECT version_num FROM hippo.alembic_version"))

    async def is_empty(self) -> bool:
        sql = f"""SELECT NOT EXISTS (SELECT FROM hippo.memories WHERE {_OWN_MEMORY}
                    UNION ALL SELECT FROM hippo.entries UNION ALL SELECT FROM hippo.episodes
                    UNION ALL SELECT FROM hippo.todos)"""
        return bool(await self._connection.fetchval(sql))

    async def backup_lines(self) -> AsyncIterator[list[str]]:
        """Pages of records, each a line of JSON."""
        for type, table, record, rest in _BACKUP:
            if await self._connection.fetchval("SELECT to_regclass($1) IS NULL", f"hippo.{table}"):
                continue
            cursor = await self._connection.cursor(f"SELECT ({record})::text FROM hippo.{table} AS it {rest}")
            while page := await cursor.fetch(PAGE_ROWS):
                yield [f'{{"type": "{type}", {text[1:]}' for (text,) in page]

    async def preferences(self) -> dict[str, Any]:
        rows = await self._connection.fetch("SELECT key, value FROM hippo.preferences ORDER BY key")
        return {row["key"]: row["value"] for row in rows}

    def entries(self) -> AsyncIterator[Entry]:
        return self._each(Entry, "hippo.entries ORDER BY id")

    def episodes(self, *kinds: str) -> AsyncIterator[Episode]:
        """By day and source, and within those as they were stored."""
        source = "hippo.episodes WHERE kind = ANY($1) ORDER BY day, source, id"
        return self._each(Episode, source, kinds)

    def live_memories(self) -> AsyncIterator[Memory]:
        live = f"episode_id IS NULL AND {STATES['live']} AND {_OWN_MEMORY}"
        return self._each(Memory, f"hippo.memories WHERE {live} ORDER BY project NULLS FIRST, created_at, id")

    def todos(self) -> AsyncIterator[Todo]:
        return self._each(Todo, "hippo.todos ORDER BY done, due, id")

    async def _each(self, record: type[Item], source: str, *arguments: object) -> AsyncIterator[Item]:
        sql = f"SELECT {columns(record)} FROM {source}"
        async for row in self._connection.cursor(sql, *arguments, prefetch=PAGE_ROWS):
            yield record(**row)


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
