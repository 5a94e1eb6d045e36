"""How long `hippo learn` takes to digest many sessions, in how much memory, and how hooks fare meanwhile.

    python -m benchmarks.digesting BENCH_FOLDER [--sessions 1000]

The real sessions are repeated, and each tool call is given as much output as a file of 150 lines.
"""

import argparse
import os
import statistics
import subprocess
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.learning import checkout_of, moved
from benchmarks.real_sessions import PROJECTS, load_project
from benchmarks.rig import scratch_daemon
from benchmarks.transcripts import write_transcript

OUTPUT = "    an ordinary line of a source file\n" * 150


def main(bench: Path, sessions: int) -> None:
    with scratch_daemon() as daemon:
        real = []
        for name in PROJECTS:
            project = load_project(bench / f"{name}.json")
            checkout = checkout_of(project, bench, daemon.folder / name)
            real += [(moved(session, checkout), checkout) for session in project.earlier]
        folder, turns, size = daemon.folder / "transcripts", 0, 0
        for number, (session, checkout) in enumerate(islice(cycle(real), sessions)):
            padded = [turn | {"tools": [it | {"output": OUTPUT} for it in turn["tools"]]} for turn in session]
            size += write_transcript(folder, f"session-{number}", padded, checkout).stat().st_size
            turns += len(session)
        command = [*daemon.program, "learn", str(folder), "--dry-run"]
        began, waits = time.monotonic(), []
        with subprocess.Popen(
            command, env=daemon.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as run:
            while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
                asked = time.monotonic()
                daemon.prompt("why does the build fail?")
                waits.append(time.monotonic() - asked)
                time.sleep(0.25)
        _, status, usage = ended
        if status:
            raise SystemExit("`hippo learn --dry-run` failed.")
        print(
            f"{sessions} sessions, {turns} turns, {size / 1e6:.0f} MB: {time.monotonic() - began:.1f} s "
            f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {usage.ru_maxrss / 1024:.0f} MB. "
            f"{len(waits)} hooks meanwhile: median {statistics.median(waits) * 1000:.0f} ms, "
            f"slowest {max(waits) * 1000:.0f} ms"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--sessions", type=int, default=1000)
    main(**vars(parser.parse_args()))
