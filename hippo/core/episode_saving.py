"""How an episode is written. No way loses text, and each may be repeated. Call these inside a change."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, time
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from hippo import limits
from hippo.core import shock_scores
from hippo.core.pieces import recallable_rows, with_piece_corrected
from hippo.core.shapes import NAMES, UNPLACED, body_of
from hippo.errors import ConflictError, InvalidError
from hippo.store import Store
from hippo.store.episodes import Episode, Fields, Kind, NewEpisode, texts_in
from hippo.store.records import Memory
from hippo.text import storable, storable_json


@dataclass(frozen=True, slots=True)
class Capture:
    """What /hibernate makes, however it was read."""

    entry: Fields | None
    save_state: Fields | None
    unplaced: list[str]
    is_unmistakable: bool = True
    """It has the capture's own markers, not just headings that any reply might have."""
    several: tuple["Capture", ...] = ()
    """Each capture by itself, if the text held more than one. The other fields then show them together."""


@dataclass(frozen=True, slots=True)
class Saved:
    episode: Episode
    memory_ids: list[int]
    """The recallable rows that came, went or changed."""


@dataclass(frozen=True, slots=True)
class Slot:
    """Where an episode is filed."""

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
    """Write exactly this, over the episode with its uid if there is one.

    Text that this replaces is kept as a revision, if there is a `reason` to give it.
    """
    await store.episodes.lock()
    new = _storable(new)
    old = await store.episodes.by_uid(new.uid)
    if old and old.kind != new.kind:
        raise InvalidError(f"{new.uid} is a {NAMES[old.kind]}, so it cannot become a {NAMES[new.kind]}.")
    if old and _is_same(old, new):
        return Saved(old, [])
    if old and reason and _loses_text(old.body, new.body):
        await store.revisions.keep(old.kind, old.uid, asdict(old), reason)
    episode = await store.episodes.write(new)
    touched = await store.episodes.derive(episode, recallable_rows(episode)) if derive else []
    return Saved(episode, touched)


def rewritten(old: Episode, body: Fields) -> NewEpisode:
    """With new fields, and as old as it was."""
    return NewEpisode(old.kind, old.day, old.source, old.project, body, None, None, old.updated_at, old.uid)


def bodies_of(capture: Capture, tags: Sequence[str] = ()) -> dict[Kind, Fields]:
    """What a capture is stored as. Both parts get all its tags, and the first the text that fits nowhere."""
    parts: dict[Kind, Fields | None] = {"entry": capture.entry, "save_state": capture.save_state}
    bodies = {kind: body for kind, body in parts.items() if body}
    all_tags = [*tags, *(tag for body in bodies.values() for tag in body["tags"])]
    if not all_tags and capture.save_state:
        all_tags = [decision["workstream"] for decision in capture.save_state["decisions"]]
    bodies = {kind: body_of(kind, body | {"tags": all_tags}) for kind, body in bodies.items()}
    if capture.unplaced:
        next(iter(bodies.values()))[UNPLACED] = "\n".join(capture.unplaced)
    return bodies


async def add_once(store: Store, new: NewEpisode) -> Saved:
    """A record of its own. The same words, filed in the same place again, are the record that is there."""
    new = _storable(new)
    identity = [new.kind, new.day.isoformat(), new.source, new.project, new.session_id, new.body]
    new = replace(new, uid=uuid5(NAMESPACE_OID, json.dumps(identity, sort_keys=True)))
    old = await store.episodes.by_uid(new.uid)
    return Saved(old, []) if old else await _put_scored(store, None, new)


async def edit(store: Store, old: Episode | None, changes: NewEpisode) -> Saved:
    """Replace the fields that `changes` has. The caller read `old` under the lock."""
    if old is None:
        return await _put_scored(store, None, _storable(changes))
    before = body_of(old.kind, old.body)
    body = dict(before)
    for name, value in changes.body.items():
        is_group = isinstance(value, dict) and isinstance(before.get(name), dict)
        body[name] = before[name] | value if is_group else value
    new = _storable(replace(rewritten(old, body), updated_at=changes.updated_at))
    if new.body == before:
        return Saved(old, [])
    return await _put_scored(store, old, new)


async def correct_piece(store: Store, row: Memory, text: str) -> Memory:
    """Correct the episode that a recallable row is taken from. Returns the row that now says it."""
    [old] = await store.episodes.get_many([row.episode_id or 0])
    fields = with_piece_corrected(old.kind, body_of(old.kind, old.body), row.text, text)
    if not fields:
        raise ConflictError(f"m{row.id} is part of the journal. Correct it there, in `hippo open`.")
    saved = await edit(store, old, NewEpisode(old.kind, old.day, old.source, old.project, fields))
    rows = await store.episodes.derived([old.id])
    if not rows:
        raise InvalidError(f"That would leave the {NAMES[old.kind]} empty. Forget m{row.id} instead.")
    return max(rows, key=lambda piece: (piece.id in saved.memory_ids, piece.id == row.id))


async def remove_episode(store: Store, episode: Episode) -> list[int]:
    await store.episodes.lock()
    await store.revisions.keep(episode.kind, episode.uid, asdict(episode), "deleted")
    return await store.episodes.delete(episode)


async def _put_scored(store: Store, old: Episode | None, new: NewEpisode) -> Saved:
    """A changed shock score is also the prior of those that took theirs from it."""
    if new.kind != "save_state":
        return await put_episode(store, new, "edited")
    new = replace(new, body=await shock_scores.with_trend(store, new, old))
    old_score = shock_scores.metrics_of(old)["shockScore"] if old else None
    followers = []
    if old_score != new.body["metrics"]["shockScore"]:
        followers = await shock_scores.followers_of(store, new, old)
    saved = await put_episode(store, new, "edited")
    for state in followers:
        await put_episode(store, rewritten(state, await shock_scores.with_new_prior(store, state)), None)
    return saved


def _storable(new: NewEpisode) -> NewEpisode:
    body = body_of(new.kind, new.body)
    if sum(map(len, texts_in(body))) > limits.ENTRY_CHARACTERS:
        raise InvalidError(f"A {NAMES[new.kind]} holds at most {limits.ENTRY_CHARACTERS:,} characters.")
    return replace(new, body=storable_json(body), source=storable(new.source))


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
