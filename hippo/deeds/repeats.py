"""What a new note means for those that are stored: it may repeat one, say more, or reverse it."""

from datetime import date

from hippo import limits
from hippo.core.likeness import adds_nothing, reverses
from hippo.loop import Mind
from hippo.phrases.claims import claims_in
from hippo.store.records import EVERYWHERE, SESSION, Memory, NewMemory, Scope

MOST_COMPARED = 100
LIMITS = ("until", "for_session", "branch", "folder")
FOLLOWED_FILES = ("instructions", "claude-memory")


async def related_to(new: NewMemory, scope: Scope, mind: Mind) -> list[Memory]:
    """The rules, and the notes that hold its longest word. A file's notes are the file's to change."""
    words = [word for sentence in claims_in(new.text[:1000]) for claim in sentence for word in claim.words]
    longest = max(filter(str.isalnum, words), key=len, default=new.text[:50])
    found = await mind.store.memories.holding(scope, longest, MOST_COMPARED)
    found += (await mind.store.memories.rules(scope, limits.PAGE_ITEMS)).items
    notes = {it.id: it for it in found if not (it.episode_id or it.source in (SESSION, *FOLLOWED_FILES))}
    return list(notes.values())


def repeats(new: NewMemory, old: Memory, *, in_one_turn: bool) -> bool:
    """Nothing would be lost if only `old` were kept."""
    if in_one_turn and old.project in (None, new.project):
        return adds_nothing(new.text, old.text)
    is_on_the_same_days = set(new.settled_days) <= set(old.days)
    has_its_standing = old.is_users or not _is_users(new)
    return has_its_standing and is_on_the_same_days and _covers(old, new) and adds_nothing(new.text, old.text)


def outgrows(new: NewMemory, old: Memory, today: date) -> bool:
    """Nothing would be lost if only `new` were kept."""
    has_ended = (old.until and old.until < today) or (old.for_session and new.for_session)
    is_as_lasting = has_ended or (
        _lasts_as_long(new, old) and (old.until or set(old.days) <= set(new.settled_days))
    )
    return bool(is_as_lasting) and _may_replace(new, old) and adds_nothing(old.text, new.text)


def overturns(new: NewMemory, old: Memory) -> bool:
    """An exception for a while or a place leaves the older rule standing."""
    is_of_rules = "rule" in (new.settled_kind, old.kind)
    return (
        is_of_rules and _may_replace(new, old) and _lasts_as_long(new, old) and reverses(new.text, old.text)
    )


async def twins_elsewhere(rule: Memory, mind: Mind) -> list[Memory]:
    """The same rule of the user's in other projects."""
    return [
        it
        for it in (await mind.store.memories.rules(EVERYWHERE, limits.PAGE_ITEMS)).items
        if it.project not in (None, rule.project)
        and it.is_users
        and not (it.origin or is_limited(it) or mind.core.projects.is_off(it.project))
        and adds_nothing(it.text, rule.text)
    ]


def is_limited(note: Memory) -> bool:
    return any(getattr(note, limit) for limit in LIMITS)


def _is_users(new: NewMemory) -> bool:
    return new.speaker == "user" or bool(new.quote)


def _may_replace(new: NewMemory, old: Memory) -> bool:
    return (_is_users(new) or not (old.is_users or old.edited)) and _holds_as_widely(new, old)


def _covers(old: Memory, new: NewMemory) -> bool:
    return _holds_as_widely(old, new) and _lasts_as_long(old, new)


def _holds_as_widely(one: Memory | NewMemory, other: Memory | NewMemory) -> bool:
    return all(
        getattr(one, place) in (None, getattr(other, place)) for place in ("project", "branch", "folder")
    )


def _lasts_as_long(one: Memory | NewMemory, other: Memory | NewMemory) -> bool:
    return one.for_session in (None, other.for_session) and (one.until or date.max) >= (
        other.until or date.max
    )
