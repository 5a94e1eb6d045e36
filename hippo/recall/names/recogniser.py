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

    async def people_in(self, text: str, deadline: float) -> set[int]:
        """The places of the characters of people's names. None is found if there is no time."""
        with suppress(TimeoutError):
            async with asyncio.timeout((deadline - time.monotonic()) * WAITING_SHARE):
                return await self._pools.alone(self._recognise, text)
        return set()

    def _recognise(self, text: str) -> set[int]:
        with self._pipeline.memory_zone():  # Or every word it ever meets would stay in its vocabulary.
            people = [entity for entity in self._pipeline(text).ents if entity.label_ == "PERSON"]
            return {at for person in people for at in range(person.start_char, person.end_char)}

    @cached_property
    def _pipeline(self) -> Any:
        import spacy

        pipeline = spacy.load(self._folder, exclude=UNUSED)
        release_memory()
        return pipeline
