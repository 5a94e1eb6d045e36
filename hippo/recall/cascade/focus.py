"""Find the few parts of a long cue that are worth reading: what a person wrote, and what went wrong."""

import re
import textwrap
from dataclasses import dataclass
from functools import lru_cache

from hippo.phrases.fences import FENCE_LINE, fenced_lines
from hippo.recall.index.passages import sentences
from hippo.recall.words import is_unspaced

WHOLE_CHARACTERS = 300
PART_CHARACTERS = 200
# People write before or after what they paste, so only the two ends of a huge cue are looked at.
END_CHARACTERS = 4_000

_PLAIN_WORD = re.compile(r"[(\"'“‘*_]*[^\W\d_]+(?:['’-][^\W\d_]+)*[.,;:!?)\"'”’*_]*")
_PASTED_LINE = re.compile(
    r"""\W{0,2}(?:\d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:|(?:\w{3}\ ){0,2}\ ?(?:\d\d?\ )?\d\d:\d\d:\d\d
        |(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|PASSED|Traceback)\b|npm\ (?:ERR|WARN))
        |\s+(?:at\ |File\ ")|(?:\ {4}|\t)(?!\s*[-*]\ )|\$\ |.*[{};]\s*$""",
    re.VERBOSE,
)
_FAILURE = re.compile(r"error|exception|fatal|panic|fail|denied|refused", re.IGNORECASE)
_STAMP = re.compile(r"\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[\d.,:+Z]{0,16}\]?")


@dataclass(frozen=True, slots=True)
class Focus:
    prose: list[str]
    """Runs of sentences, in order."""
    failures: list[str]
    """Pasted lines that report a failure."""
    pasted: list[str]
    """All other pasted lines."""


def ends_of(text: str) -> str:
    text = text.strip()
    if len(text) <= 2 * END_CHARACTERS:
        return text
    head, tail = text[:END_CHARACTERS], text[-END_CHARACTERS:]
    return "\n\n".join([head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail])


def gist(text: str) -> str:
    """What stands for an utterance: how the person's own words begin and end."""
    return _gist(ends_of(text))


@lru_cache(maxsize=8)
def _gist(text: str) -> str:
    parts = _focus(text)
    pieces = parts.prose or parts.failures[-1:] or parts.pasted[:2]
    opening = " ".join(pieces[:-1])
    if len(opening) > WHOLE_CHARACTERS:
        opening = textwrap.shorten(opening, WHOLE_CHARACTERS, placeholder="")
    return " ".join([opening, *pieces[-1:]]).strip()


def focus(text: str) -> Focus:
    return _focus(ends_of(text))


@lru_cache(maxsize=8)  # Every listener asks about the same text.
def _focus(text: str) -> Focus:
    if len(text) <= WHOLE_CHARACTERS and "\n" not in text:
        return Focus([text] if text else [], [], [])
    found = Focus([], [], [])
    joins = False
    lines = _STAMP.sub(lambda stamp: f"\n{stamp[0]}", text).splitlines()
    # With the middle cut out fences may not pair up, and the last line is then still a person's.
    fenced = {at for stretch in fenced_lines(lines) for at in stretch} - {len(lines) - 1}
    for at, line in enumerate(lines):
        is_pasted = at in fenced or FENCE_LINE.fullmatch(line) or _PASTED_LINE.match(line)
        pieces = [line.strip()] if is_pasted else sentences(line)
        for piece in pieces:
            if is_pasted or not _is_prose(piece):
                piece = _STAMP.sub("", piece).strip()[:PART_CHARACTERS]
                (found.failures if _FAILURE.search(piece) else found.pasted).append(piece)
                joins = False
            elif joins and len(found.prose[-1]) + len(piece) < PART_CHARACTERS:
                found.prose[-1] += f" {piece}"
            else:
                found.prose.extend(_cut(piece))
                joins = True
        joins = joins and bool(pieces)
    return found


def _is_prose(sentence: str) -> bool:
    spaced = sentence.split()
    plain = sum(bool(_PLAIN_WORD.fullmatch(word[:40])) or is_unspaced(word) for word in spaced)
    return plain >= 0.6 * len(spaced)


def _cut(sentence: str) -> list[str]:
    if len(sentence) <= WHOLE_CHARACTERS:
        return [sentence]
    return [sentence[:PART_CHARACTERS], sentence[-PART_CHARACTERS:]]
