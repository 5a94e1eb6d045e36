"""Model work runs off the event loop, in two lanes, so that an import never queues ahead of a hook."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

QUICK_THREADS = 3
MOST_BULK_THREADS = 4
BULK_NICENESS = 5


class Lanes:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        self._quick = ThreadPoolExecutor(QUICK_THREADS, "hippo-quick")
        self._bulk = ThreadPoolExecutor(min(cores, MOST_BULK_THREADS), "hippo-bulk", _give_way)

    def quick(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> asyncio.Future[Result]:
        return asyncio.wrap_future(self._quick.submit(work, *args, **kwargs))

    def bulk(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> asyncio.Future[Result]:
        return asyncio.wrap_future(self._bulk.submit(work, *args, **kwargs))

    def close(self) -> None:
        for pool in (self._quick, self._bulk):
            pool.shutdown(wait=False, cancel_futures=True)


def _give_way() -> None:
    if sys.platform == "linux":  # Only there has each thread a priority of its own.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), os.nice(0) + BULK_NICENESS)
