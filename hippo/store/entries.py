"""Alphapedia: one entry a name, in a project or global. Replaced text goes to the revisions."""

import unicodedata
from dataclasses import asdict
from typing import Any
from uuid import UUID

from hippo.errors import ConflictError, NotFoundError
from hippo.store.matching import distinct_tags, has_item, holds_all, pattern_of, sought_in
from hippo.store.records import Entry, Page, Scope, in_scope
from hippo.store.revisions import RevisionTable
from hippo.store.table import Table
from hippo.text import storable, storable_json

SEARCHED = "concat_ws(' ', name, array_to_string(aliases || tags, ' '), body)"
# Postgres reads this word as the time of the transaction.
JUST_CHANGED = {"updated_at": "now"}


def name_key(name: str) -> str:
    """Folded here, because Postgres's lower() depends on the database's locale."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


class EntryTable(Table[Entry]):
    table, record = "hippo.entries", Entry

    async def find(self, name: str, project: str | None) -> Entry | None:
        return await self._first("name_key = $1 AND project IS NOT DISTINCT FROM $2", name_key(name), project)

    async def get(self, name: str, project: str | None) -> Entry:
        entry = await self.find(name, project)
        if entry is None:
            raise NotFoundError(f"There is no entry named {name!r} in {project or 'the global scope'}.")
        return entry

    async def called(self, name: str, scope: Scope) -> list[Entry]:
        """Those with this name or alias."""
        condition = f"{in_scope(1)} AND (name_key = $3 OR {has_item('aliases', 4)})"
        return await self._where(condition, *scope.seen, name_key(name), pattern_of(name))

    async def all(self, scope: Scope, *, only_pinned: bool = False) -> list[Entry]:
        condition = f"{in_scope(1)} AND (pinned AND NOT quiet OR NOT $3) ORDER BY id"
        return await self._where(condition, *scope.seen, only_pinned)

    async def page(self, scope: Scope, containing: str = "", **window: int) -> Page[Entry]:
        condition, order = f"{in_scope(1)} AND {holds_all(SEARCHED, 3)}", "pinned DESC, name_key, id"
        return await self._page(condition, order, *scope.seen, sought_in(containing), **window)

    async def put(self, name: str, project: str | None, body: str, **fields: Any) -> Entry:
        """Create or replace. Of aliases, tags, pinned and quiet, what is None stays as it was."""
        given = {field: storable_json(value) for field, value in fields.items() if value is not None}
        given["body"] = storable(body)
        if "tags" in given:
            given["tags"] = distinct_tags(given["tags"])
        naming = _naming(name)
        async with self._db.transaction():
            await self.lock(naming["name"])
            old = await self.find(naming["name"], project)
            if old is None:
                return (await self._insert([given | naming | {"project": project}]))[0]
            if old.body not in given["body"] or _loses_a_name(old, given):
                await RevisionTable(self._db).keep("entry", old.uid, asdict(old), "replaced")
            return await self._update(old.id, given | JUST_CHANGED)

    async def was_suggested(self, key: str) -> bool:
        """Whether any session that is still known was asked to write this entry."""
        return bool(await self._db.rows("SELECT FROM hippo.session_state WHERE key = 'said:' || $1", key))

    async def lock(self, name: str) -> None:
        """Other writers of the name wait, even if it has no row yet."""
        await self._db.lock(f"hippo.entry {name_key(name)}")

    async def delete(self, entry: Entry, reason: str = "deleted") -> Entry:
        await RevisionTable(self._db).keep("entry", entry.uid, asdict(entry), reason)
        return await self._delete(entry.id)

    async def rename(self, entry: Entry, name: str) -> Entry:
        other = await self.find(storable(name), entry.project)
        if other and other.id != entry.id:
            raise ConflictError(f"There is already an entry named {other.name!r}.")
        return await self._update(entry.id, _naming(name) | JUST_CHANGED)

    async def revive(self, gone: Entry) -> Entry:
        """It keeps its uid, by which revisions and whatever was made from it know it."""
        await self.lock(gone.name)
        if await self.find(gone.name, gone.project):
            raise ConflictError(f"There is another entry named {gone.name!r} now. Rename that one first.")
        row = asdict(gone) | _naming(gone.name)
        del row["id"]
        return (await self._insert([row]))[0]

    async def last_kept(self, uid: UUID) -> Entry:
        """Its latest revision."""
        return (await self._kept("subject = $1", uid))[0]

    async def deleted(self, project: str | None) -> list[Entry]:
        """As each was when it was deleted, the latest first. A journal entry's revision has no name."""
        condition = "kept_as = 'entry' AND name IS NOT NULL AND reason = 'deleted'"
        return await self._kept(f"{condition} AND project IS NOT DISTINCT FROM $1", project)

    async def imported_as(self, title: str, project: str, text: str) -> Entry | None:
        """What an import made of a file with this title and text."""
        condition = """(name_key = $1 AND project = $2
                        OR starts_with(body, $3) AND (project = $2 OR project IS NULL AND name_key = $1))
                       AND uid::text IN (SELECT key FROM hippo.import_changes WHERE type = 'entry') LIMIT 1"""
        return await self._first(condition, name_key(title), project, text)


def _loses_a_name(old: Entry, given: dict[str, Any]) -> bool:
    """An alias or a tag that is still being typed only grows."""
    names = "\n".join(given.get("aliases", old.aliases) + given.get("tags", old.tags))
    return any(name not in names for name in old.aliases + old.tags)


def _naming(name: str) -> dict[str, str]:
    name = storable(" ".join(name.split()))
    return {"name": name, "name_key": name_key(name)}
