"""End a daemon that a listener has frozen, and tell the next one whose fault it was.

A regular expression that backtracks holds the interpreter's lock, so no Python code can interrupt it.
"""

import asyncio
import faulthandler
import linecache
import re
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import IO

from hippo.loop.listener import Listener

FROZEN_SECONDS = 10

_FRAME = re.compile(r'File "(.*)", line (\d+) in (.*)')
_WAITING = re.compile(r"/(asyncio/|concurrent/|hippo/loop/|(selectors|socket|ssl|threading)\.py)|sleep\(")


class Watchdog:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._output: IO[str] | int = 2
        self._threads: list[Thread] = []
        self._busy_when_frozen: set[tuple[str, str]] = set()
        with suppress(OSError):
            for frames in map(_FRAME.findall, file.read_text().split("\n\n")):
                if frames and not _is_waiting(*frames[0]):
                    self._busy_when_frozen |= {(path, function) for path, _, function in frames}
            file.unlink()

    def blames(self, listener: Listener) -> bool:
        """Whether it was running, and not waiting, when the last daemon froze."""
        code = listener.listen.__code__
        return (_escaped(code.co_filename), _escaped(code.co_name)) in self._busy_when_frozen

    def start(self, thread: Thread) -> None:
        """Start it, and watch for as long as it lives."""
        self._threads.append(thread)
        if self._output == 2:
            with suppress(OSError):
                self._output = self._file.open("w")
        if len(self._threads) == 1:
            self._wind_up()
        thread.start()

    def _wind_up(self) -> None:
        faulthandler.dump_traceback_later(FROZEN_SECONDS, file=self._output, exit=True)
        asyncio.get_running_loop().call_later(FROZEN_SECONDS / 10, self._look)

    def _look(self) -> None:
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if self._threads:
            self._wind_up()
        else:
            faulthandler.cancel_dump_traceback_later()


def _escaped(name: str) -> str:
    """As faulthandler writes it."""
    return name.encode("ascii", "backslashreplace").decode()


def _is_waiting(path: str, line: str, _function: str) -> bool:
    return bool(_WAITING.search(path + linecache.getline(path.encode().decode("unicode_escape"), int(line))))
