"""What is learnt once about an embedding model, and kept beside it.

Some model-written sample prompts show what an ordinary vector and an ordinary cosine are under this model.
Its vocabulary shows how rare each word is in the language at large.
"""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hippo.recall.model.embedder import WORD_STARTS, Embedder
from hippo.recall.model.transformer import Floats
from hippo.recall.words import fold, is_unspaced, stem, term_id

SAMPLES = Path(__file__).with_name("samples.txt")
# Raise it when the fit or the samples change.
METHOD = 3
# The median and the 99th percentile of similarity between the samples under all-MiniLM-L6-v2, with which the
# gate was fitted. Another model's similarities are stretched to match.
TEXT_SCALE = (0.033, 0.288)
WORD_SCALE = (0.072, 0.494)
# A word this far down the vocabulary, which is in order of frequency, is as rare as an unknown one.
RAREST_RANK = 58_000
COMMONEST_RANKS = 100


@dataclass(frozen=True, slots=True)
class Calibration:
    centre: Floats
    vocabulary_ids: NDArray[np.uint32]
    vocabulary_rarities: Floats
    text_scale: Floats
    word_scale: Floats
    multilingual: NDArray[np.bool_]

    @classmethod
    def load(cls, folder: Path, embedder: Embedder) -> "Calibration":
        file = folder / f"calibration-{METHOD}.npz"
        if file.exists():
            with np.load(file) as saved:
                return cls(**saved)
        fitted, draft = _fit(embedder), file.with_name(f"draft-{os.getpid()}.npz")
        with suppress(OSError):  # The cache may be read-only.
            np.savez(draft, **asdict(fitted))
            draft.replace(file)
        return fitted

    def rarities(self, terms: Sequence[str]) -> Floats:
        """From 0 for the commonest words to 1 for those that the model has no token for."""
        sought = np.array([term_id(term) for term in terms], np.uint32)
        places = self.vocabulary_ids.searchsorted(sought) % len(self.vocabulary_ids)
        is_listed = self.vocabulary_ids[places] == sought
        found = np.where(is_listed, self.vocabulary_rarities[places], np.float32(1))
        for at, term in enumerate(terms):
            if is_unspaced(term):  # One character, or a pair of Japanese endings, says little.
                found[at] = 0.3 if len(term) == 1 or "ぁ" <= min(term) <= "ゟ" else 0.8
        return found

    def text_similarity(self, cosines: Floats) -> Floats:
        return _stretch(cosines, self.text_scale, TEXT_SCALE)

    def word_similarity(self, cosines: Floats) -> Floats:
        return _stretch(cosines, self.word_scale, WORD_SCALE)


def _stretch(cosines: Floats, own: Floats, reference: tuple[float, float]) -> Floats:
    """Through the median and the 99th percentile, and on to 1, which stays 1."""
    below = own[0] - (own[1] - own[0]), reference[0] - (reference[1] - reference[0])
    return np.interp(cosines, [below[0], own[1], 1], [below[1], reference[1], 1]).astype(np.float32)


def _fit(embedder: Embedder) -> Calibration:
    readings = embedder.read(SAMPLES.read_text(encoding="utf-8").splitlines())
    vectors = np.array([reading.vector for reading in readings])
    cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    pairs = (pair for gap in range(1, 6) for pair in zip(readings, readings[gap:], strict=False))
    best = np.concatenate([(one.word_vectors @ other.word_vectors.T).max(axis=1) for one, other in pairs])
    vocabulary = embedder.model.vocabulary()
    rarities = _rarities(vocabulary)
    foreign_words = sum(len(token) > 4 and token[-1] > "\u024f" for token in vocabulary)
    return Calibration(
        centre=vectors.mean(axis=0),
        vocabulary_ids=np.array(list(rarities), np.uint32),
        vocabulary_rarities=np.array(list(rarities.values()), np.float32),
        text_scale=np.quantile(cosines, [0.5, 0.99]).astype(np.float32),
        word_scale=np.quantile(best, [0.5, 0.99]).astype(np.float32),
        multilingual=np.array(foreign_words > 0.05 * len(vocabulary)),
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
