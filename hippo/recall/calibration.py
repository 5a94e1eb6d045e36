"""What is learnt once about an embedding model from the example prompts, and kept beside it.

Most prompts are routine (a rename, a typo, "thanks", general knowledge) and no memory could change
the answer. A ridge regression tells those from weighty ones. The same examples show what an ordinary
cosine is under this model, and its vocabulary shows how rare each word is in the language at large.
"""

import hashlib
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hippo.host.files import replacing
from hippo.recall.embedder import WORD_STARTS, Embedder, Reading, dots
from hippo.recall.transformer import Floats
from hippo.recall.words import fold, is_unspaced, stem, term_id

# Raise it when the fit changes. A change in the examples is noticed without that.
METHOD = 1
RIDGE = 2.0
# The median and the 99th percentile of similarity between examples under all-MiniLM-L6-v2, with which the
# gate was fitted. Another model's similarities are stretched to match.
TEXT_SCALE = (0.04, 0.29)
WORD_SCALE = (0.07, 0.4)
# A word this far down the vocabulary, which is in order of frequency, is as rare as an unknown one.
RAREST_RANK = 58_000
COMMONEST_RANKS = 100

_PLAIN_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Calibration:
    meaning_weights: Floats
    cue_word_ids: NDArray[np.uint32]
    cue_word_weights: Floats
    bias: Floats
    vocabulary_ids: NDArray[np.uint32]
    vocabulary_rarities: Floats
    text_scale: Floats
    word_scale: Floats
    multilingual: NDArray[np.bool_]

    @classmethod
    def load(cls, folder: Path, embedder: Embedder) -> "Calibration":
        routine, weighty = (_examples(kind) for kind in ("routine", "weighty"))
        digest = hashlib.sha256(repr((METHOD, routine, weighty)).encode()).hexdigest()
        file = folder / f"calibration-{digest[:8]}.npz"
        if file.exists():
            with np.load(file) as saved:
                return cls(**saved)
        fitted = _fit(embedder, routine, weighty)
        with suppress(OSError), replacing(file, 0o644) as stream:  # The cache may be read-only.
            np.savez(stream, **asdict(fitted))
        return fitted

    def weight(self, reading: Reading) -> float:
        """About -1 for a routine prompt and 1 for one that a memory might well bear on."""
        weights = look_up(self.cue_word_ids, self.cue_word_weights, _cue_words(reading.text), 0)
        wording = weights.sum() / math.sqrt(int(np.count_nonzero(weights)) or 1)
        return float(self.bias + wording + (self.meaning_weights * reading.vector).sum())

    def rarities(self, terms: Sequence[str]) -> Floats:
        """From 0 for the commonest words to 1 for those that the model has no token for."""
        found = look_up(self.vocabulary_ids, self.vocabulary_rarities, [term_id(term) for term in terms], 1)
        for at, term in enumerate(terms):
            if is_unspaced(term):  # One character, or a pair of Japanese endings, says little.
                found[at] = 0.3 if len(term) == 1 or "ぁ" <= min(term) <= "ゟ" else 0.8
        return found

    def text_similarity(self, cosines: Floats) -> Floats:
        return _stretch(cosines, self.text_scale, TEXT_SCALE)

    def word_similarity(self, cosines: Floats) -> Floats:
        return _stretch(cosines, self.word_scale, WORD_SCALE)


def look_up(keys: NDArray[np.uint32], values: Floats, wanted: Sequence[int], default: float) -> Floats:
    sought = np.array(wanted, np.uint32)
    places = keys.searchsorted(sought).clip(max=len(keys) - 1)
    return np.where(keys[places] == sought, values[places], np.float32(default))


def _stretch(cosines: Floats, own: Floats, reference: tuple[float, float]) -> Floats:
    """Through the median and the 99th percentile, and on to 1, which stays 1."""
    below = own[0] - (own[1] - own[0]), reference[0] - (reference[1] - reference[0])
    return np.interp(cosines, [below[0], own[1], 1], [below[1], reference[1], 1]).astype(np.float32)


def _examples(kind: str) -> list[str]:
    return (files("hippo.recall") / "prompts" / f"{kind}.txt").read_text(encoding="utf-8").splitlines()


def _cue_words(text: str) -> list[int]:
    """Function words count here, and so does which word comes first."""
    found = _PLAIN_WORD.findall(fold(text))
    return list({term_id(word) for word in (*map(stem, found), *(f"^{word}" for word in found[:1]))})


def _fit(embedder: Embedder, routine: list[str], weighty: list[str]) -> Calibration:
    readings = embedder.read(routine + weighty)
    vectors = np.array([reading.vector for reading in readings])
    cosines = vectors @ vectors.T
    text_scale = np.quantile(cosines[np.triu_indices(len(cosines), 1)], [0.5, 0.99])
    # A model that packs all texts close together would otherwise count for less than the words do.
    centre, spread = vectors.mean(axis=0), math.sqrt(1 - text_scale[0])

    words = [_cue_words(reading.text) for reading in readings]
    word_ids = np.unique(np.concatenate(words)).astype(np.uint32)
    bags = np.zeros((len(readings), len(word_ids)), np.float32)
    for bag, ids in zip(bags, words, strict=True):
        bag[word_ids.searchsorted(ids)] = 1 / math.sqrt(len(ids))
    features = np.hstack([(vectors - centre) / spread, bags, np.ones((len(bags), 1), np.float32)])
    labels = np.repeat([-1.0, 1.0], [len(routine), len(weighty)])
    weights = np.linalg.solve(features @ features.T + RIDGE * np.eye(len(labels)), labels) @ features
    meaning = weights[: len(centre)] / spread

    pairs = zip(readings, readings[len(readings) // 3 :], strict=False)
    best = np.concatenate([dots(one.word_vectors, other.word_vectors).max(axis=1) for one, other in pairs])
    vocabulary = embedder.model.vocabulary()
    rarities = _rarities(vocabulary)
    foreign_words = sum(len(token) > 4 and token[-1] > "\u024f" for token in vocabulary)
    fields: dict[str, Any] = {
        "meaning_weights": meaning,
        "cue_word_weights": weights[len(centre) : -1],
        "bias": weights[-1] - meaning @ centre,
        "vocabulary_rarities": list(rarities.values()),
        "text_scale": text_scale,
        "word_scale": np.quantile(best, [0.5, 0.99]),
    }
    return Calibration(
        cue_word_ids=word_ids,
        vocabulary_ids=np.array(list(rarities), np.uint32),
        multilingual=np.array(foreign_words > 0.05 * len(vocabulary)),
        **{name: np.array(value, np.float32) for name, value in fields.items()},
    )


def _rarities(vocabulary: dict[str, int]) -> dict[int, float]:
    """By term id, in rising order."""
    marks_starts = "##s" not in vocabulary
    first = vocabulary.get("the", 0) if not marks_starts else 0
    rarities: dict[int, float] = {}
    for token, rank in sorted(vocabulary.items(), key=lambda item: -item[1]):
        word = token.lstrip(WORD_STARTS)
        if word.isalnum() and (word != token) == marks_starts:
            depth = math.log1p(max(rank - first, 0) / COMMONEST_RANKS)
            rarities[term_id(stem(fold(word)))] = min(depth / math.log1p(RAREST_RANK / COMMONEST_RANKS), 1)
    return dict(sorted(rarities.items()))
