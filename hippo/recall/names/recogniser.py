"""spaCy's named-entity recogniser. It is large and slow to load, so the start does not wait for it."""

import asyncio
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from hippo.recall.model.thread_pools import ThreadPools, release_memory

# Of the time that is left.
WAITING_SHARE = 0.5
# "strings" only spells out the words that the model was trained on, in 16 MB.
UNUSED = ("tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "strings")


class Recogniser:
    def __init__(self, folder: Path, pools: ThreadPools) -> None:
        self._folder = folder
        self._pools = pools

    def prepare(self) -> None:
        """Load it in the background, so that the first name to be heard is not missed."""
        if "_pipeline" not in vars(self):
            self._pools.alone(self._recognise, "")

    async def entities(self, text: str, deadline: float) -> list[tuple[int, int, str]] | None:
        """The start, end and label of each. None if there was no time."""
        with suppress(TimeoutError):
            async with asyncio.timeout((deadline - time.monotonic()) * WAITING_SHARE):
                return await self._pools.alone(self._recognise, text)
        return None

    def _recognise(self, text: str) -> list[tuple[int, int, str]]:
        with self._pipeline.memory_zone():  # Or every word it ever meets would stay in its vocabulary.
            return [(it.start_char, it.end_char, it.label_) for it in self._pipeline(text).ents]

    @cached_property
    def _pipeline(self) -> Any:
        import spacy

        pipeline = spacy.load(self._folder, exclude=UNUSED)
        release_memory()
        return pipeline
