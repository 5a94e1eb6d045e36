"""Who is speaking in a prompt: the user, something that they pasted, or a program.

It is in the shim so that the spool can read a prompt as the daemon does, and must suit an old Python.
"""

from __future__ import annotations

import re
from collections.abc import Callable

_PRIVATE = r"(?i)<(?P<closes>/?)(?P<name>private)(?:\s[^<>]{0,200})?>"
STAND_IN = "⟦paste"
STANDS_IN = rf"{STAND_IN}([1-9]\d{{0,8}})⟧"


class Speech:
    """In `own`, each of `pasted` has left a stand-in: one word that no grammar knows."""

    def __init__(self, own: str = "", pasted: list[str] | None = None, *, is_machine: bool = False) -> None:
        self.own, self.pasted, self.is_machine = own, pasted or [], is_machine

    @property
    def text(self) -> str:
        """All that may be a cue, in order. Only `own` may ask for anything to be stored or forgotten."""
        return self.with_pastes(self.own)

    def with_pastes(self, words: str) -> str:
        """A part of `own`, such as a note, with what was pasted into it."""
        if not self.pasted:
            return words
        return re.sub(STANDS_IN, lambda found: "".join(self.pasted[int(found[1]) - 1 : int(found[1])]), words)

    def without_pastes(self, words: str) -> str:
        return re.sub(STANDS_IN, "[pasted text]", words) if self.pasted else words


def stand_in(number: int) -> str:
    return f"{STAND_IN}{number}⟧"


def without_private(text: str, *, closed: bool = False) -> str:
    """A span that is never closed runs to the end, unless the tag is only named, in backticks."""

    def is_meant(tag: re.Match[str]) -> bool:
        is_only_named = text[tag.start() - 1 : tag.start()] == text[tag.end() : tag.end() + 1] == "`"
        return not closed and not is_only_named

    return with_spans_replaced(_PRIVATE, text, lambda _: "", is_meant)


def digest(prompt: str) -> str:
    """A scheduled task's prompt arrives bare. Only the list that came with the last reply gives it away."""
    from hashlib import sha256

    return sha256(" ".join(prompt.split()).encode(errors="replace")).hexdigest()[:16]


def schedules_in(session_crons: list[object]) -> list[str]:
    listed = (cron for cron in session_crons if isinstance(cron, dict))
    return [str(cron.get("prompt_digest") or digest(str(cron.get("prompt"))))[:16] for cron in listed]


def with_spans_replaced(
    pattern: str, text: str, replace: Callable[[str], str], may_stay_open: Callable[[re.Match[str]], bool]
) -> str:
    """Each outermost span between a pair of these tags is replaced. The tags are paired in one pass."""
    if "<" not in text:
        return text
    openers: list[re.Match[str]] = []
    waiting: dict[str, list[int]] = {}
    ends: dict[int, tuple[int, int]] = {}
    for tag in re.finditer(pattern, text):
        starts = waiting.setdefault(tag["name"].lower(), [])
        if not tag["closes"]:
            openers.append(tag)
            starts.append(tag.start())
        elif starts:
            ends[starts.pop()] = tag.span()
    pieces, place = [], 0
    for tag in openers:
        if tag.start() >= place and (tag.start() in ends or may_stay_open(tag)):
            inside_end, end = ends.get(tag.start(), (len(text), len(text)))
            pieces += [text[place : tag.start()], replace(text[tag.end() : inside_end])]
            place = end
    return "".join([*pieces, text[place:]])
