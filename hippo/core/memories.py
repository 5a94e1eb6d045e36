"""Store, correct, forget and erase memories."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from hippo.core.episode_saving import correct_piece
from hippo.core.erasing import erase
from hippo.core.subjects import Subject, subject_named
from hippo.core.writer import Owner, checked
from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.frame import without_injections
from hippo.phrases.occasions import days_of
from hippo.store.erasing import Erasure
from hippo.store.records import CORRECTION, EVERYWHERE, Memory, NewMemory, Scope, traits_of


class Memories(Owner):
    async def add(self, new: Sequence[NewMemory]) -> list[Memory]:
        """All or none, in the order given."""
        accepted = list(map(self._accepted, new))
        async with self._change() as touched:
            added = await self._store.memories.add(accepted)
            touched += [memory.id for memory in added]
        return added

    async def supersede(self, memory_id: int, new: NewMemory) -> Memory:
        """Something newer takes this memory's place."""
        async with self._change() as touched:
            return await self._supersede(await self._locked(memory_id), new, touched)

    async def correct(self, memory_id: int, now: datetime | None = None, **changes: Any) -> Memory:
        """New `text` makes a new version, of the same date. The other fields change in place."""
        async with self._change() as touched:
            old = await self._locked(memory_id)
            if old.forgotten_at and changes.keys() - {"tags", "project"}:
                raise ConflictError(f"m{old.id} has been forgotten. Restore it before you change it.")
            it = replace(old, **changes)
            project = self._writable(it.project)
            if it.text != old.text:
                new = NewMemory(it.text, it.created_at, project, it.tags, it.speaker, CORRECTION)
                days = _days_now(old, it.text, now or datetime.now().astimezone())
                new = replace(new, kind=it.kind, days=days, **traits_of(it))
                return await self._supersede(old, new, touched)
            touched.append(memory_id)
            if it != old:
                await self._store.imports.note_edit(old.uid)
            filing = {"project": project, "tags": it.tags, "kind": it.kind}
            return await self._store.memories.update(memory_id, **filing, **traits_of(it))

    async def take_back(self, memory_id: int) -> list[int]:
        """Forget a correction, and let what it corrected stand again. Returns the id of that."""
        async with self._change() as touched:
            await self._store.memories.forget(memory_id)
            earlier = await self._store.memories.reinstate(memory_id)
            touched += [memory_id, *earlier]
        return earlier

    async def forget(self, memory_id: int, scope: Scope = EVERYWHERE, at: datetime | None = None) -> Memory:
        async with self._change() as touched:
            if not scope.sees((await self._locked(memory_id)).project):
                raise NotFoundError(f"There is no memory m{memory_id} in this project.")
            touched.append(memory_id)
            return await self._store.memories.forget(memory_id, at)

    async def restore(self, memory_id: int) -> Memory:
        async with self._change() as touched:
            self._writable((await self._locked(memory_id)).project)
            touched.append(memory_id)
            return await self._store.memories.restore(memory_id)

    async def purge(self, memory_id: int) -> tuple[list[Memory], Erasure]:
        """Erase it and its earlier versions for good. Returns them too."""
        async with self._change() as touched:
            versions = await self._store.memories.history(memory_id)
            touched += [version.id for version in versions]
            return versions, await erase(self._store, versions, self._store.memories.purge(memory_id))

    async def about(self, words: str, scope: Scope) -> Subject:
        return await subject_named(self._store, scope, words)

    async def _locked(self, memory_id: int) -> Memory:
        # In the order that an episode's writer takes them: the episodes, then the row.
        if (await self._store.memories.get(memory_id)).episode_id:
            await self._store.episodes.lock()
        return await self._store.memories.lock(memory_id)

    async def _supersede(self, old: Memory, new: NewMemory, touched: list[int]) -> Memory:
        new = self._accepted(new)
        if old.episode_id and not old.superseded_by:
            self._writable(old.project)
            memory, ids = await correct_piece(self._store, old, new.text)
            memory = await self._store.memories.update(memory.id, quiet=True) if old.quiet else memory
        else:
            memory = await self._store.memories.supersede(old.id, replace(new, quiet=new.quiet or old.quiet))
            ids = [old.id, memory.id]
        touched += ids
        return memory

    def _accepted(self, new: NewMemory) -> NewMemory:
        return replace(new, text=own_words(checked(new.text, "memory")), project=self._writable(new.project))


def _days_now(old: Memory, text: str, now: datetime) -> list[str]:
    """A correction that leaves "next Tuesday" alone leaves it the same Tuesday."""
    today = now.date()
    return old.days if days_of(text, today) == days_of(old.text, today) else days_of(text, today)


def own_words(text: str) -> str:
    if not (words := without_injections(text)).strip():
        raise InvalidError("That text is only Hippo's own recollections quoted back.")
    return words
