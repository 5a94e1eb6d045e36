"""Real sessions, replayed through POST /hooks with every listener on.

    python -m benchmarks.sessions BENCH_FOLDER [--shipped]

Each project, and its half of the strangers, is played against a gate that was fitted on the other half.
`--shipped` uses Hippo's own gate instead, for sessions that it was not fitted on.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.real_sessions import PROJECTS, Project, Tally, Turn, load_project, payload_of, strangers
from benchmarks.recall_sets import load
from benchmarks.rig import Daemon, context_of, marks_in, scratch_daemon
from hippo import limits


def stored(daemon: Daemon, notes: Sequence[dict[str, Any]]) -> tuple[str, dict[int, int]]:
    """The new project that holds them, and each one's place by its id."""
    project = f"/projects/{uuid4().hex}"
    own = [it | {"project": project} for it in notes]
    batches = (own[at : at + limits.BATCH_ITEMS] for at in range(0, len(own), limits.BATCH_ITEMS))
    memories = [it for batch in batches for it in daemon.call("POST", "/api/memories", batch)]
    return project, {it["id"]: place for place, it in enumerate(memories)}


def play(daemon: Daemon, project: str, turns: Sequence[Turn]) -> tuple[list[int], list[list[int]]]:
    """The marks in the briefing, and those of each turn."""
    session = uuid4().hex

    def marks(event: str, **fields: Any) -> list[int]:
        return marks_in(context_of(daemon.hook(event, session, project, **fields)))

    briefed, said = marks("SessionStart", source="startup"), []
    for turn in turns:
        said.append(marks("UserPromptSubmit", prompt=turn["prompt"]))
        for call in turn.get("tools", ()):
            said[-1] += marks("PostToolBatch", tool_calls=[payload_of(call)])
        said[-1] += marks("Stop", last_assistant_message=turn["reply"])
    return briefed, said


def replay(daemon: Daemon, project: Project) -> tuple[Tally, Tally]:
    """Of the notes alone, and of all that was said. Past sessions have no labels, so none counts as apt."""
    name, places = stored(daemon, project.notes)
    of_notes, of_all = Tally(), Tally()
    for session in project.sessions:
        briefed, said = play(daemon, name, session)
        each = [[places.get(mark, -1) for mark in marks] for marks in (briefed, *said)]
        of_all.add(session, each[0], each[1:])
        of_notes.add(session, each[0], [[place for place in turn if place >= 0] for turn in each[1:]])
    return of_notes, of_all


def strays(daemon: Daemon, notes: Sequence[dict[str, Any]], sessions: Sequence[Sequence[Turn]]) -> list[bool]:
    """For each turn, whether it drew any of these notes."""
    name, places = stored(daemon, notes)
    return [any(mark in places for mark in marks) for it in sessions for marks in play(daemon, name, it)[1]]


@contextmanager
def daemon_with(gate: str | None) -> Iterator[Daemon]:
    # The long deadline keeps a busy machine from passing for a silent Hippo.
    with scratch_daemon("deadline = 20\n") as daemon:
        if gate:
            (daemon.home / "gate.json").write_text(gate)
            daemon.stop()
            daemon.start()
        yield daemon


def main(folder: Path, shipped: bool) -> None:
    from benchmarks.fit import gates

    unseen = {} if shipped else gates(folder)
    totals: dict[str, Tally] = defaultdict(Tally)
    stray: list[bool] = []
    for name in PROJECTS:
        project = load_project(folder / f"{name}.json")
        with daemon_with(unseen.get(name)) as daemon:
            for way, played in (("with triggers", project), ("text alone", project.text_alone())):
                of_notes, of_all = replay(daemon, played)
                print(f"{name}, {way}: {of_notes}", flush=True)
                totals[way] += of_notes
                totals[f"{way}, past sessions counted as wrong"] += of_all
            stray += strays(daemon, load(folder / "work-dev.json").memories, strangers(folder, name))
    for way, tally in totals.items():
        print(f"Both, {way}: {tally}")
    print(f"Stray: {sum(stray) / len(stray):.3f} of {len(stray)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shipped", action="store_true")
    main(**vars(parser.parse_args()))
