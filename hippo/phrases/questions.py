"""Questions put to Memno, the name that the Dispatcher answers to."""

import re
from collections.abc import Iterator
from itertools import islice

from hippo.phrases.deeds import GAP, MEMNO
from hippo.phrases.speech import spoken

MAX_QUESTIONS = 3
SUBJECT_CHARACTERS = 500

_ADDRESS = re.compile(rf"{MEMNO}(?P<pause> ?[,:!.—–-]+[*_]{{0,3}})?(?:{GAP}|(?<=[,:—])|$)", re.IGNORECASE)
_ABOUT = r"(?:about|on|of|regarding|concerning|re|for|around)"
_ASKING = re.compile(
    r"(?:(?:please|quick question:?|(?:can|could|would) you(?: please)?) )?(?:"
    rf"what(?: else| more)? (?:do|did|have|can) (?:we|you|i)(?: already| still)? "
    rf"(?:know|knew|remember|recall|have|got|learn(?:ed|t)?|say|tell me|note|store)"
    rf"(?: else| so far)? {_ABOUT}"
    rf"|what(?:['’]s| is) (?:known|stored|there) {_ABOUT}"
    rf"|(?:(?:do|did|have) (?:we|you|i) (?:know|remember|recall|have|got)|is there|got)"
    rf" anything(?: else)? {_ABOUT}"
    rf"|do (?:we|you|i) (?:know|remember|recall)(?: {_ABOUT})?"
    rf"|any(?:thing(?: else)?| memories| notes) {_ABOUT}"
    rf"|(?:tell|remind) (?:me|us)(?: more| what (?:we|you) know)? {_ABOUT}"
    rf"|(?:search|look|check)(?: (?:your|our|my|the) (?:memory|memories|notes|pond))?(?: up| {_ABOUT})?"
    r"|find|recall|who(?: is|['’]s| was)|what about"
    r")\b:? ",
    re.IGNORECASE,
)
_QUESTION_WORD = re.compile(
    r"(?:what|who|when|where|why|how|which|did|do|does|is|are|was|have)\b", re.IGNORECASE
)
_NOT_A_QUESTION = re.compile(r"(?:please )?(?:forget|remind me to|note to self|thank)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"\?|[.!](?=\s+[A-Z]|\s*$)(?<!\b[A-Z][a-z]\.)")


def questions_in(text: str) -> Iterator[str]:
    """What each question is about."""
    asked = 0
    for phrase in islice(spoken(_ADDRESS, "memno", text), 50):
        words = phrase.rest.strip() or phrase.below.strip().partition("\n")[0]
        words = " ".join(words[:SUBJECT_CHARACTERS].replace("*", "").split()).strip("_")
        greeted = not phrase.match[0].lower().startswith("memno")
        if _NOT_A_QUESTION.match(words) or not (greeted or "," in (phrase.match["pause"] or "")):
            continue
        asking = _ASKING.match(words)
        if asking or _QUESTION_WORD.match(words) or (greeted and words.endswith("?")):
            subject = _SENTENCE_END.split(words[asking.end() if asking else 0 :], 1)[0].strip(" _\"'`“”‘’")
            if any(map(str.isalnum, subject)) and (asked := asked + 1) <= MAX_QUESTIONS:
                yield subject
