"""Tell a retelling, which should take no place of its own, from a memory that disagrees."""

import re

from hippo.phrases.calendar import MONTHS, WEEKDAYS
from hippo.recall.words import terms, words

# Texts whose vectors are less alike than this are never taken for the same.
SAME_MEANING = 0.88
MOST_REWORDED = 2

_CODE = re.compile(r"`[^`]*`")
_NEGATION = re.compile(r"\b(?:no|not|never|cannot|without)\b|n['’]t\b", re.IGNORECASE)


def says_the_same(one: str, other: str) -> bool:
    """For texts close in meaning: whether they agree on each number, name, command and negation."""
    if bool(_NEGATION.search(one)) != bool(_NEGATION.search(other)):
        return False
    if _CODE.findall(one) != _CODE.findall(other):
        return False
    only_one, only_other = set(terms(one)) - set(terms(other)), set(terms(other)) - set(terms(one))
    if min(len(only_one), len(only_other)) > MOST_REWORDED:
        return False
    return not (only_one & _particulars(one) and only_other & _particulars(other))


def _particulars(text: str) -> set[str]:
    typed = (word[0] for word in words(text))
    found = (word for word in typed if not (word.isalpha() and word.islower()) or word in MONTHS + WEEKDAYS)
    return set(terms(" ".join(found)))
