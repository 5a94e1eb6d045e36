"""A note as a request states it, and as it may be stored for whoever sent it."""

from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from hippo import limits
from hippo.errors import InvalidError
from hippo.http.parameters import Body, Moment, Name, Names, Text
from hippo.phrases.notes import read_typed
from hippo.phrases.occasions import last_day_of
from hippo.phrases.reach import Reach, as_stated, is_order
from hippo.phrases.triggers import TRIGGERS, kind_of, tidied
from hippo.store.records import SESSION, USER, Author, Kind, Memory, When

# The limit itself is checked once blanks and repeats are gone.
Listed = Annotated[list[str], Field(max_length=10 * limits.TRIGGERS)] | None
NEVER_NULL = ("text", "kind", "tags", "quiet", "speaker")


def _blank_as_none(text: str) -> str | None:
    return text.strip() or None


Quote = Annotated[str, Field(max_length=limits.MEMORY_CHARACTERS), AfterValidator(_blank_as_none)]
ShortText = Annotated[str, Field(max_length=limits.TRIGGER_CHARACTERS), AfterValidator(_blank_as_none)]


class Triggers(Body):
    cues: Listed = None
    commands: Listed = None
    paths: Listed = None
    errors: Listed = None
    before: Listed = None


class Correction(Body):
    """The fields that a caller may state. A null takes away the triggers, the quote or a limit."""

    text: Text | None = None
    kind: Kind | None = None
    when: Triggers | None = None
    project: str | None = None
    tags: Names | None = None
    quiet: bool | None = None
    speaker: Name | None = None
    quote: Quote | None = None
    until: ShortText | None = None
    """A day, as in 2027-01-15 or Friday."""
    branch: ShortText | None = None
    folder: ShortText | None = None

    def stated(self, by: Author, today: date, old: Memory | None) -> dict[str, Any]:
        """By the names of a memory's fields. Only the user may say whose words they are."""
        stated = self.model_dump(include=set(Correction.model_fields), exclude_unset=True)
        if "when" in stated:
            stated["when"] = tidied(stated["when"])
        if self.until:
            stated["until"] = last_day_of(self.until, today)
            if not stated["until"]:
                advice = "Write it as in 2027-01-31."
                raise InvalidError(f"Hippo cannot read “{self.until}” as a last day. {advice}")
        if self.folder:
            stated["folder"] = as_stated(Reach(), {"folder": self.folder}, today, None).folder
        if self.text and not (old and (old.episode_id or old.source == SESSION)):
            stated = _with_its_lines(stated, today, old.when if old else {})
        if by != USER:
            stated.pop("speaker", None)
            stated.pop("quote", None)
        return {name: value for name, value in stated.items() if value is not None or name not in NEVER_NULL}


class Note(Correction):
    text: Text
    created_at: Moment | None = None
    source: Name | None = None
    session_id: Name | None = None
    written_on: ShortText | None = None
    supersedes: Annotated[int, Field(ge=1, lt=2**63)] | None = None


def _with_its_lines(stated: dict[str, Any], today: date, earlier: When) -> dict[str, Any]:
    """The "Before:" and like lines of the text add to what the fields state."""
    gives_an_order = stated.get("kind") == "rule" or is_order(stated["text"].partition("\n")[0])
    try:
        text, typed = read_typed(stated["text"], today)
    except InvalidError:
        if gives_an_order:
            raise
        return stated
    if not (gives_an_order or "when" in typed or "until" in typed):
        return stated  # In a record such as an address, "Branch: Leeds" is part of what it says.
    given = stated.get("when") or earlier
    stated = stated | {name: stated.get(name) or value for name, value in typed.items()} | {"text": text}
    if "when" in typed:
        both = {name: given.get(name, []) + typed["when"].get(name, []) for name in TRIGGERS}
        stated["when"] = tidied(both)
        if not stated.get("kind") and kind_of(text) == "rule":
            stated["kind"] = "rule"
    return stated
