"""What a note says, what kind it is and when it matters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from hippo.phrases.fences import FENCE_LINE
from hippo.phrases.speech import PLACEHOLDER, Phrase, is_list_item, list_opening
from hippo.phrases.trigger_lines import split_triggers, within_limits
from hippo.phrases.triggers import Kind, When

_KINDS: dict[Kind, re.Pattern[str]] = {
    "rule": re.compile(r"(?<![a-z])(?<!not )(?<!not a )(?:rule|preference|convention)"),
    "fix": re.compile(r"(?<![a-z])(?:(?:bug)?fix|workaround)"),
    "fact": re.compile(r"(?<![a-z])fact"),
}
_EVERYWHERE = re.compile(
    r"(?<!not )(?:everywhere|global|about (?:me|the user)|personal|(?:all|every) (?:project|repo))"
)
_REPLACES = re.compile(r"(?:replac|correct|supersed|updat|instead of)\w*(?: to| of)?:? \[?m(\d{1,18})\b")
_REASON = re.compile(r"[*_]{0,2}(?:why|cause|reason|fix|how(?: to apply)?)[*_]{0,2}:", re.IGNORECASE)
_CONTINUATION = re.compile(r" {2,3}[a-z]")


@dataclass(frozen=True, slots=True)
class Note:
    text: str
    everywhere: bool = False
    kind: Kind | None = None
    """None if it was not stated."""
    when: When = field(default_factory=dict, hash=False)
    has_all_triggers: bool = True
    """False if some were past a limit."""
    replaces: int | None = None


@dataclass(frozen=True, slots=True)
class Reminder:
    text: str
    when: str = ""
    """The words between "remind me" and "to". They are in `text` too."""


def notes_in(phrase: Phrase) -> Iterator[Note]:
    if PLACEHOLDER.match(phrase.rest.strip() or "words"):
        return
    (first, *below), triggers = split_triggers([phrase.words, *phrase.below.splitlines()])
    text, last = _text(phrase, first, below)
    # Triggers close a note, so the paragraph that leads up to them is all of the note.
    closed = min(triggers, default=0)
    openings = (line for above, line in pairwise(["text", *below[last:closed]]) if not above.strip())
    if closed > last and all(map(_REASON.match, openings)):
        text, last = "\n".join([text, *below[last:closed]]).strip(), closed
    found = [it for place, items in triggers.items() if place <= last for it in items]
    if not text.strip("*_") and found:
        text = "\n".join(takewhile(str.strip, f"{phrase.words}\n{phrase.below}".strip().splitlines()))
    if text.strip("*_"):
        labels = phrase.match[0].lower()
        kind = next((kind for kind, label in _KINDS.items() if label.search(labels)), None)
        mark = _REPLACES.search(labels)
        replaced = int(mark[1]) if mark else None
        yield Note(text, bool(_EVERYWHERE.search(labels)), kind, *within_limits(found), replaced)


def _text(phrase: Phrase, first: str, below: list[str]) -> tuple[str, int]:
    """The rest of the line with the lines that continue it or that it announces, and how many those are."""
    is_announcing = not first or first.endswith(":")
    skipped = len(list(takewhile(lambda line: not line, below))) if is_announcing else 0
    lines = below[skipped:] or [""]
    is_unfinished = is_announcing or not (first.endswith((".", "!", "?")) or is_list_item(phrase.lead))
    if is_unfinished and is_list_item(lines[0]):
        block = list_opening(lines)
        return "\n".join([first, *filter(str.strip, block)]).strip(), skipped + len(block)
    if is_announcing and FENCE_LINE.fullmatch(lines[0]):
        block = list(takewhile(lambda line: not FENCE_LINE.fullmatch(line), lines[1:]))
        skipped += 2
    elif is_announcing:
        # Without a colon, only emphasis tells a heading from a passing mention.
        is_heading = bool(first) or not phrase.match[0].rstrip().lower().endswith("self")
        block = list(takewhile(str.strip, lines)) if is_heading or phrase.lead.startswith("#") else []
    else:
        block = list(takewhile(_CONTINUATION.match, lines[:5]))
        return " ".join([first, *map(str.strip, block)]), len(block)
    return "\n".join([first, *block]).strip(), skipped + len(block)
