"""What a new note means for those that are stored: it may repeat one, say more, or reverse it."""

from datetime import date

from hippo import limits
from hippo.core.likeness import adds_nothing
from hippo.deeds.receipts import is_users
from hippo.loop import Mind
from hippo.phrases.claims import claims_in
from hippo.phrases.reversals import reverses
from hippo.store.followed import INSTRUCTIONS, MEMORY_FILE
from hippo.store.records import EVERYWHERE, SESSION, Memory, NewMemory

MOST_COMPARED = 100
LIMITS = ("until", "for_session", "branch", "folder")
NOT_NOTES = (SESSION, INSTRUCTIONS, MEMORY_FILE)


async def related_to(new: NewMemory, mind: Mind) -> list[Memory]:
    """The rules, and the notes that hold its longest word. A file's notes are the file's to change."""
    words = [word for sentence in claims_in(new.text[:1000]) for claim in sentence for word in claim.words]
    longest = max(filter(str.isalnum, words), key=len, default=new.text[:50])
    found = await mind.store.memories.holding(mind.scope, longest, MOST_COMPARED)
    found += (await mind.store.memories.rules(mind.scope, limits.PAGE_ITEMS)).items
    notes = {note.id: note for note in found}.values()
    return [note for note in notes if not note.episode_id and note.source not in NOT_NOTES]


def repeats(new: NewMemory, old: Memory, *, in_one_turn: bool) -> bool:
    """Nothing would be lost if only `old` were kept."""
    if in_one_turn and old.project in (None, new.project):
        return adds_nothing(new.text, old.text)
    is_on_the_same_days = set(new.settled_days) <= set(old.days)
    covers_it = _holds_as_widely(old, new) and _lasts_as_long(old, new) and is_on_the_same_days
    return covers_it and (old.is_users or not is_users(new)) and adds_nothing(new.text, old.text)


def outgrows(new: NewMemory, old: Memory, today: date) -> bool:
    """Nothing would be lost if only `new` were kept."""
    has_ended = (old.until and old.until < today) or (old.for_session and new.for_session)
    has_its_days = old.until or set(old.days) <= set(new.settled_days)
    is_as_lasting = bool(has_ended or (_lasts_as_long(new, old) and has_its_days))
    return is_as_lasting and _may_replace(new, old) and adds_nothing(old.text, new.text)


def overturns(new: NewMemory, old: Memory) -> bool:
    """An exception for a while or a place leaves the older rule standing."""
    if "rule" not in (new.settled_kind, old.kind):
        return False
    return _may_replace(new, old) and _lasts_as_long(new, old) and reverses(new.text, old.text)


async def twins_elsewhere(rule: Memory, mind: Mind) -> list[Memory]:
    """The same rule of the user's in other projects."""
    rules = (await mind.store.memories.rules(EVERYWHERE, limits.PAGE_ITEMS)).items
    rules = [other for other in rules if other.is_users and not other.origin and not is_limited(other)]
    rules = [other for other in rules if other.project not in (None, rule.project)]
    twins = (other for other in rules if adds_nothing(other.text, rule.text))
    return [twin for twin in twins if not mind.core.projects.is_off(twin.project)]


def is_limited(note: Memory) -> bool:
    return any(getattr(note, limit) for limit in LIMITS)


def _may_replace(new: NewMemory, old: Memory) -> bool:
    return (is_users(new) or not (old.is_users or old.edited)) and _holds_as_widely(new, old)


def _holds_as_widely(one: Memory | NewMemory, other: Memory | NewMemory) -> bool:
    places = ("project", "branch", "folder")
    return all(getattr(one, place) in (None, getattr(other, place)) for place in places)


def _lasts_as_long(one: Memory | NewMemory, other: Memory | NewMemory) -> bool:
    ends_no_sooner = (one.until or date.max) >= (other.until or date.max)
    return ends_no_sooner and one.for_session in (None, other.for_session)
