"""Send notes through the real shim from 8 sessions while the daemon and Postgres are killed at random."""

import argparse
import random
import signal
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass

import psutil

from benchmarks.rig import Daemon, payload, scratch_daemon

SESSIONS = 8
SETTLE_SECONDS = 120
STEP = {"tool_name": "Bash", "tool_input": {"command": "make test"}, "tool_response": "1 passed"}


@dataclass
class FaultReport:
    notes: int
    daemon_kills: int = 0
    postgres_kills: int = 0
    lost: int = 0
    doubled: int = 0
    out_of_order: int = 0
    failed_hooks: int = 0
    slowest_hook_seconds: float = 0


def postmaster(daemon: Daemon) -> psutil.Process:
    """The embedded server of this very daemon."""
    assert daemon.process
    return next(it for it in psutil.Process(daemon.process.pid).children() if it.name() == "postgres")


def run_faults(daemon: Daemon, notes: int, seconds: float, seed: int) -> FaultReport:
    """The notes are spread over about `seconds`."""
    report, each = FaultReport(notes), notes // SESSIONS

    def converse(session: int) -> None:
        chance = random.Random(seed * 100 + session)
        for number in range(each):
            time.sleep(chance.uniform(0, 2 * seconds / each))
            while number == each - 1 and not (report.daemon_kills and report.postgres_kills):
                time.sleep(0.1)  # However short the run, it meets both faults.
            event, field = chance.choice([("UserPromptSubmit", "prompt"), ("Stop", "last_assistant_message")])
            step = daemon.shim(payload("PostToolBatch", f"s{session}", tool_calls=[STEP]))
            report.failed_hooks += bool(step.returncode or step.stderr)
            began = time.monotonic()
            done = daemon.shim(payload(event, f"s{session}", **{field: f"Note to self: {session} {number}"}))
            report.slowest_hook_seconds = max(report.slowest_hook_seconds, time.monotonic() - began)
            report.failed_hooks += bool(done.returncode or done.stderr)

    with ThreadPoolExecutor(SESSIONS) as pool:
        sessions = [pool.submit(converse, session) for session in range(SESSIONS)]
        _kill_at_random(daemon, sessions, report, random.Random(seed))
        for session in sessions:
            session.result()
    daemon.wait_until_healthy()
    deadline = time.monotonic() + SETTLE_SECONDS
    while list(daemon.home.glob("spool/*.hook")) and time.monotonic() < deadline:
        daemon.shim(payload("Stop"))
        time.sleep(0.2)

    pages = (daemon.get("/api/memories", limit=1000, offset=at) for at in range(0, notes * 2, 1000))
    memories = sorted((it for page in pages for it in page["items"]), key=lambda it: it["id"])
    stored = [tuple(map(int, it["text"].split())) for it in memories]
    counts = Counter(stored)
    report.lost = sum(not counts[session, number] for session in range(SESSIONS) for number in range(each))
    # A note that is stored a second time is folded into the first, and counted there.
    report.doubled = len(stored) - len(counts) + sum(it["repeats"] for it in memories)
    by_session = ([it for it in stored if it[0] == session] for session in range(SESSIONS))
    report.out_of_order = sum(own != sorted(own) for own in by_session)
    return report


def _kill_at_random(
    daemon: Daemon, sessions: list[Future[None]], report: FaultReport, chance: random.Random
) -> None:
    while wait(sessions, timeout=chance.uniform(0.3, 3)).not_done:
        if report.postgres_kills - report.daemon_kills + chance.uniform(-1, 1) > 0:
            daemon.stop(signal.SIGKILL)
            report.daemon_kills += 1
            daemon.start()
            continue
        with suppress(StopIteration, psutil.NoSuchProcess):
            server = postmaster(daemon)
            chance.choice([server, server, *server.children()[-1:]]).kill()
            report.postgres_kills += 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--seed", type=int, default=0)
    with scratch_daemon() as scratch:
        print(run_faults(scratch, **vars(parser.parse_args())))
