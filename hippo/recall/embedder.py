"""Text to unit vectors."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hippo.recall.files import RECIPE
from hippo.recall.transformer import Floats, Transformer

MAX_TOKENS = 128
# Larger batches are no faster on one thread, and take more memory.
BATCH_TOKENS = 256


class Embedder:
    def __init__(self, folder: Path) -> None:
        self._model = Transformer(folder)
        self._first_token = json.loads((folder / RECIPE).read_text())["pooling"] == "first"
        self.dimensions = len(self.embed(["hippo"])[0])

    def embed(self, texts: Sequence[str]) -> Floats:
        """Texts of like length are batched together, so that little time goes on padding."""
        tokens = [self._model.encode(text, MAX_TOKENS).ids for text in texts]
        waiting = sorted(range(len(texts)), key=lambda at: -len(tokens[at]))
        vectors: dict[int, Floats] = {}
        while waiting:
            size = BATCH_TOKENS // max(len(tokens[waiting[0]]), 1)
            batch, waiting = waiting[:size], waiting[size:]
            for at, states in zip(batch, self._model.run([tokens[at] for at in batch]), strict=True):
                vectors[at] = self._pool(states[: len(tokens[at])] if states.ndim == 2 else states[None])
        return np.array([vectors[at] for at in range(len(texts))])

    def _pool(self, states: Floats) -> Floats:
        return unit(states[0] if self._first_token else states.sum(axis=0))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled
