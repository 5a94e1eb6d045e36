"""Keep what nobody asked to be kept: turns and automatic diaries. Each follows the notes it was made from.

Nothing here waits for the index, because no receipt is given. The change feed brings it in.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from uuid import UUID

from hippo.core.episode_saving import put_under_lock
from hippo.core.writer import Owner
from hippo.store.episodes import NewEpisode
from hippo.store.overheard import TURN, Line
from hippo.store.records import Memory, NewMemory


class Overheard(Owner):
    async def stored_since(self, session_id: str, project: str | None, since: float) -> list[Memory]:
        """The notes that a session may have stored since that `time.time()`, by any path."""
        moment = datetime.fromtimestamp(since, UTC)
        return await self._store.overheard.stored_since(session_id, project, moment)

    async def said_in(self, session_id: str) -> list[int]:
        return await self._store.overheard.said_in(session_id)

    async def lines_of(self, keys: Sequence[str]) -> list[Line]:
        return await self._store.overheard.lines_of(keys) if keys else []

    async def withdrawn(self, uids: Sequence[str]) -> set[str]:
        return await self._store.overheard.withdrawn(uids) if uids else set()

    async def latest_notes(self, project: str | None, limit: int) -> list[Memory]:
        return await self._store.overheard.notes_of(project, limit=limit)

    async def keep_turn(self, new: NewMemory, made_from: Sequence[str]) -> Memory:
        new = replace(new, project=self._writable(new.project), source=TURN)
        async with self._change():
            [memory] = await self._store.memories.add([new])
            await self.ground([memory.id], made_from)
        return memory

    async def ground(self, memory_ids: Sequence[int], made_from: Sequence[str]) -> None:
        if made_from:
            await self._store.overheard.add(memory_ids, made_from)

    async def keep_diary(self, new: NewEpisode, made_from: Sequence[str]) -> None:
        """Over its earlier wording, of which no revision is kept."""
        self._writable(new.project)
        async with self._change():
            # Every session does this at every reply, so they must not queue for one lock.
            await self._store.episodes.lock_diary(new.uid)
            saved = await put_under_lock(self._store, new, reason=None)
            rows = await self._store.episodes.derived([saved.episode.id]) if made_from else []
            await self.ground([it.id for it in rows], made_from)

    async def drop_diary(self, uid: UUID) -> None:
        async with self._change():
            await self._store.episodes.lock()
            if episode := await self._store.episodes.by_uid(uid):
                await self._store.episodes.delete(episode)
