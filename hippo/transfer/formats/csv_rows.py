"""The rows of a table as a spreadsheet or a person saved it: any delimiter, a title on top, empty rows."""

import csv
from collections import deque
from collections.abc import Callable, Iterator
from itertools import zip_longest

from hippo.errors import InvalidError
from hippo.phrases.fences import FENCE_LINE
from hippo.transfer.files import UNSUPPORTED, File
from hippo.transfer.report import Remark, Skipped

DELIMITERS = ",;\t|"
HEADER_WITHIN_LINES = 30
ROW_LINES = 5_000
BROKEN = 'A quote is out of place or never closed, or a cell is too long. Inside quotes, write "" for one.'


def csv_rows(
    file: File, likeness: Callable[[list[str]], int]
) -> Iterator[tuple[int, dict[str, str]] | Skipped | Remark]:
    """Each row's line and cells. `likeness` scores a row as the header, and is 0 if it cannot be that."""
    top = file.head().split("\n")[:HEADER_WITHIN_LINES]
    header_line, delimiter, header = _header(top, likeness)
    if any(line.strip(f' "{DELIMITERS}') for line in top[: header_line - 1]):
        yield Remark(f"{file.name}: what stands above line {header_line} was taken for a title.")
    names = _distinct(header)
    if len(names) == 1:
        # A single column has no delimiter: its commas are part of the text.
        delimiter = "\x1f"
    lines = ((number, line) for number, line in file.lines() if number > header_line)
    for number, cells in _rows(lines, delimiter):
        if cells is None:
            yield Skipped(file.at(number), BROKEN)
        elif _holds_data(cells, header):
            if any(map(str.strip, cells[len(names) :])):
                why = f"It has more cells than the header. Put text that holds {delimiter!r} in quotes."
                yield Skipped(file.at(number), why)
            else:
                yield number, dict(zip_longest(names, cells[: len(names)], fillvalue=""))


def _header(top: list[str], likeness: Callable[[list[str]], int]) -> tuple[int, str, list[str]]:
    best, found = 0, None
    for number, line in enumerate(top, start=1):
        for delimiter in DELIMITERS:
            for _, cells in _rows(iter([(number, line)]), delimiter):
                score = likeness(cells or [])
                if cells and score > best:
                    # An earlier header was a title only if a table stands below this one.
                    if found and found[0] < number and not _is_table(top[number:], delimiter, len(cells)):
                        continue
                    best, found = score, (number, delimiter, [cell.strip() for cell in cells])
        if found and found[2] == ["text"]:
            break  # That is surely the header, and no title.
    if found is None:
        raise InvalidError(f"{UNSUPPORTED} A table needs a header with a `text` column.")
    return found


def _is_table(lines: list[str], delimiter: str, columns: int) -> bool:
    """Whether there are rows, and at least half of them are divided into cells."""
    rows = _rows(enumerate(f"{line}\n" for line in lines), delimiter)
    widths = [len(cells) for _, cells in rows if cells and _holds_data(cells, [])]
    return bool(widths) and 2 * sum(width > 1 or columns == 1 for width in widths) >= len(widths)


def _holds_data(cells: list[str], header: list[str]) -> bool:
    whole = "".join(cells).strip()
    return bool(whole) and not FENCE_LINE.fullmatch(whole) and [cell.strip() for cell in cells] != header


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, name in enumerate(header, start=1):
        names[f"{name or 'column'} {place}" if not name or name in names else name] = None
    return list(names)


def _rows(lines: Iterator[tuple[int, str]], delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """A broken row is None, and costs only its first line: those that its open quote took are read again."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while len(taken) < ROW_LINES:
            line = again.popleft() if again else next(lines, None)
            if line is None:
                return
            taken.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            yield taken[0][0], None
            again.extendleft(reversed(taken[1:]))
            taken.clear()
