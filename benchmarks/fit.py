"""Refit the gate, and write it to hippo/recall/cascade/gate.json.

    python -m benchmarks.fit BENCH_FOLDER

What ships is fitted on both projects. `benchmarks.sessions` and `benchmarks.recall` fit on one half of the
material and report on the other. The five work sets and two of the life sets are never fitted on.
"""

import argparse
import asyncio
import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import topics
from benchmarks.fit_examples import (
    Played,
    Pond,
    RememberingEmbedder,
    play_cues,
    remembering_embedder,
    thinned,
)
from benchmarks.real_sessions import PROJECTS, load_project, strangers
from benchmarks.recall_sets import HELD_OUT_LIVES, OWN_SETS, load
from hippo.recall.cascade.evidence import COMPANIONS
from hippo.recall.cascade.gate import SHIPPED, Evidence

TRIGGERS = ("command", "read", "broad", "stated", "in context", "outranked")
LIKENESS = ("distinctive", "meaning", "fit", "shared", "coverage", "exact", "behind")
INPUTS = {
    "acted": ("broad", "share", "stated", "near last", "outranked"),
    "in conversation": (*TRIGGERS, *LIKENESS, "cued", "has cues", "conversation", "words", "rule"),
    "stands alone": (
        *("best distinctive", "best fit", "best shared", "best exact", "best pointed at"),
        *("words", "long", "asks", "store", "rivals", "cohesion"),
    ),
    "restates": ("best strength", "best meaning", "rivals", "words"),
    "answers": ("best strength", "rivals"),
    "new subject": ("near subject", "near last", "words", "carries on", "was asked", "early"),
}
# Real sessions are few, so what is fitted on them alone is held back hard. This is scikit-learn's C.
FREEDOM = {"acted": 0.03, "in conversation": 0.03, "stands alone": 0.3}
# Added to what is fitted. Under a reason's own name, it moves the bias to where misses and strays balance.
# No set has a stray remark in the middle of work, so one "under way" is simply held to a higher bar.
# A note on a glob holds for all of an area. Two projects are too few to fit that: they disagree in sign.
ADJUSTMENTS = {
    "acted": {"acted": -1.3, "stated": 0.6, "glob": 0.8},
    "in conversation": {"in conversation": -0.6},
    "stands alone": {"stands alone": 0.1, "behind": -0.1, "under way": -2.5},
    "restates": {"restates": 0.6, "behind": -0.1, "under way": -2.5},
    "answers": {"answers": 0.37, "behind": -0.1},
    "new subject": {"new subject": -0.7},
}
# A note or trigger that is plainly meant just passes, so that the least wariness can stop it.
AS_STATED = {"as stated": 0.3}

# What an example weighs. A wrong word costs more than a missed one, and a needed note more than an apt one.
APT, NEEDED, ALREADY_SAID, STRANGER = 0.3, 0.9, 0.2, 3
# Under a reason that invented sets teach, a real prompt counts this many times.
REAL = {"stands alone": 20, "restates": 3, "answers": 3}
# Of a cue that has an answer, where the shortlist's best was not it.
MISRANKED = 0.2
NEW_STORES = (1, 1, 2, 3, 5, 10, 25)

Example = tuple[str, Evidence, bool, float]
"""The reason that it teaches, the evidence, whether to speak, and its weight."""


def of_real_sessions(sessions: Iterable[Played], weight: float = 1) -> Iterator[Example]:
    for played in sessions:
        said, seen = set[int](), set[object]()
        for moment in played.moments:
            turn, before = played.turns[moment.turn], played.turns[max(moment.turn - 1, 0)]
            apt = {
                place
                for it in (turn, before)
                for label in ("needed", "related")
                for place in it.get(label, ())
            }
            for place, evidence in moment.candidates.items():
                if (same := (moment.turn, place, *evidence.items())) not in seen:
                    seen.add(same)
                    worth = NEEDED if place in turn.get("needed", ()) else APT if place in apt else weight
                    worth *= ALREADY_SAID if place in said else 1
                    yield ("in conversation" if moment.is_prompt else "acted"), evidence, place in apt, worth
                    said |= {place} if _is_plain(evidence) else set()
            for reason, evidence, spoken_for in _groups(moment.candidates):
                is_apt = 2 * len(apt & spoken_for) > len(spoken_for)
                yield (
                    reason,
                    evidence,
                    is_apt,
                    weight if weight > 1 else REAL[reason] * (APT if is_apt else 1),
                )


def of_cues(cues: Iterable[Played], reason: str, weight: float, hit: float) -> Iterator[Example]:
    for played in cues:
        [turn], [moment] = played.turns, played.moments
        for _, evidence, spoken_for in (it for it in _groups(moment.candidates) if it[0] == reason):
            is_hit = not spoken_for.isdisjoint(turn["needed"])
            yield reason, evidence, is_hit, weight * (hit if is_hit else MISRANKED if turn["needed"] else 1)


def _groups(candidates: dict[int, Evidence]) -> Iterator[tuple[str, Evidence, set[int]]]:
    """The reasons under which the best match decides, each with the notes that it would say."""
    best = next(iter(candidates.values()), {})
    for reason in COMPANIONS:
        if best.get(reason) and (reason == "answers" or not best["conversation"]):
            yield reason, best, {place for place, it in list(candidates.items())[:3] if it.get(reason)}


def _is_plain(evidence: Evidence) -> bool:
    """Roughly what any gate would say. A note's later chances then matter little, since it is said once."""
    near_conversation = evidence.get("in context", evidence.get("near last", 0))
    return 3 * evidence.get("distinctive", 0) + 2 * near_conversation + 0.8 * evidence.get("command", 0) > 1.5


async def examples(embedder: RememberingEmbedder, folder: Path) -> dict[str, list[Example]]:
    """By the project whose half they belong to. Those under "" belong to both."""
    found, chance = defaultdict[str, list[Example]](list), random.Random(0)
    developers = [load(file) for file in sorted((OWN_SETS / "fitting").glob("*.json"))]
    stores = [it.memories for it in developers]
    stores += [chance.sample(notes, size) for notes, size in zip(stores, (2, 5, 15, 30), strict=False)]
    unrelated = [Pond(embedder, notes) for notes in stores]
    shell = await play_cues(embedder, load(folder / "shell-dev.json"))
    for half, name in enumerate(PROJECTS):
        project = load_project(folder / f"{name}.json")
        for notes in (project.notes, project.text_alone().notes):
            pond = Pond(embedder, notes)
            found[name] += of_real_sessions([await pond.play(it) for it in project.sessions])
        strays = [await chance.choice(unrelated).play(it) for it in strangers(folder, name)]
        found[name] += [*of_real_sessions(strays, STRANGER), *of_cues(shell[half::2], "restates", 1, hit=2)]
        found[name] += of_cues(shell[half::2], "stands alone", 4, hit=1)
    for one in developers:
        found[""] += of_cues(await play_cues(embedder, one), "stands alone", 0.3, hit=3)
        for size in NEW_STORES:
            found[""] += of_cues(
                await play_cues(embedder, thinned(one, size, chance)), "stands alone", 0.5, hit=3
            )
    for file in (it for it in sorted(folder.glob("life-*.json")) if it.stem not in HELD_OUT_LIVES):
        found[""] += of_cues(await play_cues(embedder, load(file)), "answers", 1, hit=1)
    found[""] += [("new subject", signs, opens, 1) for signs, opens in topics.examples(embedder, folder)]
    return found


def fitted(material: Sequence[Example]) -> str:
    reasons = {"as stated": AS_STATED}
    for reason, inputs in INPUTS.items():
        own = [it for it in material if it[0] == reason and it[1].get(reason)]
        given = np.array([[evidence.get(name, 0) for name in inputs] for _, evidence, _, _ in own])
        scales = np.maximum(given.std(axis=0), 0.1)
        model = LogisticRegression(C=FREEDOM.get(reason, 1), max_iter=1000)
        model.fit(given / scales, [it[2] for it in own], [it[3] for it in own])
        weights = {reason: model.intercept_[0], **dict(zip(inputs, model.coef_[0] / scales, strict=True))}
        weights |= {name: weights.get(name, 0) + more for name, more in ADJUSTMENTS[reason].items()}
        reasons[reason] = {name: round(float(weight), 2) for name, weight in weights.items()}
    return json.dumps(reasons, indent=2) + "\n"


def gates(folder: Path) -> dict[str, str]:
    """For each project, a gate that has seen nothing of its half. Under "", one that has seen both."""
    with remembering_embedder() as embedder:
        found = asyncio.run(examples(embedder, folder))
    return {
        unseen: fitted([it for half, some in found.items() if not unseen or half != unseen for it in some])
        for unseen in (*PROJECTS, "")
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    SHIPPED.write_text(gates(parser.parse_args().folder)[""])
    print(f"Wrote {SHIPPED}")
