"""The Pond. Forgetting hides, correcting supersedes, purging erases."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

from hippo.errors import ConflictError, NotFoundError
from hippo.phrases.triggers import tidied
from hippo.store.database import Database
from hippo.store.erasing import erase_earlier_texts
from hippo.store.matching import distinct_tags, has_item, holds_all, pattern_of, sought_in
from hippo.store.records import Kind, Memory, NewMemory, Page, Scope, columns, in_scope
from hippo.store.sessions import Sessions
from hippo.text import storable_json

State = Literal["live", "forgotten", "superseded", "all"]

MEMORY = columns(Memory)
NEW_MEMORY = columns(NewMemory)
STATES: dict[State, str] = {
    "live": "forgotten_at IS NULL AND superseded_by IS NULL",
    "forgotten": "forgotten_at IS NOT NULL",
    "superseded": "superseded_by IS NOT NULL",
    "all": "TRUE",
}
IS_NOTE = "episode_id IS NULL AND source IS DISTINCT FROM 'session'"
TEXT_AND_TAGS = "(text || ' ' || array_to_string(tags, ' '))"


class Memories:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add(self, new: Sequence[NewMemory]) -> list[Memory]:
        """Store all or none, and return them in the order given."""
        added = await self._db.all(
            Memory,
            f"""INSERT INTO hippo.memories ({NEW_MEMORY})
                SELECT {NEW_MEMORY} FROM jsonb_populate_recordset(NULL::hippo.memories, $1)
                ON CONFLICT (uid) DO NOTHING RETURNING {MEMORY}""",
            [storable_json(_settled(it)) for it in new],
        )
        if len(added) < len(new):
            again = f"SELECT {MEMORY} FROM hippo.memories WHERE uid = ANY($1)"
            added = await self._db.all(Memory, again, [memory.uid for memory in new])
        by_uid = {memory.uid: memory for memory in added}
        return [by_uid[memory.uid] for memory in new]

    async def get(self, memory_id: int) -> Memory:
        return _found(next(iter(await self.get_many([memory_id])), None), memory_id)

    async def lock(self, memory_id: int) -> Memory:
        """Read it, and until this transaction ends make its other writers wait."""
        sql = f"SELECT {MEMORY} FROM hippo.memories WHERE id = $1 FOR NO KEY UPDATE"
        return _found(await self._db.one(Memory, sql, memory_id), memory_id)

    async def get_many(self, ids: Sequence[int]) -> list[Memory]:
        """Those that exist, live or not, in no set order."""
        return await self._db.all(Memory, f"SELECT {MEMORY} FROM hippo.memories WHERE id = ANY($1)", ids)

    async def page(
        self,
        scope: Scope,
        state: State,
        containing: str = "",
        *,
        limit: int,
        offset: int,
        kind: Kind | None = None,
    ) -> Page[Memory]:
        source = f"""hippo.memories WHERE episode_id IS NULL AND {STATES[state]} AND {in_scope(1)}
                     AND {holds_all(TEXT_AND_TAGS, 3)} AND kind = COALESCE($4, kind)"""
        arguments = scope.project, scope.everywhere, sought_in(containing), kind
        order = "created_at DESC, id DESC"
        return await self._db.page(Memory, source, order, *arguments, limit=limit, offset=offset)

    async def holding(self, scope: Scope, query: str, limit: int) -> list[Memory]:
        """The live ones with all these words and quoted phrases, the newest first. Diaries count too."""
        return await self._live(scope, holds_all(TEXT_AND_TAGS, 4), limit, sought_in(query))

    async def tagged(self, scope: Scope, tag: str, limit: int) -> list[Memory]:
        is_tagged_note = "tags <> '{}' AND episode_id IS NULL"
        return await self._live(
            scope, f"{is_tagged_note} AND {has_item('tags', 4)}", limit, " ".join(sought_in(tag))
        )

    async def notes(self, scope: Scope, limit: int) -> list[Memory]:
        """The newest live ones that someone chose to keep."""
        return await self._live(scope, IS_NOTE, limit)

    async def noted_in(self, scope: Scope, session_id: str, after_id: int, limit: int) -> list[Memory]:
        return await self._live(
            scope, f"session_id = $4 AND id > $5 AND {IS_NOTE}", limit, session_id, after_id
        )

    async def speaking_of(self, scope: Scope, days: Sequence[str], limit: int) -> list[Memory]:
        return await self._live(scope, "days <> '{}' AND days && $4", limit, days)

    async def made_between(self, scope: Scope, start: datetime, end: datetime, limit: int) -> list[Memory]:
        """Notes, and the pieces of those days' episodes, whenever they were written down."""
        of_days = "episode_id = ANY(ARRAY(SELECT id FROM hippo.episodes WHERE day >= $6 AND day < $7))"
        made = f"({IS_NOTE} AND created_at >= $4 AND created_at < $5 OR {of_days})"
        return await self._live(scope, made, limit, start, end, start.date(), end.date())

    async def rules(self, scope: Scope, limit: int) -> Page[Memory]:
        """Those in force, the newest first."""
        source = f"""hippo.memories WHERE kind = 'rule' AND NOT quiet AND {STATES["live"]} AND {in_scope(1)}
                     AND source IS DISTINCT FROM 'instructions' """
        order = "created_at DESC, id DESC"
        return await self._db.page(
            Memory, source, order, scope.project, scope.everywhere, limit=limit, offset=0
        )

    async def usual(self, scope: Scope, ids: Sequence[int], limit: int) -> list[Memory]:
        """These notes, and those with a trigger that fires all the time. Rules are left out."""
        is_note = "NOT quiet AND kind <> 'rule' AND source IS DISTINCT FROM 'instructions'"
        return await self._live(scope, f"{is_note} AND (id = ANY($4) OR broad <> '{{}}')", limit, ids)

    async def history(self, memory_id: int) -> list[Memory]:
        """This memory and all that it corrected, the newest first."""
        return await self._db.all(
            Memory,
            f"""WITH RECURSIVE chain(link) AS (
                  SELECT $1::bigint UNION SELECT id FROM hippo.memories JOIN chain ON superseded_by = link)
                SELECT {MEMORY} FROM hippo.memories JOIN chain ON id = link ORDER BY id DESC""",
            memory_id,
        )

    async def latest(self, memory_id: int) -> Memory:
        """The version that stands in this memory's place now, which may be itself."""
        memory = await self.get(memory_id)
        while memory.superseded_by:
            memory = await self.get(memory.superseded_by)
        return memory

    async def prompts_holding(self, words: str, project: str | None, limit: int) -> list[str]:
        """The openings of the last day's prompts, the newest first. With no project, any prompt counts."""
        sql = f"""SELECT heard FROM hippo.trace WHERE event = 'prompt' AND at > NOW() - INTERVAL '1 day'
                  AND ($1::text IS NULL OR project = $1) AND {holds_all("heard", 2)}
                  ORDER BY id DESC LIMIT $3"""
        return [heard for (heard,) in await self._db.rows(sql, project, [pattern_of(words)], limit)]

    async def supersede(self, memory_id: int, correction: NewMemory) -> Memory:
        async with self._db.transaction():
            if (await self.lock(memory_id)).superseded_by:
                latest = await self.latest(memory_id)
                raise ConflictError(f"m{memory_id} was already corrected by m{latest.id}. Correct that one.")
            [new] = await self.add([replace(correction, uid=uuid4())])
            await self._update(memory_id, "superseded_by = $2", new.id)
            return new

    async def update(self, memory_id: int, **changes: object) -> Memory:
        """Change fields in place. The names are those of `Memory`, and never a user's."""
        names = ", ".join(f'"{name}"' for name in changes)
        assignment = f"({names}) = (SELECT {names} FROM jsonb_populate_record(NULL::hippo.memories, $2))"
        return await self._update(memory_id, assignment, storable_json(_tidied(changes)))

    async def reinstate(self, correction_id: int) -> list[int]:
        """What this corrected stands again. Returns its id, if there is one."""
        sql = "UPDATE hippo.memories SET superseded_by = NULL WHERE superseded_by = $1 RETURNING id"
        return [row["id"] for row in await self._db.rows(sql, correction_id)]

    async def forget(self, memory_id: int, at: datetime | None = None) -> Memory:
        return await self._update(memory_id, "forgotten_at = COALESCE(forgotten_at, $2, NOW())", at)

    async def restore(self, memory_id: int) -> Memory:
        return await self._update(memory_id, "forgotten_at = NULL")

    async def purge(self, memory_id: int) -> list[int]:
        """Erase a memory, the versions it corrected, and every mention of them. Returns their ids."""
        async with self._db.transaction():
            if (await self.get(memory_id)).episode_id:
                raise ConflictError(
                    f"m{memory_id} is part of a diary or journal entry. Purge that, in `hippo open`."
                )
            versions = await self.history(memory_id)
            await Sessions(self._db).erase([version.key for version in versions])
            for version in versions:
                await erase_earlier_texts(self._db, version.uid)
            await self._db.rows("DELETE FROM hippo.memories WHERE id = $1", memory_id)
        return [version.id for version in versions]

    async def _live(self, scope: Scope, condition: str, limit: int, *arguments: object) -> list[Memory]:
        sql = f"""SELECT {MEMORY} FROM hippo.memories WHERE {STATES["live"]} AND {in_scope(1)} AND {condition}
                  ORDER BY created_at DESC, id DESC LIMIT $3"""
        return await self._db.all(Memory, sql, scope.project, scope.everywhere, limit, *arguments)

    async def _update(self, memory_id: int, assignments: str, *arguments: object) -> Memory:
        sql = f"UPDATE hippo.memories SET {assignments} WHERE id = $1 RETURNING {MEMORY}"
        return _found(await self._db.one(Memory, sql, memory_id, *arguments), memory_id)


def _settled(new: NewMemory) -> dict[str, object]:
    created_at = new.created_at or datetime.now(UTC)
    settled = {"kind": new.settled_kind, "days": new.settled_days, "created_at": created_at}
    return _tidied(asdict(new) | settled)


def _tidied(values: dict[str, Any]) -> dict[str, object]:
    if "when" in values:
        values["when"] = tidied(values["when"])
    if "tags" in values:
        values["tags"] = distinct_tags(values["tags"])
    return values


def _found(memory: Memory | None, memory_id: int) -> Memory:
    if memory is None:
        raise NotFoundError(f"There is no memory m{memory_id}.")
    return memory
