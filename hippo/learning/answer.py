"""Read a model's answer, and check it against what really happened. It can only propose notes."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, OnErrorOmit, ValidationError
from pydantic.functional_validators import WrapValidator
from pydantic_core import PydanticUseDefault

from hippo.core.users_words import is_on_the_matter
from hippo.errors import HippoError
from hippo.learning.digest import Digest
from hippo.learning.request import Background
from hippo.phrases.claims import claims_in
from hippo.phrases.reversals import reverses
from hippo.phrases.trigger_lines import split_triggers, within_limits
from hippo.phrases.triggers import Trigger, When
from hippo.recall.cue import ToolCall
from hippo.recall.triggers import broad_triggers
from hippo.text import clean, one_line

MOST_NOTES = 500
MOST_HUNCHES = 30
TEXT_CHARACTERS = 2_000
SHORTEST_QUOTE = 6
OBJECTS_TRIED = 20

# Only the user's own prohibition pauses a command, so an answer's `before` is an ordinary trigger.
_TRIGGERS: dict[str, Trigger] = {
    "cues": "cues",
    "commands": "commands",
    "before": "commands",
    "paths": "paths",
    "errors": "errors",
}
_OPENING = re.compile(r'\{\s*"')
# A model that copies a sentence tidies these.
_SPACING = r"""[\s,`*'‘’"“”]"""


class UnusableAnswerError(HippoError):
    pass


def _or_default(value: object, validate: Callable[[object], object]) -> object:
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None


# The answer has been paid for, so a slip in an optional field costs only that field.
Lenient = WrapValidator(_or_default)
AsList = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Words = Annotated[
    str,
    Field(max_length=TEXT_CHARACTERS, pattern=r"\S"),
    BeforeValidator(lambda value: clean(value) if isinstance(value, str) else value),
    AfterValidator(str.strip),
]
Phrases = Annotated[list[OnErrorOmit[Words]], AsList]
NoteId = Annotated[int, Field(ge=0, lt=2**53), BeforeValidator(lambda value: str(value).strip("[m]"))]
LastDay = Annotated[
    date, Field(gt=date(2000, 1, 1), lt=date(9999, 1, 1)), BeforeValidator(lambda value: str(value)[:10])
]


class ProposedNote(BaseModel):
    text: Words
    kind: Annotated[str, Lenient] = ""
    when: Annotated[dict[str, Phrases] | Phrases, Field(union_mode="left_to_right")] = []
    quote: Annotated[Words, Lenient] = ""
    until: Annotated[LastDay | None, Lenient] = None
    replaces: Annotated[list[OnErrorOmit[NoteId]], AsList] = []


class ProposedRetirement(BaseModel):
    id: NoteId
    why: Annotated[Words, Lenient] = "A study found it untrue."


class StudyAnswer(BaseModel):
    notes: Annotated[list[ProposedNote], Field(max_length=MOST_NOTES)] = []
    retire: Annotated[list[OnErrorOmit[ProposedRetirement]], Field(max_length=MOST_NOTES), AsList] = []
    hunches: Phrases = []


def read_answer(text: str) -> StudyAnswer:
    found = _longest_answer_in(text)
    if not found:
        raise UnusableAnswerError(f"The answer is not the JSON that was asked for: {one_line(text, 150)!r}.")
    try:
        return StudyAnswer.model_validate({name: part for name, part in found.items() if part is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise UnusableAnswerError(f"The answer is malformed at {where}: {fault['msg']}.") from None


def _longest_answer_in(text: str) -> dict[str, Any] | None:
    """Prose, a draft or an example may stand around it. None if the longest is broken or cut short."""
    by_length: dict[int, dict[str, Any] | None] = {0: None}
    end = 0
    for _ in range(OBJECTS_TRIED):
        opening = _OPENING.search(text, end)
        if not opening:
            break
        try:
            found, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
        except (ValueError, RecursionError) as error:
            found, end = None, getattr(error, "pos", len(text))
        if found is None or found.keys() & {"notes", "retire"}:
            by_length[end - opening.start()] = found
        else:
            end = opening.end()  # The answer may be inside this object.
    return by_length[max(by_length)]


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
        quoted = [(old["quote"], latest) for old in replaced if old["quote"] and old["speaker"] == "claude"]
        quote, said_at = _as_typed(note, [*typed, *quoted]) or (None, latest)
        kinds = [note.kind.lower(), *(old["kind"] for old in replaced), "fact"]
        notes.append(
            {
                **note.model_dump(mode="json", include={"text", "until", "replaces"}),
                "kind": next(kind for kind in kinds if kind in ("rule", "fix", "fact")),
                "when": when,
                "broad": broad,
                "quote": quote,
                "created_at": said_at.isoformat(),
            }
        )
    return {
        "sessions": sorted({digest.session for digest in batch}),
        "turns": [digest.key for digest in batch],
        "notes": notes,
        "retire": [retirement.model_dump() for retirement in answer.retire],
        "hunches": [one_line(hunch, 300) for hunch in answer.hunches[:MOST_HUNCHES]],
    }


def _triggers_of(note: ProposedNote) -> When:
    """A `when` that is not an object of lists is read as a session's `When:` line."""
    if isinstance(note.when, dict):
        named = [(name, item.strip("`")) for name, items in note.when.items() for item in items]
    else:
        named = [*split_triggers(["", f"When: {'; '.join(note.when)}"])[1].get(0, [])]
    return within_limits((_TRIGGERS[name], item) for name, item in named if name in _TRIGGERS)[0]


def _as_typed(note: ProposedNote, typed: Sequence[tuple[str, datetime]]) -> tuple[str, datetime] | None:
    """The quote as the user spelt it, and when. "Yes, go ahead" is theirs too, but bears no note out."""
    quote = re.sub(f"{_SPACING}+", " ", note.quote.removeprefix("User:")).strip(".… ")
    if len(quote) < SHORTEST_QUOTE or not is_on_the_matter(quote, note.text):
        return None
    spelt = f"{_SPACING}*".join(map(re.escape, quote.split()))
    pattern = re.compile(rf"`?(?<![a-z]){spelt}(?![a-z])`?", re.IGNORECASE)
    for words, at in typed:
        found = pattern.search(words)
        if not found:
            continue
        # A quote that begins just after a "never" would turn the user's meaning.
        lead = re.split(r"[.!?;:,] ", words[: found.start()])[-1]
        is_denied = any(claim.is_denied for sentence in claims_in(f"{lead}that") for claim in sentence)
        said = lead + found[0] if is_denied else found[0]
        return None if reverses(note.text, said) else (said, at)
    return None
