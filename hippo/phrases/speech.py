"""Tell what is being said from what is only shown: code, quotations and examples."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

BLOCK_CHARACTERS = 60_000
# Bounds the work on a huge paste that keeps mentioning a phrase.
MAX_MENTIONS = 5_000

_FENCE = re.compile(r"```+|~~~+")
_LIST_MARK = r"(?:[-*+•]|\d{1,3}[.)])[ \t]"
_LINE_LEAD = re.compile(rf"[ \t]*(?:#{{1,6}}[ \t]|{_LIST_MARK})?(?:[^\w\"'`“‘«„<(\[/#>|;%=+-]|_){{0,12}}")
_LIST_ITEM = re.compile(rf"[ \t]*{_LIST_MARK}")
_SENTENCE_END = re.compile(
    r"(?<!e\.g)(?<!i\.e)(?:[.!?…][*_)]{0,3}| [—–]| -|;) +[*_]{0,3}$|[—。！？][*_]{0,3}$"
)
_FILLER = re.compile(
    r"(?:\b(?:oh|ok|okay|also|and|so|btw|ps|p\.s\.|right|hey|please|quick|a quick|one more|another|just a"
    r"|by the way|thanks|wait|no|hmm|oops|sorry|now)[,:*_]{0,3} [*_]{0,3}){1,4}$",
    re.IGNORECASE,
)
_QUOTE = re.compile(r"`+|[\"“”«»„]|(?<![\w])['‘](?=\S)|(?<=\S)['’](?!\w)")
_EMPHASIS = re.compile(r"(?<!\w)(\*{1,3}|_{1,3})(?=[^\s*_])([^*_\n]{1,300}?)\1(?!\w)")


@dataclass(frozen=True, slots=True)
class Phrase:
    """A phrase that opens a sentence of prose."""

    match: re.Match[str]
    place: int
    opens_line: bool
    lead: str
    """What stands before it on its line."""
    rest: str
    """What follows it on its line."""
    below: str
    """The lines after that."""


def spoken(pattern: re.Pattern[str], hint: str, text: str) -> Iterator[Phrase]:
    """Where `pattern` is really said. `hint` is a quick lower-case pattern found in every match."""
    mentions = count()
    for start, end in islice(_prose_lines_with(re.compile(hint), text), MAX_MENTIONS):
        line = text[start:end]
        if line.lstrip().startswith(">") or (line.startswith(("    ", "\t")) and not _LIST_ITEM.match(line)):
            continue
        quotes = _Quotes(line)
        body = lead.end() if (lead := _LINE_LEAD.match(line)) else 0
        for match in pattern.finditer(line):
            if next(mentions) >= MAX_MENTIONS:
                return
            near = max(match.start() - 80, 0)
            filler = _FILLER.search(line, near, match.start())
            begins = filler.start() if filler else match.start()
            opens_line = begins <= body
            opens = opens_line or _SENTENCE_END.search(line, max(begins - 12, 0), begins)
            if opens and not quotes.open_at(match.start()) and not _is_code(line, body):
                rest = line[match.end() : match.end() + BLOCK_CHARACTERS]
                below = text[end + 1 : end + 1 + BLOCK_CHARACTERS]
                yield Phrase(
                    match, start + match.start(), opens_line, line[near : match.start()], rest, below
                )


def plain(text: str) -> str:
    """Without the emphasis that was wrapped around the phrase or its words."""
    text = text.strip()
    if (whole := _EMPHASIS.fullmatch(text)) and " " in text:
        return whole[2]
    return text


def is_list_item(line: str) -> bool:
    return bool(_LIST_ITEM.match(line))


def _is_code(line: str, body: int) -> bool:
    return line.startswith(("//", "/*", "<!--", "--", "#", "|", ";", "%"), body)


class _Quotes:
    """Whether a quotation or inline code is open. Asked left to right, it reads the line once."""

    def __init__(self, line: str) -> None:
        self._line = line
        self._marks = _QUOTE.finditer(line)
        self._next = next(self._marks, None)
        self._open = ""

    def open_at(self, place: int) -> bool:
        while (mark := self._next) and mark.start() < place:
            kind = mark[0] if mark[0][0] == "`" else "'" if mark[0] in "'‘’" else '"'
            before = self._line[mark.start() - 1 : mark.start()]
            # An apostrophe after a word, or an inch mark after a number, opens nothing.
            can_open = kind[0] == "`" or not (before.isalnum() or (kind == "'" and before in list(".,!?")))
            if kind == self._open:
                self._open = ""
            elif not self._open and can_open:
                self._open = kind
            self._next = next(self._marks, None)
        return bool(self._open)


def _prose_lines_with(hint: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each line outside fenced code that holds `hint` in any letter case."""
    # Folding to ASCII first keeps every place the same: "İ".lower() is two characters.
    lowered = (text if text.isascii() else text.encode("ascii", "replace").decode()).lower()
    if not hint.search(lowered):
        return
    for start, end in _unfenced(text):
        while found := hint.search(lowered, start, end):
            place = found.start()
            line_start = max(text.rfind("\n", start, place) + 1, start)
            start = end if (line_end := text.find("\n", place, end)) < 0 else line_end
            yield line_start, start


def _unfenced(text: str) -> Iterator[tuple[int, int]]:
    start, opened = 0, ""
    for fence in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        before = text[max(fence.start() - 20, 0) : fence.start()].rpartition("\n")[2]
        after = text[fence.end() : fence.end() + 200].partition("\n")[0]
        on_own_line = not before.strip(" \t-*>0123456789.")
        if not opened and (on_own_line or (fence[0][0] == "`" and " " not in after.strip())):
            if fence[0] not in after and (on_own_line or fence[0] not in before):
                yield start, fence.start()
                opened = fence[0]
        elif opened and fence[0].startswith(opened) and not after.strip():
            start, opened = fence.end(), ""
    if not opened:
        yield start, len(text)
