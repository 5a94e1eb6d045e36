"""Notes that the user gives in ordinary words: "remember that…", "from now on…". Most uses are no note."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hippo.hook_shims.common import grammar
from hippo.phrases.forwarded import own_sentences
from hippo.phrases.notes import Note, notes_in
from hippo.phrases.reach import is_order, limits_beside
from hippo.phrases.requests import Unclear
from hippo.phrases.sentences import first_sentence, sentence_ends
from hippo.phrases.speech import Phrase
from hippo.phrases.triggers import kind_of

_HEADING = re.compile(r"^#{1,6} \w", re.MULTILINE)
# Before a colon, three words or a name bring in a text, unless they speak of the user, the work or a rule.
_LEAD_IN = re.compile(
    r"(?:(?:[^\s.!?:,;]{1,40} ){2,12}[^\s.!?:,;]{1,40}|(?m:^)[A-Z][a-z]+(?: [A-Z][a-z]+| \(\w+\))?):[\s*_]*\Z"
)
_OWN_LEAD_IN = re.compile(
    r"(?i)^(?:(?:only|and|also|but|so) )?(?:for|in|on|re|about|when|no|stop|that(?:['’]s| was| is| broke))\b"
    r"|\b(?:i|me|my|we|your?|thing|deal|rule|note|reminder|way|convention|preference|request|feedback|change"
    r"|correction|instruction|tip|time|head|important|again|listen|future|function|file|repo|project|branch"
    r"|folder|also|remember|update|edit|claude|codex|memno|ok|okay|btw|fyi|ps|please|style|general|context"
    r"|new|second|next|finally|wrong|lesson|policy|seriously|attention|test|frontend|backend|doc|git)s?\b"
)
MAY_BE_QUOTED = "“{}” may bring in another's words. If they are yours, say them in a message of their own."
_GOES_ON = re.compile(
    r"(?:it|they|that['’]?s|that is|otherwise|because|never|always|not?|only|(?:when|before)(?=:))\b", re.I
)
_MOVES_ON = re.compile(
    r"(?:[,;]| [-–—]+| and) (?:(?:and |so |ok )?now|anyway|(?:so )?(?:can|could) you)\b", re.I
)
_EXCEPTS = re.compile(r"(?i)[ ,(–—-]+(?:but|except|unless|only|just|i mean|until|on this|in|for)\b")
_QUESTION = re.compile(
    r"(?:what|why|how|which|who|where|when(?= (?:did|do|does|is|was|should)\b)"
    r"|(?:do|does|did|is|are|was|should|will|would|can|could) (?:i|we|you|it|there|this|that|the))"
    r"\b(?![^,]+,)",
    re.IGNORECASE,
)
_ASKS_POLITELY = re.compile(r"\b(?:can|could|would) you\b", re.IGNORECASE)
# "That worked, remember that" and "never do that again" say nothing once the conversation is gone.
_POINTS_BACK = re.compile(
    r"(?:(?:that|this|it)(?:['’]s)? \w+|(?:perfect|great|good|nice) \w+|.{0,20}\bdo(?:ing)? (?:that|this|it))"
    r"(?: (?:again|well|now|way|instead))?\W*",
    re.IGNORECASE,
)
# "Remember that bug we fixed" calls something to mind, and "remember that the bug we fixed is back" tells it.
_RECOLLECTION = re.compile(
    r"(?:(?:we|you|i) (?:just|were|talked|spoke|discussed|mentioned|said|told|asked)\b"
    r"|(?!(?:here|last|yesterday|on|in|for|at|if|when|after|before|now|today|sometimes|usually)\b)"
    r"[\w-]+(?: [\w-]+)? "
    r"(?:we|you|i) (?:\w+ed|had|did|wrote|made|saw|hit|got|found|built|ran|were)\b"
    r"|(?:\w+ )?(?:bug|time|issue|thing|error|problem|one|day|function|script|file|test)"
    r" (?:when|where|from|for|with|about|in|last)\b)"
    r"(?!.*\b(?:is|are|must|needs)\b)",
    re.IGNORECASE,
)
_FOR_THIS_TASK = re.compile(
    r"\b(?:we(?:['’]re| are) trying|too\W{0,3}$|so (?:fix|update|change) the|when you(?:['’]re| are) done)\b",
    re.IGNORECASE,
)
# An instruction with these words holds for the session. A mere remark is not worth keeping.
_FOR_NOW = re.compile(
    r"\b(?:for now|right now|yet|(?:for|in) this (?:task|session|chat|conversation|pr|change))\b",
    re.IGNORECASE,
)
_IN_A_FILE = re.compile(
    r"\b(?:in|to) (?:the )?(?:readme|docs|changelog|pr|comments?|\S{1,80}\.md)\W{0,3}$", re.I
)
_LASTING = re.compile(
    r"\b(?:always|never|whenever|every|each|any ?time|(?:before|after|when) \w+ing)\b", re.I
)
_ONCE = re.compile(
    r"\b(?:also|too|as well|afterwards|then|now|later|today|tomorrow|this|these|it|them)\b", re.I
)
_INSTRUCTION = re.compile(grammar.INSTRUCTION, re.IGNORECASE)
_NEWS = re.compile(r"i(?:['’]m|['’]ll| am| will)\b", re.IGNORECASE)
_EVERYWHERE = re.compile(r"\b(?:in|for|across) (?:all|every|any) (?:of )?(?:my |our )?(?:project|repo)", re.I)


def is_typed(phrase: Phrase, text: str) -> bool:
    """Plans and templates say "Remember: …" too. A person writes above a paste, or else below it."""
    is_first = "\n" not in text[: phrase.place].lstrip()
    if _HEADING.search(text, 0, 10 * grammar.TYPED_CHARACTERS):
        return is_first and not text.lstrip().startswith("#")
    return len(text) <= grammar.TYPED_CHARACTERS or is_first or not phrase.below.strip()


def ordinary_notes(phrase: Phrase) -> Iterator[Note | Unclear]:
    """If the words after a lead-in are the user's after all, Claude can still note them with their quote."""
    lead_in = _LEAD_IN.search(phrase.above[-200:])
    if not lead_in or _OWN_LEAD_IN.search(lead_in[0]):
        yield from _notes_of(phrase)
    elif len(lead_in[0].split()) == 1 and any(_notes_of(phrase)):
        # One word is as likely to be a subject as a speaker.
        yield Unclear(MAY_BE_QUOTED.format(lead_in[0].strip()))


def _notes_of(phrase: Phrase) -> Iterator[Note]:
    """A note is one sentence and those that go on from it, since the next request often follows at once."""
    parts = phrase.match.groupdict()
    if parts.get("words"):
        # The phrase closes the note, unless an exception follows it.
        exception = first_sentence(phrase.rest) if _EXCEPTS.match(phrase.rest) else ""
        words, following, below = parts["words"] + exception, phrase.rest[len(exception) :].lstrip(". "), ""
    else:
        words = phrase.words[: _end_of_note(phrase.words)]
        following = phrase.words[len(words) :]
        below = "" if following else phrase.below
    if not _is_meant_to_last(words, phrase):
        return
    neighbours = own_sentences(phrase.above)[-1:] + own_sentences(following or phrase.below[:200])[:1]
    for note in notes_in(replace(phrase, lead="", rest=words.rstrip("?"), below=below)):
        is_standing = parts.get("to") or (phrase.opener.deed == "rule" and not _NEWS.match(note.text))
        is_rule = is_standing or _INSTRUCTION.match(note.text) or kind_of(note.text) == "rule"
        yield replace(
            note,
            kind="rule" if is_rule else None,
            beside=limits_beside(words, neighbours),
            everywhere=note.everywhere or bool(_EVERYWHERE.search(note.text)),
        )


def _is_meant_to_last(words: str, phrase: Phrase) -> bool:
    opening = phrase.match[0].lower()
    is_request = _ASKS_POLITELY.search(opening)
    if phrase.opener.deed == "rule":
        is_request = is_request or _INSTRUCTION.match(words)
    is_question = (words.endswith("?") or _QUESTION.match(words)) and not is_request
    is_fragment = len(words.split()) < 2 and not (words or opening).rstrip("*_ ").endswith(":")
    is_asked_outright = phrase.opener.deed == "rule" or " that" in opening or is_order(words)
    is_remark = _FOR_THIS_TASK.search(words) or (_FOR_NOW.search(words) and not is_asked_outright)
    is_recollection = "remember" in opening and _RECOLLECTION.match(words)
    is_for_a_file = "a note" in opening and _IN_A_FILE.search(words)
    says_nothing = is_fragment or _POINTS_BACK.fullmatch(words)
    if is_question or says_nothing or is_remark or is_recollection or is_for_a_file:
        return False
    if phrase.match.groupdict().get("to"):
        return bool(_LASTING.search(opening + words) or ("please" in opening and not _ONCE.search(words)))
    return True


def _end_of_note(line: str) -> int:
    stops = sentence_ends(line, any_case=True)
    end = next((stop.start() + 1 for stop in stops if not _GOES_ON.match(line, stop.end())), len(line))
    request = _MOVES_ON.search(line, 0, end)
    return request.start() if request else end
