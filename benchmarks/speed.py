"""Time the whole hook, from starting the shim to its exit, on real prompts with every listener on.

python -m benchmarks.speed BENCH_FOLDER
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import psutil

from benchmarks import corpus
from benchmarks.real_sessions import PROJECTS, Turn, load_project
from benchmarks.rig import PROJECT, Daemon, context_of, marks_in, payload, scratch_daemon
from hippo.host.home import copy_shim, shim_command
from hippo.host.models import ensure_models
from hippo.recall.model.embedder import Embedder
from hippo.settings import Settings

WARM_UP = 20
STEPS_A_TURN = 2
# Postgres goes on vacuuming and checkpointing for a while after the last write.
SETTLE_SECONDS = 600
IDLE_SECONDS = 120
BARE_PYTHON = [os.path.realpath(sys.executable), "-I", "-S", "-c", ""]

Times = dict[str, list[float]]


def real_turns(folder: Path) -> Iterator[tuple[str, Turn]]:
    """Each with its session. Those that come round again are far past any cache."""
    sessions = [it for name in PROJECTS for it in load_project(folder / f"{name}.json").sessions]
    random.Random(0).shuffle(sessions)
    for number, session in enumerate(itertools.cycle(sessions)):
        yield from ((f"speed-{number}", turn) for turn in session)


class Bench:
    """One daemon, holding both projects' notes among docstrings, and the turns that it has not yet heard."""

    def __init__(self, daemon: Daemon, size: int, folder: Path) -> None:
        self.daemon = daemon
        self.size = size
        self.times: Times = defaultdict(list)
        self.turns = real_turns(folder)
        corpus.fill(daemon, size)
        notes = [it for name in PROJECTS for it in load_project(folder / f"{name}.json").notes]
        daemon.call("POST", "/api/memories", [it | {"project": PROJECT} for it in notes])
        copy_shim(daemon.home)
        daemon.stop()
        began = time.perf_counter()
        daemon.start()
        self.start_seconds = time.perf_counter() - began

    @property
    def process(self) -> psutil.Process:
        assert self.daemon.process
        return psutil.Process(self.daemon.process.pid)

    def turn(self, embedder: Embedder) -> None:
        """The floor is timed beside each hook, so that both meet the same machine."""
        session, turn = next(self.turns)
        self.times["all prompts"].append(
            self._hook("prompt", "UserPromptSubmit", session, prompt=turn["prompt"])
        )
        bare, _ = _timed(BARE_PYTHON, b"")
        began = time.perf_counter()
        embedder.embed([turn["prompt"]])
        self.times["floor"].append(bare + (time.perf_counter() - began) * 1000)
        for it in turn["tools"][:STEPS_A_TURN]:
            call = {
                "tool_name": it["name"],
                "tool_input": it["input"],
                "tool_response": it.get("error", turn["reply"]),
            }
            self._hook("step", "PostToolBatch", session, tool_calls=[call])
            self.times["bare"].append(_timed(BARE_PYTHON, b"")[0])
        self.daemon.reply(turn["reply"], session)
        self.daemon.get("/api/why")

    def summary(self) -> dict[str, object]:
        return {
            **{kind: _percentiles(times) for kind, times in sorted(self.times.items())},
            "resident_mb": self.process.memory_info().rss // 2**20,
            "start_seconds": round(self.start_seconds, 2),
        }

    def _hook(self, name: str, event: str, session: str, **fields: object) -> float:
        """It counts as answered only if the trace shows that every listener had its turn."""
        before = self.daemon.get(f"/api/sessions/{session}/trace", limit=0)["total"]
        took, printed = _timed(shim_command(self.daemon.home), payload(event, session, PROJECT, **fields))
        trace = self.daemon.get(f"/api/sessions/{session}/trace", limit=30)
        heard = trace["items"][: trace["total"] - before]
        answer = json.loads(printed or "{}")
        kind = "surfacing" if marks_in(context_of(answer)) else "other" if answer else "silent"
        for failed in (failures := [it for it in heard if it["outcome"] == "failed"]):
            print(f"The {failed['listener']} failed: {failed['reason']}", file=sys.stderr)
        is_whole = heard and not failures
        self.times[f"{kind if is_whole else 'unanswered'} {name}"].append(took)
        return took


def _timed(command: list[str], given: bytes) -> tuple[float, bytes]:
    began = time.perf_counter()
    printed = subprocess.run(command, input=given, stdout=subprocess.PIPE, env={}, check=True).stdout
    return (time.perf_counter() - began) * 1000, printed


def _percentiles(times: list[float]) -> dict[str, float]:
    p50, p95, slowest = np.percentile(times, [50, 95, 100]).round(1).tolist()
    return {"count": len(times), "p50": p50, "p95": p95, "max": slowest}


def converse(benches: list[Bench], embedder: Embedder, prompts: int) -> None:
    """The sizes take turns, so that a drifting machine favours none of them."""
    for number in range(-WARM_UP, prompts):
        for bench in benches:
            if number == 0:
                bench.times.clear()
            bench.turn(embedder)


def idle(bench: Bench) -> dict[str, float]:
    """The daemon and its Postgres together."""

    def spent() -> tuple[float, int]:
        family = [bench.process, *bench.process.children(recursive=True)]
        return sum(sum(it.cpu_times()[:4]) for it in family), sum(
            it.io_counters().write_bytes for it in family
        )

    time.sleep(SETTLE_SECONDS)
    before = spent()
    time.sleep(IDLE_SECONDS)
    seconds, written = np.subtract(spent(), before).tolist()
    return {"percent_of_a_core": round(seconds / IDLE_SECONDS * 100, 2), "bytes_written": written}


@contextmanager
def one_busy_core(bench: Bench) -> Iterator[None]:
    """The daemon, its Postgres, the shim and a busy loop all share one core."""
    allowed = os.sched_getaffinity(0)
    core = {min(allowed)}
    family = [psutil.Process(), bench.process, *bench.process.children(recursive=True)]
    for thread in (thread for process in family for thread in process.threads()):
        os.sched_setaffinity(thread.id, core)
    busy = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        yield
    finally:
        busy.kill()
        busy.wait()
        os.sched_setaffinity(0, allowed)


def main(folder: Path, sizes: list[int], prompts: int, more: list[str]) -> None:
    files = ensure_models(Settings(home=Path()))
    embedder = Embedder(files.embedding)
    with ExitStack() as daemons:
        benches = [Bench(daemons.enter_context(scratch_daemon()), size, folder) for size in sizes]
        converse(benches, embedder, prompts)
        for bench in benches:
            print(f"{bench.size:,} memories:", json.dumps(bench.summary()), flush=True)
        if "busy" in more:
            with one_busy_core(benches[0]):
                converse(benches[:1], embedder, prompts // 3)
            print("One busy core:", json.dumps(benches[0].summary()), flush=True)
        if "idle" in more:
            print("Idle:", json.dumps(idle(benches[0])), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--prompts", type=int, default=280, help="for each size")
    parser.add_argument("--more", nargs="+", default=[], choices=["busy", "idle"], help="at the first size")
    main(**vars(parser.parse_args()))
