"""Who is speaking in a prompt: the user, something that they pasted, or a program.

It is in the shim so that the spool can read a prompt as the daemon does, and must suit an old Python.
"""

from __future__ import annotations

import re
from collections.abc import Callable

_PASTE = r'<(?P<closes>/?)(?P<name>pasted_content(?: id="[^"<>\n]{0,64}")?)>'
_ADDED = (
    r"<(?P<closes>/?)(?P<name>system[-_](?:instructions?|reminder)|user-prompt-submit-hook|session-start-hook"
    r"|ide_[a-z_]{1,30})(?:\s[^<>]{0,200})?>"
)
_PRIVATE = r"(?i)<(?P<closes>/?)(?P<name>private)(?:\s[^<>]{0,200})?>"
_MACHINE = (
    r"<(?:task-notification|local-command-|bash-(?:input|std)|teammate-message)|\[Request interrupted"
    r"|This session is being continued from a previous conversation|Caveat: The messages below"
    r"|Stop hook feedback:"
)
_STAND_IN = "⟦paste"
_STANDS_IN = rf"{_STAND_IN}([1-9]\d{{0,8}})⟧"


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
        return re.sub(_STANDS_IN, lambda it: "".join(self.pasted[int(it[1]) - 1 : int(it[1])]), words)

    def as_prompt(self, tag_id: str) -> str:
        """A prompt that reads as this does. No paste may hold `tag_id`."""
        wrapped = [f'<pasted_content id="{tag_id}">{it}</pasted_content id="{tag_id}">' for it in self.pasted]
        return Speech(self.own, wrapped).text

    def without_pastes(self, words: str) -> str:
        return re.sub(_STANDS_IN, "[pasted text]", words) if self.pasted else words


def stand_in(number: int) -> str:
    return f"{_STAND_IN}{number}⟧"


def speech_in(prompt: str) -> Speech:
    """Without a wrapper's preamble, what hooks added and private spans. A machine's message is empty."""
    pastes: list[str] = []

    def set_apart(inside: str) -> str:
        pastes.append(without_private(inside).strip())
        return stand_in(len(pastes))

    # Pastes go first, so that no tag within one can open or close anything outside it.
    own = _replaced(_PASTE, prompt.replace(_STAND_IN, "[paste"), set_apart, lambda tag: " id=" in tag[0])
    own = own.strip()
    # An unclosed tag that does not open the prompt is only being talked about.
    own = _replaced(
        _ADDED, own, lambda _: "", lambda tag: not tag.start() and "instruction" in tag[0]
    ).strip()
    if re.match(_MACHINE, own):
        return Speech(is_machine=True)
    own = without_private(_as_typed(own)).strip()
    kept: list[str] = []

    def renumbered(found: re.Match[str]) -> str:
        kept.append("".join(pastes[int(found[1]) - 1 : int(found[1])]))
        return stand_in(len(kept))

    return Speech(re.sub(_STANDS_IN, renumbered, own) if pastes else own, kept)


def without_private(text: str, *, closed: bool = False) -> str:
    """A span that is never closed runs to the end, unless the tag is only named, in backticks."""

    def is_meant(tag: re.Match[str]) -> bool:
        return not closed and not (
            text[tag.start() - 1 : tag.start()] == text[tag.end() : tag.end() + 1] == "`"
        )

    return _replaced(_PRIVATE, text, lambda _: "", is_meant)


def digest(prompt: str) -> str:
    """A scheduled task's prompt arrives bare. Only the list at the Stop before it gives it away."""
    from hashlib import sha256

    return sha256(" ".join(prompt.split()).encode(errors="replace")).hexdigest()[:16]


def schedules_in(session_crons: list[object]) -> list[str]:
    listed = (it for it in session_crons if isinstance(it, dict))
    return [str(it.get("prompt_digest") or digest(str(it.get("prompt"))))[:16] for it in listed]


def _as_typed(own: str) -> str:
    """A transcript spells a slash command out in tags."""
    if not own.startswith(("<command-name>", "<command-message>")):
        return own
    name = own.partition("<command-name>")[2].partition("</command-name>")[0]
    arguments = own.partition("<command-args>")[2].rpartition("</command-args>")[0]
    return f"/{name.strip().lstrip('/')} {arguments.strip()}"


def _replaced(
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
