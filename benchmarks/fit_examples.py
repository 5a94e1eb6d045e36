"""The gate's examples: the cascade is run in this process over labelled cues, up to the gate."""

import math
import pickle
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.real_sessions import Turn, calls_of
from benchmarks.recall_sets import RecallSet
from hippo.host.cache import cache_dir
from hippo.host.models import ensure_models
from hippo.phrases.triggers import tidied
from hippo.recall import Cue
from hippo.recall.cascade.association import weigh_utterance
from hippo.recall.cascade.conversation import followed
from hippo.recall.cascade.evidence import Weighed
from hippo.recall.cascade.focus import gist
from hippo.recall.cascade.gate import Evidence
from hippo.recall.cascade.stages import Stages
from hippo.recall.cascade.steps import fired_by
from hippo.recall.firing_counts import FiringCounts
from hippo.recall.index import packed_vectors
from hippo.recall.index.table import Index
from hippo.recall.model.calibration import Calibration
from hippo.recall.model.embedder import Embedder, Reading
from hippo.recall.triggers import Happening
from hippo.settings import Settings
from hippo.store.records import EVERYWHERE, Memory, NewMemory
from hippo.store.vectors import NOTE, Filing

NOW = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Moment:
    """A prompt or a tool step, and its candidates by their places among the notes."""

    turn: int
    is_prompt: bool
    candidates: dict[int, Evidence]


@dataclass(frozen=True)
class Played:
    turns: Sequence[Turn]
    moments: list[Moment]


class RememberingEmbedder(Embedder):
    """Reading the sets takes minutes, and a refit changes none of it."""

    def __init__(self, folder: Path) -> None:
        self.known: dict[str, Reading] = {}
        super().__init__(folder)
        self.calibration = Calibration.load(folder, self)

    def _read(self, prefix: str, texts: Sequence[str]) -> list[Reading]:
        new = [text for text in texts if prefix + text not in self.known]
        self.known |= {prefix + it.text: it for it in super()._read(prefix, new)} if new else {}
        return [self.known[prefix + text] for text in texts]


@contextmanager
def remembering_embedder() -> Iterator[RememberingEmbedder]:
    folder = ensure_models(Settings(home=cache_dir())).embedding
    embedder, kept = RememberingEmbedder(folder), cache_dir() / "benchmark" / f"readings-{folder.name}.pickle"
    embedder.known |= pickle.loads(kept.read_bytes()) if kept.exists() else {}
    count = len(embedder.known)
    yield embedder
    if len(embedder.known) > count:
        kept.parent.mkdir(exist_ok=True)
        kept.write_bytes(pickle.dumps(embedder.known))


class Pond:
    """Some notes and their index, with no Postgres. A note's id is its place plus one."""

    def __init__(self, embedder: RememberingEmbedder, notes: Sequence[dict[str, object]]) -> None:
        self.memories = [_memory(place + 1, note) for place, note in enumerate(notes)]
        made = packed_vectors.make(self.memories, embedder)
        index = Index(embedder.dimensions)
        index.add([Filing(place + 1, 1, None, 0, NOTE, blob) for place, (blob, _) in enumerate(made)])

        async def read(text: str) -> Reading:
            return embedder.read([text])[0]

        async def with_words(ids: Sequence[int]) -> list[tuple[Memory, bytes]]:
            return [(self.memories[one - 1], made[one - 1][1]) for one in ids]

        self._stages = Stages(index, embedder.calibration, read, with_words)
        self._counts = FiringCounts()

    async def play(self, turns: Sequence[Turn]) -> Played:
        moments, cue, session = [], Cue("", EVERYWHERE, NOW, math.inf), uuid4().hex
        for number, turn in enumerate(turns):
            cue = replace(cue, text=turn["prompt"])
            moments.append(_prompt_moment(number, await weigh_utterance(self._stages, cue)))
            cue = await self._after(cue)
            for call in calls_of(turn):
                happening = Happening.of_calls([call])
                fired = await fired_by(self._stages, cue, happening, self._counts, (session, number), _never)
                candidates = {it.candidate.memory_id - 1: it.evidence for it in fired}
                moments += [Moment(number, False, candidates)] if fired else []
            if number + 1 < len(turns):
                cue = await self._after(replace(cue, text=turn["reply"]))
        return Played(turns, moments)

    async def _after(self, cue: Cue) -> Cue:
        if not (text := gist(cue.text)):
            return cue
        thread = followed(self._stages.thread(cue), await self._stages.read(text), cue.text)
        return replace(cue, conversation=thread.to_json())


async def play_cues(embedder: RememberingEmbedder, one: RecallSet) -> list[Played]:
    pond = Pond(embedder, one.memories)
    turns = ({"prompt": it.prompt, "kind": it.kind, "needed": it.relevant, "related": []} for it in one.cases)
    return [await pond.play([turn]) for turn in turns]


def thinned(one: RecallSet, size: int, chance: random.Random) -> RecallSet:
    """A new user's store: a few of its memories, the cues for those, and many for which it has nothing."""
    places = {old: new for new, old in enumerate(chance.sample(range(len(one.memories)), size))}
    cases = [replace(it, relevant=[places[at] for at in it.relevant if at in places]) for it in one.cases]
    answered, others = [it for it in cases if it.relevant], [it for it in cases if not it.relevant]
    others = [replace(it, kind="unrelated") for it in chance.sample(others, 40)]
    return RecallSet(one.name, [one.memories[old] for old in places], answered + others)


def _prompt_moment(turn: int, weighed: Sequence[Weighed]) -> Moment:
    return Moment(turn, True, {it.judged.memory.id - 1: it.evidence for it in weighed})


def _never(key: str) -> bool:
    return False


def _memory(memory_id: int, note: dict[str, object]) -> Memory:
    new = NewMemory(str(note["text"]), kind=note.get("kind"), when=tidied(note.get("when")))  # type: ignore[arg-type]
    made = datetime.fromisoformat(str(note.get("created_at") or NOW))
    unset: dict[str, Any] = dict.fromkeys(
        ("speaker", "source", "session_id", "superseded_by", "forgotten_at", "episode_id")
    )
    return Memory(
        memory_id,
        uuid4(),
        new.text,
        made,
        None,
        [],
        revision=1,
        kind=new.settled_kind,
        when=new.when,
        **unset,
    )
