"""Real sessions from an empty store: Hippo learns from the earlier ones, and the later ones are played.

    python -m benchmarks.learning BENCH_FOLDER FOLDER [--ways study slices nudges] [--projects sessions-cli]

Whatever needs a model is written to FOLDER as NAME.request.txt. Have a model that has seen nothing else
write NAME.answer.json beside it, and run this again, until nothing waits. `--into` learns into the daemon
that `hippo` finds, and measures nothing.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks import answers, nudges
from benchmarks.answers import UnansweredError, answer_to
from benchmarks.real_sessions import PROJECTS, Project, Turn, load_project
from benchmarks.rig import Daemon, scratch_daemon
from benchmarks.sessions import play
from benchmarks.transcripts import write_transcript

WAYS = {"study": 1, "slices": 4, "nudges": 0}
"""In how many slices of time each has the earlier sessions studied."""
MATCHING = """\
A coding agent's memory was filled in one way, and a second list says what it later needed to know.
For each NEEDED note, name the STORED notes that carry its substance: an agent that read the stored note \
would know the main point of the needed one, and act on it. The same subject alone is not enough, and \
neither is a minor detail. Often there is none. Judge from the texts alone.

Answer with one JSON object and nothing else. It has every needed note's number, with a list of stored ids:
{{"3": [12, 40], "7": []}}

NEEDED
{needed}

STORED
{stored}
"""
# The sets do not say where a session stood, so that is taken to be the folder above these.
_ROOT = re.compile(r'"file_path": "(/[^"]*?)/(?:cmd|docs|scripts|packages|apps|\.github|README\.md)\b')


def checkout_of(project: Project, bench: Path, folder: Path) -> Path:
    """A repository that holds only the project's instruction files."""
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    instructions = bench / f"{project.name.replace('sessions', 'instructions')}.json"
    for name, text in json.loads(instructions.read_bytes()).items() if instructions.exists() else ():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def moved(session: Sequence[Turn], checkout: Path) -> list[Turn]:
    text = json.dumps(session)
    for root, _ in Counter(_ROOT.findall(text)).most_common(1):
        text = text.replace(root, str(checkout))
    turns: list[Turn] = json.loads(text)
    return turns


def study(project: Project, way: str, checkout: Path, folder: Path, env: dict[str, str]) -> int:
    """Runs the real `hippo learn`. Returns how many characters it sent."""
    sessions = sorted(project.earlier, key=lambda it: it[0]["at"])
    turns, done, sent = sum(map(len, sessions)), 0, 0
    with tempfile.TemporaryDirectory() as transcripts:
        for number in range(1, WAYS[way] + 1):
            while sessions and done < turns * number / WAYS[way]:
                done += len(sessions[0])
                session = moved(sessions.pop(0), checkout)
                write_transcript(Path(transcripts), f"{project.name}-{done}", session, checkout)
            name = f"{project.name}-{way}-{number}"
            stand_in = json.dumps([sys.executable, answers.__file__, str(folder.absolute()), name])
            command = [sys.executable, "-m", "hippo", "learn", transcripts, "--yes"]
            settings = {"HIPPO_LEARN_COMMAND": stand_in, "TZ": "UTC"}
            ran = subprocess.run(command, env=env | settings, capture_output=True, text=True)
            if ran.returncode:
                raise UnansweredError(ran.stderr.partition("hippo: ")[2].partition("\n")[0] or ran.stderr)
            sent += sum(len(file.read_text()) for file in folder.glob(f"{name}-*.request.txt"))
    return sent


def carriers(
    project: Project, notes: Sequence[dict[str, Any]], name: str, folder: Path
) -> dict[int, set[int]]:
    """For each needed note, the ids of the stored ones that carry its substance."""
    needed = sorted({need for session in project.sessions for turn in session for need in turn["needed"]})
    request = MATCHING.format(
        needed="\n".join(f"{need}. {project.notes[need]['text']}" for need in needed),
        stored="\n".join(f"- (id {note['id']}) {' '.join(note['text'].split())}" for note in notes),
    )
    matches, ids = answer_to(folder, f"{name}-matching", request)
    return {need: {ids[it] for it in matches[str(need)] if it in ids} for need in needed}


def measure(daemon: Daemon, project: Project, checkout: Path, carried_by: dict[int, set[int]]) -> str:
    needs = stored = in_time = said = turns = 0
    for session in project.sessions:
        briefed, marks = play(daemon, str(checkout), moved(session, checkout))
        known, met = set(briefed), set[int]()
        for turn, own in zip(session, marks, strict=True):
            known.update(own)
            for need in set(turn["needed"]) - met:
                needs += 1
                stored += bool(carried_by[need])
                in_time += bool(carried_by[need] & known)
            met.update(turn["needed"])
            said += len(own)
            turns += 1
    return (
        f"stored {stored / needs:.3f} and in time {in_time / needs:.3f} of {needs} needs, "
        f"at {said / turns:.2f} notes a turn"
    )


def run(daemon: Daemon, project: Project, way: str, checkout: Path, folder: Path) -> str:
    turns = sum(map(len, project.earlier))
    if way == "nudges":
        sessions = [moved(session, checkout) for session in project.earlier]
        asked = nudges.play(daemon, project.name, sessions, checkout, folder)
        cost = f"nudges on {asked / turns:.3f} of {turns} turns"
    else:
        cost = f"{study(project, way, checkout, folder, daemon.env) / turns:.0f} characters sent a turn"
    listed = daemon.get("/api/memories", project=str(checkout), limit=1000)["items"]
    notes = sorted((note for note in listed if note["source"] != "session"), key=lambda it: it["id"])
    carried_by = carriers(project, notes, f"{project.name}-{way}", folder)
    return f"{len(notes)} notes, {cost}; {measure(daemon, project, checkout, carried_by)}"


def main(bench: Path, folder: Path, ways: Sequence[str], projects: Sequence[str], into: Path | None) -> None:
    loaded = [load_project(bench / f"{name}.json") for name in projects]
    if into:
        for project in loaded:
            checkout = checkout_of(project, bench, into.absolute() / project.name)
            study(project, ways[0], checkout, folder, dict(os.environ))
        return
    (folder / "changed.txt").unlink(missing_ok=True)
    for project in loaded:
        for way in ways:
            # The long deadline keeps a busy machine from passing for a silent Hippo.
            with scratch_daemon("deadline = 20\n") as daemon:
                checkout = checkout_of(project, bench, daemon.folder / "checkout")
                try:
                    print(f"{project.name}, {way}: {run(daemon, project, way, checkout, folder)}", flush=True)
                except UnansweredError as waiting:
                    print(f"{project.name}, {way} waits: {waiting}", flush=True)
    if (folder / "changed.txt").exists():
        print("Changed since they were answered:", *(folder / "changed.txt").read_text().split())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--projects", nargs="+", default=PROJECTS)
    parser.add_argument("--into", type=Path, help="a folder in which to make each project's checkout")
    main(**vars(parser.parse_args()))
