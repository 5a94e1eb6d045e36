"""Save, edit and remove diaries, journal entries and save-states."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import datetime
from types import EllipsisType
from uuid import UUID

from hippo.core import episode_saving as saving
from hippo.core.episode_saving import Capture, Saved, Slot
from hippo.core.erasing import erase
from hippo.core.shapes import ENVELOPE, FIELDS, NAMES, OVERTAKEN, body_of, is_blank, unknown_keys
from hippo.core.writer import Owner
from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.store import Store
from hippo.store.episodes import Episode, Fields, Kind, NewEpisode
from hippo.store.erasing import Erasure

Seen = datetime | EllipsisType | None
"""The `updated_at` that an editor last saw: None if it saw no episode, and `...` if it does not say."""


class Episodes(Owner):
    async def put_diary(self, new: NewEpisode, reason: str = "replaced") -> Episode:
        """Write it, over the one with its uid if there is one."""
        if is_blank("diary", body_of("diary", new.body)):
            raise InvalidError("The diary is empty. Put its narrative in `diary`.")
        return await self._save(lambda store, it: saving.put_episode(store, it, reason), new)

    async def add_to_day(self, new: NewEpisode) -> Episode:
        return await self._save(saving.add_to_day, new)

    async def save_capture(
        self,
        capture: Capture,
        slot: Slot,
        now: datetime,
        session_id: str | None = None,
        tags: Sequence[str] = (),
    ) -> list[Episode]:
        slot = replace(slot, project=self._writable(slot.project))
        async with self._change() as touched:
            saved = await saving.save_capture(self._store, capture, slot, now, session_id, tags)
            touched += [memory_id for it in saved for memory_id in it.memory_ids]
        return [it.episode for it in saved]

    async def edit(self, changes: NewEpisode, seen: Seen = ...) -> Episode:
        """Replace the given fields of the diary with this uid, or of whatever fills this slot."""

        async def write(store: Store, it: NewEpisode) -> Saved:
            await store.episodes.lock()
            old = await (self.get(it.uid) if it.kind == "diary" else saving.in_slot(store, it))
            if old and seen not in (..., old.updated_at):
                raise ConflictError(f"This {NAMES[it.kind]} was changed elsewhere since you opened it.")
            return await saving.edit(store, old, replace(it, body=known_fields(it.kind, it.body, old)))

        return await self._save(write, changes)

    async def overtake(self, uid: UUID, items: Sequence[str]) -> None:
        """These open items of a diary are no longer open. They stay in it, and are not shown."""
        async with self._change() as touched:
            await self._store.episodes.lock()
            old = await self.get(uid)
            # New words would make a new row, and so bring a forgotten diary back.
            if all(it.live for it in await self._store.episodes.derived([old.id])):
                new = saving.rewritten(old, old.body | {OVERTAKEN: list(items)})
                touched += (await saving.put_episode(self._store, new, reason=None)).memory_ids

    async def remove(self, uid: UUID) -> Episode:
        """Its text is kept as a revision."""
        async with self._change() as touched:
            await self._store.episodes.lock()
            episode = await self.get(uid)
            touched += await saving.remove_episode(self._store, episode)
        return episode

    async def purge(self, uid: UUID) -> tuple[Episode, Erasure]:
        """It works on one that is already deleted."""
        episodes = self._store.episodes
        async with self._change() as touched:
            await episodes.lock()
            episode = await episodes.deleted(uid) or await self.get(uid)
            rows = await episodes.derived([episode.id])
            touched += [row.id for row in rows]
            return episode, await erase(self._store, [episode, *rows], episodes.purge(episode))

    async def get(self, uid: UUID) -> Episode:
        if (episode := await self._store.episodes.by_uid(uid)) is None:
            raise NotFoundError(f"There is no episode {uid}.")
        return episode

    async def _save(self, write: Callable[[Store, NewEpisode], Awaitable[Saved]], new: NewEpisode) -> Episode:
        async with self._change() as touched:
            saved = await write(self._store, replace(new, project=self._writable(new.project)))
            touched += saved.memory_ids
        return saved.episode


def known_fields(kind: Kind, given: Fields, old: Episode | None = None) -> Fields:
    """A misspelt field is an error. One that an import brought may be sent back."""
    fields = {name: value for name, value in given.items() if name not in (*ENVELOPE, "redacted")}
    imported = unknown_keys(kind, body_of(kind, old.body)) if old else []
    if strange := [name for name in unknown_keys(kind, body_of(kind, fields)) if name not in imported]:
        raise InvalidError(f"A {NAMES[kind]} has no field {strange[0]!r}. It has {', '.join(FIELDS[kind])}.")
    return fields
