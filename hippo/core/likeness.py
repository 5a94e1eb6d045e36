"""Whether one text quotes, repeats or reverses another, by their words alone."""

import re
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
_REASON = re.compile(r",? because ", re.IGNORECASE)
_PERMISSION = re.compile(
    r"\b(?:you (?:can|may)(?!['’]t| not| never)|it(?:['’]?s| is) (?:now )?(?:ok|okay|fine) to|feel free to"
    r"|actually,?|again\W*$|now\W*$)",
    re.IGNORECASE,
)
_LIMIT = re.compile(r"(?:(?<=under )|(?<=below )|(?<=most )|(?<=least )|(?<=max ))\d+|\b\d+(?=[ -]spac)")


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


def reverses(new: str, old: str) -> bool:
    """Whether `new` surely says the opposite of all that `old` says."""
    if max(len(new), len(old)) > READ_CHARACTERS:
        return False
    newer, older = _sides(new), _sides(old)
    if not newer or not older:
        return False
    (wanted, rejected), (once_wanted, once_rejected) = newer, older
    if once_wanted and once_rejected:
        if wanted and rejected:
            return _are_swapped(newer, older)
        is_bare_choice = len(once_wanted) == len(once_rejected) == 1
        return is_bare_choice and (wanted == once_rejected or rejected == once_wanted)
    if once_rejected:
        return wanted == once_rejected
    if rejected == once_wanted:
        return len(wanted) <= len(rejected) and not set(wanted).intersection(_LIMITING)
    return _takes_its_place(newer, once_wanted) or _moves_a_limit(newer, once_wanted)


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


def _sides(text: str) -> tuple[Words, Words] | None:
    """What a text of one point wants and what it rejects, without its reason. None if it says more."""
    point = _PERMISSION.sub("", _REASON.split(text, maxsplit=1)[0])
    point = re.sub(r"(?i)\bno need to\b", "never", point)
    claims = [claim for sentence in claims_in(point) for claim in sentence]
    sides = {claim.is_denied: claim.words for claim in claims}
    if not claims or len(sides) < len(claims) or any(claim.words[0] in _LIMITING for claim in claims[1:]):
        return None
    return sides.get(False, ()), sides.get(True, ())


def _are_swapped(newer: tuple[Words, Words], older: tuple[Words, Words]) -> bool:
    """As in "indent with tabs, not spaces" and "indent with spaces, not tabs"."""
    (wanted, rejected), (once_wanted, once_rejected) = map(set, newer), map(set, older)
    has_same_words = wanted | rejected == once_wanted | once_rejected
    has_moved_both_ways = bool(rejected - once_rejected and once_rejected - rejected)
    return has_same_words and has_moved_both_ways and newer[1][0] != older[1][0]


def _takes_its_place(newer: tuple[Words, Words], once_wanted: Words) -> bool:
    """As "lint with ruff, not flake8" does for "lint with flake8"."""
    wanted, rejected = newer
    if not rejected:
        return False
    replaced = (wanted[:place] + rejected + wanted[place + 1 :] for place in range(len(wanted)))
    return once_wanted in replaced


def _moves_a_limit(newer: tuple[Words, Words], once_wanted: Words) -> bool:
    """As "keep lines under 100 characters" does for 88."""
    now, before = " ".join(newer[0]), " ".join(once_wanted)
    return not newer[1] and now != before and _LIMIT.sub("#", now) == _LIMIT.sub("#", before)
