"""Questions put to Memno, the name that the Dispatcher answers to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from hippo.hook_shims.common import grammar
from hippo.phrases.deeds import deeds_in
from hippo.phrases.requests import is_assent
from hippo.phrases.sentences import first_sentence
from hippo.phrases.speech import PLACEHOLDER, spoken

MAX_QUESTIONS = 3
MOST_ADDRESSES = 50
SUBJECT_CHARACTERS = 500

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
    rf"|(?:tell|remind|show|give) (?:me|us)(?: more| everything| what (?:we|you) know)? {_ABOUT}"
    rf"|(?:search|look|check)(?: (?:your|our|my|the) (?:memory|memories|notes|pond))?(?: up| {_ABOUT})?"
    rf"|what (?:did|have|had) (?:we|you|i) (?:decided?|agreed?|settled?|concluded?|end up with) {_ABOUT}"
    rf"|what(?:['’]s| was| is) (?:decided|agreed|settled|the (?:decision|verdict|fix|cause)) {_ABOUT}"
    r"|how(?: did|['’]d) (?:we|you|i) (?:fix|solve|resolve|handle|get around|deal with)"
    r"|remind me|find|recall|who(?: is|['’]s| was)|what about"
    r")\b:? ",
    re.IGNORECASE,
)
_QUESTION_WORD = re.compile(
    r"(?:what|who|when|where|why|how|which|did|do|does|is|are|was|have)\b", re.IGNORECASE
)
_ONLY_A_QUESTION = re.compile(r"what['’]?s? |anything |do (?:you|u|i|we) |(?:wh\w+|how) .*\?", re.IGNORECASE)
_PLEASANTRY = re.compile(r"(?:thank|good|nice|great|never ?mind|how are you|are you there)", re.IGNORECASE)
_TRAILING_ADDRESS = grammar.Opener(
    "question", ", memno", r"(?P<words>\b(?:what|when|who|did (?:i|we))\b[^.?!]{1,200}), memno\?"
)
_THE_USER = re.compile(r"me|myself|us|(?:the|this|my) user|who am i|who i am|my preferences", re.IGNORECASE)
_THE_RULES = re.compile(
    r"(?:(?:what|which|list|show|tell|give|read)(?: me| are| all| of| out)* )?(?:my |the |your |our |all )*"
    r"(?:current |standing |active )?(?:rules|standing instructions)"
    r"(?: (?:do|did|have|are|you|i|we|there|set|given?|gave|got|follow|following|know|stored?|apply|here|now"
    r"|again|please|in force|(?:in|for) this (?:project|repo)))*",
    re.IGNORECASE,
)
# "My M1" is a laptop.
_ONE_MARK = re.compile(r"(?:[A-Za-z'’ ]{0,40} )?[\[(`]?m(\d{1,18})[\])`]?(?: says?| about| please|, .*)?")


@dataclass(frozen=True, slots=True)
class Question:
    words: str
    subject: str

    @property
    def is_about_the_user(self) -> bool:
        return _THE_USER.fullmatch(self.subject) is not None

    @property
    def is_about_the_rules(self) -> bool:
        return any(_THE_RULES.fullmatch(words) for words in (self.words, self.subject))

    @property
    def mark(self) -> int | None:
        """The id of the one memory that it asks about, as in "read on from m12"."""
        found = _ONE_MARK.fullmatch(self.words.rstrip(".)"))
        return int(found[1]) if found else None


def asked_in(text: str) -> Iterator[Question]:
    asked = map(_question, _addressed_to_memno(text))
    return islice((question for question in asked if not PLACEHOLDER.match(question.subject)), MAX_QUESTIONS)


def _addressed_to_memno(text: str) -> Iterator[str]:
    for phrase in spoken([grammar.QUESTION], text, MOST_ADDRESSES):
        words = phrase.rest.strip() or phrase.below.strip().partition("\n")[0]
        words = " ".join(words[:SUBJECT_CHARACTERS].replace("*", "").split()).strip("_")
        is_greeted = not phrase.match[0].lower().startswith("memno")
        # "Memno is a name" and "Hey Memno works like this" address nobody.
        has_comma = "," in (phrase.match["pause"] or "")
        is_question = _QUESTION_WORD.match(words) and (is_greeted or has_comma)
        is_meant = _ASKING.match(words) or _ONLY_A_QUESTION.match(words) or is_question
        is_meant = is_meant or (is_greeted and has_comma)
        if is_meant and not _PLEASANTRY.match(words) and not _is_deed(f"Hey Memno, {first_sentence(words)}"):
            yield words
    for phrase in spoken([_TRAILING_ADDRESS], text, MOST_ADDRESSES):
        yield phrase.match["words"]


def _is_deed(said: str) -> bool:
    opens_one = (opener.compiled.match(said) for opener in grammar.OPENERS if opener.deed != "addressed")
    return is_assent(said) or any(opens_one) or any(deeds_in(said, by_user=True))


def _question(words: str) -> Question:
    asking = _ASKING.match(words)
    subject = first_sentence(words[asking.end() if asking else 0 :].partition("?")[0])
    return Question(first_sentence(words.partition("?")[0]), subject.strip(" _\"'`“”‘’"))
