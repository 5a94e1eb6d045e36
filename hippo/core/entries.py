"""Write and delete Alphapedia's entries."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from hippo import limits
from hippo.core.erasing import erase
from hippo.core.writer import Owner
from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.store.entries import name_key
from hippo.store.erasing import Erasure
from hippo.store.records import Entry
from hippo.text import storable_under

# Based on a time in this year or before, an entry must not exist yet.
NEVER = 1970


class Entries(Owner):
    async def put(
        self,
        name: str,
        project: str | None,
        body: str,
        *,
        append: bool = False,
        based_on: datetime | None = None,
        **fields: Any,
    ) -> Entry:
        """Create, replace, or `append` a line that it lacks. `fields`: aliases, tags, pinned, quiet."""
        project, entries, body = self._writable(project), self._store.entries, storable_under(name, body)
        async with self._change(entries=True):
            await entries.lock(name)
            old = await entries.find(name, project)
            if old and based_on and old.updated_at != based_on:
                raise ConflictError(f"{old.name} was changed elsewhere since you opened it.")
            if not old and based_on and based_on.year > NEVER:
                raise ConflictError(f"{name} was deleted or renamed elsewhere since you opened it.")
            if old and append:
                has_line = not body.strip() or f"\n{body.strip()}\n" in f"\n{old.body}\n"
                body = old.body if has_line else f"{old.body}\n{body}".strip()
            if len(body) > limits.ENTRY_CHARACTERS:
                raise InvalidError(f"An entry holds at most {limits.ENTRY_CHARACTERS:,} characters.")
            return await entries.put(name, project, body, **fields)

    async def delete(self, name: str, project: str | None) -> Entry:
        async with self._change(entries=True):
            await self._store.entries.lock(name)
            return await self._store.entries.delete(await self._store.entries.get(name, project))

    async def rename(self, name: str, project: str | None, new_name: str) -> Entry:
        entries = self._store.entries
        async with self._change(entries=True):
            for one in sorted((name, new_name), key=str.casefold):
                await entries.lock(one)
            return await entries.rename(await entries.get(name, self._writable(project)), new_name)

    async def restore(self, name: str, project: str | None) -> Entry:
        """As it was when it was last deleted."""
        gone = [old for old in await self._store.entries.deleted(project) if _is_named(old, name)]
        if not gone:
            raise NotFoundError(f"No entry named {name!r} was deleted in {project or 'the global scope'}.")
        if await self._store.entries.by_uid(gone[0].uid):
            raise ConflictError(f"{name} was restored already. `hippo revisions` has its earlier texts.")
        async with self._change(entries=True):
            return await self._store.entries.revive(replace(gone[0], project=self._writable(project)))

    async def purge(self, name: str, project: str | None) -> tuple[Entry, Erasure]:
        """Erase it with its revisions, and any deleted entry of this name."""
        entries = self._store.entries
        async with self._change(entries=True):
            await entries.lock(name)
            standing = await entries.find(name, project)
            found = [standing] if standing else []
            for old in await entries.deleted(project):
                # One that was restored and renamed is another entry now.
                is_gone = _is_named(old, name) and not await entries.by_uid(old.uid)
                if is_gone or (standing and old.uid == standing.uid):
                    found.append(old)
            found = found or [await entries.get(name, project)]
            return found[0], await erase(self._store, found)


def _is_named(entry: Entry, name: str) -> bool:
    return name_key(entry.name) == name_key(name)
