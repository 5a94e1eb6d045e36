"""Which words are ordinary English: the lemma lists that come with spaCy's model."""

from bisect import bisect_left
from pathlib import Path

import numpy as np

from hippo.recall.model.files import DICTIONARY
from hippo.recall.words import STOP_WORDS, term_id


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self._ids = memoryview(np.load(folder / DICTIONARY))

    def __contains__(self, folded: str) -> bool:
        return folded in STOP_WORDS or self._lists(folded) or self._lists(folded.removesuffix("s"))

    def _lists(self, word: str) -> bool:
        wanted = term_id(word)
        return self._ids[bisect_left(self._ids, wanted) % len(self._ids)] == wanted


def write_dictionary(folder: Path) -> None:
    """Keep only hashes, so that the daemon need not hold ninety thousand strings."""
    import srsly

    lemmas = srsly.read_msgpack(folder / "lemmatizer" / "lookups" / "lookups.bin")["lemma_index"]
    ids = [term_id(word) for words in lemmas.values() for word in words]
    np.save(folder / DICTIONARY, np.unique(np.array(ids, np.uint32)))
