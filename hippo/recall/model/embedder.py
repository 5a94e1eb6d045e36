"""Text to unit vectors: one for the whole, and one for each word as it is used there."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hippo.recall.model.files import RECIPE
from hippo.recall.model.transformer import Floats, Transformer
from hippo.recall.words import is_stop_word, is_unspaced

MAX_TOKENS = 128
# Larger batches are no faster on one thread, and take more memory.
BATCH_TOKENS = 256
WORD_STARTS = "▁Ġ"


@dataclass(frozen=True, slots=True)
class Reading:
    """`words` are the content words as the model splits them, with a row of `word_vectors` each."""

    text: str
    vector: Floats
    words: list[str]
    word_vectors: Floats


class Embedder:
    def __init__(self, folder: Path) -> None:
        self.model = Transformer(folder)
        recipe = json.loads((folder / RECIPE).read_text())
        self._first_token = recipe["pooling"] == "first"
        prefixes = recipe.get("prefixes") or prefixes_by_name(folder.name)
        self._cue_prefix = prefixes.get("query", "")
        self._memory_prefix = prefixes.get("passage") or prefixes.get("document", "")
        # WordPiece marks the pieces that continue a word. Other tokenizers mark those that start one.
        self._marks_starts = self.model.spell(self.model.encode("a hippo", 8))[2][0] in WORD_STARTS
        self.dimensions = len(self.embed(["hippo"])[0])

    def embed(self, texts: Sequence[str]) -> Floats:
        return np.array([reading.vector for reading in self.read(texts)])

    def read(self, texts: Sequence[str]) -> list[Reading]:
        return self._read(self._cue_prefix, texts)

    def read_memories(self, texts: Sequence[str]) -> list[Reading]:
        return self._read(self._memory_prefix, texts)

    def _read(self, prefix: str, texts: Sequence[str]) -> list[Reading]:
        """Texts of like length are batched together, so that little time goes on padding."""
        tokens = [self.model.encode(prefix + text, MAX_TOKENS) for text in texts]
        first = len(self.model.encode(prefix, MAX_TOKENS)) - 1 if prefix else 1
        waiting = sorted(range(len(texts)), key=lambda at: -len(tokens[at]))
        readings: dict[int, Reading] = {}
        while waiting:
            size = BATCH_TOKENS // len(tokens[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            for at, states in zip(batch, self.model.run([tokens[at] for at in batch]), strict=True):
                readings[at] = self._reading(texts[at], tokens[at], states[: len(tokens[at])], first)
        return [readings[at] for at in range(len(texts))]

    def _reading(self, text: str, tokens: list[int], states: Floats, first: int) -> Reading:
        """The text's own words begin at the token `first`."""
        words, starts = [""], [0]
        for at, piece in enumerate(self.model.spell(tokens)[first:], start=first):
            continues = piece[0] not in WORD_STARTS if self._marks_starts else piece.startswith("##")
            bare = piece.removeprefix("##").lstrip(WORD_STARTS).lower()
            if continues and bare.isalnum() and words[-1].isalnum() and not is_unspaced(bare):
                words[-1] += bare
            else:
                words.append(bare)
                starts.append(at)
        kept = [at for at, word in enumerate(words) if word.isalnum() and not is_stop_word(word)] or [0]
        ends = [*starts[1:], len(tokens)]
        members = np.zeros((len(kept), len(tokens)), np.float32)
        for row, at in enumerate(kept):
            members[row, starts[at] : ends[at]] = 1
        vector = unit(states[0] if self._first_token else states.sum(axis=0))
        return Reading(text, vector, [words[at] for at in kept], unit(members @ states))


def prefixes_by_name(name: str) -> dict[str, str]:
    """The e5 models were trained with these, and say so only in their cards."""
    is_e5 = re.search(r"(?<![a-z0-9])e5[-_](?:small|base|large)", name, re.IGNORECASE)
    return {"query": "query: ", "passage": "passage: "} if is_e5 else {}


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None], 1e-9)
    return scaled
