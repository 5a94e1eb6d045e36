"""What Claude Code, and the apps that run it, wrap around the user's words or send in their place."""

from __future__ import annotations

import os
import re

from ..common.speakers import STAND_IN, STANDS_IN, Speech, stand_in, with_spans_replaced, without_private

# Anyone may write to a channel, so its messages count as pastes.
_PASTE = r'<(?P<closes>/?)(?P<name>pasted_content(?: id="[^"<>\n]{0,64}")?|channel)(?: source=[^<>]{0,999})?>'
_ADDED = (
    r"<(?P<closes>/?)(?P<name>system[-_](?:instructions?|reminder)|user-prompt-submit-hook|session-start-hook"
    r"|ide_[a-z_]{1,30})(?:\s[^<>]{0,200})?>"
)
_MACHINE = (
    r"<(?:task-notification|local-command-|bash-(?:input|std))|\[Request interrupted"
    r"|This session is being continued from a previous conversation|Caveat: The messages below"
    r"|Stop hook feedback:|Another Claude session sent a message"
)
# Its preamble varies, so it is known by the tag at the start of any line.
_FROM_AN_AGENT = r"(?m)^[ \t]*<(?:teammate|cross-session|agent)-message[\s>]"


def speech_in(prompt: str) -> Speech:
    """Without a wrapper's preamble, what hooks added and private spans. A machine's message is empty."""
    pastes: list[str] = []
    kept: list[str] = []

    def set_apart(inside: str) -> str:
        pastes.append(without_private(inside).strip())
        return stand_in(len(pastes))

    def renumbered(found: re.Match[str]) -> str:
        number = int(found[1])
        kept.append("".join(pastes[number - 1 : number]))
        return stand_in(len(kept))

    # Pastes go first, so that no tag within one can open or close anything outside it.
    own = prompt.replace(STAND_IN, "[paste")
    own = with_spans_replaced(_PASTE, own, set_apart, lambda tag: " id=" in tag[0]).strip()
    own = with_spans_replaced(_ADDED, own, lambda _: "", _opens_a_preamble).strip()
    if re.match(_MACHINE, own) or re.search(_FROM_AN_AGENT, own):
        return Speech(is_machine=True)
    own = without_private(_as_typed(own)).strip()
    if pastes:
        own = re.sub(STANDS_IN, renumbered, own)
    return Speech(own, kept)


def prompt_of(speech: Speech) -> str:
    tag = f'pasted_content id="{os.urandom(8).hex()}"'
    return Speech(speech.own, [f"<{tag}>{paste}</{tag}>" for paste in speech.pasted]).text


def _opens_a_preamble(tag: re.Match[str]) -> bool:
    """An unclosed tag that does not open the prompt is only being talked about."""
    return tag.start() == 0 and "instruction" in tag[0]


def _as_typed(own: str) -> str:
    """A transcript spells a slash command out in tags."""
    if not own.startswith(("<command-name>", "<command-message>")):
        return own
    name = own.partition("<command-name>")[2].partition("</command-name>")[0]
    arguments = own.partition("<command-args>")[2].rpartition("</command-args>")[0]
    return f"/{name.strip().lstrip('/')} {arguments.strip()}"
