"""Find the past session that a cue returns to, and tell how the matter ended there."""

import builtins
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hippo.phrases.bare_prompts import is_bare
from hippo.phrases.triggers import ERROR_NAME
from hippo.recall.cascade.focus import ends_of, focus, gist
from hippo.recall.cascade.gate import chance
from hippo.recall.cascade.shortlist import WORDS, Candidate, Probe
from hippo.recall.cascade.stages import Stages
from hippo.recall.cascade.view import View
from hippo.recall.cascade.wording import Wording, wording_of
from hippo.recall.cue import Association, Cue, Match, key_of
from hippo.recall.last_word import last_word
from hippo.store import Store
from hippo.store.records import Memory
from hippo.store.vectors import SESSION

# A turn's strength is its distinctive nearness to the cue, plus WORDS * log(1 + the weight of shared words).
# These were set with benchmarks/past_sessions.py.
STRENGTH = 0.72
LOG_ODDS_A_STRENGTH = 12
SHARED_WEIGHT = 0.9
RETURNS_TO_IT = 0.62
SAME_MATTER = 0.4
# A failure's line is known if one turn holds this share of its words, and they weigh this much.
LINE_COVERAGE, LINE_WEIGHT = 0.85, 2.0
# An error that more turns name is an everyday one.
MOST_HOLDERS = 12
SHORTLIST = 40
# What the default budget of a prompt leaves beside the frame and the marks.
SHOWN_CHARACTERS = 1_200

_ADDRESS = re.compile(r"https?://\S+")
_ERROR_CODE = re.compile(r"(?:[A-Z]{3,}|[Ee]rror|code)\W{1,3}(?!19|20)(\d\d[\dA-Z]\d{1,3})\b")
_MAY_BE_ERROR = re.compile(r"rror|ERR|Exception|FAIL|fatal|panic|SQLSTATE")


async def at_prompt(stages: Stages, store: Store, cue: Cue, leaning: float) -> Association | None:
    """It makes no query unless the index alone is convinced."""
    text, view = gist(_ADDRESS.sub("", ends_of(cue.text))), stages.view(cue.scope, (SESSION,), entries=False)
    if not view.rows or is_bare(text):
        return None
    rows = wording_of(view, text).sharing_most(SHORTLIST)
    candidates = Probe(view, await stages.read(text)).best_of(rows, SHORTLIST)
    if best := max(
        (it for it in candidates if it.shared_weight >= SHARED_WEIGHT), key=_strength, default=None
    ):
        odds = LOG_ODDS_A_STRENGTH * (_strength(best) - STRENGTH) + leaning
        if odds > 0:
            turns = [*_later_return(view, best, candidates), best.memory_id]
            reason = f"a past session, which shares {', '.join(f'“{it}”' for it in best.shared[:3])}"
            return await _told(view, store, cue, turns, chance(odds), reason)
    return await at_error(stages, store, cue, ends_of(cue.text), lambda key: False)


async def at_error(
    stages: Stages, store: Store, cue: Cue, output: str, is_spent: Callable[[str], bool]
) -> Association | None:
    """The latest turn that names an error which this text shows."""
    if not (_MAY_BE_ERROR.search(output) or cue.text):
        return None
    view = stages.view(cue.scope, (SESSION,), entries=False)
    for error, least_weight in _errors_in(output).items() if view.rows else ():
        wording = Wording(view, error)
        rows = wording.sharing_most(MOST_HOLDERS + 1)
        held = wording.held_by(rows) @ wording.weights
        rows = rows[held >= max(LINE_COVERAGE * wording.weights.sum(), least_weight)]
        if 0 < len(rows) <= MOST_HOLDERS:
            latest = int(view.index.memory_ids[rows[np.lexsort((rows, view.index.times[rows]))[-1]]])
            if not is_spent(key_of(latest)):
                return await _told(view, store, cue, [latest], 0.6, "a past session names this error")
    return None


async def with_endings(stages: Stages, store: Store, cue: Cue, matches: Sequence[Match]) -> list[Match]:
    """A search's results, where each past session comes once, after the rest, with how the matter ended."""
    sessions: dict[object, Match] = {}
    for match in (it for it in matches if it.memory.source == "session"):
        sessions.setdefault(match.memory.session_id or match.key, match)
    others = [it for it in matches if it.memory.source != "session"]
    most = min((it.score for it in others), default=1.0)
    view = stages.view(cue.scope, (SESSION,), entries=False)
    for match in sessions.values():
        if ending := await _ending(view, store, cue, match.memory.id, SHOWN_CHARACTERS):
            others.append(replace(match, passage=ending[1], score=min(match.score, most)))
    return others


def _strength(candidate: Candidate) -> float:
    return candidate.distinctive + WORDS * math.log1p(candidate.shared_weight)


def _later_return(view: View, best: Candidate, candidates: Sequence[Candidate]) -> list[int]:
    """The latest turn since that one which is near both it and the cue, if there is one."""
    likenesses = view.centred(np.array([it.vector for it in candidates])) @ view.centred(best.vector)
    near = [
        it
        for it, like in zip(candidates, likenesses, strict=True)
        if _strength(it) + like >= 2 * RETURNS_TO_IT
    ]
    return [max([best, *near], key=lambda it: (view.index.times[it.row], it.memory_id)).memory_id]


def _errors_in(output: str) -> dict[str, float]:
    """Each name, code and failing line, with the weight that its words need in order to tell."""
    names = [name for name in ERROR_NAME.findall(output) if not hasattr(builtins, name)]
    codes = dict.fromkeys([*_ERROR_CODE.findall(output)[:3], *names[-3:]], 0.0)
    return codes | dict.fromkeys(focus(f"{output}\n.").failures[-2:], LINE_WEIGHT)


async def _told(view: View, store: Store, cue: Cue, ids: list[int], score: float, reason: str) -> Association:
    """The first of these turns leads, and the second follows if it is another session's."""
    if len({it.session_id for it in await store.memories.get_many(ids)}) < len(ids):
        ids = ids[-1:]
    matches: list[Match] = []
    room = SHOWN_CHARACTERS
    for memory_id in ids:
        share = room if memory_id == ids[-1] else room * 3 // 5
        if ending := await _ending(view, store, cue, memory_id, share):
            matches.append(Match(ending[0], round(score, 3) - len(matches) / 100, ending[1], reason))
            room -= len(ending[1]) + 40
    return Association(matches)


async def _ending(view: View, store: Store, cue: Cue, memory_id: int, room: int) -> tuple[Memory, str] | None:
    """The session's last turn on the matter of this one, and what to show."""
    turns = await store.past.session_of(memory_id, cue.scope)
    rows = view.index.rows_of([it.id for it in turns])
    ids, vectors = view.index.memory_ids[rows].tolist(), view.centred(view.index.vectors(rows))
    if memory_id not in ids:
        return None
    likenesses = vectors @ vectors[ids.index(memory_id)]
    near = {one for one, likeness in zip(ids, likenesses, strict=True) if likeness >= SAME_MATTER}
    return last_word([it for it in turns if it.id == memory_id or not it.quiet], memory_id, near, room)
