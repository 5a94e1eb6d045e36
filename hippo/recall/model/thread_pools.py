"""Model work runs off the event loop, in pools, so that an import never queues ahead of a hook."""

import asyncio
import ctypes
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

Result = TypeVar("Result")

QUICK_THREADS = 3
MOST_BULK_THREADS = 4
BULK_NICENESS = 5
# How long a thread waits for the interpreter. A hook gives it up dozens of times, and at Python's own 5 ms
# would be late whenever another thread is busy.
SWITCH_SECONDS = 0.0005
M_ARENA_MAX = -8


class Pool(ThreadPoolExecutor):
    def __call__(self, work: Callable[..., Result], *args: object) -> asyncio.Future[Result]:
        return asyncio.wrap_future(self.submit(work, *args))


class ThreadPools:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        self.quick = Pool(QUICK_THREADS, "hippo-quick")
        self.alone = Pool(1, "hippo-alone")
        """For quick work that is not safe to run twice at once."""
        self.bulk = Pool(min(cores, MOST_BULK_THREADS), "hippo-bulk", _give_way)

    def close(self) -> None:
        for pool in (self.quick, self.alone, self.bulk):
            pool.shutdown(wait=False, cancel_futures=True)


def _give_way() -> None:
    if sys.platform == "linux":  # Only there has each thread a priority of its own.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), os.nice(0) + BULK_NICENESS)


def tune_for_threads() -> None:
    """For the whole process, before it starts a thread."""
    sys.setswitchinterval(SWITCH_SECONDS)
    with suppress(OSError, AttributeError):
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # glibc would keep some 10 MB for each thread.


def release_memory() -> None:
    """Hand back to the system what loading or an import has freed. glibc keeps it otherwise."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
