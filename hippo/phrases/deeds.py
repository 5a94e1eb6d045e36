"""The phrases that ask for something to be stored or forgotten."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import TypeAlias

from hippo.hook_shims.common import grammar
from hippo.phrases.due import says_when
from hippo.phrases.forwarded import forwarded_parts
from hippo.phrases.notes import Note, Reminder, notes_in
from hippo.phrases.ordinary_words import is_typed, ordinary_notes
from hippo.phrases.requests import Request, TodoChange, Unclear, Undo, addressed, entry_lines, unaddressed
from hippo.phrases.sentences import first_sentence
from hippo.phrases.speech import PLACEHOLDER, Phrase, is_list_item, list_opening, spoken, without_list_mark

__all__ = ["MAX_DEEDS", "Deed", "Forget", "Note", "Reminder", "TodoChange", "Undo", "deeds_in"]

MAX_DEEDS = 200
CHANGES = ("take_back", "finish", "drop", "put_off")

# A manual goes on after the id: "Hey Memno, forget m12 forgets that memory".
_AFTER_FORGET = re.compile(
    r"[*_ ]*(?:$|[.!?](?:\W|$)|please|thanks|because|since)|[,—–-]|it\b|that\b", re.IGNORECASE
)
# A list of the phrases says what each does: "- **Note to self:** saves a memory".
_DESCRIPTION = re.compile(
    r"[\W_]{0,8}(?:will (?:\w+ )?|(?:this |it )?(?=\w+s\b))"
    r"(?:save|store|create|make|add|record|set|schedule|keep|remember)s? (?:(?:an?|the|your) )?"
    r"(?:(?:new|global|project|timed) )?"
    r"(?:memory|memories|notes?|facts?|to-?dos?|reminders?|something|what follows|rest of the line)"
    r"(?:[\W_]{0,4}$|,| \(| (?:in|for|to|with|that|and|across|globally|everywhere)\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Forget:
    memory_id: int


Deed: TypeAlias = Request | Forget


def deeds_in(text: str, *, by_user: bool = False) -> Iterator[Deed]:
    """In the order they were said. At most one more than MAX_DEEDS of each kind is looked at.

    Ordinary words count only `by_user`.
    """
    lowered, openers = grammar.folded(text), grammar.OPENERS if by_user else grammar.EXPLICIT
    found = [it for opener in openers for it in islice(spoken(opener, text, lowered), MAX_DEEDS + 1)]
    found = [it for it in found if it.opener.deed != "undo" or _stands_alone(it)]
    if by_user and found:
        forwarded = _forwarded(found, text)
        places = {it.place for it in forwarded}
        found = [it for it in found if it.place not in places]
        if any(map(_may_be_the_users, forwarded)):
            yield Unclear(
                "It stood in quoted text. If the words are yours, say them in a message of their own."
            )
    if any(map(_is_described, found)):
        found = [it for it in found if it.opener.deed != "undo" or not is_list_item(it.lead)]
    for phrase, following in pairwise([*_without_overlaps(_one_a_place(found, text), text), None]):
        if phrase and not _is_described(phrase):
            yield from _READERS[phrase.opener.deed](_up_to(following, phrase))


def _forwarded(found: list[Phrase], text: str) -> list[Phrase]:
    """Those in someone else's text. A note may well introduce one, and then the text is the note."""
    noted = [range(it.place, _span(it)[1] + len(it.rest)) for it in found if it.opener in grammar.EXPLICIT]
    parts = [part for part in forwarded_parts(text) if not any(part.start + 1 in note for note in noted)]
    return [it for it in found if any(it.place in part for part in parts)]


def _may_be_the_users(phrase: Phrase) -> bool:
    """It is the prompt's last line, so it may have been typed below the other's text."""
    return phrase.opens_line and not phrase.below.strip() and _asks_something(phrase)


def _one_a_place(found: list[Phrase], text: str) -> list[Phrase]:
    """Where a request's words are matched twice, the more particular reading stands."""
    kept = [it for it in found if it.opener.deed != "addressed" and it.opener not in grammar.REQUESTS]
    taken = [_span(it) for it in kept if it.opener in grammar.EXPLICIT or _asks_something(it)]
    loose = [it for it in found if it.opener in grammar.REQUESTS and is_typed(it, text)]
    for phrase in (*(it for it in found if it.opener.deed == "addressed"), *loose):
        start, end = _span(phrase)
        if phrase.opener.deed == "addressed":
            end += 1  # What follows an address is part of it.
        is_taken = any(start < last and first < end for first, last in taken)
        if not is_taken and _asks_something(phrase):
            kept.append(phrase)
            taken.append((start, end))
    return kept


def _asks_something(phrase: Phrase) -> bool:
    return any(_READERS[phrase.opener.deed](phrase))


def _span(phrase: Phrase) -> tuple[int, int]:
    return phrase.place, phrase.place + len(phrase.match[0])


def _without_overlaps(found: list[Phrase], text: str) -> list[Phrase]:
    """In order. Ordinary words that are no note, or lie within one, are only words."""
    kept: list[Phrase] = []
    for phrase in sorted(found, key=lambda it: it.place):
        if phrase.opener in grammar.ORDINARY:
            if not (is_typed(phrase, text) and _asks_something(phrase)):
                continue
            between = text[_span(kept[-1])[1] : phrase.place] if kept else "\n"
            if "\n" not in between:
                is_explicit = kept[-1].opener.deed == "note" or kept[-1].opener in grammar.EXPLICIT
                if phrase.opener in grammar.REQUESTS and kept[-1].opener.deed in CHANGES:
                    pass  # "Tick off todo 1, and snooze todo 2."
                elif not is_explicit and not between.strip() and "words" not in phrase.match.groupdict():
                    kept.pop()  # "For future reference, remember that…"
                elif kept[-1].opener.deed == "note" or not re.search(r"[.!?] ", between):
                    continue
        kept.append(phrase)
    return kept


def _stands_alone(phrase: Phrase) -> bool:
    return phrase.opens_line and not phrase.rest.strip(".!*_ \t\r")


def _is_described(phrase: Phrase) -> bool:
    is_headword = is_list_item(phrase.lead) or phrase.lead.endswith(("*", "_"))
    return is_headword and bool(_DESCRIPTION.match(phrase.rest))


def _up_to(following: Phrase | None, phrase: Phrase) -> Phrase:
    """A phrase's words end where the next one begins, unless that is within its sentence."""
    if following is None or (not following.opens_line and following.lead.rstrip().endswith(",")):
        return phrase
    room = following.place - phrase.place - len(phrase.match[0])
    if room <= len(phrase.rest):
        return replace(phrase, rest=phrase.rest[: max(room, 0)].rstrip("*_"), below="")
    return replace(phrase, below=phrase.below[: room - len(phrase.rest) - 1].rpartition("\n")[0])


def _reminders(phrase: Phrase) -> Iterator[Reminder]:
    lead = phrase.lead.strip(" ,")
    opens_with_time = phrase.lead.endswith(", ") and len(lead.split()) < 6 and not re.search("[.!?] ", lead)
    when = phrase.match["when"] or ""
    if not when and opens_with_time and says_when(lead):
        when = lead
    listed = [] if phrase.rest.strip() else list_opening(phrase.below.splitlines())
    for words in (first_sentence(phrase.words), *map(without_list_mark, listed)):
        if not PLACEHOLDER.match(words):
            yield Reminder(f"{words.rstrip('.?! ')} {when}".strip(), when)


def _forgets(phrase: Phrase) -> Iterator[Forget]:
    if _AFTER_FORGET.match(phrase.rest.rstrip()):
        yield from (Forget(int(number)) for number in re.findall(r"\d+", phrase.match["ids"]))


_READERS: dict[str, Callable[[Phrase], Iterable[Deed]]] = {
    "note": notes_in,
    "fact": ordinary_notes,
    "rule": ordinary_notes,
    "reminder": _reminders,
    "undo": lambda _: [Undo()],
    "forget": _forgets,
    "entry": entry_lines,
    "addressed": addressed,
    **{it.deed: unaddressed for it in grammar.REQUESTS},
}
"""For each deed that the grammar names."""
