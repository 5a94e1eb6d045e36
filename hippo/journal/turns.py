"""What a turn comes to: what was asked, the cause that was found, and how it ended."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hippo.hook_shims.common import grammar
from hippo.journal.rendering import excerpt
from hippo.phrases.bare_prompts import is_bare
from hippo.phrases.deeds import Undo, deeds_in
from hippo.phrases.faults import reports_fault
from hippo.phrases.fences import unfenced
from hippo.phrases.sentences import sentence_ends
from hippo.phrases.triggers import triggers_in
from hippo.recall.words import terms
from hippo.text import storable

READ_CHARACTERS = 6_000
ASKED_CHARACTERS = 300
KEPT_CHARACTERS = 750
LEAST_TERMS = 3
EXPLANATION_TERMS = 20

_DRESS = re.compile(r"\*\*|^\s*(?:#{1,6}|[-*•>]|\d{1,2}[.)])\s+|https?://\S{60,}|\[m\d+\]")
_CAUSE = re.compile(
    r"""\b(?:root[ ]cause|caused[ ]by|culprit|turn(?:s|ed)[ ]out|cause:|(?:problem|issue|bug):
      |(?:the|real|actual)[ ](?:\w+[ ])?(?:issue|problem|bug|cause|reason)s?[ ](?:here[ ])?(?:is|was|were)\b
      |(?:fail|br[eo]a?k|crash|happen|occur|hang|hung|thr[oe]w|rais)\w*\b[^.\n]{0,80}\b(?:because|due[ ]to)\b
      |(?:that|this)(?:'s|[ ]is|[ ]was|[ ]explains)[ ]why\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_SOLVED = re.compile(
    r"\b(?:fix(?:ed|es)|the fix|fix:|solved|resolved|workaround|the solution|found (?:it|the (?:\w+ )?"
    r"(?:issue|problem|bug))|there's the (?:issue|problem)|(?:work|pass)\w* now|now (?:work|pass)\w*)(?!\w)",
    re.IGNORECASE,
)
_TROUBLE = re.compile(r"\b(?:issue|problem|because|missing|instead of|previously)s?\b", re.IGNORECASE)
_MESSAGE = re.compile(
    r"^[A-Z]\w+$|(?i:error|exception|failed|cannot|could not|unable|not found|no such|denied|refused"
    r"|timed out)"
)
_FORESEEN = re.compile(r"\b(?:will|would|might|could|potential|possibl[ey]|if you)\b", re.IGNORECASE)
_DEED = re.compile(
    r"^(?:I(?:'ve| have)? (?:\w+ly )?)?(?:\w{2,}ed|built|made|wrote|rewrote|split|set|put|sent|left|kept)\b"
    r"|\b(?:now|no longer|(?:created|opened|merged|fixed|done|implemented|deployed|released|finished))\b"
    r"|\b(?:completed|succeeded)\b"
    r"|^It was\b",
    re.IGNORECASE,
)
_DECIDED = re.compile(
    r"\b(?:(?:we|I)(?:'ve| have)? (?:decided|chose|settled on|agreed)|let's (?:go|stick) with"
    r"|(?:we'll|we will|we're|I'll) (?:go(?:ing)?|stick(?:ing)?) with|went with|decision:|decided:)",
    re.IGNORECASE,
)
_UNDOES = re.compile(
    r"\b(?:revert\w*|undo|undid|undone|restor(?:e|ed|ing)|roll(?:ed)? ?back|(?:put|bring|brought)"
    r" (?:\w+ ){1,3}back|I was wrong|my mistake|(?:not|wasn't|isn't) the (?:\w+ )?(?:cause|problem|issue)"
    r"|still (?:fail|broken|crash|happen|get|see|not|doesn't)\w*|(?:didn't|did not) (?:work|help|fix))\b",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(
    r"""(?:^|[-—,:][ ])(?:let[ ]me|now[ ]let|I'll|here(?:'s|[ ]is|[ ]are)|want[ ]me|would[ ]you|ready[ ]
          |you're[ ]|good[ ](?:question|catch|point|call)|summary|sorry|thank)
      |^(?:all[ ](?:\w+[ ]){0,3}(?:pass|green)|(?:the[ ])?(?:tests?|lint\w*|build)\b[^.]{0,30}(?:pass|clean)
          |(?:committed|pushed)\b|you[ ]can\b|if[ ]you\b)
      |\?$""",
    re.IGNORECASE | re.VERBOSE,
)


def quotable(text: str, limit: int) -> tuple[str, bool]:
    """The opening, up to any line that speaks to Hippo, and whether there was none."""
    head, is_whole = _before_words_to_hippo(text)
    # Redacted before it is cut, or half a secret would no longer be recognised.
    return excerpt(" ".join(storable(head).split()), limit), is_whole


def has_subject(prompt: str) -> bool:
    is_unspaced = len(prompt) >= 12 and not prompt.isascii()
    return (len(prompt.split()) >= 3 or is_unspaced) and not is_bare(prompt)


def sentences_in(reply: str) -> list[str]:
    """Its prose, without code, tables, Markdown, and whatever follows words to Hippo."""
    head = storable(_before_words_to_hippo(reply)[0]).replace("’", "'")
    lines = (line for start, end in unfenced(head) for line in head[start:end].split("\n"))
    prose = (_DRESS.sub("", it).strip() + ":" * it.startswith("#") for it in lines if it[:1] != "|")
    return [it for line in prose for it in _sentences(line) if any(map(str.isalpha, it))]


def cause_in(sentences: list[str]) -> str:
    """The first sentence that explains a fault. A heading such as "Root cause" brings what follows it."""
    for place, sentence in enumerate(sentences):
        if _CAUSE.search(sentence) and not (sentence.endswith("?") or _FORESEEN.search(sentence[:60])):
            is_heading = sentence.endswith(":") or len(terms(sentence)) <= LEAST_TERMS
            found = " ".join(sentences[place : place + 1 + is_heading])
            if len(terms(found)) > LEAST_TERMS + 1 and not found.endswith(":"):
                return found
    return ""


def outcome_in(sentences: list[str]) -> str:
    """The first sentence that says what was done."""
    for sentence in sentences[:4]:
        is_telling = not (sentence.endswith(":") or _SAYS_NOTHING.search(sentence))
        if is_telling and _DEED.search(sentence) and len(sentence.split()) >= LEAST_TERMS:
            return sentence
    return ""


def undoes(text: str) -> bool:
    return bool(_UNDOES.search(text[:ASKED_CHARACTERS].replace("’", "'")))


def asks_to_forget(prompt: str) -> bool:
    return any(isinstance(it, Undo) for it in deeds_in(prompt[:READ_CHARACTERS], by_user=True))


def worth_of(asked: str, sentences: list[str]) -> str | None:
    """Whether something was "solved" or "decided" in this turn."""
    reply = " ".join(sentences)
    if len(terms(reply)) < 2 * LEAST_TERMS:
        return None
    is_explained = reports_fault(asked) and len(terms(reply)) >= EXPLANATION_TERMS
    is_mended = _SOLVED.search(reply) and (reports_fault(f"{asked} {reply}") or _TROUBLE.search(reply))
    if is_explained or is_mended or _CAUSE.search(reply):
        return "solved"
    return "decided" if _DECIDED.search(f"{asked} {reply}") else None


def kept_text(asked: str, sentences: list[str]) -> str:
    """Where the reply is too long, the sentences about the cause and the fix stay, each with the next."""
    telling = [it for it in sentences if _CAUSE.search(it) or not _SAYS_NOTHING.search(it)]
    marked = [
        at for at, it in enumerate(telling) if any(kind.search(it) for kind in (_CAUSE, _SOLVED, _DECIDED))
    ]
    chosen, room = set(), KEPT_CHARACTERS
    for at in dict.fromkeys([*(it + step for it in marked for step in (0, 1)), *range(len(telling))]):
        if at < len(telling) and room > 0:
            chosen.add(at)
            room -= len(telling[at]) + 1
    reply = excerpt(" ".join(telling[at] for at in sorted(chosen)), KEPT_CHARACTERS + 150)
    return f"User: {asked}\n" * bool(asked) + f"Claude: {reply}"


def errors_in(text: str) -> list[str]:
    """The exceptions and messages that it names. Not all that stands in quotation marks is one."""
    named = triggers_in(text).get("errors", ())
    return [it for it in named if _MESSAGE.search(it)]


def speaks_to_hippo(text: str) -> bool:
    return not _before_words_to_hippo(text)[1]


def first_word_to_hippo(text: str) -> int | None:
    """Looser than the Scribe: a copy of a note kept here would outlive "forget that" and purging."""
    return min(grammar.mentions(text, (*grammar.OPENERS, grammar.QUESTION)), default=None)


def _before_words_to_hippo(text: str) -> tuple[str, bool]:
    return _cut_at_words_to_hippo(text[:READ_CHARACTERS], text[-READ_CHARACTERS:])


@lru_cache(maxsize=4)  # Three listeners ask this of each utterance.
def _cut_at_words_to_hippo(head: str, tail: str) -> tuple[str, bool]:
    if (spoken := first_word_to_hippo(head)) is not None:
        head = head[: max(head.rfind("\n", 0, spoken), head.rfind(". ", 0, spoken)) + 1]
    elif tail != head:
        spoken = first_word_to_hippo(tail)
    return head, spoken is None


def _sentences(line: str) -> Iterator[str]:
    start = 0
    for end in sentence_ends(line):
        yield line[start : end.start() + 1]
        start = end.end()
    yield line[start:].replace("::", ":") if line.endswith("::") else line[start:]
