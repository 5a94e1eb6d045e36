"""Store, correct, forget and erase memories."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from hippo.core.episode_saving import correct_piece
from hippo.core.erasing import erase
from hippo.core.overheard import link_retellings
from hippo.core.studies import remember_purge
from hippo.core.validity import side_branch
from hippo.core.writer import Owner, checked
from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.frame import without_injections
from hippo.phrases.occasions import days_of
from hippo.phrases.reach import reach_in
from hippo.store.erasing import Erasure
from hippo.store.records import (
    CORRECTION,
    EVERYWHERE,
    SESSION,
    USER,
    Author,
    Memory,
    NewMemory,
    Scope,
    traits_of,
)

# These say how one note came about and fared. What replaces it inherits every other trait.
OWN = ("quote", "origin", "written_on", "for_session", "broad", "checkout", "repeats", "edited", "concern")
REACH = ("project", "until", "branch", "folder")


class Memories(Owner):
    async def add(self, new: Sequence[NewMemory]) -> list[Memory]:
        """All or none, in the order given."""
        accepted = list(map(self._accepted, new))
        async with self._change():
            return await self._store.memories.add(accepted)

    async def supersede(self, memory_id: int, new: NewMemory) -> Memory:
        """Something newer takes this memory's place, and keeps whatever it does not state anew."""
        async with self._change():
            old = await self._locked(memory_id)
            return await self._supersede(old, _inheriting(new, old))

    async def correct(
        self, memory_id: int, now: datetime | None = None, by: Author | None = None, **changes: Any
    ) -> Memory:
        """New `text` makes a new version, of the same date. The other fields change in place.

        Name whoever asked for the change in `by`. Hippo's own bookkeeping names nobody.
        """
        async with self._change():
            # New text for a version that was since corrected would overwrite that correction unseen.
            old = await (self._locked if "text" in changes else self._locked_latest)(memory_id)
            if old.forgotten_at and changes.keys() - {"tags", "project"}:
                raise ConflictError(f"m{old.id} has been forgotten. Restore it before you change it.")
            if old.superseded_by and changes["text"] == old.text:
                old = await self._locked_latest(memory_id)
                del changes["text"]
            wanted = replace(old, **_lifted_limits(old, changes.get("text", old.text)) | changes)
            wanted = replace(wanted, project=self._writable(wanted.project))
            if by and wanted != old:
                stated = {name: changes[name] for name in ("speaker", "quote") if name in changes}
                wanted = replace(wanted, **_attribution(old, wanted, by) | stated)
            if wanted.text != old.text:
                return await self._supersede(old, _next_version(old, wanted, now))
            if wanted == old:
                return old
            if by:
                await self._store.imports.note_edit(old.uid)
                await self._store.revisions.keep("memory", old.uid, asdict(old), "edited")
            changed = {name: value for name, value in asdict(wanted).items() if value != getattr(old, name)}
            return await self._store.memories.update(old.id, **changed)

    async def take_back(self, memory_id: int) -> list[int]:
        """Forget a correction, and let what it corrected stand again. Returns the id of that."""
        async with self._change():
            await link_retellings(self._store, await self._locked(memory_id))
            await self._store.memories.forget(memory_id)
            return await self._store.memories.reinstate(memory_id)

    async def forget(self, memory_id: int, scope: Scope = EVERYWHERE, at: datetime | None = None) -> Memory:
        async with self._change():
            memory = await self._locked_latest(memory_id)
            if not scope.sees(memory.project):
                raise NotFoundError(f"There is no memory m{memory_id} in this project.")
            await link_retellings(self._store, memory)
            return await self._store.memories.forget(memory.id, at)

    async def restore(self, memory_id: int) -> Memory:
        async with self._change():
            memory = await self._locked_latest(memory_id)
            self._writable(memory.project)
            return await self._store.memories.restore(memory.id)

    async def purge(self, memory_id: int) -> tuple[list[Memory], Erasure]:
        """Erase it and its earlier versions for good. Returns them too."""
        async with self._change():
            if (await self._store.memories.get(memory_id)).episode_id:
                told = f"m{memory_id} is part of a diary or journal entry."
                raise ConflictError(f"{told} Purge that, in `hippo open`.")
            versions = await self._store.memories.history(memory_id)
            for version in versions:
                await link_retellings(self._store, version)
            await remember_purge(self._store, versions)
            return versions, await erase(self._store, versions)

    async def _locked(self, memory_id: int) -> Memory:
        # In the order that an episode's writer takes them: the episodes, then the row.
        if (await self._store.memories.get(memory_id)).episode_id:
            await self._store.episodes.lock()
        return await self._store.memories.lock(memory_id)

    async def _locked_latest(self, memory_id: int) -> Memory:
        memory = await self._locked(memory_id)
        while memory.superseded_by:
            memory = await self._locked(memory.superseded_by)
        return memory

    async def _supersede(self, old: Memory, new: NewMemory) -> Memory:
        new = self._accepted(new)
        if not old.episode_id or old.superseded_by:
            return await self._store.memories.supersede(old.id, new)
        self._writable(old.project)
        memory = await correct_piece(self._store, old, new.text)
        return await self._store.memories.update(memory.id, quiet=True) if old.quiet else memory

    def _accepted(self, new: NewMemory) -> NewMemory:
        if new.source != SESSION:
            new = replace(new, written_on=side_branch(new.written_on) if new.project else None)
        return replace(new, text=own_words(checked(new.text, "memory")), project=self._writable(new.project))


def _inheriting(new: NewMemory, old: Memory) -> NewMemory:
    earlier = {name: value for name, value in traits_of(old).items() if name not in OWN} | {"tags": old.tags}
    if old.kind != "fact":
        earlier["kind"] = old.kind
    if old.until and old.until < (new.created_at or datetime.now().astimezone()).date():
        del earlier["until"]
    kept: dict[str, Any] = {name: getattr(new, name) or value for name, value in earlier.items()}
    return replace(new, **kept)


def _attribution(old: Memory, new: Memory, by: Author) -> dict[str, Any]:
    """Whose the changed note is. A change of what it orders makes it the changer's."""
    is_reworded = new.text != old.text
    if by == USER:
        found: dict[str, Any] = {"edited": True, "concern": None}
        is_made_a_rule = new.kind == "rule" and old.kind != "rule"
        gains_a_pause = set(new.when.get("before", ())) - set(old.when.get("before", ()))
        if is_reworded or is_made_a_rule or gains_a_pause:
            found |= {"speaker": USER.speaker, "quote": None if is_reworded else old.quote}
        return found
    # Cues only bring a note to mind. Its other triggers can make it pause.
    is_rearmed = new.when | {"cues": []} != old.when | {"cues": []}
    is_moved = any(getattr(new, name) != getattr(old, name) for name in REACH)
    if is_reworded or is_rearmed or is_moved or new.kind != old.kind:
        return {"speaker": by.speaker, "origin": by.origin, "quote": None}
    return {}


def _lifted_limits(old: Memory, text: str) -> dict[str, Any]:
    """Those that came from the old wording go with it. One that was set beside the text stays."""
    if text == old.text or not (old.until or old.for_session or old.branch or old.folder):
        return {}
    before, now = (reach_in(words, old.created_at.date(), old.branch) for words in (old.text, text))
    names = {"until": "until", "for_session": "is_for_session", "branch": "branch", "folder": "folder"}
    return {trait: None for trait, name in names.items() if getattr(before, name) and not getattr(now, name)}


def _next_version(old: Memory, wanted: Memory, now: datetime | None) -> NewMemory:
    today = (now or datetime.now().astimezone()).date()
    days = days_of(wanted.text, today)
    if days == days_of(old.text, today):
        days = old.days  # A correction that leaves "next Tuesday" alone leaves it the same Tuesday.
    new = NewMemory(wanted.text, old.created_at, wanted.project, wanted.tags, wanted.speaker, CORRECTION)
    return replace(new, kind=wanted.kind, days=days, **traits_of(wanted))


def own_words(text: str) -> str:
    words = without_injections(text)
    if not words.strip():
        raise InvalidError("That text is only Hippo's own recollections quoted back.")
    return words
