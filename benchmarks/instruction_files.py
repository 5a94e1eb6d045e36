"""Real sessions, replayed with nothing stored and each project's own instruction file followed.

    python -m benchmarks.instruction_files BENCH_FOLDER OUT_FOLDER [--only cli]

Each line that came is written to OUT_FOLDER/NAME.json with the step that brought it. A model that judges them
writes NAME-apt.json, which says of each `id` whether it was apt, and the next run reports the share.
"""

import argparse
import base64
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4
from zlib import crc32

from benchmarks.real_sessions import Turn, load_project, payload_of
from benchmarks.rig import Daemon, context_of, marks_in, scratch_daemon

PROJECTS = ("cli", "chkit")


def follow(daemon: Daemon, project: str, files: dict[str, str]) -> dict[int, str]:
    listed = [
        {"name": name, "content": base64.b64encode(text.encode()).decode()} for name, text in files.items()
    ]
    headers = {"X-Hippo-Project": project}
    daemon.http.post("/api/followed/instructions", json={"files": listed}, headers=headers).raise_for_status()
    return {it["id"]: it["text"] for it in daemon.get("/api/memories", project=project, limit=500)["items"]}


def lines_said(daemon: Daemon, project: str, turns: list[Turn], lines: dict[int, str]) -> Iterator[list[Any]]:
    """For each turn, the lines that came."""
    session = uuid4().hex
    daemon.hook("SessionStart", session, project, source="startup")
    for turn in turns:
        daemon.prompt(turn["prompt"], session, project=project)
        said = []
        for call in turn.get("tools", ()):
            answer = daemon.hook("PostToolBatch", session, project, tool_calls=[payload_of(call)])
            came = (lines[mark] for mark in marks_in(context_of(answer)) if mark in lines)
            said += [{"request": turn["prompt"][:600], "step": call, "line": line} for line in came]
        daemon.reply(turn["reply"], session, project=project)
        yield said


def main(folder: Path, out: Path, only: str | None) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with scratch_daemon("deadline = 20\n") as daemon:
        daemon.only("lookout", "associator")
        for name in [only] if only else PROJECTS:
            project = f"/projects/{name}"
            lines = follow(daemon, project, json.loads((folder / f"instructions-{name}.json").read_bytes()))
            sessions = load_project(folder / f"sessions-{name}.json").sessions
            turns = [said for session in sessions for said in lines_said(daemon, project, session, lines)]
            cases = [
                {"id": f"{crc32(json.dumps(case).encode()):08x}", **case} for said in turns for case in said
            ]
            (out / f"{name}.json").write_text(json.dumps(cases, indent=1, ensure_ascii=False))
            share = sum(map(bool, turns)) / len(turns)
            print(
                f"{name}: {len(lines)} lines stored, {len(cases)} said, on {share:.3f} of {len(turns)} turns"
            )
            if (out / f"{name}-apt.json").exists():
                labels = json.loads((out / f"{name}-apt.json").read_bytes())
                judged = [labels[case["id"]] for case in cases if case["id"] in labels]
                print(f"{name}: {sum(judged)} apt, of the {len(judged)} that were judged")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", choices=PROJECTS)
    main(**vars(parser.parse_args()))
