"""A file to import, on disk or uploaded, and what the user said about how to read it."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from hippo import limits
from hippo.errors import InvalidError
from hippo.transfer.report import DateOrder

if TYPE_CHECKING:
    from hippo.transcripts import Format, Session

HEAD_CHARACTERS = 256 * 1024
LINE_CHARACTERS = 32 * 1024 * 1024
ENCODINGS = ("cp1252", *(f"utf-{n}" for n in ("8", "8-sig", "16", "16le", "16be", "32", "32le", "32be")))
UNSUPPORTED = "Its format is unsupported: `hippo import --help` lists those that Hippo reads."
SAMPLE_BYTES = 100_000
SAMPLES_TRIED = 1_000
_GZIP = b"\x1f\x8b"
_UNREADABLE = (OSError, EOFError, zlib.error, UnicodeError)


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
    project_named: Callable[[str], str] = str
    """The same for a folder's bare name."""
    transcript_formats: Sequence["Format"] = ()
    is_private: Callable[["Session"], bool] = lambda session: False


@dataclass(frozen=True)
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
                yield io.TextIOWrapper(raw, self.read_as, "replace")
        except _UNREADABLE as error:
            raise InvalidError(f"It cannot be read: {getattr(error, 'strerror', None) or error}.") from None

    def read(self, limit: int = limits.ENTRY_CHARACTERS) -> str:
        with self.text() as opened:
            text = opened.read(limit + 1)
        if len(text) > limit:
            raise InvalidError(f"It is longer than the limit of {limit:,} characters.")
        if "\x00" in text:
            raise InvalidError("It is not text.")
        return text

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
                head.writelines(iter(lambda: text.readline(HEAD_CHARACTERS - head.tell()), ""))
        except InvalidError:
            if not head.tell():
                raise
        return head.getvalue()

    @cached_property
    def read_as(self) -> str:
        import chardet  # Its tables are large, and the daemon seldom reads a file.

        named = self.encoding or chardet.detect(self._sample(), include_encodings=ENCODINGS)["encoding"]
        return named or "utf-8"

    def _sample(self) -> bytes:
        """The first stretch that is more than plain ASCII, which tells nothing."""
        with suppress(*_UNREADABLE), self._bytes() as raw:
            for stretch in islice(iter(lambda: raw.read(SAMPLE_BYTES), b""), SAMPLES_TRIED):
                if not stretch.isascii() or b"\x00" in stretch:
                    return bytes(stretch + raw.read(SAMPLE_BYTES))
        return b""

    @contextmanager
    def _bytes(self) -> Iterator[Any]:
        with self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content) as raw:
            is_packed = raw.read(2) == _GZIP
            raw.seek(0)
            yield gzip.GzipFile(fileobj=raw) if is_packed else raw
