"""Read a note as what it affirms and what it denies, without the words that only make it an instruction."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_SENTENCE_END = re.compile(r"(?<=[.!])\s+|\n")
_AUXILIARIES = ("do", "does", "did", "is", "are", "was", "were", "must", "should", "can", "will", "may", "to")
_AFTER_NO_AUXILIARY = "".join(rf"(?<!\b{verb} )" for verb in _AUXILIARIES)
_CLAUSE_START = re.compile(
    r";|\s[-–—]+\s|—|(?:,| and| but) (?=(?:use|always|never|do not|avoid|prefer)\b)"
    rf"|(?:\band |\bbut )?{_AFTER_NO_AUXILIARY}(?<![\w-])(?=not )"
)
# "On Fridays, never deploy" is one claim.
_CONDITION = re.compile(r"\s*(?:in|on|at|if|when|whenever|for|before|after|during|while|unless)\b[^,;]*$")
_RESPELLINGS = (
    (r"\b(do|does|did|is|are|was|should|must)n'?t\b", r"\1 not"),
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bw/o\b", "without"),
    (r"\b(?:instead of|rather than)\b", "not"),
    (r"\b(prefers? [^.;]{1,60}?) over\b", r"\1 not"),
    (r"\b(?:no longer|(?:stop|quit|refrain from)(?= \w+ing\b))", "never"),
    (r"\b(?:i'?d rather you did not|i hate (?:it )?when you)", "never"),
    (r"\b(?:hands off|(?:stay|keep) (?:out of|away from))\b", "never touch"),
    (
        r"(?<![^\s,])(?<!n't )(?<!not )(?<!never )leave ((?:\S+ ){1,5})(?:alone|untouched)\b",
        r"never touch \1",
    ),
    (r"^([^,;]{1,80}) (?:is|are) off.limits\b", r"never touch \1"),
    (r"^([^,;]{1,80}) (?:is|are) (?:forbidden|banned)\b", r"never \1"),
    (r"\b(before|after) (?:you|we|each|every|any)\b", r"\1"),
)
_IDLE = re.compile(
    r"(?<![^\s,(])(?:no,|ok,|nope,|(?:in|for) (?:this|the) (?:project|repo|repository|codebase)|from now on"
    r"|going forward|(?:this|the) (?:project|repo|repository|codebase)(?= uses)|(?:make|be) sure(?: to| you)?"
    r"|remember to|(?:(?:the )?user|i) (?:wants?(?: you| us)?(?: to)?|prefers?)|the|an?|your|please|here|ever"
    r"|pl[sz]|(?:we|you)(?: need to| have to)?|any ?more|instead|should|must|do|does|uses?|using|prefers?)"
    r"(?![^\s,.!)])"
)
_DENIALS = ("not", "never", "no", "avoid")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|es|e|s)$")


class Claim(NamedTuple):
    is_denied: bool
    words: tuple[str, ...]


@lru_cache(maxsize=4096)
def claims_in(text: str) -> tuple[tuple[Claim, ...], ...]:
    """The claims of each sentence. "Always use tabs instead of spaces" affirms "tabs" and denies "spaces"."""
    # An option's letter case matters: `git branch -D` is not `git branch -d`.
    plain = " ".join(word if word.lstrip("`")[:1] == "-" else word.casefold() for word in text.split(" "))
    plain = re.sub(r"`|\*\*", "", plain).replace("’", "'")
    for spelling, usual in _RESPELLINGS:
        plain = re.sub(spelling, usual, plain)
    claims = (map(_claim, _clauses(sentence)) for sentence in _SENTENCE_END.split(plain))
    sentences = (tuple(filter(None, found)) for found in claims)
    return tuple(filter(None, sentences))


def _clauses(sentence: str) -> Iterator[str]:
    start = 0
    for joint in _CLAUSE_START.finditer(sentence):
        clause = sentence[start : joint.start()]
        if not (joint[0] == ", " and _CONDITION.match(clause)):
            yield clause
            start = joint.end()
    yield sentence[start:]


def _claim(clause: str) -> Claim | None:
    words = [word.rstrip(".,:!)\"'”").lstrip("(\"'“") or word for word in _IDLE.sub("", clause).split()]
    words = [word for word in words if word not in (".", ",", "!", "-", "*", "(", ")")]
    denials = [word for word in words if word in _DENIALS]
    is_denied = len(denials) == 1 and len(words) > 1
    if is_denied:
        words.remove(denials[0])
    elif not denials:
        words = [word for word in words if word != "always"]
    return Claim(is_denied, tuple(map(_stem, words))) if words else None


def _stem(word: str) -> str:
    """The index's stemmer would make one word of "production" and "products", or "https" and "http"."""
    if not word.isalpha() or not re.search("[aeiou]", word):
        return word
    return re.sub(r"([b-df-hj-np-tv-z])\1$", r"\1", _ENDING.sub("", word))
