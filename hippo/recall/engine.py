"""Recall, as the rest of Hippo sees it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from hippo.errors import HippoError
from hippo.recall import past
from hippo.recall.cascade import association, changes, search, steps
from hippo.recall.cascade.conversation import followed, is_shop_talk, substance
from hippo.recall.cascade.focus import gist
from hippo.recall.cascade.gate import SHIPPED, Gate, chance, leaning
from hippo.recall.cascade.stages import Stages
from hippo.recall.cue import Association, Cue, Match, ToolCall
from hippo.recall.firing_counts import ProjectsCounts
from hippo.recall.index.indexer import Indexer
from hippo.recall.index.table import Index
from hippo.recall.model.cached_readings import CachedReadings
from hippo.recall.model.calibration import Calibration
from hippo.recall.model.embedder import Embedder
from hippo.recall.model.files import ModelFiles
from hippo.recall.model.thread_pools import ThreadPools, release_memory
from hippo.recall.names.heard import Name, Names
from hippo.recall.triggers import Happening
from hippo.store import Store
from hippo.store.records import Entry, Memory, Scope

CUES_AT_ONCE = 3
ENTRIES_SEARCHED = 30
# A store of this many memories is sure to need the recogniser.
NAMES_SOMEONE = 200
# Of a cue's time. One that got its place later would use it up and still be late.
QUEUEING_SHARE = 0.7
CLOSING_SECONDS = 1


class Recall:
    def __init__(self, store: Store, files: ModelFiles, pools: ThreadPools, embedder: Embedder) -> None:
        index, model = Index(embedder.dimensions), files.embedding_name
        self._readings = CachedReadings(embedder, pools)
        read, with_words = self._readings.read, partial(store.vectors.with_words, model)
        self._gate = Gate.load(files.gate or SHIPPED)
        self._store = store
        self._pools = pools
        self._stages = Stages(index, Calibration.load(files.embedding, embedder), read, with_words)
        self._indexer = Indexer(store, index, model, embedder, pools)
        self._names = Names(store, self._stages, self._gate, files.names, pools)
        self._counts = ProjectsCounts(store)
        self._places = asyncio.Semaphore(CUES_AT_ONCE)

    @classmethod
    async def open(cls, store: Store, files: ModelFiles) -> "Recall":
        """Builds the index from stored vectors. A long backlog without any is embedded afterwards."""
        pools = ThreadPools()
        recall = cls(store, files, pools, await pools.quick(Embedder, files.embedding))
        await recall._indexer.load()
        await recall.refresh_entries()
        release_memory()
        return recall

    async def close(self) -> None:
        await self._indexer.close()
        with suppress(HippoError, TimeoutError):
            await asyncio.wait_for(self._counts.save(least_turns=1), CLOSING_SECONDS)
        self._pools.close()

    @property
    def size(self) -> int:
        return self._stages.index.size

    @property
    def waiting(self) -> int:
        """How many memories are stored, but not yet indexed."""
        return self._indexer.waiting

    @property
    def notes_changed_at(self) -> float:
        """A listener that looked among the notes and found nothing need not look again until this moves."""
        return self._stages.index.notes_changed_at

    async def refresh(self, ids: Iterable[int]) -> None:
        """Make the index agree with the store about these memories. Call it after their change commits."""
        await self._indexer.refresh(ids)
        self._get_ready()

    async def refresh_entries(self) -> None:
        await self._names.catch_up()
        await self._indexer.catch_up(entries=True)

    async def catch_up(self) -> None:
        """The same for every memory and entry, after changes may have gone unheard."""
        await self._indexer.catch_up(entries=False)
        await self.refresh_entries()
        self._get_ready()

    def expect(self, utterance: str) -> None:
        """Set the model to work on it before anyone asks, unless others are waiting."""
        text = gist(utterance)
        if text and not self._places.locked():
            self._readings.begin(text)

    async def associate(self, cue: Cue, sensitivity: float = 0.5) -> Association:
        """The few memories and entries that bear on an utterance, or why there are none."""
        async with self._place(cue):
            found = await association.associate(self._stages, self._gate, cue, leaning(sensitivity))
            if not found.matches:
                found = await past.at_prompt(self._stages, self._store, cue, leaning(sensitivity)) or found
        waiting = self.waiting
        if waiting:
            backlog = f"{waiting} memories are waiting to be indexed"
            return replace(found, doubt=f"{found.doubt}, and {backlog}" if found.nearest_id else backlog)
        return found

    async def watch(
        self,
        cue: Cue,
        calls: Sequence[ToolCall],
        sensitivity: float = 0.5,
        is_spent: Callable[[str], bool] = lambda key: False,
        turn: tuple[str, int] = ("", 0),
    ) -> Association:
        """The same for what Claude did, in that turn of that context. The cue's text plays no part."""
        happening, counts = Happening.of_calls(calls), await self._counts.of(cue.scope.project)
        fired = await steps.fired_by(self._stages, cue, happening, counts, turn, is_spent)
        found = await steps.passing(self._stages, self._gate, cue, fired, leaning(sensitivity))
        if found.matches:
            return found
        return await past.at_error(self._stages, self._store, cue, happening.output, is_spent) or found

    async def usual_notes(self, project: str | None) -> list[int]:
        """The ids of the notes whose commands this project runs all the time."""
        return (await self._counts.of(project)).usual_notes()

    async def follow(self, cue: Cue) -> dict[str, Any]:
        """The conversation once this utterance is part of it. It is called after the hook's reply."""
        await self._counts.save()
        text = gist(cue.text)
        if not text:
            return dict(cue.conversation)
        async with self._place(cue):
            return followed(self._stages.thread(cue), await self._stages.read(text), cue.text).to_json()

    async def shift(self, cue: Cue) -> float:
        """How sure it is that this utterance opens a new subject, from 0 to 1."""
        text, thread = gist(cue.text), self._stages.thread(cue)
        if not thread or not substance(text) or is_shop_talk(text):
            return 0.0
        reading, by_user = await self._stages.read(text), cue.speaker == "user"
        return chance(thread.odds_of_shift(reading, self._stages.calibration, self._gate, by_user=by_user))

    async def names_in(self, cue: Cue, is_spent: Callable[[str], bool] = lambda key: False) -> list[Name]:
        async with self._place(cue):
            return await self._names.heard_in(cue, is_spent)

    async def names_lacking_entries(self, cue: Cue) -> list[str]:
        return await self._names.lacking_entries(cue)

    async def memories_of(self, name: Name, cue: Cue) -> list[Match]:
        return await self._names.memories_of(name, replace(cue, text=name.sentence))

    async def search(self, cue: Cue, limit: int, *, entries: bool = False) -> list[Match]:
        """By words, meaning and date, best first. A subject with nothing stored finds nothing."""
        matches = await search.search(self._stages, cue, limit, entries=entries)
        return await past.with_endings(self._stages, self._store, cue, matches)

    async def entries_about(self, cue: Cue) -> list[Entry]:
        """Those that it names, and then those whose body bears on it."""
        ids = [name.entry_id for name in await self._names.heard_in(cue, lambda key: False) if name.entry_id]
        matches = await self.search(cue, ENTRIES_SEARCHED, entries=True)
        ids += [-match.memory.id for match in matches if match.is_entry]
        called = await self._store.entries.called(cue.text, cue.scope)
        others = sorted(await self._store.entries.get_many(ids), key=lambda entry: ids.index(entry.id))
        return list({entry.id: entry for entry in (*called, *others)}.values())

    async def related(self, memory: Memory) -> list[Match]:
        """Other memories on the same matter, so that whoever stores this one can see a clash."""
        return await search.related(self._stages, memory)

    async def change_to(self, note: Memory, scope: Scope) -> Match | None:
        """A newer note which says that this one's subject is no longer so."""
        return await changes.change_to(self._stages, scope, Match(note, 1, note.text, ""))

    def _get_ready(self) -> None:
        """What the next hook would otherwise wait for."""
        self._stages.renew_views()
        if self.size >= NAMES_SOMEONE:
            self._names.prepare()

    @asynccontextmanager
    async def _place(self, cue: Cue) -> AsyncIterator[None]:
        """Unasked recall queues here, so that under overload it alone is shed, and notes are not late."""
        async with asyncio.timeout((cue.deadline - time.monotonic()) * QUEUEING_SHARE):
            await self._places.acquire()
        try:
            yield
        finally:
            self._places.release()
