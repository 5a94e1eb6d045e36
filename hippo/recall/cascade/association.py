"""What comes to mind unasked at an utterance: the memories that bear on it, or nothing."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from hippo.phrases.calendar import days_in
from hippo.phrases.triggers import MANIFESTS
from hippo.recall.cascade import evidence
from hippo.recall.cascade.changes import with_changes
from hippo.recall.cascade.evidence import SHORTLIST, Suspects, Weighed
from hippo.recall.cascade.focus import ends_of, focus, gist
from hippo.recall.cascade.gate import NEVER, Gate, chance, standing
from hippo.recall.cascade.shortlist import Probe
from hippo.recall.cascade.stages import DELIBERATE, DIARIES, NOTES, Judged, Stages
from hippo.recall.cascade.view import View
from hippo.recall.cascade.wording import wording_of
from hippo.recall.cue import Association, Cue, Match
from hippo.recall.index.postings import Rows
from hippo.recall.triggers import Happening
from hippo.recall.words import terms

# Beside those whose stated trigger the utterance names.
MOST_MATCHES = 3
MOST_DAYS = 3
# A diary that is less distinctively near the cue than this is not judged.
NEAR_A_DIARY = 0.15
# In log-odds. An entry was written to be called by its name, and Claude mentions many things in passing.
ENTRY_DOUBT = 1.0
PASSING_DOUBT = 2.0
# Words that only ask what there is to recall.
RECOLLECTING = frozenset(
    terms(
        """happen happened going went work worked remember recall remind know anything something tell
        say said talk discuss decide note wrote day around special planned think thinking hey back"""
    )
)


async def weigh_utterance(
    stages: Stages, cue: Cue, tiers: tuple[int, ...] = NOTES, also: Rows | None = None
) -> list[Weighed]:
    text = gist(cue.text)
    if not text or not stages.view(cue.scope, tiers).rows:
        return []
    reading, whole = await stages.read(text), ends_of(cue.text)
    view = stages.view(cue.scope, tiers)
    probe, suspects = Probe(view, reading, stages.thread(cue)), _suspects_in(whole, view, tiers)
    if tiers == DIARIES and not _may_be_retold(probe, suspects):
        return []
    return await evidence.of_utterance(stages, probe, whole, suspects, also)


def _may_be_retold(probe: Probe, suspects: Suspects) -> bool:
    """Most prompts get this far and end in silence, so the judge is spared those that are plainly too far."""
    has_other_signs = probe.wording.exact or not probe.wording.legible or len(suspects.stated)
    return bool(has_other_signs) or probe.nearest() >= NEAR_A_DIARY


@lru_cache(maxsize=8)
def _suspects_in(text: str, view: View, tiers: tuple[int, ...]) -> Suspects:
    """A diary names the commands and files of every day, so only its errors count."""
    return Suspects.of(Happening(output=text) if tiers == DIARIES else Happening.of_words(text), view)


async def associate(stages: Stages, gate: Gate, cue: Cue, leaning: float) -> Association:
    found = Association(doubt="nothing is stored yet")
    # Diaries echo what was asked. They are tried apart, so as never to displace a note.
    for tiers in (NOTES, DIARIES):
        view = stages.view(cue.scope, tiers)
        if found.matches or not view.rows:
            continue
        # The model is still reading the cue on another thread, so these are worked out now and kept.
        wording_of(view, gist(cue.text))
        _suspects_in(ends_of(cue.text), view, tiers)
        own = await gated(stages, gate, cue, await weigh_utterance(stages, cue, tiers), leaning)
        if own.matches or not found.nearest_id:
            found = own
    best: dict[int, Match] = {}
    for match in sorted([*await _of_days(stages, cue), *found.matches], key=lambda one: -one.score):
        best.setdefault(match.memory.id, match)
    return replace(found, matches=list(best.values()))


async def gated(
    stages: Stages, gate: Gate, cue: Cue, weighed: Sequence[Weighed], leaning: float
) -> Association:
    if not weighed:
        return Association(doubt="no memory here is near it")
    if cue.speaker == "claude":
        leaning -= PASSING_DOUBT
    odds = [gate.odds(one.evidence) + leaning - _doubt(one.judged) for one in weighed]
    ranked = sorted(zip(odds, weighed, strict=True), key=lambda pair: -pair[0])
    passed = [_match(one, own) for own, one in ranked if own > 0]
    passed[MOST_MATCHES:] = [match for match in passed[MOST_MATCHES:] if match.promised]
    top_odds, top = ranked[0]
    doubt = f"the nearest memory is too faint ({_match(top, top_odds).reason})"
    matches = await with_changes(stages, cue.scope, passed)
    return Association(matches, doubt, top.judged.memory.id, round(chance(top_odds), 3))


def _doubt(judged: Judged) -> float:
    if judged.memory.id > 0:
        return 0
    # Every vault links to its README or index.
    shared = set(judged.candidate.shared)
    return -NEVER if shared and shared <= MANIFESTS else ENTRY_DOUBT


def _match(weighed: Weighed, odds: float) -> Match:
    judged = weighed.judged
    is_triggered = any(not firing.is_broad for firing in weighed.firings)
    rank = odds + standing(judged.memory, is_triggered=is_triggered)
    match = judged.match(chance(rank), ", ".join(map(str, weighed.firings[:2])))
    return replace(match, triggered=is_triggered, promised=is_triggered and judged.watch.is_stated)


def _is_a_value(date: str, text: str) -> bool:
    """As in "set it to May 3" or "why does 2025-05-03 not parse?"."""
    before = (text.partition(date)[0].lower().split() or ["on"])[-1]
    is_spelt = any(map(str.isalpha, date))
    return before in ("to", "as", "=") if is_spelt else before not in ("on", "from", "since", "was")


async def _of_days(stages: Stages, cue: Cue) -> list[Match]:
    parts = focus(cue.text)
    written = [*parts.prose, *(text for text in parts.pasted if len(text) <= len("On 2025-12-16?"))]
    mentioned = [(text, day) for text in written for day in days_in(text, cue.now.date())]
    matches: list[Match] = []
    for text, day in mentioned[:MOST_DAYS] if cue.speaker == "user" else ():
        others = set(terms(text.replace(day.written, " ")))
        rest = others - RECOLLECTING
        if rest and day.in_passing:
            continue
        reading = await stages.read(text)
        probe = Probe(stages.view(cue.scope, DELIBERATE, entries=False), reading)
        # "Format December 16 as ISO" is not about what happened then.
        is_asked = (len(rest) < 2 or text.endswith("?")) and not _is_a_value(day.written, text)
        is_about_then = not rest or rest != others or is_asked
        judged = await stages.of_day(probe, day, cue, SHORTLIST, only_mentions=not is_about_then)
        if rest:
            judged.sort(key=lambda one: -one.strength)
        for rank, one in enumerate(judged[:MOST_MATCHES]):
            matches.append(one.match((0.75 if rest else 1) - rank / 100, f"of {day.written}"))
    return matches
