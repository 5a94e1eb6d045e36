"""Reads cues with the model, on behalf of every hook that is waiting."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass

from hippo.recall.model.embedder import Embedder, Reading
from hippo.recall.model.thread_pools import ThreadPools

KEPT_READINGS = 32


@dataclass(slots=True)
class _Run:
    readings: asyncio.Future[list[Reading]]
    waiting: int = 0

    @property
    def has_failed(self) -> bool:
        return self.readings.cancelled() or (self.readings.done() and self.readings.exception() is not None)


class CachedReadings:
    def __init__(self, embedder: Embedder, pools: ThreadPools) -> None:
        self._embedder = embedder
        self._pools = pools
        self._runs: OrderedDict[str, _Run] = OrderedDict()

    def begin(self, text: str) -> _Run:
        run = self._runs.get(text)
        if run is None or run.has_failed:
            run = self._runs[text] = _Run(self._pools.quick(self._embedder.read, [text]))
            if len(self._runs) > KEPT_READINGS:
                self._runs.popitem(last=False)
        return run

    async def read(self, text: str) -> Reading:
        """Listeners that ask about the same text share one run of the model."""
        run = self.begin(text)
        if run.readings.done():
            return run.readings.result()[0]
        run.waiting += 1
        try:
            return (await asyncio.shield(run.readings))[0]
        finally:
            run.waiting -= 1
            if not run.waiting:
                # Left in the queue, runs for hooks that gave up would make every later hook late too.
                run.readings.cancel()
