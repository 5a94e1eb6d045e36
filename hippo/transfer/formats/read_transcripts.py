"""An agent's transcript: the record of its session, and the notes that were spoken in it."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import PurePath
from typing import Any
from uuid import uuid5

from hippo import limits
from hippo.journal.diaries import has_form
from hippo.phrases.deeds import Deed, Note, Reminder, Undo, deeds_in
from hippo.phrases.notes import reach_of
from hippo.recall import turns
from hippo.store.records import SESSION
from hippo.text import shorten
from hippo.transcripts import Format, Message, Row, Session, Turn
from hippo.transfer.files import File, Options
from hippo.transfer.formats.json_stream import json_lines
from hippo.transfer.formats.read_memories import without_pauses
from hippo.transfer.records import NAMESPACE
from hippo.transfer.report import Parsed, Record, Remark, Skipped

# A transcript shows whose it is within its first rows.
TELLING_ROWS = 200
LEFT_OUT = "Turns that solved or decided nothing were left out, as they are in a live session."

# What programs ask of an agent about other sessions, and the markup in which they want the answer.
_PROGRAMS_PROMPT = re.compile(
    r"you are (?:an?|the) |[^.\n]{0,100}\b(?:summar(?:i[sz]e|y)|title)\b[^.\n]{0,60}"
    r"\b(?:conversation|transcript|(?:this|following|coding) (?:session|chat)|session below)\b",
    re.IGNORECASE,
)
_PROGRAMS_ANSWER = re.compile(
    r'(?:```(?:json|xml)\s+)?(?:<\w[^<>]*>.*</[\w-]+>|\[?\s*\{\s*".*\}\s*\]?)[\s`]*', re.DOTALL
)


def read_transcript(file: File, options: Options) -> Iterator[Parsed]:
    skipped: list[Skipped] = []
    for session in sessions_in(file, options.transcript_formats, skipped.append):
        skipped += [Skipped(file.at(line), why) for line, why in session.unread]
        if options.is_private(session):
            yield Remark("A session that ran with Hippo off was left out.")
            continue
        yield from _notes(session, file, options)
        yield from _record(session, file, options)
    yield from skipped


def sessions_in(
    file: File, known: Sequence[Format], on_bad_line: Callable[[Skipped], object] = id
) -> Iterator[Session]:
    """None, if it is no transcript. A line may be cut short by a crash, or be still being written."""

    def rows() -> Iterator[tuple[int, Row]]:
        for line in json_lines(file):
            if isinstance(line, Skipped):
                on_bad_line(line)
            elif isinstance(line[1], dict):
                yield line

    rest = rows()
    head = list(islice(rest, TELLING_ROWS))
    for candidate in known:
        if any(candidate.recognises(row) for _, row in head):
            for session in candidate.read(chain(head, rest)):
                session.turns = [turn for turn in session.turns if not _is_a_programs(turn)]
                yield session
            return


def _record(session: Session, file: File, options: Options) -> Iterator[Parsed]:
    """Turn by turn, as the Harvester keeps it."""
    projects = [_project(session, turn, options) for turn in session.turns]
    records: dict[tuple[str | None, str | None], list[tuple[turns.KeptTurn, Turn]]] = {}
    is_open = False
    for number, (turn, project) in enumerate(zip(session.turns, projects, strict=True), 1):
        kept = records.setdefault((project, turn.branch), [])
        if kept and kept[-1][1] is session.turns[number - 2] and turns.takes_back(turn.words):
            kept.pop()
        if turn.asked or turn.off_the_record:
            is_open = not turn.off_the_record and turns.may_be_kept(turn.words)
        has_moved = projects[number : number + 1] not in ([], [project]) and bool(turn.steps)
        if not is_open or has_moved or has_form(turn.reply):
            continue
        new = turns.KeptTurn(turns.kept_request(turn.words), turns.kept_reply(turn.reply))
        record = turns.with_turn([words for words, _ in kept], new, number)
        if record:
            kept[len(record) - 1 :] = [(new, turn)]
    for (project, branch), kept in records.items():
        for words, turn in kept:
            fields = _fields(turn.said[0], "exchange", session, project)
            fields.update(text=words.text, source=SESSION, written_on=branch, origin=session.agent)
            fields["created_at"] = turn.concluded[-1].at.isoformat()
            yield Record(file.at(turn.said[0].line), fields)
    if sum(map(len, records.values())) < sum(bool(turn.reply) for turn in session.turns):
        yield Remark(LEFT_OUT)


def _notes(session: Session, file: File, options: Options) -> Iterator[Record]:
    """They are taken back as the Scribe would have: the latest turn's, in that turn or the next."""
    notes: list[Record] = []
    latest: dict[str, Record] = {}
    prompts, latest_prompt, user_undid = 0, 0, False
    said = [(turn, message) for turn in session.turns if not turn.off_the_record for message in turn.said]
    for turn, message in said:
        is_user = message.speaker == "user"
        if is_user:
            prompts, user_undid = prompts + 1, False
        for deed in _deeds_in(message):
            if isinstance(deed, Note | Reminder) and latest_prompt != prompts:
                latest, latest_prompt = {}, prompts
            # Claude often repeats the user's note word for word.
            key = deed.text.casefold().rstrip(".") if isinstance(deed, Note) else ""
            if isinstance(deed, Note) and key not in latest:
                latest[key] = Record(file.at(message.line), _note(deed, message, turn, session, options))
                notes.append(latest[key])
            elif isinstance(deed, Undo) and (is_user or not user_undid):
                for note in latest.values() if latest_prompt >= prompts - 1 else ():
                    note.fields["forgotten_at"] = message.at.isoformat()
                latest, user_undid = {}, is_user
    yield from notes


def _deeds_in(message: Message) -> Iterator[Deed]:
    """Explicit ones only, as a study judges ordinary words. A note in forwarded text is not the user's."""
    for deed in deeds_in(message.speech.own):
        if isinstance(deed, Note) and message.speaker == "user":
            typed = deeds_in(message.speech.own, by_user=True)
            if not any(isinstance(own, Note) and deed.text.startswith(own.text) for own in typed):
                continue
        yield deed


def _note(note: Note, message: Message, turn: Turn, session: Session, options: Options) -> dict[str, Any]:
    """With the limits that it had on the day when it was said."""
    text, is_users = message.speech.with_pastes(note.text), message.speaker == "user"
    project = None if note.everywhere and is_users else _project(session, turn, options)
    day = message.at.astimezone(options.zone).date()
    reach = reach_of(note, day, turn.branch, by_user=is_users)
    return _fields(message, f"note {text}", session, project) | {
        "text": shorten(text, limits.MEMORY_CHARACTERS),
        "speaker": message.speaker,
        "source": "scribe",
        "kind": note.kind,
        "when": without_pauses(note.when),
        "quiet": note.quiet,
        "until": reach.until and reach.until.isoformat(),
        "branch": reach.branch,
        "folder": reach.folder,
        "for_session": session.id if reach.is_for_session else None,
    }


def _fields(message: Message, part: str, session: Session, project: str | None) -> dict[str, Any]:
    """A forked session repeats its parent's messages under the same ids, so they come in once."""
    return {
        "type": "memory",
        "uid": str(uuid5(NAMESPACE, f"{message.id} {message.at.isoformat()} {part}")),
        "created_at": message.at.isoformat(),
        "project": project,
        "session_id": session.id,
    }


def _project(session: Session, turn: Turn, options: Options) -> str | None:
    """A plain folder below the one where the session began is no project of its own."""
    if not turn.folder:
        return options.project
    project = options.project_of(turn.folder)
    is_below = project == turn.folder and PurePath(turn.folder).is_relative_to(session.folder)
    return options.project_of(session.folder) if is_below else project


def _is_a_programs(turn: Turn) -> bool:
    """People work through the SDK too, so that alone is not enough."""
    if turn.steps or not turn.asked or not (turn.entrypoint or "sdk").startswith("sdk"):
        return False
    is_markup = _PROGRAMS_ANSWER.fullmatch(turn.reply[:500] + turn.reply[500:][-500:])
    return bool(is_markup or (turn.entrypoint and _PROGRAMS_PROMPT.match(turn.words)))
