"""Find the past session that a cue returns to, and tell how the matter ended there."""

import builtins
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from hippo.phrases.bare_prompts import ROUTINE
from hippo.phrases.triggers import ERROR_NAME
from hippo.recall.cascade.focus import ends_of, gist
from hippo.recall.cascade.gate import chance
from hippo.recall.cascade.shortlist import WORDS, Candidate, Probe
from hippo.recall.cascade.stages import Stages
from hippo.recall.cascade.view import View
from hippo.recall.cascade.wording import Wording, wording_of
from hippo.recall.cue import Association, Cue, Match, key_of
from hippo.recall.last_word import last_word
from hippo.recall.turns import KeptTurn
from hippo.recall.words import terms
from hippo.store import Store
from hippo.store.records import Memory
from hippo.store.vectors import SESSION

# These were set with benchmarks/past_sessions.py. The more turns there are, and the stronger the rivals of
# the best, the likelier a match by chance, so the bar rises with both.
BAR, BAR_PER_LOG_TURNS, BAR_PER_RIVAL = 0.42, 0.032, 0.3
RIVAL_RANK = 8
# People repeat a request every day, so a turn that only carried one out must be this much nearer.
MERELY_DONE = 0.14
LOG_ODDS_A_STRENGTH = 12
# What the words in common must weigh, without those of everyday chores.
SHARED_WEIGHT = 0.44
RETURNS_TO_IT = 1.1
SAME_MATTER = 0.4
# A failure's line is known if one turn holds this share of its words, and they weigh this much.
LINE_COVERAGE, LINE_WEIGHT = 0.85, 2.0
LINE_CHARACTERS = 200
# An error that more turns name is an everyday one.
MOST_HOLDERS = 12
SHORTLIST = 40
# What the default budget of a prompt leaves beside the frame and the marks.
SHOWN_CHARACTERS = 1_240
MARK_CHARACTERS = 60

_ADDRESS = re.compile(r"https?://\S+")
_ERROR_CODE = re.compile(r"(?:[A-Z]{3,}|[Ee]rror|code)\W{1,3}(?!19|20)(\d\d[\dA-Z]\d{1,3})\b")
_FAILURE = re.compile("rror|ERR|Exception|FAIL|fail|fatal|panic|denied|refused")
_CHORES = frozenset(terms(" ".join(ROUTINE)))


async def at_prompt(stages: Stages, store: Store, cue: Cue, leaning: float) -> Association | None:
    """It makes no query unless the index alone is convinced."""
    view = stages.view(cue.scope, (SESSION,), entries=False)
    if not view.rows:
        return None
    text = gist(_ADDRESS.sub("", ends_of(cue.text)))
    wording = wording_of(view, text)
    rows = wording.sharing_most(SHORTLIST)
    shared = wording.held_by(rows) @ (wording.weights * [term not in _CHORES for term in wording.terms])
    if telling := set(rows[shared >= SHARED_WEIGHT].tolist()):
        ranked = sorted(Probe(view, await stages.read(text)).best_of(rows, SHORTLIST), key=_strength)[::-1]
        rival = _strength(ranked[RIVAL_RANK]) if len(ranked) > RIVAL_RANK else 0
        bar = BAR + BAR_PER_LOG_TURNS * math.log(view.rows) + BAR_PER_RIVAL * rival
        bar -= leaning / LOG_ODDS_A_STRENGTH
        ranked = [it for it in ranked if it.row in telling]
        if _strength(ranked[0]) > bar and (found := await _of_best(view, store, cue, ranked, bar)):
            return found
    return await at_error(stages, store, cue, ends_of(cue.text), lambda key: False)


async def at_error(
    stages: Stages, store: Store, cue: Cue, output: str, is_spent: Callable[[str], bool]
) -> Association | None:
    """The latest turn that names an error which this text shows."""
    errors = _errors_in(output)
    if not errors:
        return None
    view = stages.view(cue.scope, (SESSION,), entries=False)
    for error, least_weight in errors.items() if view.rows else ():
        wording = Wording(view, error)
        rows = wording.sharing_most(MOST_HOLDERS + 1)
        held = wording.held_by(rows) @ wording.weights
        ids = view.index.memory_ids[rows[held >= max(LINE_COVERAGE * wording.weights.sum(), least_weight)]]
        if 0 < len(ids) <= MOST_HOLDERS and not any(is_spent(key_of(one)) for one in ids):
            turns = await _of_other_sessions(store, cue, ids.tolist())
            latest = sorted(turns.values(), key=_recency)[-1:]
            if found := await _told(view, store, error, latest, 0.6, "a past session names this error"):
                return found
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
        _, text = await _ending(view, store, cue.text, match.memory, SHOWN_CHARACTERS)
        others.append(replace(match, passage=text, score=min(match.score, most)))
    return others


def _strength(candidate: Candidate) -> float:
    return candidate.distinctive + WORDS * math.log1p(candidate.shared_weight)


def _recency(turn: Memory) -> tuple[datetime, int]:
    return turn.created_at, turn.id


def _errors_in(output: str) -> dict[str, float]:
    """Each code, name and failing line, with the weight that its words need in order to tell."""
    names = [name for name in ERROR_NAME.findall(output) if not hasattr(builtins, name)]
    lines = [line[:LINE_CHARACTERS] for line in output.splitlines() if _FAILURE.search(line)]
    codes = [*_ERROR_CODE.findall(output)[:3], *names[-3:]]
    return dict.fromkeys(lines[-2:], LINE_WEIGHT) | dict.fromkeys(codes, 0.0)


async def _of_other_sessions(store: Store, cue: Cue, ids: Sequence[int]) -> dict[int, Memory]:
    return {it.id: it for it in await store.memories.get_many(ids) if it.session_id != cue.session_id}


async def _of_best(
    view: View, store: Store, cue: Cue, ranked: Sequence[Candidate], bar: float
) -> Association | None:
    """The best turn's session. A later one leads if it is near both that turn and the cue."""
    turns = await _of_other_sessions(store, cue, [it.memory_id for it in ranked])
    ranked = [it for it in ranked if it.memory_id in turns]

    def margin(candidate: Candidate) -> float:
        concludes = KeptTurn.of(turns[candidate.memory_id].text).concludes
        return _strength(candidate) - bar - (0 if concludes else MERELY_DONE)

    best = next((it for it in ranked if _strength(it) > bar and margin(it) > 0), None)
    if best is None:
        return None
    first = turns[best.memory_id]
    likenesses = view.centred(np.array([it.vector for it in ranked])) @ view.centred(best.vector)
    near = [it for it, like in zip(ranked, likenesses, strict=True) if _strength(it) + like >= RETURNS_TO_IT]
    latest = max((turns[it.memory_id] for it in near), key=_recency, default=first)
    told = [first] if latest.session_id == first.session_id else [latest, first]
    reason = f"a past session shares {', '.join(f'“{word}”' for word in best.shared[:3])}"
    return await _told(view, store, cue.text, told, chance(LOG_ODDS_A_STRENGTH * margin(best)), reason)


async def _told(
    view: View, store: Store, subject: str, turns: Sequence[Memory], score: float, reason: str
) -> Association | None:
    matches: list[Match] = []
    room = SHOWN_CHARACTERS
    for turn in turns:
        share = room if turn is turns[-1] else room * 3 // 5
        last, text = await _ending(view, store, subject, turn, share)
        if turn is turns[-1]:
            text += f"\n(More: Hey Memno, read on from m{last.id})"
        matches.append(Match(last, round(score - len(matches) / 100, 3), text, reason))
        room -= len(text) + MARK_CHARACTERS
    return Association(matches) if matches else None


async def _ending(view: View, store: Store, subject: str, found: Memory, room: int) -> tuple[Memory, str]:
    """The session's last turn on the matter of this one, and what to show."""
    turns = await store.past.turns(found.session_id, found.project)
    turns = [found, *(it for it in turns if _recency(it) > _recency(found) and not it.quiet)]
    rows = view.index.rows_of([it.id for it in turns])
    ids, vectors = view.index.memory_ids[rows], view.centred(view.index.vectors(rows))
    likenesses = vectors @ vectors[ids == found.id].sum(axis=0)
    alike, words = set(ids[likenesses >= SAME_MATTER].tolist()), set(terms(ends_of(subject))) - _CHORES
    near = {it.id for it in turns if it.id in alike and words & KeptTurn.of(it.text).terms}
    return last_word(turns, {found.id, *near}, room)
