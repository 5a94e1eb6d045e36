"""Requests about what is already stored: to forget it, keep it quiet, correct it, finish it or put it off."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from hippo.hook_shims.common import grammar
from hippo.phrases.due import says_when
from hippo.phrases.notes import Note, Reminder
from hippo.phrases.sentences import first_sentence
from hippo.phrases.speech import PLACEHOLDER, Phrase

_MARK = re.compile(r"\bm(\d{1,18})\b", re.IGNORECASE)
_THAT = re.compile(r"(?:that|this|it|those|them)(?: one| note| memory| to-?do| reminder)?", re.IGNORECASE)
_OWN_NOUN = re.compile(r"\b(?:notes?|memory|memories|reminders?|(?-i:[Tt]o-?dos?))\b", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:(?:the |my )?(?:to-?do|reminder) (?:number |no\.? )?|number |)#?(\d{1,9})", re.I)
_AND = re.compile(r",? and |, ")
_LOOKS_BACK = re.compile(
    r"\b(?:(?:we|you|i) (?:\w+ed|did|made|had|said|wrote|saw|were|was)|last|yesterday|ago|again|from"
    r"|works?)\b",
    re.IGNORECASE,
)
_ASSENT = re.compile(
    rf"(?:{grammar.MEMNO}\W+)?(?:(?:y|yes|yep|yeah|yup|sure|ok|okay|confirm(?:ed)?|go ahead|go on|do it"
    r"|please|thanks|i['’]?m sure|all of (?:it|them)|(?:forget|delete) (?:it|them|those|all)(?: all)?)"
    r"\b[\s,.!]*){1,5}",
    re.IGNORECASE,
)
_ENTRY = re.compile(
    r"(?P<name>[^\W_][^:()\n]{0,80}?)(?: ?\((?P<aliases>[^()]{1,300})\))?(?::| [-–—=]+|(?= is )) (?P<text>.+)"
)
_BEFORE_ALIASES = re.compile(r"(?i)^(?:a\.?k\.?a\.?|alias(?:es)?|also(?: called| known as)?):? ")
# "It is 5434" and "5434, not 5433" say nothing without the text that they correct.
_ONLY_AMENDS = re.compile(r"(?i)(?:it|its|that|they|\S+(?: \S+)?,? not \S+$)\b")
# How a delay is said, and how the same is said of a due time.
_DELAYS = (
    (r"^(?:for|by) (?:another )?(?=\d|an? |half|\w+ (?:min|hour|day|week))", "in "),
    (r"^(?:for|by) another", "in a"),
    (r"^(?:until|till?|to) (?=\d|noon)", "at "),
    (r"^later$", ""),
    (r"^(?=(?:an?|\d+) ?(?:min|h|day|week|month))", "in "),
)
_IDLE = frozenset(
    """the a an to my our i we ve have has had just already now it that this is was are done did do ok okay so
    and about for of on at in with one thing item todo reminder list finally all yes yep sorted finished
    you can today tomorrow tonight every hey memno please thanks not good great""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Undo:
    is_plain: bool = False
    """It can only be meant for Hippo, so it is answered even if there is nothing to do."""
    is_loose: bool = False
    """The words would as well fit Claude's work, as "undo that" does."""


@dataclass(frozen=True, slots=True)
class MemoryChange:
    """With no ids and no subject it is about what was just stored or brought up."""

    action: str
    """forget, sweep, withdraw (a rule), hush, unhush, avoid (in new notes), share or restore."""
    ids: tuple[int, ...] = ()
    subject: str = ""
    is_plain: bool = False


@dataclass(frozen=True, slots=True)
class TodoChange:
    action: str
    """finish, drop or put_off."""
    number: int | None = None
    words: str = ""
    """What it was called. For "that", what was said just before."""
    is_named: bool = False
    when: str = ""
    is_plain: bool = False

    def meant(self, todos: Mapping[int, str]) -> list[int] | None:
        """Those of these todos that fit the words best. None if the words tell nothing."""
        if self.number is not None:
            return [self.number] if self.number in todos else []
        said = set(_stems(self.words))
        if not said:
            return None
        scores = {}
        for number, text in todos.items():
            own = _stems(text)
            shared = said.intersection(own)
            # Calling Bob is not calling the vet, and "the vet form" is not the vet.
            objects = own[1:] or own
            fits = 3 * len(shared) >= 2 * len(said) if self.is_named else bool(shared.intersection(objects))
            if fits:
                scores[number] = len(shared)
        return [number for number, score in scores.items() if score == max(scores.values())]


@dataclass(frozen=True, slots=True)
class EntryLine:
    name: str
    text: str
    aliases: tuple[str, ...] = ()
    everywhere: bool = False


@dataclass(frozen=True, slots=True)
class Unclear:
    """Plainly a request to Hippo, which it cannot carry out."""

    advice: str = ""


Deed: TypeAlias = Undo | MemoryChange | TodoChange | EntryLine | Unclear | Note | Reminder


def is_assent(prompt: str) -> bool:
    return len(prompt) < 200 and _ASSENT.fullmatch(prompt.strip()) is not None


def addressed(phrase: Phrase) -> Iterator[Deed]:
    """What follows "Hey Memno", unless it is a question."""
    words = phrase.words.replace("*", "").strip("_ ")
    for opener in (*grammar.REQUESTS, *grammar.TO_MEMNO):
        match = opener.compiled.match(words)
        found = list(_read(opener.deed, match, "", True)) if match else []
        if found:
            yield from found
            return
    # After "Hey Memno," any other words are searched for. After "Memno," they would be lost.
    if re.match(r"(?i)memno,", phrase.match[0]) and re.match(r"(?i)(?:i|my|the|you)\b[^?]*$", words):
        yield Unclear()


def unaddressed(phrase: Phrase) -> Iterator[Deed]:
    return _read(phrase.opener.deed, phrase.match, phrase.lead, False)


def entry_lines(phrase: Phrase) -> Iterator[EntryLine | Unclear]:
    found = _ENTRY.match(phrase.words.replace("**", ""))
    if found and not PLACEHOLDER.match(found["text"]):
        listed = re.split(r"[,;]| or ", _BEFORE_ALIASES.sub("", found["aliases"] or ""))
        aliases = tuple(filter(None, (alias.strip(" \"'“”`")[:100] for alias in listed)))
        text = f"{found['name']} {found['text']}" if found["text"].startswith("is ") else found["text"]
        everywhere = "everywhere" in phrase.match[0].lower()
        yield EntryLine(found["name"].strip("_ "), text, aliases[:20], everywhere)
    elif not found and phrase.opens_line and (0 < len(phrase.words.split()) < 3 or ": " in phrase.words):
        yield Unclear("Write an entry as “Alphapedia: Name (other names): what is known”.")


def _read(deed: str, match: re.Match[str], lead: str, is_addressed: bool) -> Iterator[Deed]:
    parts = {name: (value or "").strip(" `\"'“”") for name, value in match.groupdict().items()}
    what, is_plain = parts.get("what", ""), is_addressed or bool(_OWN_NOUN.search(match[0]))
    if what and PLACEHOLDER.match(what):
        return
    match deed:
        case "take_back":
            is_of_memory = is_plain or re.search(r"(?i)forget|scratch|strike|remember", match[0])
            yield Undo(is_plain, is_loose=not is_of_memory)
        case "todo":
            yield from _reminder(parts, match.string[match.end() :])
        case "finish" | "drop" | "put_off":
            is_reminder = deed == "put_off" and "remind me" in match[0].lower()
            yield from _todo_changes(deed, what, parts.get("when", ""), lead, is_plain, is_reminder)
        case "correct":
            text = match.string[match.end() :].strip()
            if len(text.split()) > 2 and not _ONLY_AMENDS.match(text):
                yield Note(re.sub(r'^["“]([^"“”]*)["”]\.?$', r"\1", text), replaces=int(parts["id"]))
            elif not PLACEHOLDER.match(text or "words"):
                yield Unclear(f"Give the whole new text, as in “Hey Memno, correct m{parts['id']}: …”.")
        case "avoid":
            yield MemoryChange("hush" if parts["ever"] else "avoid", (), what)
        case "unclear":
            yield Unclear()
        case _:
            ids = tuple(map(int, _MARK.findall(what))) if re.fullmatch(grammar.MARKS, what, re.I) else ()
            subject = "" if ids or _THAT.fullmatch(what) else what
            is_plain = is_plain or bool(ids) or (deed == "sweep" and "you know" not in match[0].lower())
            yield MemoryChange(deed, ids, subject, is_plain)


def _reminder(parts: dict[str, str], rest: str) -> Iterator[Reminder]:
    words = parts.get("what") or first_sentence(rest.strip())
    when, link = parts.get("when") or parts.get("first", ""), parts.get("link")
    # "Reminder: this is a draft" is no todo. Such forms count only with a time.
    lacks_time = ("timed" in parts or "first" in parts) and not says_when(when or words)
    if PLACEHOLDER.match(words) or lacks_time:
        return
    # "Remind me about the auth flow" asks to be told now.
    is_question = (link or "").lower() in ("about", "of") and not (when or says_when(words))
    if not (is_question or (link and not when and _LOOKS_BACK.search(words))):
        yield Reminder(f"{words.rstrip('.?! ')} {when}".strip(), when)


def _todo_changes(
    action: str, what: str, when: str, lead: str, is_plain: bool, is_reminder: bool
) -> Iterator[TodoChange]:
    for wording, as_due_time in _DELAYS:
        when = re.sub(wording, as_due_time, when, flags=re.IGNORECASE)
    if when and not (is_plain or says_when(when)):
        return
    is_plain = is_plain or is_reminder
    numbers = [_NUMBERED.fullmatch(name) for name in _AND.split(re.sub(r"(?i)^to-?dos", "todo", what))]
    if all(numbers):
        for number in filter(None, numbers if is_plain else []):
            yield TodoChange(action, int(number[1]), when=when, is_plain=True)
    elif what and not _THAT.fullmatch(what):
        yield TodoChange(action, None, what, True, when, is_plain)
    else:
        yield TodoChange(action, None, lead, False, when, is_plain)


def _stems(words: str) -> list[str]:
    found = re.findall(r"[^\W\d_]{2,}", words.lower().replace("to-do", ""))
    return [re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word)[:6] for word in found if word not in _IDLE]
