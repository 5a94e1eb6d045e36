"""Read JSON a value at a time, knowing each one's line, so that a large file is never held whole."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from hippo.errors import InvalidError
from hippo.phrases.fences import FENCE_LINE
from hippo.transfer.files import LINE_CHARACTERS, File
from hippo.transfer.report import Skipped

CHUNK_CHARACTERS = 64 * 1024
TITLE_LINES = 5
# A value that is cut off by the end of the buffer fails within this many characters of it.
_LONGEST_TOKEN = 16
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


class BadJsonError(InvalidError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"The JSON breaks off at line {line} ({cause}), and what follows was not read.")
        self.line = line


class JsonStream:
    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._at = 0
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end. `line` is then its line."""
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._move_to(space.end() if space else self._at)
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                is_cut = (
                    error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < _LONGEST_TOKEN
                )
                if not (is_cut and self._read_more()):
                    line = self.line + self._buffer.count("\n", self._at, error.pos)
                    raise BadJsonError(line, error.msg.removesuffix(" at").lower()) from None
            except (RecursionError, ValueError):
                raise BadJsonError(self.line, "a value is too deep or too long") from None
            else:
                if len(self._buffer) - end >= _LONGEST_TOKEN or not self._read_more():
                    self._move_to(end)
                    return value

    def items(self) -> Iterator[int]:
        """The line of each item of an array. The caller reads the item."""
        return self._between("[", "]")

    def members(self) -> Iterator[tuple[int, str]]:
        """The line and key of each member of an object. The caller reads the value."""
        for line in self._between("{", "}"):
            if self.peek() != '"':
                raise BadJsonError(self.line, "expecting a key in double quotes")
            key = self.value()
            self._expect(":")
            yield line, key

    def skip_title(self) -> bool:
        """Pass over a title, a comment or a code fence above the JSON. Says whether there was one."""
        found = False
        while self.peek() not in ("{", "[", "") and self.line <= TITLE_LINES:
            self._skip_line()
            found = True
        return found

    def is_at_end(self) -> bool:
        """Nothing is left, but perhaps the end of a code fence."""
        if self.peek() in ("`", "~"):
            self._skip_line()
        return not self.peek()

    def _between(self, opening: str, closing: str) -> Iterator[int]:
        self._expect(opening)
        while self.peek() != closing:
            yield self.line
            if self.peek() != closing:
                self._expect(",")
        self._expect(closing)

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise BadJsonError(self.line, f"expecting {character!r}")
        self._at += 1

    def _skip_line(self) -> None:
        while self._buffer.find("\n", self._at) < 0 and self._read_more():
            pass
        end = self._buffer.find("\n", self._at)
        self._move_to(len(self._buffer) if end < 0 else end)

    def _move_to(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._at, position)
        self._at = position

    def _read_more(self) -> bool:
        """Doubling keeps the reading of one long value linear."""
        held = len(self._buffer) - self._at
        if held > LINE_CHARACTERS:
            raise BadJsonError(self.line, f"a value is over the limit of {LINE_CHARACTERS:,} characters")
        more = self._text.read(max(CHUNK_CHARACTERS, held))
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)


@contextmanager
def json_document(file: File) -> Iterator[JsonStream]:
    """Of a file that holds one value, which the caller reads."""
    with file.text() as text:
        stream = JsonStream(text)
        stream.skip_title()
        yield stream
        if not stream.is_at_end():
            raise BadJsonError(stream.line, "there is more after its end")


def json_lines(file: File) -> Iterator[tuple[int, Any] | Skipped]:
    """Each line's number and value."""
    for number, line in file.lines():
        # Files that were joined end to end may have a byte-order mark on any line.
        written = line.strip().lstrip("\ufeff").removesuffix(",")
        if written and not FENCE_LINE.fullmatch(written):
            try:
                yield number, _DECODER.decode(written)
            except (ValueError, RecursionError) as error:
                yield Skipped(file.at(number), f"This line is not JSON: {getattr(error, 'msg', error)}.")
