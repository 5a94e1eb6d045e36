"""Recall, as the rest of Hippo sees it."""

import math
from collections.abc import Iterable

import numpy as np

from hippo.recall.cue import Cue, Match
from hippo.recall.embedder import Embedder
from hippo.recall.files import ModelFiles
from hippo.recall.index import Index
from hippo.recall.indexer import Indexer
from hippo.recall.lanes import Lanes
from hippo.recall.passages import passages
from hippo.recall.words import term_id, terms
from hippo.store import Store
from hippo.store.records import Memory, Scope


class Recall:
    def __init__(self, store: Store, files: ModelFiles, embedder: Embedder, lanes: Lanes) -> None:
        self._store = store
        self._embedder = embedder
        self._lanes = lanes
        self._index = Index(embedder.dimensions)
        self._indexer = Indexer(store, self._index, files.embedding_name, embedder, lanes)

    @classmethod
    async def open(cls, store: Store, files: ModelFiles) -> "Recall":
        lanes = Lanes()
        recall = cls(store, files, await lanes.quick(Embedder, files.embedding), lanes)
        await recall._indexer.load()
        return recall

    async def close(self) -> None:
        await self._indexer.close()
        self._lanes.close()

    @property
    def size(self) -> int:
        return self._index.size

    async def refresh(self, ids: Iterable[int]) -> None:
        await self._indexer.refresh(ids)

    async def catch_up(self) -> None:
        await self._indexer.catch_up()
        await self.refresh_entries()

    async def refresh_entries(self) -> None:
        """Reload Alphapedia's names and aliases."""

    async def search(self, cue: Cue, limit: int) -> list[Match]:
        return await self._search(cue.text[:1000], cue.scope, limit, 0.33)

    async def associate(self, cue: Cue) -> list[Match]:
        return await self._search(cue.text[:1000], cue.scope, 3, 0.55)

    async def related(self, memory: Memory) -> list[Match]:
        found = await self._search(memory.text[:1000], Scope(memory.project), 4, 0.55)
        return [match for match in found if match.memory.id != memory.id][:3]

    async def _search(self, text: str, scope: Scope, limit: int, floor: float) -> list[Match]:
        [vector] = await self._lanes.quick(self._embedder.embed, [text])
        index = self._index
        visible = index.visible(scope)
        holding = index.holding([term_id(term) for term in terms(text)], visible)
        weights = [math.log(1 + (index.size + 1) / (len(rows) + 0.5)) for rows in holding]
        shared = np.zeros(len(visible))
        for rows, weight in zip(holding, weights, strict=True):
            shared[rows] += weight / sum(weights)
        rows = np.union1d(index.nearest(vector, visible, 4 * limit), np.flatnonzero(shared > 0.5))
        scores = index.vectors(rows) @ vector + 0.3 * shared[rows]
        best: dict[int, tuple[float, int]] = {}
        for at in np.argsort(-scores):
            if scores[at] >= floor and len(best) < limit:
                row = rows[at]
                best.setdefault(int(index.memory_ids[row]), (float(scores[at]), int(index.passages[row])))
        matches = [
            Match(memory, best[memory.id][0], passages(memory.text)[best[memory.id][1]], "words and meaning")
            for memory in await self._store.memories.get_many(list(best))
            if memory.live
        ]
        return sorted(matches, key=lambda match: -match.score)
