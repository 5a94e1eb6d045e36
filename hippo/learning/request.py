"""The text that a model is asked, and how many turns go into one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from typing import Any

from hippo.core.studies import SOURCE
from hippo.hook_shims.common.redaction import warily
from hippo.hook_shims.common.speakers import without_private
from hippo.learning.digest import Digest, safe_line
from hippo.recall.words import terms
from hippo.text import clean

# With the rest, a request stays under 100,000 tokens, which leaves any current model room to answer.
BATCH_CHARACTERS = 210_000
NOTES_CHARACTERS = 80_000
UNWANTED_CHARACTERS = 10_000
INSTRUCTIONS_CHARACTERS = 30_000
NOTE_CHARACTERS = 700
CHARACTERS_A_TOKEN = 3.5
ANSWER_TOKENS_A_TURN = 80
TURNS_A_FURTHER_NOTE = 3


@dataclass(frozen=True)
class Background:
    """What is known before a batch is read: `GET /api/studies/knowledge`, and the instruction files."""

    notes: Sequence[Mapping[str, Any]]
    locked: Sequence[int]
    unwanted: Sequence[str]
    hunches: Sequence[str]
    instructions: Mapping[str, str]


def batches_of(digests: Sequence[Digest]) -> list[list[Digest]]:
    """As few as will do, and of like size, so that none is too short to show a habit."""
    total = sum(len(digest.text) for digest in digests)
    share = total / math.ceil(total / BATCH_CHARACTERS)
    batches: dict[int, list[Digest]] = {}
    before = 0
    for digest in digests:
        batches.setdefault(int(before / share), []).append(digest)
        before += len(digest.text)
    return list(batches.values())


def request_for(batch: Sequence[Digest], background: Background) -> str:
    sessions = []
    for _, own in groupby(batch, lambda digest: digest.session):
        digests = list(own)
        turns = "\n\n".join(digest.text for digest in digests)
        sessions.append(f'<session date="{digests[0].at.astimezone().date()}">\n{turns}\n</session>')
    history = "\n".join(sessions)
    spoken_of = set(terms(history))
    notes = [_note_line(note, note["id"] in background.locked) for note in background.notes]
    unwanted = [f"- {safe_line(text, NOTE_CHARACTERS)}" for text in background.unwanted]
    parts = {
        "instructions": _instruction_lines(background.instructions),
        "notes": _nearest(notes, spoken_of, NOTES_CHARACTERS),
        "unwanted": _nearest(unwanted, spoken_of, UNWANTED_CHARACTERS),
        "hunches": [f"- {safe_line(text, NOTE_CHARACTERS)}" for text in background.hunches],
    }
    tagged = ["\n".join([f"<{tag}>", *lines, f"</{tag}>"]) for tag, lines in parts.items()]
    task = files(__package__).joinpath("request.txt").read_text(encoding="utf-8")
    return "\n".join([task, *tagged, history, _closing(len(batch), background)])


def _closing(turns: int, background: Background) -> str:
    """Asked for no number, a model finds more in a short batch, and many studies would swell the store."""
    restraint = ""
    if any(note["source"] == SOURCE for note in background.notes):
        further = math.ceil(turns / TURNS_A_FURTHER_NOTE)
        restraint = (
            f"Earlier sessions were studied, so the notes should grow by no more than {further}, unless the "
            "user states more rules than that. Add to a note on the same matter before you start another, "
            "and leave the least lasting findings as hunches. "
        )
    return f"\nThat was the last of {turns} turns. {restraint}Now write the JSON object.\n"


def tokens_for(request: str, turns: int) -> int:
    """An estimate, the answer included. Bytes, since a character of most other scripts costs more."""
    return round(len(request.encode()) / CHARACTERS_A_TOKEN) + ANSWER_TOKENS_A_TURN * turns


def _note_line(note: Mapping[str, Any], is_locked: bool) -> str:
    traits = [f"id {note['id']}", note["created_at"][:10], note["kind"]]
    if is_locked:
        traits.append("locked")
    if note["until"]:
        traits.append(f"until {note['until']}")
    line = f"- ({', '.join(traits)}) {safe_line(note['text'], NOTE_CHARACTERS)}"
    if note["quote"] and not is_locked:
        line += f" | quote: {safe_line(note['quote'], NOTE_CHARACTERS)}"
    return line


def _instruction_lines(instructions: Mapping[str, str]) -> list[str]:
    """Indented, so that no line of a file can pass for the user's."""
    lines = []
    for name, text in instructions.items():
        lines.append(f"File {safe_line(name, NOTE_CHARACTERS)}:")
        lines += [f" {line}" for line in warily(without_private(clean(text))).splitlines() if line.strip()]
    return _within(lines, INSTRUCTIONS_CHARACTERS)


def _nearest(lines: Sequence[str], spoken_of: set[str], room: int) -> list[str]:
    """If not all fit, those that these sessions have most to do with. They keep their order."""

    def nearness(line: str) -> float:
        own = set(terms(line))
        return len(own & spoken_of) / max(len(own), 1)

    chosen = set(_within(sorted(lines, key=nearness, reverse=True), room))
    return [line for line in lines if line in chosen]


def _within(lines: Sequence[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return list(lines[:count])
    return list(lines)
