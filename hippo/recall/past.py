"""Find the past session that a cue returns to, and tell how the matter ended there."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from difflib import SequenceMatcher

from hippo.phrases.bare_prompts import ROUTINE
from hippo.phrases.triggers import FILE_ENDINGS
from hippo.recall.cascade.focus import ends_of, gist
from hippo.recall.cascade.gate import chance
from hippo.recall.cascade.shortlist import WORDS, Candidate, Probe
from hippo.recall.cascade.stages import Stages
from hippo.recall.cascade.view import View
from hippo.recall.cascade.wording import Wording, wording_of
from hippo.recall.cue import Association, Cue, Match, key_of
from hippo.recall.index.postings import Rows
from hippo.recall.last_word import last_word, matter_in
from hippo.recall.model.embedder import unit
from hippo.recall.model.transformer import Floats
from hippo.recall.turns import KeptTurn, errors_named
from hippo.recall.words import terms
from hippo.store import Store
from hippo.store.records import Memory
from hippo.store.vectors import SESSION

# These were set with benchmarks/past_sessions.py. The more turns there are, the likelier a match by chance,
# and work that is under way has less need of the past.
BAR, BAR_PER_LOG_TURNS, BAR_UNDER_WAY = 0.5, 0.03, 0.1
# A session that had the same matter says so more than once. What many sessions say is a habit. The second
# best session is no rival, as it may have amended the first.
SUPPORT, RIVALRY = 0.35, 0.43
# People repeat a request every day, so a turn whose reply adds nothing to it must be this much nearer.
MERELY_REPEATED = 0.1
# A function or variable that few turns name is a sign of the same matter. A file is not.
SAME_SYMBOL = 0.1
LOG_ODDS_A_STRENGTH = 12
# What the words in common must weigh, without those of everyday chores.
SHARED_WEIGHT = 0.44
ADDED_WEIGHT = 0.22
# How like a matter a turn must be to belong to it: in its own session, and in a later one.
SAME_MATTER, RETURNS_TO_IT = 0.4, 0.5
SESSIONS_READ = 2
# A failure's line is known if one turn holds this share of its words, they weigh this much, and it quotes
# this share of the line.
LINE_COVERAGE, LINE_WEIGHT, LINE_QUOTED = 0.85, 2.0, 0.7
LINE_CHARACTERS = 200
# An error that more turns name is an everyday one.
MOST_HOLDERS = 12
SHORTLIST = 40
# What the default budget of a prompt leaves beside the frame and the marks.
SHOWN_CHARACTERS = 1_240
MARK_CHARACTERS = 60

_ADDRESS_OR_SKILL = re.compile(r"https?://\S+|(?<!\S)/[\w-]+(?!\S)")
_FAILURE = re.compile("rror|ERR|Exception|FAIL|fail|fatal|panic|denied|refused")
_CHORES = frozenset(terms(" ".join(ROUTINE)))


async def at_prompt(stages: Stages, store: Store, cue: Cue, leaning: float) -> Association | None:
    """It makes no query unless the index alone is convinced."""
    view = stages.view(cue.scope, (SESSION,), entries=False)
    if not view.rows:
        return None
    text = gist(_ADDRESS_OR_SKILL.sub("", ends_of(cue.text)))
    wording = wording_of(view, text)
    rows = wording.sharing_most(SHORTLIST)
    shared = wording.held_by(rows) @ (wording.weights * [term not in _CHORES for term in wording.terms])
    if shared.max(initial=0) >= SHARED_WEIGHT:
        ranked = sorted(Probe(view, await stages.read(text)).best_of(rows, SHORTLIST), key=_strength)[::-1]
        thread = stages.thread(cue)
        bar = BAR + BAR_PER_LOG_TURNS * math.log(view.rows) - leaning / LOG_ODDS_A_STRENGTH
        if thread:
            bar += BAR_UNDER_WAY * thread.weight
        if _strength(ranked[0]) + SUPPORT * sum(map(_strength, ranked[1:2])) > bar:
            found = await _of_best(view, store, cue, wording, ranked, bar)
            if found:
                return found
    return await at_error(stages, store, cue, ends_of(cue.text), lambda key: False)


async def at_error(
    stages: Stages, store: Store, cue: Cue, output: str, is_spent: Callable[[str], bool]
) -> Association | None:
    """The latest turn that names an error which this text shows."""
    lines = [line[:LINE_CHARACTERS] for line in output.splitlines() if _FAILURE.search(line)]
    # Each with the weight that its words need in order to tell.
    errors = dict.fromkeys(lines[-2:], LINE_WEIGHT) | dict.fromkeys(errors_named(output), 0.0)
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
            quoting = [turn for turn in turns.values() if not least_weight or _quotes(turn, error)]
            if quoting:
                matter = await _matter_of(view, store, error, max(quoting, key=_recency))
                return _told([matter], 0.6, "a past session names this error")
    return None


async def with_endings(stages: Stages, store: Store, cue: Cue, matches: Sequence[Match]) -> list[Match]:
    """A search's results, where each past session comes once, after the rest, with how the matter ended."""
    sessions: dict[object, Match] = {}
    others = []
    for match in matches:
        if match.memory.source == "session":
            sessions.setdefault(match.memory.session_id or match.key, match)
        else:
            others.append(match)
    most = min((match.score for match in others), default=1.0)
    view = stages.view(cue.scope, (SESSION,), entries=False)
    for match in sessions.values():
        matter = await _matter_of(view, store, cue.text, match.memory)
        text = last_word(matter, SHOWN_CHARACTERS)
        others.append(replace(match, memory=matter[-1], passage=text, score=min(match.score, most)))
    return others


def _strength(candidate: Candidate) -> float:
    strength = candidate.distinctive + WORDS * math.log1p(candidate.shared_weight)
    if any("/" not in name and name.rpartition(".")[2] not in FILE_ENDINGS for name in candidate.exact):
        strength += SAME_SYMBOL
    return strength


def _recency(turn: Memory) -> tuple[datetime, int]:
    return turn.created_at, turn.id


def _quotes(turn: Memory, line: str) -> bool:
    """A long turn holds the words of many a line that it has nothing to do with."""
    line = " ".join(line.split())
    return SequenceMatcher(None, line, turn.text, False).find_longest_match().size >= LINE_QUOTED * len(line)


async def _of_other_sessions(store: Store, cue: Cue, ids: Sequence[int]) -> dict[int, Memory]:
    return {row.id: row for row in await store.memories.get_many(ids) if row.session_id != cue.session_id}


async def _of_best(
    view: View, store: Store, cue: Cue, wording: Wording, ranked: Sequence[Candidate], bar: float
) -> Association | None:
    """The best turn's matter, led by the latest session that returned to it."""
    turns = await _of_other_sessions(store, cue, [candidate.memory_id for candidate in ranked])
    sessions: dict[str | None, list[Candidate]] = {}
    for candidate in ranked:
        if candidate.memory_id in turns:
            sessions.setdefault(turns[candidate.memory_id].session_id, []).append(candidate)
    rivals = [own[0] for own in sessions.values()][SESSIONS_READ:]
    if rivals:
        bar += RIVALRY * max(_strength(rivals[0]), 0)
    for best, *others in list(sessions.values())[:SESSIONS_READ]:
        margin = _strength(best) + SUPPORT * sum(map(_strength, others[:1])) - bar
        turn = KeptTurn.of(turns[best.memory_id].text)
        if margin <= 0 or _weight_of(turn.terms, wording) < SHARED_WEIGHT:
            continue
        matter = await _matter_of(view, store, cue.text, turns[best.memory_id])
        added = _weight_of(turn.terms - set(terms(turn.request)), wording)
        is_mere_repeat = len(matter) == 1 and added < ADDED_WEIGHT
        if not is_mere_repeat or (turn.concludes and margin > MERELY_REPEATED):
            later = await _return_to(view, store, cue, matter)
            reason = f"a past session shares {', '.join(f'“{word}”' for word in best.shared[:3])}"
            return _told([later, matter] if later else [matter], chance(LOG_ODDS_A_STRENGTH * margin), reason)
    return None


def _weight_of(held: set[str], wording: Wording) -> float:
    """That of the cue's words among these, without those of everyday chores."""
    return float(wording.weights @ [term in held and term not in _CHORES for term in wording.terms])


async def _return_to(view: View, store: Store, cue: Cue, matter: Sequence[Memory]) -> list[Memory]:
    """The same matter in the latest other session. That need not share the cue's words."""
    subject = unit(_vectors_of(view, matter)[1].sum(axis=0))
    rows = view.index.nearest(subject, view.visible, SHORTLIST)
    alike = rows[view.centred(view.index.vectors(rows)) @ subject >= RETURNS_TO_IT]
    turns = await _of_other_sessions(store, cue, view.index.memory_ids[alike].tolist())
    later = [turn for turn in turns.values() if turn.session_id != matter[0].session_id]
    latest = max([matter[-1], *later], key=_recency)
    return [] if latest is matter[-1] else await _matter_of(view, store, cue.text, latest)


async def _matter_of(view: View, store: Store, subject: str, found: Memory) -> list[Memory]:
    """This turn, and the later ones of its session that go on with the subject."""
    turns = await store.past.turns(found.session_id, found.project)
    turns = [found, *(turn for turn in turns if _recency(turn) > _recency(found) and not turn.quiet)]
    ids, vectors = _vectors_of(view, turns)
    likenesses = vectors @ vectors[ids == found.id].sum(axis=0)
    alike = set(ids[likenesses >= SAME_MATTER].tolist())
    words = set(terms(ends_of(subject))) - _CHORES
    near = {turn.id for turn in turns if turn.id in alike and words & KeptTurn.of(turn.text).terms}
    return matter_in(turns, {found.id, *near})


def _vectors_of(view: View, turns: Sequence[Memory]) -> tuple[Rows, Floats]:
    rows = view.index.rows_of([turn.id for turn in turns])
    return view.index.memory_ids[rows], view.centred(view.index.vectors(rows))


def _told(matters: Sequence[Sequence[Memory]], score: float, reason: str) -> Association:
    matches: list[Match] = []
    room = SHOWN_CHARACTERS
    for matter in matters:
        if matter is matters[-1]:
            text = f"{last_word(matter, room)}\n(More: Hey Memno, read on from m{matter[-1].id})"
        else:
            text = last_word(matter, room * 3 // 5)
        matches.append(Match(matter[-1], round(score - len(matches) / 100, 3), text, reason))
        room -= len(text) + MARK_CHARACTERS
    return Association(matches)
