"""Recognise the headings of a capture or a diary, however a model has dressed them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from hippo.phrases.fences import FENCE_LINE
from hippo.phrases.speech import is_list_item

LITERAL = "\\ "
"""Before a line of text that would otherwise be tidied, or read as a marker."""
RULE = re.compile(r"\s*[-=_*─━═—]{3,}\s*")

_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}m")
_LEAD = r"(?P<lead>(?:[\W_]|\d{1,2}[.)] ){0,60}?)"
_TAIL = re.compile(
    r"(?P<close>(?:[ \t]{0,3}(?:[*_\]]|\\\]|\([^()]{0,60}\)(?=[*_\] ]{0,5}(?::|$)))){0,8})"
    r"(?P<colon>[ \t]{0,3}[:：]|[ \t]{1,3}[-–—=](?!\S)|—)?"
)
_CLOSING = re.compile(r"[*_\]]{1,4}(?=\s|$)")
_OWN_HINT = re.compile(r"<[^<>]*>")
_PLACEHOLDER = re.compile(
    r"[^\w<\[({]*(?:(?:<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}|[NX]\b)(?:/10)?[^\w<\[({]*)*"
)


@dataclass(frozen=True, slots=True)
class Heading:
    name: str
    lead: str
    """The symbols and markup before the label."""
    label: str
    rest: str
    is_set_off: bool
    """A colon, closing markup or the line's end follows the label, so it does not just begin a sentence."""

    @property
    def is_bulleted(self) -> bool:
        return is_list_item(self.lead)

    @property
    def is_emphasised(self) -> bool:
        return any(mark in self.lead for mark in ("#", "**", "__"))


class Labels:
    """Names, each with a pattern for its label. A space in a pattern stands for any gap."""

    def __init__(self, patterns: Iterable[tuple[str, str]]) -> None:
        labels = "|".join(f"(?P<{name}>{label.replace(' ', '[-_ ‑]{0,2}')})" for name, label in patterns)
        self._pattern = re.compile(rf"{_LEAD}(?:{labels})(?![^\W_]|['’-]\w)", re.IGNORECASE)

    def heading(self, line: str) -> Heading | None:
        line = line.replace("\xa0", " ", 10).rstrip()
        found = self._pattern.match(line)
        tail = found and _TAIL.match(line, found.end())
        if not (found and tail):
            return None
        name, lead, rest = str(found.lastgroup), found["lead"], line[tail.end() :]
        if lead.count("`") == 1 and rest.startswith("`") and not rest.strip("`:"):
            rest = ""
        elif "`" in lead or '"' in lead:
            return None
        closing = _CLOSING.match(rest)
        if closing:
            rest = rest[closing.end() :]
        elif "**" in lead and "*" not in tail["close"]:
            rest = rest.replace("**", "", 1)
        is_set_off = bool(tail["close"] or tail["colon"] or not any(map(str.isalnum, rest)))
        return Heading(name, lead, found[name], rest.strip(), is_set_off)


def qualified_by(words: str) -> str:
    """The pattern for words that may end a label. With no colon after them they begin its text instead."""
    return rf"(?: (?:{words})(?=[*_\]\s]{{0,5}}(?:[:：(–—-]|$)))?"


def lines_of(text: str) -> list[str]:
    lines = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return [line if line.startswith(LITERAL) else tidied(line) for line in lines]


def tidied(line: str) -> str:
    """Without the padding and colours that come with text copied from a terminal."""
    return _COLOUR.sub("", line).rstrip()


def unquoted(lines: list[str], first: str) -> list[str]:
    """Without the indent or the `>` that stands before the first heading, and so before all of it."""
    margin = first[: len(first) - len(first.lstrip(" \t>"))]
    return [line.removeprefix(margin) if line.strip() != margin.strip() else "" for line in lines]


def without_wrapping(lines: list[str]) -> list[str]:
    """Drop the fences and rules that wrap a form. A code block inside a field stays."""
    kept: list[str] = []
    opened = None
    for line in lines:
        if not FENCE_LINE.fullmatch(line):
            kept.append(line)
        elif opened is None:
            opened = len(kept)
            kept.append(line)
        else:
            kept[opened:] = [*kept[opened:], line] if "".join(kept[opened + 1 :]).strip() else []
            opened = None
    if opened is not None:
        del kept[opened]
    while kept and (not kept[-1].strip() or RULE.fullmatch(kept[-1])):
        kept.pop()
    return kept[1:] if kept and RULE.fullmatch(kept[0]) else kept


def hints_in(form: str) -> frozenset[str]:
    return frozenset(_OWN_HINT.findall(form))


def is_hint(line: str, hints: frozenset[str]) -> bool:
    """A line of Hippo's own form that was left as it stood."""
    before, bracket, after = line.partition("<")
    return bracket + after.rstrip() in hints and not before.strip(" -🔴🟡🟢")


def is_placeholder(text: str) -> bool:
    """Only what a blank form holds: brackets, dots and the like."""
    return all(_PLACEHOLDER.fullmatch(line) for line in text.split("\n"))
