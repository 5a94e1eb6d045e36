"""Save, edit and remove diaries, journal entries and save-states."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime
from types import EllipsisType
from uuid import UUID

from hippo.core import episode_saving as saving
from hippo.core import shapes
from hippo.core.episode_saving import Capture, Slot
from hippo.core.erasing import erase
from hippo.core.shapes import NAMES, as_one, body_of, unknown_keys
from hippo.core.writer import Owner
from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.store.episodes import Episode, Fields, Kind, NewEpisode
from hippo.store.erasing import Erasure

Seen = datetime | EllipsisType | None
"""The `updated_at` that an editor last saw: None if it saw no episode, and `...` if it does not say."""


class Episodes(Owner):
    async def put_diary(self, new: NewEpisode, reason: str = "replaced") -> Episode:
        """Write it, over the one with its uid if there is one."""
        if shapes.is_blank("diary", body_of("diary", new.body)):
            raise InvalidError("The diary is empty. Put its narrative in `diary`.")
        new = replace(new, project=self._writable(new.project))
        async with self._change():
            return (await saving.put_episode(self._store, new, reason)).episode

    async def save_capture(
        self,
        capture: Capture,
        slot: Slot,
        now: datetime,
        session_id: str | None = None,
        tags: Sequence[str] = (),
    ) -> list[Episode]:
        slot = replace(slot, project=self._writable(slot.project))
        episodes = []
        async with self._locked():
            for one in capture.several or [capture]:
                for kind, body in saving.bodies_of(one, tags).items():
                    saved = await saving.add_once(self._store, slot.episode(kind, body, now, session_id))
                    episodes.append(saved.episode)
        return episodes

    async def add_thread(self, line: str, slot: Slot, now: datetime) -> Episode:
        """To the open threads of the day's latest entry, unless it has that line."""
        async with self._locked():
            entry = await self._store.episodes.find("entry", slot.day, slot.source, slot.project)
            lines = entry.body.get("openThreads", "").split("\n") if entry else []
            if line not in lines:
                lines.append(line)
            return await self._edit(entry, slot.episode("entry", {"openThreads": "\n".join(lines)}, now))

    async def edit(self, uid: UUID, fields: Fields, seen: Seen = ...) -> Episode:
        """Replace the given fields."""
        async with self._locked():
            old = await self._store.episodes.by_uid(uid)
            _refuse_if_stale(old, seen)
            old = old or await self.get(uid)
            return await self._edit(old, NewEpisode(old.kind, old.day, old.source, old.project, fields))

    async def edit_day(self, changes: NewEpisode, seen: Seen = ...) -> Episode:
        """Replace the given fields of the day's entry, or of its latest save-state."""
        async with self._locked():
            slot = changes.day, changes.source, changes.project
            day = await self._store.episodes.of_day(changes.kind, *slot)
            if not day:
                _refuse_if_stale(None, seen)
                return await self._edit(None, changes)
            if changes.kind != "entry" or len(day) == 1:
                _refuse_if_stale(day[-1], seen)
                return await self._edit(day[-1], changes)
            # The editor saw the entries together, so a field that it changed takes the place of all theirs.
            shown = as_one(day)
            _refuse_if_stale(shown, seen)
            changed = {name: value for name, value in changes.body.items() if value != shown.body.get(name)}
            blanks = dict.fromkeys(changed.keys() & shapes.CATEGORIES.keys())
            edited = [await self._edit(entry, replace(changes, body=blanks)) for entry in day[:-1]]
            return as_one([*edited, await self._edit(day[-1], replace(changes, body=changed))])

    async def overtake(self, uid: UUID, items: Sequence[str]) -> None:
        """These open items of a diary are no longer open. They stay in it, and are not shown."""
        async with self._locked():
            old = await self.get(uid)
            # New words would make a new row, and so bring a forgotten diary back.
            if all(row.live for row in await self._store.episodes.derived([old.id])):
                new = saving.rewritten(old, old.body | {shapes.OVERTAKEN: list(items)})
                await saving.put_episode(self._store, new, reason=None)

    async def remove(self, uid: UUID) -> Episode:
        """Its text is kept as a revision."""
        async with self._locked():
            episode = await self.get(uid)
            await saving.remove_episode(self._store, episode)
        return episode

    async def purge(self, uid: UUID) -> tuple[Episode, Erasure]:
        """It works on one that is already deleted."""
        episodes = self._store.episodes
        async with self._locked():
            episode = await episodes.by_uid(uid) or await episodes.deleted(uid) or await self.get(uid)
            return episode, await erase(self._store, [episode, *await episodes.derived([episode.id])])

    async def get(self, uid: UUID) -> Episode:
        episode = await self._store.episodes.by_uid(uid)
        if episode is None:
            raise NotFoundError(f"There is no episode {uid}.")
        return episode

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        async with self._change():
            await self._store.episodes.lock()
            yield

    async def _edit(self, old: Episode | None, changes: NewEpisode) -> Episode:
        fields = known_fields(changes.kind, changes.body, old)
        if changes.kind == "save_state" and isinstance(fields.get("metrics"), dict):
            stored = old.body.get("metrics", {}) if old else {}
            fields["metrics"] = shapes.with_scores_read(fields["metrics"], stored)
        changes = replace(changes, body=fields, project=self._writable(changes.project))
        return (await saving.edit(self._store, old, changes)).episode


def _refuse_if_stale(episode: Episode | None, seen: Seen) -> None:
    if seen is ...:
        return
    if episode and episode.updated_at != seen:
        raise ConflictError(f"This {NAMES[episode.kind]} was changed elsewhere since you opened it.")
    if seen and not episode:
        raise ConflictError("This was deleted elsewhere since you opened it.")


def known_fields(kind: Kind, given: Fields, old: Episode | None = None) -> Fields:
    """A misspelt field is an error. One that an import brought may be sent back."""
    fields = {name: value for name, value in given.items() if name not in (*shapes.ENVELOPE, "redacted")}
    imported = unknown_keys(kind, body_of(kind, old.body)) if old else []
    strange = [name for name in unknown_keys(kind, body_of(kind, fields)) if name not in imported]
    if strange:
        known = ", ".join(shapes.FIELDS[kind])
        raise InvalidError(f"A {NAMES[kind]} has no field {strange[0]!r}. It has {known}.")
    return fields
