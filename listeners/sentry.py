"""Pauses a command, so that Claude reads the note on it first."""

import re
from collections.abc import AsyncIterator
from hashlib import sha256

from hippo.core.validity import objection, side_branch
from hippo.hook_shims.common.shell import paused_among, scanned
from hippo.loop import BeforeTool, Mind, Proposal, Silence, Thought, listener
from hippo.recall.triggers import Happening
from hippo.store.records import Memory
from hippo.text import one_line, shorten

# For one note in one context.
MOST_PAUSES = 4
NOTES_SHOWN = 10
CHARACTERS = 4000
QUOTE_CHARACTERS = 300
_ON_THE_TRUNK = re.compile(r"\bcommit\w*(?: \w+)? (?:to|on|onto) (?:the )?`?(?:main|master)\b", re.IGNORECASE)
_WORD = re.compile(r"\w{3,}")
_ADVISED = re.compile(
    r"(?<!never )(?<!not )(?<!n't )(?<!nt )\b(?:use|via|through|(?:it|them) (?:in|with)) `?([\w./-]*\w)"
)
_MOVES = re.compile(r"\b(?:checkout|switch|cd)\b| -C ")


@listener(BeforeTool)
async def sentry(event: BeforeTool, mind: Mind) -> AsyncIterator[Thought]:
    """Stop a command that the user forbids, or that a "Before:" names, and give Claude the note."""
    # A tool's input is never kept, so a line is known by its digest. On another branch it does another thing.
    spoken = " ".join([event.session_id, event.branch or "", *event.call.command.split()])
    line = sha256(spoken.encode(errors="replace")).hexdigest()[:12]
    due = []
    for note, before in await mind.notes_before(event.call.command):
        # Harmless pushes must not use up the pause for a push to the branch that the note names.
        most = 2 * MOST_PAUSES if _names_its_target(note, before, event) else MOST_PAUSES
        turns = [f"pause:{note.id}#{number}" for number in range(most)]
        unused = [key for key in turns if not mind.has_said(key)]
        key, excuse = f"pause:{note.id}:{line}", _excuse(note, before, event)
        if excuse:
            yield Silence(excuse, note.key)
        elif mind.has_said(key) or not unused:
            yield Silence(f"it has already paused before `{before}` in this context", note.key)
        else:
            due.append((note, before, (key, unused[0])))
    # All at once, even those that find no room, so that the second try goes through.
    unshown = [key for _, _, keys in due[NOTES_SHOWN:] for key in keys]
    for note, before, (key, turn) in due[:NOTES_SHOWN]:
        text = shorten(note.text, CHARACTERS // len(due[:NOTES_SHOWN]))
        if note.quote and note.is_users and note.quote not in text:
            text += f"\nThe user said: “{one_line(note.quote, QUOTE_CHARACTERS)}”"
        yield Proposal(key, text, f"paused before `{before}`", 1, note, covers=(note.key, turn, *unshown))


def _names_its_target(note: Memory, before: str, event: BeforeTool) -> bool:
    operands = event.call.command.rpartition(before.split()[-1])[2]
    named = set(_WORD.findall(f"{note.text} {note.quote or ''}".lower()))
    return not named.isdisjoint(_WORD.findall(f"{operands} {event.branch or ''}".lower()))


def _excuse(note: Memory, before: str, event: BeforeTool) -> str | None:
    """Why the note does not bear on this call after all."""
    if note.folder and not Happening.of_calls([event.call]).is_in(note.folder):
        return f"it holds only in {note.folder}"
    is_inferred = before not in note.when.get("before", ())
    if is_inferred and before == "git commit" and _is_off_the_trunk(note, event):
        return f"it forbids a commit to the trunk, and this is {event.branch}"
    if is_inferred and _is_run_as_advised(note, before, event):
        return f"this runs `{before}` as the rule advises"
    return objection(note, event.place)


def _is_run_as_advised(note: Memory, before: str, event: BeforeTool) -> bool:
    """ "Never run pytest, use uv run pytest" must not stop the second."""
    advised = set(_ADVISED.findall(f"{note.text} {note.quote or ''}".lower())) - {before.split()[0]}
    paused = paused_among(scanned(event.call.command), before) if advised else []
    return bool(paused) and all(command.words[0] in advised for command in paused)


def _is_off_the_trunk(note: Memory, event: BeforeTool) -> bool:
    """Commits are many, and "never commit to main" would stop each of them."""
    words, branch = note.quote or note.text, side_branch(event.branch)
    may_move = _MOVES.search(event.call.command.partition(" commit")[0])
    return bool(branch and branch not in words and _ON_THE_TRUNK.search(words) and not may_move)
