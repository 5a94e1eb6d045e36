"""Keeps the index in step with Postgres, which is the only truth."""

import asyncio
import heapq
import logging
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hippo.errors import HippoError
from hippo.recall.index import packed_vectors
from hippo.recall.index.table import Index
from hippo.recall.model.embedder import Embedder
from hippo.recall.model.thread_pools import Pool, ThreadPools, release_memory
from hippo.store import Store
from hippo.store.records import SESSION, Memory
from hippo.store.vectors import Filing

log = logging.getLogger(__name__)

LOAD_PAGE = 5_000
REFRESH_PAGE = 1_000
# A start waits for this many memories to be embedded. A longer backlog is worked off behind it.
AWAITED_BACKLOG = 200
# A note or two is embedded at once, in the hooks' own pool.
QUICK_CHARACTERS = 2_000
JOB_CHARACTERS = 12_000
RETRY_SECONDS = 5
# No row has this revision, so what is indexed under it is replaced at the first chance.
OUTDATED = -1


class Indexer:
    def __init__(
        self, store: Store, index: Index, model: str, embedder: Embedder, pools: ThreadPools
    ) -> None:
        self._store = store
        self._index = index
        self._model = model
        self._embedder = embedder
        self._pools = pools
        self._readable = packed_vectors.readable_prefixes(embedder.dimensions)
        self._waiting: set[int] = set()
        # Held from reading a memory's state until the index shows it, so an older read never wins.
        self._reading = asyncio.Lock()
        self._embedding: dict[int, asyncio.Task[None]] = {}
        self._backlog: asyncio.Task[None] | None = None

    @property
    def waiting(self) -> int:
        """How many memories cannot be recalled yet."""
        pending = self._waiting | self._embedding.keys()
        return len(pending) - len(self._index.revisions(self._index.rows_of(list(pending)))) if pending else 0

    async def load(self) -> None:
        lacking: list[int] = []
        async with self._reading:
            page = await self._store.vectors.filings_after(self._model, -1, LOAD_PAGE)
            while page:
                lacking += self._add(page)
                page = await self._store.vectors.filings_after(self._model, page[-1].id, LOAD_PAGE)
        await self._work_off(lacking)

    async def catch_up(self, *, entries: bool) -> None:
        """Compare all the entries, or all the memories, with the store."""
        vectors = self._store.vectors
        async with self._reading:
            ids, revisions = await (vectors.entry_revisions() if entries else vectors.revisions())
            known = self._index.revisions(np.flatnonzero((self._index.memory_ids < 0) == entries))
            changed = [one for one, now in zip(ids, revisions, strict=True) if known.pop(one, None) != now]
            self._index.erase(list(known))
        changed = [one for one in changed if one not in self._waiting]
        await self._work_off([one for page in _pages(changed) for one in await self._read(page)])

    async def refresh(self, ids: Iterable[int]) -> None:
        for page in _pages(list(dict.fromkeys(ids))):
            lacking = await self._read(page)
            while lacking:
                await self._embed(lacking)
                lacking = await self._read(lacking)

    async def close(self) -> None:
        tasks = {*self._embedding.values(), *filter(None, [self._backlog])}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _work_off(self, lacking: list[int]) -> None:
        if len(lacking) <= AWAITED_BACKLOG:
            await self.refresh(lacking)
            return
        log.info("Embedding %d memories with %s, the newest first", len(lacking), self._model)
        self._waiting.update(lacking)
        if self._backlog is None or self._backlog.done():
            self._backlog = asyncio.create_task(self._persist())

    async def _persist(self) -> None:
        while self._waiting:
            page = heapq.nlargest(REFRESH_PAGE, self._waiting)
            try:
                await self.refresh(page)
                self._waiting.difference_update(page)
            except HippoError as error:
                log.warning("Embedding is paused: %s", error)
                await asyncio.sleep(RETRY_SECONDS)

    async def _read(self, ids: list[int]) -> list[int]:
        """Make the index agree about these memories. Returns those that must be embedded first."""
        async with self._reading:
            live = await self._store.vectors.filings(self._model, ids)
            known = self._index.revisions(self._index.rows_of(ids))
            unchanged = {filing.id for filing in live if known.get(filing.id) == filing.revision}
            self._index.erase([one for one in known if one not in unchanged])
            return self._add([filing for filing in live if filing.id not in unchanged])

    def _add(self, filings: list[Filing]) -> list[int]:
        stored = {filing.id: filing.vector or b"" for filing in filings}
        lacking = {one for one, vector in stored.items() if not vector.startswith(self._readable[-1])}
        ready = (filing for filing in filings if stored[filing.id].startswith(self._readable))
        self._index.add([one._replace(revision=OUTDATED) if one.id in lacking else one for one in ready])
        return list(lacking)

    async def _embed(self, ids: list[int]) -> None:
        """Callers share the work, and it goes on if one of them is cancelled."""
        new = [one for one in ids if one not in self._embedding]
        if new:
            task = asyncio.create_task(self._make_vectors(new))
            self._embedding.update(dict.fromkeys(new, task))
        await asyncio.shield(asyncio.gather(*{self._embedding[one] for one in ids}))

    async def _make_vectors(self, ids: list[int]) -> None:
        try:
            memories = sorted(await self._store.vectors.to_embed(ids), key=lambda memory: len(memory.text))
            small = sum(len(memory.text) for memory in memories) <= QUICK_CHARACTERS
            is_awaited = small and any(map(_is_note, memories))
            pool = self._pools.quick if is_awaited else self._pools.bulk
            await asyncio.gather(*(self._make_and_add(job, pool) for job in _jobs(memories)))
            if not small:
                await self._pools.bulk(release_memory)
        finally:
            for one in ids:
                del self._embedding[one]

    async def _make_and_add(self, job: list[Memory], pool: Pool) -> None:
        made = await pool(packed_vectors.make, job, self._embedder)
        await self._store.vectors.save(self._model, job, made)
        await self._read([memory.id for memory in job])


def _is_note(memory: Memory) -> bool:
    return not memory.episode_id and memory.source not in (SESSION, "instructions")


def _pages(ids: list[int]) -> Iterator[list[int]]:
    return (ids[start : start + REFRESH_PAGE] for start in range(0, len(ids), REFRESH_PAGE))


def _jobs(memories: Sequence[Memory]) -> Iterator[list[Memory]]:
    job: list[Memory] = []
    characters = 0
    for memory in memories:
        job.append(memory)
        characters += len(memory.text)
        if characters >= JOB_CHARACTERS:
            yield job
            job, characters = [], 0
    if job:
        yield job
