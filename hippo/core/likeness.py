"""Whether one text quotes or repeats another, by their words alone."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Protocol, TypeAlias, TypeVar

from hippo.phrases.claims import Claim, claims_in
from hippo.recall.words import terms

READ_CHARACTERS = 4_000
# Shares of a note's terms.
QUOTED = 0.5
RESTATED = 0.7
# So many in common is a quotation, however long the note.
MANY_TERMS = 6

Words: TypeAlias = tuple[str, ...]

# A sentence that opens so narrows the one before it.
_LIMITING = ("only", "except", "unless", "but", "if", "when", "until", "in", "on", "for")
_JOINING = ("and", "or", "with", "only", "since", "so", "as")


class HasText(Protocol):
    @property
    def text(self) -> str: ...


Quotable = TypeVar("Quotable", bound=HasText)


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
    return quoted_in_any(text.split("\n") if strictly else [text], notes, strictly=strictly)


def quoted_in_any(passages: Iterable[str], notes: Iterable[Quotable], *, strictly: bool) -> list[Quotable]:
    parts = list(map(terms_in, passages))
    noted = ((note, terms_in(note.text)) for note in notes)
    return [note for note, own in noted if any(quotes(part, own, strictly=strictly) for part in parts)]


def adds_nothing(new: str, old: str) -> bool:
    """Whether `old` says all that `new` does. A word, a negation or an order that differs is something."""
    if new.split() == old.split():
        return True
    if max(len(new), len(old)) > READ_CHARACTERS:
        return False
    said, known = claims_in(new), claims_in(old)
    if not said:
        return False
    if _by_side(said) == _by_side(known):
        return True
    if any(claim.words[0] in _LIMITING for sentence in known[1:] for claim in sentence):
        return False
    remaining = iter(known)  # One iterator, so that the sentences must come in the same order.
    return all(any(_follows_from(sentence, held) for held in remaining) for sentence in said)


def _by_side(sentences: Iterable[tuple[Claim, ...]]) -> list[Claim]:
    """The claims in their order, with what is denied last."""
    return sorted((claim for sentence in sentences for claim in sentence), key=lambda claim: claim.is_denied)


def _follows_from(sentence: tuple[Claim, ...], known: tuple[Claim, ...]) -> bool:
    """A bare choice, as "use tabs, not spaces", also covers each half and the same choice for one purpose."""
    said, held = _by_side([sentence]), _by_side([known])
    if said == held:
        return True
    if [(claim.is_denied, len(claim.words)) for claim in held] != [(False, 1), (True, 1)]:
        return False
    bare = [Claim(claim.is_denied, _without_purpose(claim.words)) for claim in said]
    return bare == held or set(said) <= set(held)


def _without_purpose(words: Words) -> Words:
    is_plain = all(word.isalpha() and word not in _JOINING for word in words[1:])
    return words[:1] if words[1:2] in (("for",), ("to",)) and len(words) <= 5 and is_plain else words
