"""What comes to mind unasked, at an utterance or a tool step: the memories that bear on it, or nothing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from hippo.phrases.calendar import days_in
from hippo.phrases.faults import reports_fault
from hippo.phrases.triggers import MANIFESTS
from hippo.recall.cascade import evidence
from hippo.recall.cascade.changes import with_changes
from hippo.recall.cascade.evidence import SHORTLIST, Suspects, Weighed
from hippo.recall.cascade.focus import ends_of, focus, gist
from hippo.recall.cascade.gate import NEVER, Gate, chance
from hippo.recall.cascade.shortlist import Probe
from hippo.recall.cascade.stages import DELIBERATE, EVERYTHING, NOTES, RETELLINGS, Judged, Stages
from hippo.recall.cascade.view import View
from hippo.recall.cascade.wording import wording_of
from hippo.recall.cue import Association, Cue, Match
from hippo.recall.index.postings import Rows
from hippo.recall.triggers import Happening
from hippo.recall.words import terms
from hippo.store.vectors import DIARY, OVERHEARD

MOST_MATCHES = 3
MOST_DAYS = 3
_MAY_BE_ERROR = re.compile(r"^Exit code|rror|ERR|Exception|FAIL|fatal|panic", re.MULTILINE)
_FILE = re.compile(r"/|\.\w{1,4}$")
SAME_WORDS = 0.9
# A retelling that is less distinctively near the cue than this is not judged.
NEAR_A_DIARY, NEAR_THE_OVERHEARD = 0.15, 0.35
# In log-odds. Nobody chose to keep what was only overheard, an entry was written to be called by its name,
# and Claude mentions many things in passing.
ENTRY_DOUBT = 1.0
OVERHEARD_DOUBT = 3.0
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
    if not (text := gist(cue.text)) or not stages.view(cue.scope, tiers).rows:
        return []
    reading, whole = await stages.read(text), ends_of(cue.text)
    view = stages.view(cue.scope, tiers)
    probe, suspects = Probe(view, reading, stages.thread(cue)), _suspects_in(whole, view, tiers)
    if tiers == RETELLINGS and not _may_be_retold(probe, suspects):
        return []
    return await evidence.of_utterance(stages, probe, whole, suspects, also)


def _may_be_retold(probe: Probe, suspects: Suspects) -> bool:
    """Most prompts get this far and end in silence, so the judge is spared those that are plainly too far."""
    wording, view = probe.wording, probe.view
    if wording.exact or not wording.legible or len(suspects.stated):
        return True
    has_diaries = (view.visible & (view.index.tiers == DIARY)).any()
    return probe.nearest() >= (NEAR_A_DIARY if has_diaries else NEAR_THE_OVERHEARD)


@lru_cache(maxsize=8)
def _suspects_in(text: str, view: View, tiers: tuple[int, ...]) -> Suspects:
    """A retelling names the commands and files of every day, so only its errors count."""
    return Suspects.of(Happening(output=text) if tiers == RETELLINGS else Happening.of_words(text), view)


async def weigh_step(
    stages: Stages, cue: Cue, happening: Happening, is_spent: Callable[[str], bool]
) -> list[Weighed]:
    """A step that can set off no trigger ends here, with no query to Postgres."""
    view = stages.view(cue.scope, NOTES)
    return await evidence.of_step(stages, cue, view, Suspects.of(happening, view), is_spent)


async def weigh_error(
    stages: Stages, cue: Cue, happening: Happening, is_spent: Callable[[str], bool]
) -> list[Weighed]:
    """The kept turns that name an error which this step shows. Their commands and files set off nothing."""
    if not _MAY_BE_ERROR.search(happening.output):
        return []
    if not (view := stages.view(cue.scope, (OVERHEARD,), entries=False)).rows:
        return []
    if not len((suspects := Suspects.of(replace(happening, commands=(), edited=(), read=()), view)).stated):
        return []
    return list(filter(_is_its_error, await evidence.of_step(stages, cue, view, suspects, is_spent)))


async def associate(stages: Stages, gate: Gate, cue: Cue, leaning: float) -> Association:
    views = {tiers: view for tiers in (NOTES, RETELLINGS) if (view := stages.view(cue.scope, tiers)).rows}
    if not views:
        return Association(doubt="nothing is stored yet")
    # The model is still reading the cue on another thread, so these are worked out now and kept.
    for tiers, view in views.items():
        wording_of(view, gist(cue.text))
        _suspects_in(ends_of(cue.text), view, tiers)
    found = await gated(stages, gate, cue, await weigh_utterance(stages, cue), leaning)
    # Diaries and transcripts echo what was asked. They are tried apart, so as never to displace a note.
    if not found.matches and (retold := await weigh_utterance(stages, cue, RETELLINGS)):
        fallback = await gated(stages, gate, cue, retold, leaning)
        found = fallback if fallback.matches or not found.nearest_id else found
    best: dict[int, Match] = {}
    for match in sorted([*await _of_days(stages, cue), *found.matches], key=lambda it: -it.score):
        best.setdefault(match.memory.id, match)
    return replace(found, matches=list(best.values())[:MOST_MATCHES])


async def gated(
    stages: Stages, gate: Gate, cue: Cue, weighed: Sequence[Weighed], leaning: float
) -> Association:
    if not weighed:
        return Association(doubt="no memory here is near it")
    leaning -= PASSING_DOUBT * (cue.speaker == "claude")
    odds = [
        gate.odds(it.evidence) + leaning - _doubt(it.judged, cue) * (not _is_its_error(it)) for it in weighed
    ]
    ranked = sorted(zip(odds, weighed, strict=True), key=lambda pair: -pair[0])
    # A matter that came up again and again was overheard each time, and one telling is enough.
    most = 1 if ranked[0][1].judged.candidate.tier == OVERHEARD else MOST_MATCHES
    passed = [(it.judged, _match(it, own)) for own, it in ranked[:most] if own > 0]
    top_odds, top = ranked[0]
    doubt = f"the nearest memory is too faint ({_match(top, top_odds).reason})"
    matches = await with_changes(stages, cue.scope, passed)
    return Association(matches, doubt, top.judged.memory.id, round(chance(top_odds), 3))


def _is_its_error(it: Weighed) -> bool:
    """The very error that a kept turn solved is no chance likeness."""
    is_stated = it.judged.candidate.tier == OVERHEARD and bool(it.evidence.get("stated"))
    return is_stated and any(firing.way == "error" and not firing.is_broad for firing in it.firings)


def _doubt(judged: Judged, cue: Cue) -> float:
    if judged.candidate.tier == OVERHEARD:
        return OVERHEARD_DOUBT if judged.memory.source == "transcript" or _cures_it(judged, cue) else -NEVER
    if judged.memory.id > 0:
        return 0
    # Every vault links to its README or index.
    shared = set(judged.candidate.shared)
    return -NEVER if shared and shared <= MANIFESTS else ENTRY_DOUBT


def _cures_it(judged: Judged, cue: Cue) -> bool:
    """People repeat a request, or come back to a file, every day. That is not the same fault again."""
    it = judged.candidate
    is_about_a_file = bool(it.exact and _FILE.search(it.exact))
    is_at_hand = bool(it.exact) or (it.meaning < SAME_WORDS and reports_fault(cue.text))
    return judged.memory.kind == "fix" and not is_about_a_file and is_at_hand


def _match(weighed: Weighed, odds: float) -> Match:
    match = weighed.judged.match(chance(odds), weighed.occasion)
    return replace(match, reason=weighed.occasion) if "acted" in weighed.evidence else match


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
        probe = Probe(stages.view(cue.scope, DELIBERATE if rest else EVERYTHING, entries=False), reading)
        # "Format December 16 as ISO" is not about what happened then.
        is_asked = (len(rest) < 2 or text.endswith("?")) and not _is_a_value(day.written, text)
        is_about_then = not rest or rest != others or is_asked
        judged = await stages.of_day(probe, day, cue, SHORTLIST, only_mentions=not is_about_then)
        if rest:
            judged.sort(key=lambda it: -it.strength)
        matches += [
            it.match((0.75 if rest else 1) - rank / 100, f"of {day.written}")
            for rank, it in enumerate(judged[:MOST_MATCHES])
        ]
    return matches
