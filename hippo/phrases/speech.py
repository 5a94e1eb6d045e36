"""Tell what is being said from what is only shown: code, quotations and examples."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, takewhile
from typing import TypeAlias

from hippo.hook_shims.common import grammar
from hippo.phrases.fences import unfenced

Span: TypeAlias = tuple[int, int]

BLOCK_CHARACTERS = 60_000
PARAGRAPH_CHARACTERS = 600

# What a manual writes where the speaker's own words would go.
PLACEHOLDER = re.compile(
    r"[\W_]*$|…|\.\.\.(?!\w)|[xX](?:[?*_]|\W*$)|(?:<[a-z ]+>|\[[a-z ]+\])(?:\W*$|[*_]| stores| makes)"
)

_LIST_MARK = r"(?:[-*+•]|\d{1,3}[.)])[ \t]"
_LINE_LEAD = re.compile(rf"[ \t]*(?:#{{1,6}}[ \t]|{_LIST_MARK})?(?:[^\w\"'`“‘«„<\[/#>|;%=+-]|_){{0,12}}")
_LIST_ITEM = re.compile(rf"[ \t]*{_LIST_MARK}")
_BREAK = re.compile(r"(?<!e\.g)(?<!i\.e)(?:[.!?…:,;][*_)]{0,3}| [—–-]) +[*_(]{0,3}$|[—。！？][*_]{0,3}$")
# Most of these words are everyday ones, so they count only right before the comma or colon.
_INTRODUCES_EXAMPLE = re.compile(
    r"\b(?:(?<!\bI )(?<!that )(?<!let me )(?:sa(?:y|ys|id|ying)|wrote|for (?:example|instance)|e\.g\.|such as"
    r"|(?:something|things) like)(?: to \w+)?[,:]"
    r"|(?<!let me )(?:say|writes?|writing|typ(?:e|es|ed|ing)|reads?|send|enter|use|try|like|as|commands?"
    r"|syntax|triggers?|(?:start|begin|prefix)\w{0,4}(?: \w+){0,2} with)"
    r"(?: (?:this|these|it|so|is|are|follows|the following))?:"
    r"|(?:phrases?|(?:you (?:can|could|just)|if (?:I|you)) (?:say|type|write))\b[^.!?]{0,40}[,:]"
    r"|(?:examples?|says|wrote)\b[^.!?,]{0,40}:) [*_(]{0,3}$",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"(?:\b(?:oh|ok|okay|also|and|so|btw|ps|p\.s\.|right|hey|please|quick|a quick|one more|another|just a"
    r"|by the way|thanks|wait|no|hmm|oops|sorry|now)[,:*_]{0,3} [*_]{0,3}){1,4}$",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*|<!--)\s")
_CODE_LINE = re.compile(
    r"^[ \t]{0,40}(?:#!/|(?:def|class|if|elif|else|for|while|with|try|except)\b.{0,200}:\r?$"
    r"|(?:import|from) [\w.]{1,80}(?: import |\r?$)|(?:export )?[\w.]{1,80} ?= ?\S"
    r"|[\w.]{1,80}\(.{0,200}\)\r?$|set -\w|(?:FROM|RUN|COPY) \S|.{0,200}(?:\{|\);|; then|; do)\r?$)",
    re.MULTILINE,
)
_EMPHASISED = re.compile(r"(\*{1,3}|_{1,3})([^\s*_][^*_]*)\1")
_QUOTE = re.compile(r"`+|[\"“”«»„]|(?<![\w])['‘](?=[^\s\d])|(?<=\S)['’](?!\w)")
_PLAIN_QUOTES = str.maketrans("‘’“”«»„", "''" + '"' * 5)


@dataclass(frozen=True, slots=True)
class Phrase:
    """A phrase that opens a sentence or clause of prose."""

    opener: grammar.Opener
    match: re.Match[str]
    place: int
    opens_line: bool
    lead: str
    """What stands before it on its line."""
    rest: str
    """What follows it on its line."""
    below: str
    """The lines after that."""
    above: str
    """The end of all that stands before it."""

    @property
    def end(self) -> int:
        return self.place + len(self.match[0])

    @property
    def words(self) -> str:
        """The rest of the line, without the emphasis or brackets around the phrase or its words."""
        words = self.rest.strip()
        opened = self.lead[len(self.lead.rstrip("*_(")) :]
        closer = opened[::-1].replace("(", ")")
        is_left_open = opened and closer[0] not in re.sub(r"\(.*?\)", "", self.match[0])
        if is_left_open and closer in words:
            before, _, after = words.rpartition(closer)
            words = before + after
        emphasised = _EMPHASISED.fullmatch(words)
        return emphasised[2] if emphasised and " " in words else words


def spoken(openers: Iterable[grammar.Opener], text: str, most: int) -> Iterator[Phrase]:
    """Where each is really said, up to `most` times."""
    lowered, prose = grammar.folded(text), None
    for opener in openers:
        stretches = grammar.stretches(opener, len(text))
        stretches = [stretch for stretch in stretches if opener.hinted.search(lowered, *stretch)]
        if stretches:
            prose = prose or list(unfenced(text))
            lines = _lines_with(opener.hinted, text, lowered, prose, stretches)
            yield from islice(_phrases(opener, text, lines, stretches), most)


def _phrases(
    opener: grammar.Opener, text: str, lines: Iterable[Span], stretches: list[Span]
) -> Iterator[Phrase]:
    mentions = count()
    for start, end in islice(lines, grammar.MAX_MENTIONS):
        line = text[start:end]
        lead = _LINE_LEAD.match(line)
        body = lead.end() if lead else 0
        if _is_shown(line, body) or _is_comment(text, start, end) or _is_inside_quotation(text, start, end):
            continue
        quotes = _Quotes(line)
        for match in _matches(opener, line, [(first - start, last - start) for first, last in stretches]):
            if next(mentions) >= grammar.MAX_MENTIONS:
                return
            near = max(match.start() - 80, 0)
            filler = _FILLER.search(line, near, match.start())
            begins = filler.start() if filler else match.start()
            is_opening = begins <= body or _opens_clause(line[max(near, body) : begins])
            if is_opening and not quotes.open_at(match.start()):
                rest = line[match.end() : match.end() + BLOCK_CHARACTERS]
                below = text[end + 1 : end + 1 + BLOCK_CHARACTERS]
                before = line[near : match.start()]
                place = start + match.start()
                above = text[max(place - PARAGRAPH_CHARACTERS, 0) : start + begins]
                yield Phrase(opener, match, place, begins <= body, before, rest, below, above)


def is_list_item(line: str) -> bool:
    return bool(_LIST_ITEM.match(line))


def list_opening(lines: list[str]) -> list[str]:
    """The list that these lines begin with, across blank ones."""
    return list(takewhile(lambda line: is_list_item(line) or line[:1] in " \t", lines))


def without_list_mark(line: str) -> str:
    return _LIST_ITEM.sub("", line, count=1).strip()


def _matches(opener: grammar.Opener, line: str, stretches: list[Span]) -> Iterator[re.Match[str]]:
    """Those that begin within these stretches. The rest of a huge line is not searched."""
    for first, last in stretches:
        found = opener.compiled.finditer(line, first, last + grammar.TYPED_CHARACTERS)
        yield from (match for match in found if match.start() < last)


def _opens_clause(before: str) -> bool:
    is_break = _BREAK.search(before, max(len(before) - 12, 0))
    return bool(is_break and not _INTRODUCES_EXAMPLE.search(before) and not _COMMENT.search(before))


def _is_shown(line: str, body: int) -> bool:
    is_indented = line.startswith(("    ", "\t")) and not is_list_item(line)
    return is_indented or line.startswith((">", "//", "/*", "<!--", "--", "#", "|", ";", "%"), body)


def _is_comment(text: str, start: int, end: int) -> bool:
    """A line that opens with "# " is a Markdown heading, unless it stands among unfenced code."""
    if not text[start:end].lstrip(" ").startswith("# "):
        return False
    above = text[max(start - PARAGRAPH_CHARACTERS, 0) : start].replace("\r", "").rpartition("```")[2]
    paragraph = above.rpartition("\n\n")[2]
    if _CODE_LINE.search(paragraph) or (text[start] == " " and paragraph.strip()):
        return True
    next_line = text[end + 1 : end + PARAGRAPH_CHARACTERS].partition("\n")[0].strip()
    return bool(next_line and ("#!/" in above or (_CODE_LINE.match(next_line) and _CODE_LINE.search(above))))


def _is_inside_quotation(text: str, start: int, end: int) -> bool:
    """One that opens on an earlier line of the paragraph and closes on this or a later one."""
    before = text[max(start - PARAGRAPH_CHARACTERS, 0) : start].rpartition("\n\n")[2]
    after = text[start : min(end, start + PARAGRAPH_CHARACTERS) + PARAGRAPH_CHARACTERS].partition("\n\n")[0]
    return all(sum(map(part.count, '"“”')) % 2 for part in (before, after))


class _Quotes:
    """Whether a quotation or inline code is open. Asked left to right, it reads the line once."""

    def __init__(self, line: str) -> None:
        self._line = line
        self._read_to = 0
        self._open = ""

    def open_at(self, place: int) -> bool:
        # A mark is judged by the character after it too.
        for mark in _QUOTE.finditer(self._line, self._read_to, place + 1):
            if mark.start() >= place:
                break
            kind = mark[0].translate(_PLAIN_QUOTES)
            before = self._line[mark.start() - 1 : mark.start()]
            # An apostrophe after a word, or an inch mark after a number, opens nothing.
            can_open = kind[0] == "`" or not (before.isalnum() or (kind == "'" and before in list(".,!?")))
            if kind == self._open:
                self._open = ""
            elif not self._open and can_open:
                self._open = kind
        self._read_to = place
        return bool(self._open)


def _lines_with(
    hint: re.Pattern[str], text: str, lowered: str, prose: list[Span], stretches: list[Span]
) -> Iterator[Span]:
    """Each line of prose that holds `hint` within these stretches."""
    for start, end in prose:
        for first, last in stretches:
            found = hint.search(lowered, max(start, first), min(end, last))
            while found:
                line_start = max(text.rfind("\n", start, found.start()) + 1, start)
                line_end = text.find("\n", found.start(), end)
                start = end if line_end < 0 else line_end
                yield line_start, start
                found = hint.search(lowered, start, min(end, last))
