"""The phrases that ask for something to be stored or forgotten."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest

from hippo.hook_shims.common import grammar
from hippo.phrases.due import says_when
from hippo.phrases.forwarded import forwarded_parts
from hippo.phrases.notes import Note, Reminder, notes_in
from hippo.phrases.ordinary_words import is_typed, ordinary_notes
from hippo.phrases.requests import Deed, Unclear, Undo, addressed, entry_lines, unaddressed
from hippo.phrases.sentences import first_sentence
from hippo.phrases.speech import PLACEHOLDER, Phrase, is_list_item, list_opening, spoken, without_list_mark

__all__ = ["MAX_DEEDS", "Deed", "Note", "Reminder", "Undo", "deeds_in"]

MAX_DEEDS = 200
CHANGES = ("take_back", "finish", "drop", "put_off")
IN_QUOTED_TEXT = "It stood in quoted text. If the words are yours, say them in a message of their own."

# A list of the phrases says what each does: "- **Note to self:** saves a memory".
_DESCRIPTION = re.compile(
    r"[\W_]{0,8}(?:will (?:\w+ )?|(?:this |it )?(?=\w+s\b))"
    r"(?:save|store|create|make|add|record|set|schedule|keep|remember)s? (?:(?:an?|the|your) )?"
    r"(?:(?:new|global|project|timed) )?"
    r"(?:memory|memories|notes?|facts?|to-?dos?|reminders?|something|what follows|rest of the line)"
    r"(?:[\W_]{0,4}$|,| \(| (?:in|for|to|with|that|and|across|globally|everywhere)\b)",
    re.IGNORECASE,
)


def deeds_in(text: str, *, by_user: bool = False) -> Iterator[Deed]:
    """In the order they were said. At most one more than MAX_DEEDS of each kind is looked at.

    Ordinary words count only `by_user`.
    """
    found = list(spoken(grammar.OPENERS if by_user else grammar.EXPLICIT, text, MAX_DEEDS + 1))
    found = [phrase for phrase in found if phrase.opener.deed != "undo" or _stands_alone(phrase)]
    if by_user and found:
        forwarded = _forwarded(found, text)
        places = {phrase.place for phrase in forwarded}
        found = [phrase for phrase in found if phrase.place not in places]
        # The prompt's last line may have been typed below the other's text.
        if any(last.opens_line and not last.below.strip() and _asks_something(last) for last in forwarded):
            yield Unclear(IN_QUOTED_TEXT)
    if any(map(_is_described, found)):
        found = [phrase for phrase in found if phrase.opener.deed != "undo" or not is_list_item(phrase.lead)]
    said = _without_overlaps(_one_a_place(found, text), text)
    for phrase, following in zip_longest(said, said[1:]):
        if not _is_described(phrase):
            yield from _READERS[phrase.opener.deed](_up_to(following, phrase))


def _forwarded(found: list[Phrase], text: str) -> list[Phrase]:
    """Those in someone else's text. A note may well introduce one, and then the text is the note."""
    explicit = (phrase for phrase in found if phrase.opener in grammar.EXPLICIT)
    noted = [range(phrase.place, phrase.end + len(phrase.rest)) for phrase in explicit]
    parts = [part for part in forwarded_parts(text) if not any(part.start + 1 in note for note in noted)]
    return [phrase for phrase in found if any(phrase.place in part for part in parts)]


def _one_a_place(found: list[Phrase], text: str) -> list[Phrase]:
    """Where a request's words are matched twice, the more particular reading stands."""
    kept, taken = [], list[tuple[int, int]]()
    for phrase in sorted(found, key=_looseness):
        # What follows an address is part of it.
        end = phrase.end + (phrase.opener.deed == "addressed")
        if _looseness(phrase):
            is_taken = any(phrase.place < last and first < end for first, last in taken)
            is_said = phrase.opener in grammar.EXPLICIT or is_typed(phrase, text)
            if is_taken or not (is_said and _asks_something(phrase)):
                continue
        elif phrase.opener not in grammar.EXPLICIT and not _asks_something(phrase):
            continue
        kept.append(phrase)
        taken.append((phrase.place, end))
    return kept


def _looseness(phrase: Phrase) -> int:
    if phrase.opener in grammar.REQUESTS:
        return 2
    return int(phrase.opener.deed == "addressed")


def _asks_something(phrase: Phrase) -> bool:
    return any(_READERS[phrase.opener.deed](phrase))


def _without_overlaps(found: list[Phrase], text: str) -> list[Phrase]:
    """In order. Ordinary words that are no note, or lie within one, are only words."""
    kept: list[Phrase] = []
    for phrase in sorted(found, key=lambda phrase: phrase.place):
        if phrase.opener not in grammar.ORDINARY:
            kept.append(phrase)
        elif is_typed(phrase, text):
            kept[-1:] = _both_or_one(kept[-1], phrase, text) if kept else [phrase]
    return kept


def _both_or_one(earlier: Phrase, ordinary: Phrase, text: str) -> list[Phrase]:
    between, is_note = text[earlier.end : ordinary.place], earlier.opener.deed == "note"
    # "Tick off todo 1, and snooze todo 2."
    if "\n" in between or (ordinary.opener in grammar.REQUESTS and earlier.opener.deed in CHANGES):
        return [earlier, ordinary]
    is_explicit = is_note or earlier.opener in grammar.EXPLICIT
    if not is_explicit and not between.strip() and "words" not in ordinary.match.groupdict():
        return [ordinary]  # "For future reference, remember that…"
    return [earlier, ordinary] if not is_note and re.search(r"[.!?] ", between) else [earlier]


def _stands_alone(phrase: Phrase) -> bool:
    return phrase.opens_line and not phrase.rest.strip(".!*_ \t\r")


def _is_described(phrase: Phrase) -> bool:
    is_headword = is_list_item(phrase.lead) or phrase.lead.endswith(("*", "_"))
    return is_headword and bool(_DESCRIPTION.match(phrase.rest))


def _up_to(following: Phrase | None, phrase: Phrase) -> Phrase:
    """A phrase's words end where the next one begins, unless that is within its sentence."""
    if following is None or (not following.opens_line and following.lead.rstrip().endswith(",")):
        return phrase
    room = following.place - phrase.end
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


_READERS: dict[str, Callable[[Phrase], Iterable[Deed]]] = {
    "note": notes_in,
    "fact": ordinary_notes,
    "rule": ordinary_notes,
    "reminder": _reminders,
    "undo": lambda _: [Undo()],
    "entry": entry_lines,
    "addressed": addressed,
    **{opener.deed: unaddressed for opener in grammar.REQUESTS},
}
"""For each deed that the grammar names."""
