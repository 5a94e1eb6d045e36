"""How an episode is written over or beside what is stored. No way loses text, and each may be repeated.

Each returns the ids of the recallable rows it touched, for `Episodes` to reindex after the commit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import reduce
from typing import Any, Protocol

from hippo import limits
from hippo.core.pieces import recallable_rows, with_piece_corrected
from hippo.core.save_states import succeeding, without_lines
from hippo.core.shapes import NAMES, UNPLACED, body_of
from hippo.errors import ConflictError, InvalidError
from hippo.store import Store
from hippo.store.episodes import Episode, Fields, Kind, NewEpisode, joined, texts_in
from hippo.store.records import Memory
from hippo.text import storable, storable_json

SAVED_AGAIN = "saved again"
SESSIONS_PART = "one session's part"
EPISODE_CHARACTERS = limits.ENTRY_CHARACTERS


class Capture(Protocol):
    """What /hibernate makes, however it was read."""

    @property
    def entry(self) -> Fields | None: ...
    @property
    def save_state(self) -> Fields | None: ...
    @property
    def unplaced(self) -> list[str]: ...


@dataclass(frozen=True, slots=True)
class Saved:
    episode: Episode
    memory_ids: list[int]
    changed: bool


@dataclass(frozen=True, slots=True)
class Slot:
    """A day holds one entry and one save-state for each source and project."""

    day: date
    source: str
    project: str | None

    def episode(self, kind: Kind, body: Fields, now: datetime, session_id: str | None = None) -> NewEpisode:
        """What is filed under another day is dated that day, so that it is recalled with that date."""
        made_at = now if now.date() == self.day else datetime.combine(self.day, time(12), now.tzinfo)
        return NewEpisode(kind, self.day, self.source, self.project, body, session_id, made_at, now)


async def put_episode(
    store: Store, new: NewEpisode, reason: str | None = "imported", *, derive: bool = True
) -> Saved:
    """Write exactly this, over the episode with its uid or else the one in its slot.

    Text that this replaces is kept as a revision, if there is a `reason` to give it.
    """
    async with store.db.transaction():
        await store.episodes.lock()
        return await put_under_lock(store, new, reason, derive=derive)


async def put_under_lock(store: Store, new: NewEpisode, reason: str | None, *, derive: bool = True) -> Saved:
    new = _storable(new)
    old = await store.episodes.by_uid(new.uid) or await in_slot(store, new)
    if old and old.kind != new.kind:
        raise InvalidError(f"{new.uid} is a {NAMES[old.kind]}, so it cannot become a {NAMES[new.kind]}.")
    if old and _is_same(old, new):
        return Saved(old, [], changed=False)
    if old and reason and _loses_text(old.body, new.body):
        await store.episodes.keep_revision(old, reason)
    episode = await store.episodes.write(replace(new, uid=old.uid) if old else new)
    touched = await store.episodes.derive(episode, recallable_rows(episode)) if derive else []
    return Saved(episode, touched, changed=True)


def rewritten(old: Episode, body: Fields) -> NewEpisode:
    """With new fields, and as old as it was."""
    return NewEpisode(old.kind, old.day, old.source, old.project, body, None, None, old.updated_at, old.uid)


async def add_to_day(store: Store, new: NewEpisode) -> Saved:
    """Save an entry or save-state, though the day may have one already.

    An entry gains the new lines. A save-state replaces what its own session saved, field by field, and
    stands beside what other sessions did. The earlier one is kept as a revision.
    """
    new = _storable(new)
    async with store.db.transaction():
        await store.episodes.lock()
        if (old := await in_slot(store, new)) is None:
            return await _put_scored(store, None, await _with_shock_trend(store, new), SAVED_AGAIN)
        if new.kind == "entry":
            body = body_of("entry", joined(old.body, new.body))
        elif _repeats(old.body, new.body):
            body = old.body
        elif new.updated_at and new.updated_at < old.updated_at:
            # It waited in the spool while a later one was saved.
            late = replace(old, body=new.body, updated_at=new.updated_at)
            await store.episodes.keep_revision(late, SAVED_AGAIN)
            is_own = new.session_id == old.session_id
            body = succeeding(new.body, old.body, new.body if is_own else {})
        else:
            body = succeeding(old.body, new.body, await _own_part(store, old, new))
            prior = old.body["metrics"]["shockScore"]
            body = (await _with_shock_trend(store, replace(new, body=body), prior)).body
        if body == old.body:
            return Saved(old, [], changed=False)
        at = new.updated_at and max(new.updated_at, old.updated_at)
        return await _put_scored(
            store, old, replace(new, body=body, created_at=None, updated_at=at), SAVED_AGAIN
        )


async def _own_part(store: Store, old: Episode, new: NewEpisode) -> Fields:
    """What only this session had put into the day's save-state. Once several share it, each part is kept."""
    revisions = (await store.revisions.page(old.uid, limit=limits.PAGE_ITEMS, offset=0)).items
    parts = {
        it.body["session_id"]: it.body["body"] for it in reversed(revisions) if it.reason == SESSIONS_PART
    }
    if not parts and old.session_id == new.session_id:
        return old.body
    if not parts:
        parts[old.session_id] = old.body
        await store.episodes.keep_revision(old, SESSIONS_PART)
    own = parts.pop(new.session_id, {})
    part = succeeding(own, new.body, own)
    await store.episodes.keep_revision(replace(old, body=part, session_id=new.session_id), SESSIONS_PART)
    return reduce(without_lines, parts.values(), own) or {}


async def _put_scored(store: Store, old: Episode | None, new: NewEpisode, reason: str) -> Saved:
    """A changed shock score is also the prior of those that took theirs from it."""
    was = body_of(old.kind, old.body)["metrics"]["shockScore"] if old and old.kind == "save_state" else None
    if new.kind != "save_state" or was == new.body["metrics"]["shockScore"]:
        return await put_episode(store, new, reason)

    async def prior_of(it: Episode) -> float | None:
        return await store.episodes.shock_before(it.day, it.source, it.project)

    scored = await store.episodes.scored_from(new.day, new.project)
    later = [it for it in scored if (it.day, it.source) != (new.day, new.source)]
    # Only each source's next few can have it as their prior.
    later = [it for at, it in enumerate(later) if sum(one.source == it.source for one in later[:at]) < 2]
    following = [it for it in later if it.body["metrics"].get("priorShockScore") == await prior_of(it)]
    saved = await put_episode(store, new, reason)
    for it in following:
        before = body_of(it.kind, it.body)["metrics"]
        if before["priorShockScore"] is None and it.day == new.day:
            continue  # It was saved first.
        metrics = before | {"priorShockScore": await prior_of(it)}
        metrics["delta"] = _delta(metrics) if before["delta"] == _delta(before) else before["delta"]
        await put_episode(store, rewritten(it, it.body | {"metrics": metrics}), reason=None)
    return saved


def bodies_of(capture: Capture, tags: Sequence[str] = ()) -> dict[Kind, Fields]:
    """What a capture is stored as. Both parts get all its tags, and the first the text that fits nowhere."""
    parts: dict[Kind, Fields | None] = {"entry": capture.entry, "save_state": capture.save_state}
    bodies = {kind: body for kind, body in parts.items() if body}
    streams = [it["workstream"] for it in (capture.save_state or {}).get("decisions", ())]
    shared = {"tags": [*tags, *(tag for body in bodies.values() for tag in body["tags"])] or streams}
    bodies = {kind: body_of(kind, body | shared) for kind, body in bodies.items()}
    if capture.unplaced:
        next(iter(bodies.values()))[UNPLACED] = "\n".join(capture.unplaced)
    return bodies


async def save_capture(
    store: Store,
    capture: Capture,
    slot: Slot,
    now: datetime,
    session_id: str | None = None,
    tags: Sequence[str] = (),
) -> list[Saved]:
    async with store.db.transaction():
        return [
            await add_to_day(store, slot.episode(kind, body, now, session_id))
            for kind, body in bodies_of(capture, tags).items()
        ]


async def edit(store: Store, old: Episode | None, changes: NewEpisode) -> Saved:
    """Replace the fields that `changes` has. The caller read `old` under the lock."""
    if old is None:
        return await _put_scored(store, None, await _with_shock_trend(store, _storable(changes)), "edited")
    before = body_of(old.kind, old.body)
    fields = {
        name: before[name] | value
        if isinstance(value, dict) and isinstance(before.get(name), dict)
        else value
        for name, value in changes.body.items()
    }
    new = _storable(replace(changes, body=before | fields, uid=old.uid, created_at=None))
    if new.body == before:
        return Saved(old, [], changed=False)
    if old.kind == "save_state" and new.body["metrics"]["delta"] == _delta(before["metrics"]):
        # It was the plain difference, so it follows the scores.
        new.body["metrics"]["delta"] = None
    return await _put_scored(store, old, await _with_shock_trend(store, new), "edited")


async def correct_piece(store: Store, row: Memory, text: str) -> tuple[Memory, list[int]]:
    """Correct the episode that a recallable row is taken from. Returns the row that now says it."""
    old = await store.episodes.holding(row)
    fields = old and with_piece_corrected(old.kind, body_of(old.kind, old.body), row.text, text)
    if not old or not fields:
        raise ConflictError(f"m{row.id} is part of the journal. Correct it there, in `hippo open`.")
    saved = await edit(store, old, NewEpisode(old.kind, old.day, old.source, old.project, fields))
    if not (rows := await store.episodes.derived([old.id])):
        raise InvalidError(f"That would leave the {NAMES[old.kind]} empty. Forget m{row.id} instead.")
    return max(rows, key=lambda it: (it.id in saved.memory_ids, it.id == row.id)), saved.memory_ids


async def remove_episode(store: Store, episode: Episode) -> list[int]:
    async with store.db.transaction():
        await store.episodes.lock()
        ids = [memory.id for memory in await store.episodes.derived([episode.id])]
        await store.episodes.keep_revision(episode, "deleted")
        await store.episodes.delete(episode)
        return ids


def _storable(new: NewEpisode) -> NewEpisode:
    body = body_of(new.kind, new.body)
    if sum(map(len, texts_in(body))) > EPISODE_CHARACTERS:
        raise InvalidError(f"A {NAMES[new.kind]} holds at most {EPISODE_CHARACTERS:,} characters.")
    return replace(new, body=storable_json(body), source=storable(new.source))


async def in_slot(store: Store, new: NewEpisode) -> Episode | None:
    return await store.episodes.find(new.kind, new.day, new.source, new.project)


def _is_same(old: Episode, new: NewEpisode) -> bool:
    is_as_given = (old.body, old.day, old.source, old.project) == (new.body, new.day, new.source, new.project)
    return is_as_given and new.updated_at in (None, old.updated_at)


def _loses_text(old: Any, new: Any) -> bool:
    """Typing in one place loses nothing, so the page's autosave does not flood the revisions."""
    match old, new:
        case dict(), dict():
            return any(_loses_text(value, new.get(name)) for name, value in old.items())
        case list(), list():
            return len(new) < len(old) or any(map(_loses_text, old, new))
        case str(), str():
            differing = (at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
            kept = next(differing, min(len(old), len(new)))
            return not new[kept:].endswith(old[kept:])
    return old != new and any(texts_in(old))


def _repeats(stored: Fields, new: Fields) -> bool:
    """The same save-state again, apart from what Hippo filled in."""
    filled = {name: stored["metrics"][name] for name in ("priorShockScore", "delta")}
    metrics = new["metrics"] | {name: value for name, value in filled.items() if new["metrics"][name] is None}
    return succeeding(stored, new, stored) | {"metrics": metrics} == stored


async def _with_shock_trend(store: Store, new: NewEpisode, prior: object = None) -> NewEpisode:
    if new.kind != "save_state" or not _is_score((metrics := dict(new.body["metrics"]))["shockScore"]):
        return new
    if not _is_score(metrics["priorShockScore"]):
        found = (
            prior if _is_score(prior) else await store.episodes.shock_before(new.day, new.source, new.project)
        )
        metrics["priorShockScore"] = metrics["priorShockScore"] if found is None else found
    if metrics["delta"] is None:
        metrics["delta"] = _delta(metrics)
    return replace(new, body=new.body | {"metrics": metrics})


def _delta(metrics: Fields) -> float | None:
    score, prior = metrics["shockScore"], metrics["priorShockScore"]
    return round(score - prior, 2) if _is_score(score) and _is_score(prior) else None


def _is_score(value: object) -> bool:
    return isinstance(value, int | float)
