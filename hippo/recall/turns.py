"""The record of a session: which of its turns are kept, and which of their sentences."""

import builtins
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from hippo.hook_shims.common import grammar
from hippo.hook_shims.common.redaction import warily
from hippo.phrases.deeds import Undo, deeds_in
from hippo.phrases.faults import reports_fault
from hippo.phrases.fences import unfenced
from hippo.phrases.sentences import sentence_ends
from hippo.phrases.triggers import ERROR_NAME
from hippo.recall.words import identifiers, is_question, terms
from hippo.text import clean, shorten

# docs/privacy.md promises these two.
REQUEST_CHARACTERS = 300
REPLY_CHARACTERS = 900
# A reply closes with its next steps, so this much of its end is always kept.
CLOSING_CHARACTERS = 380
READ_CHARACTERS = 20_000
SUBSTANTIAL_TERMS = 8
SHARED_TERMS = 2
# A session that names no code counts as work once it has had this many requests.
REQUESTS_OF_WORK = 3
GAP = "…"
HIPPO_COMMANDS = ("/diary", "/hibernate", "/wake", "$diary", "$hibernate", "$wake")

_MARKDOWN = re.compile(r"(?<!\*)\*\*(?!\*)|^\s*(?:#{1,6}|[-*•>])\s+|\(?https?://\S{60,}|\[m\d+\]")
_LIMITS_WHAT_PRECEDES = re.compile(
    r"\b(?:not|never|dont|except|unless|however|actually|avoid|under no)\b|n['’]t\b|^(?:but|only|no)\b",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(
    r"\b(?:cause[ds]?|culprit|fixed|the fix|solved|wrong|mistaken?|correction|decided|decision|agreed"
    r"|(?:go|going|went|stick) with|chose|recommend|should we|I will|let['’]s use|instead of|rather than)\b",
    re.IGNORECASE,
)
# It errs towards yes. Such a turn is only shown after what it may overrule, and Claude judges.
_REVISES = re.compile(
    r"\b(?:(?:was|were) (?:wrong|mistaken|incorrect)|I mis(?!s)\w+|my mistake|scratch that|correction(?=:)"
    r"|red herring|(?:real|actual|true) (?:cause|culprit|problem|reason)|turn(?:s|ed) out|after all"
    r"|change of plans?|changed (?:my|our|their) minds?|second thoughts?|(?:revert|undo) (?:that|it))\b"
    r"|(?:^|[.!?] )actually\b",
    re.IGNORECASE,
)
_ERROR_CODE = re.compile(r"(?:[A-Z]{3,}|[Ee]rror|code|sqlstate)\W{1,3}(?!19|20)(\d\d[\dA-Z]\d{1,3})\b")
_PROPOSES = re.compile(
    r"\b(?:I['’](?:ll|d)|I (?:will|would|can)|we (?:can|could)|plan|suggest|propose)\b|\?$"
)
_REFERS_BACK = re.compile(
    r"\W*(?:no|nope|not|yes|yeah|ok|okay|sure|right|but|wait|actually|still|only)\b"
    r"|[^.]*\b(?:that|it|those|instead|rather)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class KeptTurn:
    request: str
    reply: str

    @classmethod
    def of(cls, text: str) -> "KeptTurn":
        request, _, reply = f"\n{text}".partition("\nClaude: ")
        return cls(request.strip().removeprefix("User: "), reply)

    @property
    def text(self) -> str:
        spoken = {"User": self.request, "Claude": self.reply}
        return "\n".join(f"{speaker}: {words}" for speaker, words in spoken.items() if words)

    @property
    def terms(self) -> set[str]:
        return set(terms(f"{self.request} {self.reply}"))

    @property
    def is_substantial(self) -> bool:
        """A few words that end in a colon were on their way to a tool, and were interrupted."""
        least = SUBSTANTIAL_TERMS * (3 if self.reply.endswith(":") else 1)
        return len(terms(self.reply)) >= least

    @property
    def names_code(self) -> bool:
        return "`" in self.text or bool(identifiers(self.text))

    @property
    def concludes(self) -> bool:
        """It deals with a fault, or states a cause, a decision or a change of mind outright."""
        asks_why = "why" in self.request.lower().split()
        is_troubled = asks_why or reports_fault(self.request) or bool(errors_named(self.request))
        is_explained = is_troubled and len(terms(self.reply)) > 1
        return is_explained or self.revises or bool(_CONCLUDES.search(self.text))

    @property
    def revises(self) -> bool:
        return bool(_REVISES.search(self.request) or _REVISES.search(self.reply))

    @property
    def proposes(self) -> bool:
        return bool(_PROPOSES.search(self.reply))

    @property
    def asks(self) -> bool:
        """The reply closes with a question, and perhaps a sentence that explains it."""
        return any(sentence.endswith("?") for sentence in list(_split(self.reply))[-2:])

    def answers(self, earlier: "KeptTurn") -> bool:
        """The user took up what Claude had said, and asked nothing new."""
        closing = earlier.reply.rpartition(". ")[2]
        # Whatever follows a proposal may be the verdict on it, even "Wouldn't X be better?".
        if self.request and _PROPOSES.search(closing) and not earlier.asks:
            return True
        if not self.request or is_question(self.request):
            return False
        shared = earlier.terms.intersection(terms(self.request))
        return earlier.asks or bool(_REFERS_BACK.match(self.request)) or len(shared) >= SHARED_TERMS


def errors_named(text: str) -> list[str]:
    """Codes and names, without Python's everyday ones."""
    names = [name for name in ERROR_NAME.findall(text) if not hasattr(builtins, name)]
    return [*_ERROR_CODE.findall(text)[:3], *names[-3:]]


def may_be_kept(words: str) -> bool:
    """Not what speaks to Hippo. This is looser than the Scribe: a copy of a note must not outlive it."""
    mentions = grammar.mentions(words, (*grammar.OPENERS, grammar.QUESTION))
    return next(mentions, None) is None and not words.lstrip().startswith(HIPPO_COMMANDS)


def takes_back(prompt: str) -> bool:
    return any(isinstance(deed, Undo) for deed in deeds_in(prompt[:READ_CHARACTERS], by_user=True))


def kept_request(prompt: str) -> str:
    sentences = sentences_in(prompt)
    return excerpt(sentences, REQUEST_CHARACTERS, [0, len(sentences) - 1, *range(len(sentences))])


def kept_reply(reply: str, limit: int = REPLY_CHARACTERS) -> str:
    """What it takes back, its end, whatever states a conclusion, and its opening."""
    sentences = sentences_in(reply)
    places = range(len(sentences))
    closing = takewhile(lambda at: len(" ".join(sentences[at:])) <= CLOSING_CHARACTERS, reversed(places))
    revision = [at + step for at in places if _REVISES.search(sentences[at]) for step in (0, 1)][:2]
    conclusions = [at + step for at in places if _CONCLUDES.search(sentences[at]) for step in (0, 1)][:4]
    kept = excerpt(sentences, limit, [*revision, len(sentences) - 1, *closing, 0, *conclusions, *places])
    is_before_code = kept.endswith(":") and not reply.rstrip("*\n ").endswith(":")
    return f"{kept[:-1]}{GAP}" if is_before_code else kept


def with_turn(record: Sequence[KeptTurn], turn: KeptTurn, requests: int) -> list[KeptTurn] | None:
    """A record holds the turns that settled something, and then those with which work stopped.

    None if this turn is not kept.
    """
    if not turn.reply or not (record or turn.concludes or _begins_work(turn, requests)):
        return None
    if record and _is_an_aside(turn, record[-1]):
        return None
    kept = list(record)
    while kept and not (turn.answers(kept[-1]) or kept[-1].concludes):
        is_verdict = len(kept) > 1 and kept[-1].answers(kept[-2])
        if is_verdict or (kept[-1].is_substantial and not turn.is_substantial):
            break
        kept.pop()
    return [*kept, turn]


def sentences_in(text: str) -> list[str]:
    """The prose, without code, tables, possible secrets, or any paragraph from where it speaks to Hippo."""
    if len(text) > 2 * READ_CHARACTERS:
        text = text[:READ_CHARACTERS].rpartition("\n")[0] + text[-READ_CHARACTERS:].partition("\n")[2]
    text = warily(clean(text))
    prose = "\n".join(text[start:end] for start, end in unfenced(text))
    sentences = []
    for paragraph in re.split(r"\n\s*\n", prose):
        for line in takewhile(may_be_kept, paragraph.splitlines()):
            if not line.lstrip().startswith("|"):
                sentences += [sentence for sentence in _split(line) if any(map(str.isalnum, sentence))]
    return sentences


def excerpt(sentences: Sequence[str], limit: int, order: Iterable[int]) -> str:
    """Whole sentences, chosen in that order. None is kept without a "but not…" that follows it."""
    chosen: set[int] = set()
    for first in (at for at in order if 0 <= at < len(sentences)):
        limiting = takewhile(_LIMITS_WHAT_PRECEDES.search, sentences[first + 1 :])
        wanted = chosen.union(range(first, first + 1 + len(list(limiting))))
        if len(_joined(sentences, wanted)) <= limit:
            chosen = wanted
    return _joined(sentences, chosen) or shorten(" ".join(sentences), limit)


def _is_an_aside(turn: KeptTurn, last: KeptTurn) -> bool:
    """A general question after work on the code is not where that work stopped."""
    is_general = is_question(turn.request) and not (turn.names_code or turn.concludes or turn.answers(last))
    return is_general and last.names_code and len(turn.terms & last.terms) < SHARED_TERMS


def _begins_work(turn: KeptTurn, requests: int) -> bool:
    """A proposal is kept until the next turn shows whether the user takes it up."""
    if turn.proposes and not is_question(turn.request) and len(terms(turn.request)) > 2:
        return True
    return turn.is_substantial and (turn.names_code or requests >= REQUESTS_OF_WORK)


def _split(line: str) -> Iterator[str]:
    """A heading or a list's item is closed, since the sentences are kept on one line."""
    words, start = " ".join(_MARKDOWN.sub("", line).split()), 0
    for end in sentence_ends(words, any_case=True):
        if not words[start : end.start()].isdecimal():
            yield words[start : end.start() + 1]
            start = end.end()
    if line.lstrip().startswith("#"):
        words = f"{words.rstrip(':')}:"
    elif re.match(r"\s*(?:[-*•]|\d+[.)])\s", line) and words[-1:] not in ".:;!?":
        words += ";"
    yield words[start:]


def _joined(sentences: Sequence[str], chosen: set[int]) -> str:
    parts = []
    for at in sorted(chosen):
        parts += [sentences[at]] if at == 0 or at - 1 in chosen else [GAP, sentences[at]]
    if chosen and len(sentences) - 1 not in chosen:
        parts.append(GAP)
    return " ".join(parts)
