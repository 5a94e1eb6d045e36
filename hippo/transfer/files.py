"""A file to import, on disk or uploaded, and what the user said about how to read it."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import IO, Any

from hippo.errors import InvalidError
from hippo.transfer.report import DateOrder

HEAD_CHARACTERS = 256 * 1024
LINE_CHARACTERS = 32 * 1024 * 1024
FENCE = re.compile(r"```\w*")
"""The lines around what was copied from a chat."""
_GZIP = b"\x1f\x8b"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


@dataclass(frozen=True, slots=True)
class Options:
    zone: tzinfo
    """Of times that name none."""
    project: str | None = None
    """For records that name none."""
    dates: DateOrder | None = None
    encoding: str | None = None
    schema: str | None = None
    project_of: Callable[[str], str] = str
    """The project of a folder that a record names. Only the command line may look at the folder."""


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content: Path | bytes
    encoding: str | None = None

    @property
    def modified(self) -> datetime | None:
        path = self.content
        return datetime.fromtimestamp(path.stat().st_mtime, UTC) if isinstance(path, Path) else None

    def at(self, line: int) -> str:
        return f"{self.name}:{line}"

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Unpacked if it is gzip, decoded, and with every line ending in a plain newline."""
        try:
            with self._bytes() as raw:
                encoding = self.encoding or json.detect_encoding(raw.read(4))
                raw.seek(0)
                yield io.TextIOWrapper(raw, encoding, "windows-1252" if "utf-8" in encoding else "replace")
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            raise InvalidError(f"It cannot be read: {getattr(error, 'strerror', None) or error}.") from None

    def lines(self) -> Iterator[tuple[int, str]]:
        with self.text() as text:
            for number, line in enumerate(iter(lambda: text.readline(LINE_CHARACTERS), ""), start=1):
                if len(line) == LINE_CHARACTERS:
                    raise InvalidError(f"Line {number} is over the limit of {LINE_CHARACTERS:,} characters.")
                yield number, line

    def head(self) -> str:
        """As much of the beginning as can be read: a file that is cut short still has one."""
        head = io.StringIO()
        try:
            with self.text() as text:
                while (room := HEAD_CHARACTERS - head.tell()) and head.write(text.readline(room)):
                    pass
        except InvalidError:
            if not head.tell():
                raise
        return head.getvalue()

    def is_guessed(self) -> bool:
        """Whether it begins with bytes that are not Unicode, with no encoding named."""
        try:
            with self._bytes() as raw:
                start = raw.read(HEAD_CHARACTERS)
            codecs.getincrementaldecoder(json.detect_encoding(start))().decode(start)
        except (OSError, EOFError, zlib.error, UnicodeError) as error:
            return isinstance(error, UnicodeError) and not self.encoding
        return False

    @contextmanager
    def _bytes(self) -> Iterator[Any]:
        with self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content) as raw:
            is_packed = raw.read(2) == _GZIP
            raw.seek(0)
            yield gzip.GzipFile(fileobj=raw) if is_packed else raw
