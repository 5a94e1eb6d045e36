"""Refit the gate's weights, which are then copied into hippo/recall/gate.py.

    python -m benchmarks.recall_fit BENCH_FOLDER

It runs the cascade in this process, on the fitting cues only.
"""

import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks.recall_sets import Case, RecallSet, rates, split
from hippo.host.models import ensure_models
from hippo.recall import gate, imprint
from hippo.recall.association import MOST_MATCHES, SHORTLIST, evidence
from hippo.recall.calibration import Calibration
from hippo.recall.embedder import Embedder
from hippo.recall.index import Index
from hippo.recall.ranking import Probe
from hippo.settings import Settings
from hippo.store.records import EVERYWHERE
from hippo.store.vectors import Filing

# Half of what is allowed, to leave room for other people's prompts.
WORK_NOISE = 0.015
LIFE_FALSE_ALARMS = 0.32

Trial = tuple[Case, gate.Evidence, list[int]]


class Cascade:
    def __init__(self) -> None:
        folder = ensure_models(Settings(home=Path(tempfile.gettempdir()))).embedding
        embedder = Embedder(folder)
        self._dimensions = embedder.dimensions
        self._calibration = Calibration.load(folder, embedder)
        self._read = cache(lambda text: embedder.read([text])[0])
        self._imprint = cache(lambda text: imprint.make([text], embedder)[0])

    def trials(self, one: RecallSet) -> list[Trial]:
        made = [self._imprint(text) for text in one.texts]
        index = Index(self._dimensions)
        index.add([Filing(at, 1, None, 0, False, vector) for at, (vector, _) in enumerate(made)])
        trials = []
        for case in one.cases:
            probe = Probe(self._read(case.prompt), index, index.visible(EVERYWHERE), self._calibration)
            judged = [(probe.strength(it, made[it.memory_id][1]), it) for it in probe.shortlist(SHORTLIST)]
            judged.sort(key=lambda it: -it[0])
            if judged:
                weighed = evidence(probe, judged[0][1], [strength for strength, _ in judged])
                trials.append((case, weighed, [it.memory_id for _, it in judged[:MOST_MATCHES]]))
        return trials


def fit_bearing(trials: list[Trial]) -> tuple[list[float], float]:
    """A cue whose memory was not even ranked teaches the gate nothing, and is left out."""
    usable = [it for it in trials if not it[0].relevant or set(it[0].relevant) & set(it[2])]
    features = np.array([weighed.features for _, weighed, _ in usable])
    answerable = np.array([bool(case.relevant) for case, _, _ in usable])
    scaler = StandardScaler().fit(features)
    weights = LogisticRegression().fit(scaler.transform(features), answerable).coef_[0] / scaler.scale_
    weights = weights.round(1)
    # What the gate's other bars stop makes no noise, whatever the bias.
    stopped = np.array(
        [it.standing_out <= 0 or it.strengths[0] <= gate.LEAST_STRENGTH for _, it, _ in usable]
    )
    odds = np.where(stopped, 0, features @ weights)[~answerable]
    return weights.tolist(), -float(np.quantile(odds, 1 - WORK_NOISE))


def main(folder: Path) -> None:
    cascade = Cascade()
    fitting, _ = split(folder)
    life = next(one for one in fitting if one.family == "life")
    mixed = [one.mixed_with(life) for one in fitting if one.family == "work"]
    trials: dict[str, list[Trial]] = {"work": [], "life": [], "shell": []}
    for one in (*fitting, *mixed):
        trials[one.family] += cascade.trials(one)
    weights, bias = fit_bearing(trials["work"])
    leads = [it.lead if it.bearing > 0 else 0 for case, it, _ in trials["life"] if case.kind == "absent"]
    print(f"BEARING = {tuple(weights)}\nBEARING_BIAS = {bias:.1f}")
    print(f"NEEDED_LEADS = ({gate.NEEDED_LEADS[0]}, {np.quantile(leads, 1 - LIFE_FALSE_ALARMS):.2f})")
    print("\nWith the weights now in the gate: hit | false alarm | noise | precision")
    for family, tried in trials.items():
        print(family, rates((case, said if weighed.odds > 0 else []) for case, weighed, said in tried))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
