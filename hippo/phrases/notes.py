"""What a note says, what kind it is and when it matters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import chain, pairwise, takewhile
from typing import Any

from hippo.errors import InvalidError
from hippo.phrases.fences import FENCE_LINE
from hippo.phrases.reach import Reach, as_stated, is_order, reach_in
from hippo.phrases.sentences import first_sentence
from hippo.phrases.speech import PLACEHOLDER, Phrase, is_list_item, list_opening
from hippo.phrases.trigger_lines import split_triggers, within_limits
from hippo.phrases.triggers import Kind, When, tidied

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
_QUIET = re.compile(r"(?<!not )quiet|sensitive")
_LIMITING_LABEL = re.compile(r"(?i)\b(?:until [^,;()\[\]]+|this (?:session|branch|week))")
_LIMIT_LINE = re.compile(r"(?i)[\s*_-]*(?P<name>until|branch|folder)[*_]*:[*_ ]*(?P<value>`?[\w.].{0,100})")
_UNTIL_AT_THE_END = re.compile(
    r"(?<=\S) [*_]{0,2}(?P<name>Until)[*_]{0,2}:[*_ ]{1,3}(?P<value>\w[^:]{0,60})$"
)
_BELONGS_TO_A_NOTE = re.compile(r"(?i)[\s*_-]*(?:$|(?:when|before|until|why|how to apply)[*_]*:)")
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
    quiet: bool = False
    limits: dict[str, str] = field(default_factory=dict, hash=False)
    """The values of its "Until:", "Branch:" and "Folder:" lines."""
    beside: str = field(default="", compare=False)
    """Words next to it that may limit it."""


@dataclass(frozen=True, slots=True)
class Reminder:
    text: str
    when: str = ""
    """The words between "remind me" and "to". They are in `text` too."""


def notes_in(phrase: Phrase) -> Iterator[Note]:
    if PLACEHOLDER.match(phrase.rest.strip() or "words"):
        return
    lines, limits = _split_limits([phrase.words, *phrase.below.splitlines()])
    (first, *below), triggers = split_triggers(lines)
    text, last = _text(phrase, first, below)
    # Triggers close a note, so the paragraph that leads up to them is all of the note.
    closed = min(triggers, default=0)
    openings = (line for above, line in pairwise(["text", *below[last:closed]]) if not above.strip())
    if closed > last and all(map(_REASON.match, openings)):
        text, last = "\n".join([text, *below[last:closed]]).strip(), closed
    found = [item for place, items in triggers.items() if place <= last for item in items]
    if not text.strip("*_") and found:
        text = "\n".join(takewhile(str.strip, f"{phrase.words}\n{phrase.below}".strip().splitlines()))
    if text.strip("*_"):
        labels = phrase.match[0].lower()
        kind = next((kind for kind, label in _KINDS.items() if label.search(labels)), None)
        mark = _REPLACES.search(labels)
        replaced = int(mark[1]) if mark else None
        everywhere, quiet = bool(_EVERYWHERE.search(labels)), bool(_QUIET.search(labels))
        beside = "".join(f"{label}. " for label in _LIMITING_LABEL.findall(phrase.match[0]))
        yield Note(text, everywhere, kind, *within_limits(found), replaced, quiet, limits, beside)


def reach_of(
    note: Note, today: date, branch: str | None, *, by_user: bool, quote: str | None = None
) -> Reach:
    """Claude may leave out a limit that the user gave, so its quote is read too."""
    reach = reach_in(f"{note.beside} {note.text}".strip(), today, branch)
    if not (by_user or is_order(first_sentence(note.text))):
        # A finding that says where it was made is wanted elsewhere too.
        reach = replace(reach, branch=None, folder=None, is_for_session=False)
    if quote and reach == Reach():
        reach = reach_in(quote, today, branch)
    return as_stated(reach, note.limits, today, branch)


def read_typed(text: str, today: date) -> tuple[str, dict[str, Any]]:
    """A note typed outside a session: its text, and the traits that its "When:" and like lines state."""
    lines, limits = _split_limits(text.splitlines() or [""])
    lines, triggers = split_triggers(lines)
    reach = as_stated(Reach(), limits, today, None)
    if reach.unread or reach.is_for_session:
        line = reach.unread or "Until: this session"
        raise InvalidError(f"Hippo cannot read “{line}” here. Name a day, such as 2027-01-31, or a branch.")
    when: When = {}
    for trigger, words in chain.from_iterable(triggers.values()):
        when.setdefault(trigger, []).append(words)
    traits = {"when": tidied(when), "until": reach.until, "branch": reach.branch, "folder": reach.folder}
    traits = {name: value for name, value in traits.items() if value}
    rest = "\n".join(lines).strip()
    return (rest, traits) if rest and traits else (text, {})


def _split_limits(lines: list[str]) -> tuple[list[str], dict[str, str]]:
    """The lines without those that limit the note. They stand in its paragraph, or in its triggers'."""
    kept: list[str] = []
    limits: dict[str, str] = {}
    for place, line in enumerate(lines):
        is_after_a_gap = place > 1 and not lines[place - 1].strip()
        if (is_after_a_gap and not _BELONGS_TO_A_NOTE.match(line)) or FENCE_LINE.fullmatch(line):
            return kept + lines[place:], limits
        found = (_LIMIT_LINE.fullmatch(line) if place else None) or _UNTIL_AT_THE_END.search(line)
        if found:
            limits[found["name"].lower()] = found["value"].strip(" .`*_\r")
        if not found or found.start():
            kept.append(line[: found.start()] if found else line)
    return kept, limits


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
