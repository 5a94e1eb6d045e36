"""The phrases that ask for something to be stored or forgotten."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise, takewhile
from typing import TypeAlias

from hippo.phrases.speech import Phrase, is_list_item, plain, spoken

MAX_DEEDS = 200

GAP = r"[*_]{0,3}[ \t\xa0]{1,3}[*_]{0,3}"
MEMNO = rf"(?:(?:hey|hi|hello|ok|okay|yo)[*_]{{0,3}},?{GAP})?memno[*_]{{0,3}}"
_NOTE = re.compile(
    rf"note(?:{GAP}|-)to(?:{GAP}|-)self[*_ ]{{0,4}}(?P<everywhere>\((?:everywhere|global(?:ly)?)\))?"
    r"[*_ ]{0,4}(?:[:：]|(?<= )[-–—] |—)(?:[*_]{1,3}(?=\s|$))?",
    re.IGNORECASE,
)
_REMINDER = re.compile(
    rf"(?:(?:can|could|would|will) you (?:please )?|{MEMNO},? )?remind{GAP}me{GAP}"
    r"(?:(?P<when>(?:tomorrow|tonight|today|this|next|in|on|at|by|\w{3,6}day)\b[\w :,./-]{0,50}?) )??"
    rf"to[*_:]{{0,4}}[ \t]",
    re.IGNORECASE,
)
_UNDO = re.compile(rf"actually[*_]{{0,3}},?{GAP}forget{GAP}that", re.IGNORECASE)
_FORGET = re.compile(
    rf"{MEMNO}[,:!]?{GAP}(?:please )?forget{GAP}(?:memory )?"
    r"(?P<ids>(?:\[?m\d{1,18}\b\]?(?:,? and |, ?| )?){1,20})",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"[\W_]*|<[^<>]*>\W*|[xX]\W*")


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    everywhere: bool = False


@dataclass(frozen=True, slots=True)
class Reminder:
    text: str
    """With the words that say when, if there were any."""


@dataclass(frozen=True, slots=True)
class Undo:
    pass


@dataclass(frozen=True, slots=True)
class Forget:
    memory_id: int


Deed: TypeAlias = Note | Reminder | Undo | Forget


def deeds_in(text: str) -> Iterator[Deed]:
    """In the order they were said. At most one more than MAX_DEEDS of each kind is looked at."""
    kinds = (
        (_NOTE, r"note[\W_]{1,9}to[\W_]{1,9}self"),
        (_REMINDER, r"remind[\W_]{1,9}me"),
        (_UNDO, r"actually[\W_]{1,13}forget"),
        (_FORGET, "memno"),
    )
    found = [phrase for kind in kinds for phrase in islice(spoken(*kind, text), MAX_DEEDS + 1)]
    for phrase, following in pairwise([*sorted(found, key=lambda it: it.place), None]):
        if phrase:
            yield from _deeds(_up_to(following, phrase))


def _up_to(following: Phrase | None, phrase: Phrase) -> Phrase:
    """A phrase's words end where the next one begins."""
    if following is None or (following.match.re is _UNDO and not following.opens_line):
        return phrase
    room = following.place - phrase.place - len(phrase.match[0])
    if room <= len(phrase.rest):
        return replace(phrase, rest=phrase.rest[: max(room, 0)].rstrip("*_"), below="")
    return replace(phrase, below=phrase.below[: room - len(phrase.rest) - 1].rpartition("\n")[0])


def _deeds(phrase: Phrase) -> Iterator[Deed]:
    match = phrase.match
    if match.re is _NOTE:
        if not _PLACEHOLDER.fullmatch(words := _note_text(phrase)):
            yield Note(words, everywhere=bool(match["everywhere"]))
    elif match.re is _REMINDER:
        if not _PLACEHOLDER.fullmatch(words := _unwrapped(phrase)):
            yield Reminder(" ".join(filter(None, [words.rstrip(".?! "), match["when"]])))
    elif match.re is _UNDO:
        if phrase.opens_line and not phrase.rest.strip(".!*_ \t\r"):
            yield Undo()
    else:
        yield from (Forget(int(number)) for number in re.findall(r"\d+", match["ids"]))


def _unwrapped(phrase: Phrase) -> str:
    """The rest of the line, less the end of any emphasis that was opened before the phrase."""
    words = phrase.rest.strip()
    opened = phrase.lead[len(phrase.lead.rstrip("*_")) :]
    if opened and opened[0] not in phrase.match[0] and (closed := words.rfind(opened[::-1])) >= 0:
        words = words[:closed] + words[closed + len(opened) :]
    return plain(words)


def _note_text(phrase: Phrase) -> str:
    """The rest of the line, the indented lines that continue it, and the block that a colon announces."""
    first = _unwrapped(phrase)
    lines = phrase.below.splitlines()
    if not first or first.endswith(":"):
        lines = phrase.below.lstrip("\r\n").splitlines()
        if lines and lines[0].lstrip().startswith("```"):
            inside = list(takewhile(lambda line: not line.lstrip().startswith("```"), lines[1:]))
            return "\n".join([first, *inside]).strip()
        return "\n".join([first, *takewhile(str.strip, lines)]).strip()
    indented = takewhile(
        lambda line: line.startswith("  ") and line.strip() and not is_list_item(line), lines
    )
    return " ".join([first, *map(str.strip, islice(indented, 5))])
