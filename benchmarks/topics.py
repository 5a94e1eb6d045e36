"""Precision and recall of topic shift, through POST /hooks, on the dialogues that were not used for fitting.

python -m benchmarks.topics BENCH_FOLDER
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.fit_examples import RememberingEmbedder
from benchmarks.recall_sets import OWN_SETS
from benchmarks.rig import Daemon, scratch_daemon
from hippo.recall.cascade.conversation import followed, is_shop_talk, substance
from hippo.recall.cascade.focus import gist
from hippo.recall.cascade.gate import Evidence

CODING = OWN_SETS / "topics-coding.json"
# The coding conversations are few, and are what Hippo hears all day.
CODING_WEIGHT = 4

Dialogue = dict[str, Any]


def dialogues(file: Path) -> list[Dialogue]:
    return list(json.loads(file.read_text(encoding="utf-8-sig")))


def turns(dialogue: Dialogue) -> Iterator[tuple[str, bool, bool]]:
    """Each utterance, whether the user says it, and whether it opens a subject."""
    places = (place for length in dialogue["segments"] for place in range(length))
    for text, place in zip(dialogue["utterances"], places, strict=True):
        yield text, place % 2 == 0, place == 0


def measure(daemon: Daemon, conversations: list[Dialogue]) -> tuple[float, float]:
    daemon.only("topic_shift")
    found = said = real = 0
    for dialogue in conversations:
        session = uuid4().hex
        for text, by_user, _ in turns(dialogue):
            (daemon.prompt if by_user else daemon.reply)(text, session)
        trace = daemon.get(f"/api/sessions/{session}/trace", limit=1000)["items"]
        trace.sort(key=lambda item: item["at"])
        heard = [item["reason"].startswith("new subject") for item in trace if item["event"] != "reply"]
        openings = [opens for _, by_user, opens in turns(dialogue) if by_user]
        for shifted, opens in list(zip(heard, openings, strict=True))[1:]:
            found, said, real = found + (shifted and opens), said + shifted, real + opens
    return found / max(said, 1), found / real


def examples(embedder: RememberingEmbedder, folder: Path) -> Iterator[tuple[Evidence, bool]]:
    """For `benchmarks.fit`, from every other dialogue: the signs of a shift, and whether there was one."""
    for dialogue in dialogues(folder / "topics.json")[::2] + dialogues(CODING)[::2] * CODING_WEIGHT:
        thread = None
        for text, by_user, opens in (turn for turn in turns(dialogue) if gist(turn[0])):
            [reading] = embedder.read([gist(text)])
            if thread and by_user and substance(reading.text) and not is_shop_talk(reading.text):
                yield thread.signs_of_shift(reading, embedder.calibration), opens
            thread = followed(thread, reading, text)


def main(folder: Path) -> None:
    general, coding = dialogues(folder / "topics.json"), dialogues(CODING)
    with scratch_daemon("deadline = 20\n") as daemon:
        for name, some in (
            ("topics.json, held out", general[1::2]),
            ("coding, held out", coding[1::2]),
        ):
            precision, recall = measure(daemon, some)
            print(f"{name}: {len(some)} dialogues, precision {precision:.3f}, recall {recall:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
