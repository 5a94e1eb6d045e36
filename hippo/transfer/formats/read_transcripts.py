"""A Claude Code transcript: what the user asked, what Claude concluded, and the notes of both."""

import re
from collections.abc import Iterator
from uuid import uuid5

from hippo import limits
from hippo.hook_shims.common import grammar
from hippo.phrases.bare_prompts import is_bare
from hippo.phrases.deeds import Note, Reminder, Undo, deeds_in
from hippo.phrases.trigger_lines import split_triggers
from hippo.text import shorten
from hippo.transfer.files import File, Options
from hippo.transfer.formats.read_memories import without_pauses
from hippo.transfer.formats.transcript_turns import Message, Turn, turns_in
from hippo.transfer.records import NAMESPACE
from hippo.transfer.report import Parsed, Record, Remark, Skipped

SOURCE = "transcript"
ASKED_CHARACTERS = 600
CONCLUDED_CHARACTERS = 1_500

_NOTE_OPENERS = [re.compile(it.pattern) for it in grammar.OPENERS if it.deed == "note"]
# What programs ask of Claude Code about other sessions, and the markup in which they want the answer.
_PROGRAMS_PROMPT = re.compile(
    r"you are (?:an?|the) |[^.\n]{0,100}\b(?:summar(?:i[sz]e|y)|title)\b[^.\n]{0,60}"
    r"\b(?:conversation|transcript|(?:this|following|coding) (?:session|chat)|session below)\b",
    re.IGNORECASE,
)
_PROGRAMS_ANSWER = re.compile(
    r'(?:```(?:json|xml)\s+)?(?:<\w[^<>]*>.*</[\w-]+>|\[?\s*\{\s*".*\}\s*\]?)[\s`]*', re.DOTALL
)


class _Notebook:
    """Takes notes back as the Scribe would have: the latest turn's, in that turn or the next."""

    def __init__(self) -> None:
        self._prompts = 0
        self._user_undid = False
        self._latest_prompt = 0
        self._latest: dict[str, Record] = {}
        self._settled: dict[str, Record] = {}

    def hear(self, message: Message) -> None:
        if is_user := message.speaker == "user":
            self._prompts += 1
            self._user_undid = False
        for deed in deeds_in(message.speech.own):
            if isinstance(deed, Note | Reminder) and self._latest_prompt != self._prompts:
                self.settle()
                self._latest_prompt = self._prompts
            if isinstance(deed, Note):
                note = _note(deed, message)
                # Claude often repeats the user's note word for word.
                self._latest.setdefault(note.fields["text"].casefold().rstrip("."), note)
            elif isinstance(deed, Undo) and (is_user or not self._user_undid):
                self._user_undid = is_user
                for note in self._latest.values() if self._latest_prompt >= self._prompts - 1 else ():
                    note.fields["forgotten_at"] = message.at.isoformat()
                self.settle()

    def settle(self) -> None:
        """The latest notes can no longer be taken back."""
        self._settled |= {note.fields["uid"]: note for note in self._latest.values()}
        self._latest = {}

    def take_settled(self) -> list[Record]:
        if self._latest_prompt < self._prompts:
            self.settle()
        settled, self._settled = self._settled, {}
        return list(settled.values())


def read_transcript(file: File, options: Options) -> Iterator[Parsed]:
    notebook = _Notebook()
    for turn in turns_in(file, options):
        if isinstance(turn, Skipped):
            yield turn
            continue
        if _is_a_programs(turn):
            yield Remark("A prompt that a program sent, such as for a summary, was left out.")
            continue
        for message in turn.said:
            notebook.hear(message)
        yield from notebook.take_settled()
        if turn.asked and not any(map(_only_takes_back, turn.asked)):
            yield from _exchange(turn)
    notebook.settle()
    yield from notebook.take_settled()


def _is_a_programs(turn: Turn) -> bool:
    """People work through the SDK too, so that alone is not enough."""
    if turn.used_tools or not turn.asked or not (turn.asked[0].entrypoint or "sdk").startswith("sdk"):
        return False
    answer = "\n".join(it.speech.own for it in turn.concluded)
    is_markup = _PROGRAMS_ANSWER.fullmatch(answer[:500] + answer[500:][-500:])
    return bool(is_markup or (turn.asked[0].entrypoint and _PROGRAMS_PROMPT.match(turn.asked[0].speech.own)))


def _note(deed: Note, message: Message) -> Record:
    text = message.speech.with_pastes(deed.text)
    note = _memory(message, shorten(text, limits.MEMORY_CHARACTERS), f"note {text}")
    note.fields.update(
        speaker=message.speaker, source="scribe", kind=deed.kind, when=without_pauses(deed.when)
    )
    if deed.everywhere:
        note.fields["project"] = None
    return note


def _only_takes_back(message: Message) -> bool:
    """Claude's answer to that would be a copy of the forgotten note."""
    return Undo() in deeds_in(message.speech.own) and len(_without_notes(message).splitlines()) == 1


def _exchange(turn: Turn) -> Iterator[Parsed]:
    asked, concluded = ("\n".join(map(_without_notes, it)).strip() for it in (turn.asked, turn.concluded))
    if not asked:
        return
    if not turn.concluded:
        yield Remark("A prompt that Claude has not answered was left out.")
    elif is_bare(asked):
        yield Remark("A prompt that names no subject, such as “commit” or “yes”, was left out.")
    else:
        if len(asked) > ASKED_CHARACTERS or len(concluded) > CONCLUDED_CHARACTERS:
            yield Remark("Of a long prompt or answer, only the beginning was taken.")
        text = f"Asked: {shorten(asked, ASKED_CHARACTERS)}"
        text += f"\nConcluded: {shorten(concluded, CONCLUDED_CHARACTERS)}" if concluded else ""
        yield _memory(turn.asked[0], text, "exchange")


def _without_notes(message: Message) -> str:
    """A note stands alone, so that forgetting it leaves no copy in an exchange."""
    notes = "\n".join(deed.text for deed in deeds_in(message.speech.own) if isinstance(deed, Note))
    if not notes:
        return message.speech.without_pastes(message.speech.own)
    kept, is_in_note = [], False
    for line in split_triggers(message.speech.own.splitlines())[0]:
        if opening := next(filter(None, (it.search(line) for it in _NOTE_OPENERS)), None):
            kept.append(line[: opening.start()].rstrip(" -*_>"))
        is_in_note = bool(opening) or (is_in_note and line.strip(" \t`") in notes)
        if not is_in_note:
            kept.append(line)
    return message.speech.without_pastes("\n".join(kept).strip())


def _memory(message: Message, text: str, part: str) -> Record:
    """A forked session repeats its parent's messages under the same uuids, so they come in once."""
    fields = {
        "type": "memory",
        "uid": str(uuid5(NAMESPACE, f"{message.uuid} {message.at.isoformat()} {part}")),
        "text": text,
        "created_at": message.at.isoformat(),
        "project": message.project,
        "source": SOURCE,
        "session_id": message.session_id,
    }
    return Record(message.where, fields)
