"""Find the "When:" and "Before:" lines of a note, however a model has laid them out."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeAlias

from hippo import limits
from hippo.phrases.calendar import MONTH, WEEKDAY
from hippo.phrases.fences import fenced_lines
from hippo.phrases.speech import is_list_item, without_list_mark
from hippo.phrases.trigger_items import masked, names_a_program, triggers_in
from hippo.phrases.triggers import Trigger, When

Found: TypeAlias = list[tuple[Trigger, str]]

_NAME = (
    r"(?P<before>(?:(?:pause|stop|check) )?before(?: running)?)"
    r"|(?:(?:triggers?|triggered|appl(?:y|ies)|use|recall|relevant|matters) )?when(?: to \w+| it matters)?"
    r"|trigger(?:s|ed)?(?: on| by)?|cues?"
)
_COLON, _DASH = r"[*_\]]{0,3} ?[:：]", r"[*_\]]{0,3}(?: [-–—]{1,2}(?!\S)| ?(?:—|→|[-=]>))"
_CLOSE = r"(?:[*_`]{1,3}(?!\S))?"
# "When running `make`" needs no colon, unless a sentence goes on from it.
_NO_SENTENCE = r"""(?=(?: running| editing| seeing)? [`"][^`"]{1,200}[`"](?:;|\.?\s*$))"""
_ON_ITS_LINE = re.compile(
    rf"(?:[\W_]|\d\d?[.)] ){{0,20}}?(?:{_NAME})(?:{_COLON}|{_DASH}|\*\*(?!\S)|\s*$|{_NO_SENTENCE}){_CLOSE}",
    re.IGNORECASE,
)
# Within a sentence only the capital sets it off: "it breaks when: the cache is cold" is text.
_WITHIN_A_LINE = re.compile(
    rf"(?:(?<=[.!?;])\s|\s[-–—|·]{{1,2}}\s|\s(?=[(\[*_])|\s(?=(?-i:[A-Z])\w+(?: \w+)?{_COLON}))"
    rf"[(\[*_]{{0,3}}(?:{_NAME})(?:{_COLON}|{_DASH}){_CLOSE}",
    re.IGNORECASE,
)
# An appointment's "When: Friday at 3" and a measurement's "Before: 120 ms" are what the note says.
_IS_CONTENT = re.compile(
    rf"[\s*_]*(?:(?:on|at|next|this|every) )?(?:{WEEKDAY}\b(?! \w{{4}})|to(?:day|morrow|night)\b|{MONTH} \d"
    rf"|\d\d?(?:\w\w)? {MONTH}|\d{{4}}-\d\d|\d\d?(?:[:/]\d\d| ?[ap]m\b)|[\d.,]+ ?(?:[mk]?s|[KMG]B|%)(?!\w))",
    re.IGNORECASE,
)
# A label in lower case has a colon or a command after it.
_IN_A_SENTENCE = re.compile(r"\s*[*_(\"]{0,3}[a-z](?![a-z ]{0,20}[*_]{0,3} ?[:：])(?![a-z ]{0,20}`)")
_AFTER = re.compile(r"(?:^|\s)[*_]{0,3}After[*_]{0,3}:|(?:→|[-=]>) ?[Aa]fter\b")
_MAY_HOLD_A_LABEL = re.compile("when|before|trigger|cue", re.IGNORECASE)
_ONE_LIST = re.compile(r"\W{0,9}(?:commands?|paths?|errors?)[*_]{0,3}:", re.IGNORECASE)


def split_triggers(lines: list[str]) -> tuple[list[str], dict[int, Found]]:
    """The lines without their triggers, and the triggers by the place of the line that they follow."""
    code = {place for block in fenced_lines(lines) for place in block}
    kept: list[str] = []
    found: dict[int, Found] = {}
    place = 0
    while place < len(lines):
        line, below = lines[place], "".join(lines[place + 1 : place + 2])
        is_text = place in code or not _MAY_HOLD_A_LABEL.search(line)
        labels = [] if is_text else _labels(line, below, may_open=bool(place) and not _goes_on(lines, place))
        place += 1
        if not labels or labels[0].start():
            kept.append(line[: labels[0].start()].rstrip(" ;,") if labels else line)
        if labels:
            more = list(_continuation(line, lines, place, is_open=not line[labels[-1].end() :].strip()))
            place += len(more)
            while len(kept) > 1 and not kept[-1].strip():
                kept.pop()
            found.setdefault(len(kept) - 1, []).extend(_read(line, labels, more))
    return kept, found


def within_limits(found: Iterable[tuple[Trigger, str]]) -> tuple[When, bool]:
    """The first of each kind, and whether that is all of them, uncut."""
    lists: dict[Trigger, dict[str, None]] = {}
    for trigger, words in found:
        if words.strip():
            lists.setdefault(trigger, {})[" ".join(words.split())] = None
    when: When = {
        trigger: [item[: limits.TRIGGER_CHARACTERS] for item in items][: limits.TRIGGERS]
        for trigger, items in lists.items()
    }
    return when, all(when[trigger] == list(items) for trigger, items in lists.items())


def _goes_on(lines: list[str], place: int) -> bool:
    """Whether a wrapped sentence just happens to break before "when" or "before"."""
    return bool(re.search(r"[\w,:(`*]\s*$", lines[place - 1]) and _IN_A_SENTENCE.match(lines[place]))


def _labels(line: str, below: str, *, may_open: bool) -> list[re.Match[str]]:
    opening = _ON_ITS_LINE.match(line) if may_open else None
    labels = [opening] if opening else []
    labels += _WITHIN_A_LINE.finditer(masked(line), opening.end() if opening else 0)
    is_contrast = any(label["before"] for label in labels) and (_AFTER.search(line) or _AFTER.search(below))
    return [] if is_contrast else [label for label in labels if not _IS_CONTENT.match(line, label.end())]


def _continuation(line: str, lines: list[str], start: int, *, is_open: bool) -> Iterator[str]:
    """The list, or the indented lines, below a label. One with nothing after it takes plain lines too."""
    above = line
    for place in range(start, len(lines)):
        below = lines[place]
        if not below.strip():
            if not (is_open and place == start):
                return
        elif _ON_ITS_LINE.match(below) or not (
            _indent(below) > _indent(line)
            or _ONE_LIST.match(below)
            or (is_list_item(below) and not is_list_item(line) and _indent(below) == _indent(line))
            or (not is_list_item(below) and not is_list_item(above) and is_open and above.strip())
            or above.rstrip().endswith((";", ",", " or"))
        ):
            return
        above = below
        yield below


def _read(line: str, labels: list[re.Match[str]], more: list[str]) -> Iterator[tuple[Trigger, str]]:
    ends = [*(label.start() for label in labels[1:]), len(line)]
    for label, end in zip(labels, ends, strict=True):
        words, opened = line[label.end() : end].strip(), without_list_mark(label[0])
        # The bracket or emphasis may close only after the items.
        for opener, closer in ("()", "[]", "**", "__"):
            if opener in opened and closer not in opened.lstrip(opener):
                words = words.rstrip(".").removesuffix(closer * min(opened.count(opener), 3))
        before = (label["before"] or "").lower()
        if before and (before.endswith("running") or names_a_program(words)):
            words = f"running {words}"
        listed_below = map(without_list_mark, more) if label is labels[-1] else ()
        for trigger, item in chain.from_iterable(map(triggers_in, (words, *listed_below))):
            yield ("before" if before and trigger == "commands" else trigger), item


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
