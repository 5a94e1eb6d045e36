"""The Pond. Forgetting hides, correcting supersedes, purging erases."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

from hippo.errors import ConflictError
from hippo.phrases.triggers import tidied
from hippo.store.matching import distinct_tags, has_item, holds_all, sought_in
from hippo.store.records import Kind, Memory, NewMemory, Page, Scope, columns, in_scope
from hippo.store.table import Table
from hippo.text import storable_json

State = Literal["live", "forgotten", "superseded", "all"]

MEMORY = columns(Memory)
LIVE = "forgotten_at IS NULL AND superseded_by IS NULL"
STATES: dict[State, str] = {
    "live": LIVE,
    "forgotten": "forgotten_at IS NOT NULL",
    "superseded": "superseded_by IS NOT NULL",
    "all": "TRUE",
}
IS_NOTE = "episode_id IS NULL AND source IS DISTINCT FROM 'session'"
NOT_INSTRUCTION = "source IS DISTINCT FROM 'instructions'"
TEXT_AND_TAGS = "(text || ' ' || array_to_string(tags, ' '))"
NEWEST_FIRST = "created_at DESC, id DESC"

changed_ids: ContextVar[list[int]] = ContextVar("changed_ids")
"""While it is set, the id of each memory that is written is added to it."""


class MemoryQueries(Table[Memory]):
    table, record, missing = "hippo.memories", Memory, "There is no memory m{}."

    async def _returning(self, statement: str, *arguments: object) -> list[Memory]:
        written = await super()._returning(statement, *arguments)
        changed_ids.get([]).extend(memory.id for memory in written)
        return written


class MemoryTable(MemoryQueries):
    async def add(self, new: Sequence[NewMemory]) -> list[Memory]:
        """Store all or none, and return them in the order given."""
        added = await self._insert(list(map(_settled, new)), "ON CONFLICT (uid) DO NOTHING")
        if len(added) < len(new):
            added = await self._where("uid = ANY($1)", [memory.uid for memory in new])
        by_uid = {memory.uid: memory for memory in added}
        return [by_uid[memory.uid] for memory in new]

    async def get(self, memory_id: int) -> Memory:
        return await self._get(memory_id)

    async def lock(self, memory_id: int) -> Memory:
        """Read it, and until this transaction ends make its other writers wait."""
        return await self._get(memory_id, "FOR NO KEY UPDATE")

    async def page(
        self, scope: Scope, state: State, containing: str = "", *, kind: Kind | None = None, **window: int
    ) -> Page[Memory]:
        condition = f"""episode_id IS NULL AND {STATES[state]} AND {in_scope(1)}
                        AND {holds_all(TEXT_AND_TAGS, 3)} AND kind = COALESCE($4, kind)"""
        return await self._page(condition, NEWEST_FIRST, *scope.seen, sought_in(containing), kind, **window)

    async def holding(self, scope: Scope, query: str, limit: int) -> list[Memory]:
        """The live ones with all these words and quoted phrases, the newest first. Diaries count too."""
        return await self._live(scope, holds_all(TEXT_AND_TAGS, 4), limit, sought_in(query))

    async def tagged(self, scope: Scope, tag: str, limit: int) -> list[Memory]:
        condition = f"tags <> '{{}}' AND episode_id IS NULL AND {has_item('tags', 4)}"
        return await self._live(scope, condition, limit, " ".join(sought_in(tag)))

    async def notes(self, scope: Scope, limit: int) -> list[Memory]:
        """The newest live ones that someone chose to keep."""
        return await self._live(scope, IS_NOTE, limit)

    async def noted_in(self, scope: Scope, session_id: str, after_id: int, limit: int) -> list[Memory]:
        condition = f"session_id = $4 AND id > $5 AND {IS_NOTE}"
        return await self._live(scope, condition, limit, session_id, after_id)

    async def speaking_of(self, scope: Scope, days: Sequence[str], limit: int) -> list[Memory]:
        return await self._live(scope, "days <> '{}' AND days && $4", limit, days)

    async def made_between(self, scope: Scope, start: datetime, end: datetime, limit: int) -> list[Memory]:
        """Notes, and the pieces of those days' episodes, whenever they were written down."""
        of_days = "episode_id = ANY(ARRAY(SELECT id FROM hippo.episodes WHERE day >= $6 AND day < $7))"
        made = f"({IS_NOTE} AND created_at >= $4 AND created_at < $5 OR {of_days})"
        return await self._live(scope, made, limit, start, end, start.date(), end.date())

    async def rules(self, scope: Scope, limit: int) -> Page[Memory]:
        """Those in force, the newest first."""
        condition = f"kind = 'rule' AND NOT quiet AND {LIVE} AND {in_scope(1)} AND {NOT_INSTRUCTION}"
        return await self._page(condition, NEWEST_FIRST, *scope.seen, limit=limit, offset=0)

    async def usual(self, scope: Scope, ids: Sequence[int], limit: int) -> list[Memory]:
        """These notes, and those with a trigger that fires all the time. Rules are left out."""
        condition = "NOT quiet AND kind <> 'rule' AND (id = ANY($4) OR broad <> '{}')"
        return await self._live(scope, f"{condition} AND {NOT_INSTRUCTION}", limit, ids)

    async def history(self, memory_id: int) -> list[Memory]:
        """This memory and all that it corrected, the newest first."""
        chain = """WITH RECURSIVE chain(link) AS (
                     SELECT $1::bigint UNION SELECT id FROM hippo.memories JOIN chain ON superseded_by = link)
                   TABLE chain"""
        return await self._where(f"id = ANY(ARRAY({chain})) ORDER BY id DESC", memory_id)

    async def latest(self, memory_id: int) -> Memory:
        """The version that stands in this memory's place now, which may be itself."""
        memory = await self.get(memory_id)
        while memory.superseded_by:
            memory = await self.get(memory.superseded_by)
        return memory

    async def supersede(self, memory_id: int, correction: NewMemory) -> Memory:
        async with self._db.transaction():
            if (await self.lock(memory_id)).superseded_by:
                latest = await self.latest(memory_id)
                raise ConflictError(f"m{memory_id} was already corrected by m{latest.id}. Correct that one.")
            [new] = await self.add([replace(correction, uid=uuid4())])
            await self.update(memory_id, superseded_by=new.id)
            return new

    async def update(self, memory_id: int, **changes: object) -> Memory:
        return await self._update(memory_id, _storable(changes))

    async def note_in_checkout(self, memory_id: int, **findings: object) -> None:
        """Its other findings stay."""
        sql = "UPDATE hippo.memories SET checkout = checkout || $2 WHERE id = $1"
        await self._returning(sql, memory_id, findings)

    async def reinstate(self, correction_id: int) -> list[int]:
        """What this corrected stands again. Returns the ids of that."""
        sql = "UPDATE hippo.memories SET superseded_by = NULL WHERE superseded_by = $1"
        return [memory.id for memory in await self._returning(sql, correction_id)]

    async def forget(self, memory_id: int, at: datetime | None = None) -> Memory:
        sql = "UPDATE hippo.memories SET forgotten_at = COALESCE(forgotten_at, $2, NOW()) WHERE id = $1"
        return self._found(await self._returning(sql, memory_id, at), memory_id)

    async def restore(self, memory_id: int) -> Memory:
        return await self.update(memory_id, forgotten_at=None)

    async def purge(self, *ids: int) -> None:
        """Only the rows, with the versions that they corrected. `core.erasing` also takes their traces."""
        if ids:
            await self._returning("DELETE FROM hippo.memories WHERE id = ANY($1)", ids)

    async def _live(self, scope: Scope, condition: str, limit: int, *arguments: object) -> list[Memory]:
        condition = f"{LIVE} AND {in_scope(1)} AND {condition} ORDER BY {NEWEST_FIRST} LIMIT $3"
        return await self._where(condition, *scope.seen, limit, *arguments)


def _settled(new: NewMemory) -> dict[str, object]:
    created_at = new.created_at or datetime.now(UTC)
    settled = {"kind": new.settled_kind, "days": new.settled_days, "created_at": created_at}
    return _storable(asdict(new) | settled)


def _storable(values: dict[str, Any]) -> dict[str, object]:
    if "when" in values:
        values["when"] = tidied(values["when"])
    if "tags" in values:
        values["tags"] = distinct_tags(values["tags"])
    return dict(storable_json(values))
