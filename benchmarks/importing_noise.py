"""How much 5,000 imported exchanges on other subjects cost the work set.

    python -m benchmarks.importing_noise SETS

SETS is the folder with work-dev.json. Its other sets (shell commands, dialogues, two friends' lives)
supply most of the exchanges, and invented ones the rest. All go into the work set's own project.
"""

import argparse
import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.importing_material import invented_exchanges
from benchmarks.rig import PROJECT, Daemon, marks_in, scratch_daemon

TOLERANCE = 0.03
EXCHANGES_A_SESSION = 20


def exchanges_in(sets: Path) -> Iterator[tuple[str, str]]:
    for memory in json.loads((sets / "shell-dev.json").read_text())["memories"]:
        wish, _, command = memory["text"].partition(": `")
        yield wish, f"This does it: `{command}"
    for dialogue in json.loads((sets / "topics.json").read_text()):
        said = dialogue["utterances"]
        yield from zip(said[:16:2], said[1:16:2], strict=False)
    for file in sorted(sets.glob("life-*.json")):
        life = json.loads(file.read_text())
        for cue in life["cues"]:
            if cue["relevant"]:
                yield cue["prompt"], life["memories"][cue["relevant"][0]]["text"]


def write_transcripts(folder: Path, exchanges: list[tuple[str, str]]) -> None:
    folder.mkdir()
    at = datetime.now(UTC) - timedelta(days=300)
    for start in range(0, len(exchanges), EXCHANGES_A_SESSION):
        session = str(uuid4())
        with (folder / f"{session}.jsonl").open("w") as file:
            for exchange in exchanges[start : start + EXCHANGES_A_SESSION]:
                at += timedelta(days=299) / len(exchanges)
                for role, text in zip(("user", "assistant"), exchange, strict=True):
                    row = {"type": role, "uuid": str(uuid4()), "sessionId": session, "cwd": PROJECT}
                    message = {"role": role, "content": [{"type": "text", "text": text}]}
                    print(json.dumps(row | {"timestamp": at.isoformat(), "message": message}), file=file)


def rates(daemon: Daemon, work: dict[str, Any], ids: list[int], show: bool) -> tuple[float, float]:
    """The hit rate and the noise."""
    hits, noise = [], []
    for cue in work["cues"]:
        context = daemon.prompt(cue["prompt"])
        marks = marks_in(context)
        if cue["kind"] == "answerable":
            hits.append(any(ids[at] in marks for at in cue["relevant"]))
        elif cue["kind"] == "unrelated":
            noise.append(bool(marks))
        if show and set(marks) - set(ids):
            print(f"{cue['kind']}: {cue['prompt']}\n{context}\n")
    return sum(hits) / len(hits), sum(noise) / len(noise)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--work", type=Path, help="another work set than SETS/work-dev.json")
    parser.add_argument("--exchanges", type=int, default=5_000)
    parser.add_argument("--show", action="store_true", help="print each injection that holds an exchange")
    given = parser.parse_args()
    work = json.loads((given.work or given.sets / "work-dev.json").read_text())
    # The importer leaves out the very shortest.
    worth_keeping = [it for it in exchanges_in(given.sets) if len(" ".join(it).split()) > 5]
    random.Random(0).shuffle(worth_keeping)
    exchanges = list(islice(chain(worth_keeping, invented_exchanges()), given.exchanges))
    with scratch_daemon("deadline = 20") as daemon:
        daemon.only("associator")
        memories = [memory | {"project": PROJECT} for memory in work["memories"]]
        ids = [memory["id"] for memory in daemon.call("POST", "/api/memories", memories)]
        hit, noise = rates(daemon, work, ids, show=False)
        if not hit:
            raise SystemExit("Nothing was recalled even before the import. Is the associator working?")
        write_transcripts(daemon.folder / "transcripts", exchanges)
        added = json.loads(daemon.cli("import", "transcripts", "--json").stdout)["added"]
        hit_after, noise_after = rates(daemon, work, ids, given.show)
    print(f"imported {added:,} exchanges, {max(len(exchanges) - len(worth_keeping), 0):,} of them invented")
    print(f"hit   {hit:.3f} -> {hit_after:.3f}\nnoise {noise:.3f} -> {noise_after:.3f}")
    is_met = round(max(hit - hit_after, noise_after - noise), 6) < TOLERANCE
    print(f"both worsen by less than {TOLERANCE}: {'yes' if is_met else 'NO'}")


if __name__ == "__main__":
    main()
