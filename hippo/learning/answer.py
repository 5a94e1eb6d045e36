"""Read a model's answer, and check it against what really happened. It can only propose notes."""

import json
import re
from collections.abc import Sequence
from datetime import date, datetime
from itertools import islice
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError, model_validator

from hippo.errors import HippoError
from hippo.learning.digest import Digest
from hippo.learning.request import Background
from hippo.phrases.trigger_lines import within_limits
from hippo.phrases.triggers import Trigger, When
from hippo.recall.cue import ToolCall
from hippo.recall.triggers import broad_triggers
from hippo.recall.words import terms
from hippo.text import clean, one_line

MOST_NOTES = 500
MOST_HUNCHES = 30
TEXT_CHARACTERS = 2_000
SHORTEST_QUOTE = 6
OPENINGS_TRIED = 20

# Only the user's own prohibition pauses a command, so an answer's `before` is an ordinary trigger.
_TRIGGERS: dict[str, Trigger] = {
    "cues": "cues",
    "commands": "commands",
    "before": "commands",
    "paths": "paths",
    "errors": "errors",
}
_QUOTE_MARKS = "'‘’\"“”"


class UnusableAnswerError(HippoError):
    pass


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


def _without_mark(value: object) -> object:
    return value.strip("[m]") if isinstance(value, str) else value


Words = Annotated[
    str,
    BeforeValidator(lambda it: clean(it) if isinstance(it, str) else it),
    StringConstraints(strip_whitespace=True, max_length=TEXT_CHARACTERS),
]
NoteId = Annotated[int, BeforeValidator(_without_mark), Field(ge=0, lt=2**53)]


class _Part(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Models write null or "" for what they have nothing to say of."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value not in (None, "")}


class ProposedNote(_Part):
    text: Annotated[Words, Field(pattern=r"\S")]
    kind: str = "fact"
    when: dict[str, Annotated[list[Words] | None, BeforeValidator(_as_list)]] = {}
    quote: Words = ""
    until: date | None = None
    replaces: Annotated[list[NoteId], BeforeValidator(_as_list)] = []


class ProposedRetirement(_Part):
    id: NoteId
    why: Words = ""


class StudyAnswer(_Part):
    notes: Annotated[list[ProposedNote], Field(max_length=MOST_NOTES)] = []
    retire: Annotated[list[ProposedRetirement], Field(max_length=MOST_NOTES)] = []
    hunches: list[Any] = []


def read_answer(text: str) -> StudyAnswer:
    """Its JSON object, though a code fence or a sentence may stand around it."""
    for opening in islice(re.finditer(r'\{\s*"', text), OPENINGS_TRIED):
        try:
            found, _ = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
            if found.keys() & {"notes", "retire"}:
                return StudyAnswer.model_validate(found)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise UnusableAnswerError(f"The answer is malformed at {where}: {fault['msg']}.") from None
        except (ValueError, RecursionError):
            continue
    raise UnusableAnswerError(f"The answer is not the JSON that was asked for: {one_line(text, 150)!r}.")


def findings_in(
    answer: StudyAnswer, batch: Sequence[Digest], background: Background, steps: Sequence[ToolCall]
) -> dict[str, Any]:
    """As `POST /api/studies` takes them. `steps` are the project's past ones."""
    whens = [_triggers_of(note) for note in answer.notes]
    latest = max(digest.at for digest in batch)
    typed = [(words, digest.at) for digest in reversed(batch) for words in digest.own_words]
    notes = []
    for note, when, broad in zip(answer.notes, whens, broad_triggers(whens, steps), strict=True):
        replaced = [old for old in background.notes if old["id"] in note.replaces]
        inherited = [
            (old["quote"], latest) for old in replaced if old["quote"] and old["speaker"] == "claude"
        ]
        quote, said_at = _as_typed(note, [*typed, *inherited]) or (None, latest)
        kind = note.kind.lower()
        notes.append(
            {
                **note.model_dump(mode="json", include={"text", "until", "replaces"}),
                "kind": kind if kind in ("rule", "fix") else "fact",
                "when": when,
                "broad": broad,
                "quote": quote,
                "created_at": said_at.isoformat(),
            }
        )
    hunches = [one_line(clean(it), 300) for it in answer.hunches if isinstance(it, str) and it.strip()]
    return {
        "sessions": sorted({digest.session for digest in batch}),
        "turns": [digest.key for digest in batch],
        "notes": notes,
        "retire": [{"id": it.id, "why": it.why or "A study found it untrue."} for it in answer.retire],
        "hunches": hunches[:MOST_HUNCHES],
    }


def _triggers_of(note: ProposedNote) -> When:
    named = [(_TRIGGERS[name], items or []) for name, items in note.when.items() if name in _TRIGGERS]
    return within_limits((trigger, item) for trigger, items in named for item in items)[0]


def _as_typed(note: ProposedNote, typed: Sequence[tuple[str, datetime]]) -> tuple[str, datetime] | None:
    """The quote as the user spelt it, and when. "Yes, go ahead" is theirs too, but bears no note out."""
    quote = note.quote.strip(f"{_QUOTE_MARKS}.… ")
    if len(quote) < SHORTEST_QUOTE or set(terms(quote)).isdisjoint(terms(note.text)):
        return None
    spelt = re.sub(f"[{_QUOTE_MARKS}]", f"[{_QUOTE_MARKS}]", re.escape(" ".join(quote.split())))
    pattern = re.compile(rf"(?<![a-z]){spelt}(?![a-z])", re.IGNORECASE)
    for words, at in typed:
        found = pattern.search(words)
        if found:
            return found[0], at
    return None
