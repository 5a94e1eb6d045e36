"""Whether one text quotes or restates another, by their words alone."""

import re
from collections.abc import Iterable
from functools import lru_cache

from hippo.recall.words import terms
from hippo.store.overheard import Quotable

READ_CHARACTERS = 4_000
# Shares of a note's terms.
QUOTED = 0.5
RESTATED = 0.7
# So many in common is a quotation, however long the note.
MANY_TERMS = 6

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|without|avoid|rejects?)\b|n['’]t\b", re.IGNORECASE)


def terms_in(text: str) -> frozenset[str]:
    return _terms_in(text[:READ_CHARACTERS])


@lru_cache(maxsize=1024)  # The notes that a session has met are compared with each of its replies.
def _terms_in(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def quotes(text: frozenset[str], note: frozenset[str], *, strictly: bool = False) -> bool:
    """`strictly` is for a long text, which shares a few words with anything."""
    shared = len(text & note)
    if shared < min(len(note), 2) or not note:
        return False
    if strictly:
        return shared >= RESTATED * len(note)
    return shared >= min(QUOTED * len(note), max(QUOTED * len(text), 3), MANY_TERMS)


def quoted_in(text: str, notes: Iterable[Quotable], *, strictly: bool = False) -> list[Quotable]:
    parts = [terms_in(it) for it in (text.split("\n") if strictly else [text])]
    noted = ((it, terms_in(it.text)) for it in notes)
    return [it for it, own in noted if any(quotes(part, own, strictly=strictly) for part in parts)]


class Statement:
    """A note, read once to be compared with many. Its first paragraph says what it is about."""

    def __init__(self, text: str) -> None:
        opening = text.partition("\n\n")[0]
        self.terms, self.subject = terms_in(text), terms_in(opening)
        self.numbers = set(_NUMBER.findall(text[:READ_CHARACTERS]))
        self.denials = {bool(_NEGATION.search(it)) for it in text[:READ_CHARACTERS].split("\n\n")[:2]}

    def is_in(self, other: "Statement") -> bool:
        """The other says all of this, and is about the same thing."""
        shared = len(self.terms & other.terms)
        # One word swapped for another, as in "use pnpm" and "use yarn", makes another fact.
        is_swap = 0 < len(self.terms) - shared == len(other.terms) - shared <= 1
        return (
            shared >= max(RESTATED * len(self.terms), 1)
            and len(self.terms & other.subject) >= QUOTED * len(other.subject)
            and self.numbers <= other.numbers
            and bool(self.denials & other.denials)
            and not is_swap
        )
