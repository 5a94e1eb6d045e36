"""Many concurrent sessions for a long time: no error, no repeat, and flat memory."""

import argparse
import itertools
import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import httpx
import numpy as np
import psutil
import psycopg

from benchmarks import corpus
from benchmarks.rig import Daemon, context_of, marks_in, scratch_daemon

MEMORIES = 10_000
CUES = 100
STEPS_A_TURN = 2


def converse(daemon: Daemon, number: int, until: float, pause: float, seconds: list[float]) -> Counter[str]:
    chance, session, tally = random.Random(number), f"soak-{number}", Counter[str]()
    everyday = corpus.everyday_prompts(number)
    # Few cues, each said many times, so that a repeat has every chance to happen.
    cues = list(itertools.islice(corpus.cueing_prompts(MEMORIES, number), CUES))
    heard: set[int] = set()
    for turn in itertools.count():
        if time.monotonic() > until:
            break
        reply = (
            f"Done.\nNote to self: session {number} got to turn {turn}" if turn % 50 == 49 else next(everyday)
        )
        hooks: list[tuple[Callable[[str, str], str], str]] = [
            (daemon.prompt, chance.choice([next(everyday), chance.choice(cues)])),
            *[(partial(_step, daemon), f"make part{chance.randrange(2 * CUES)}")] * STEPS_A_TURN,
            (daemon.reply, reply),
        ]
        for hook, text in hooks:
            time.sleep(chance.uniform(0, pause))
            began = time.monotonic()
            try:
                marks = marks_in(said := hook(text, session))
            except httpx.HTTPError as error:
                cause = error.response.text if isinstance(error, httpx.HTTPStatusError) else repr(error)
                tally.update(["errors", f"error: {cause}"])
                continue
            seconds.append(time.monotonic() - began)
            tally.update(hooks=1, surfaced=len(marks), repeats=len(heard.intersection(marks)))
            if heard.intersection(marks):
                print(f"{session} heard {heard.intersection(marks)} again:\n{said}")
            heard.update(marks)
    return tally


def _step(daemon: Daemon, command: str, session: str) -> str:
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": "Built."}
    return context_of(daemon.hook("PostToolBatch", session, tool_calls=[call]))


def cut_short(daemon: Daemon) -> int:
    with psycopg.connect(corpus.database_url(daemon)) as db:
        return db.execute("""SELECT FROM hippo.trace WHERE verdicts @> '[{"outcome": "failed"}]'""").rowcount


def main(sessions: int, minutes: float, pause: float) -> None:
    with scratch_daemon() as daemon, ThreadPoolExecutor(sessions) as pool:
        corpus.fill(daemon, MEMORIES)
        notes = [
            {"text": f"Part {n} builds slowly.", "when": {"commands": [f"make part{n}"]}} for n in range(CUES)
        ]
        daemon.call("POST", "/api/memories", notes)
        assert daemon.process
        until = time.monotonic() + minutes * 60
        seconds: list[float] = []
        running = [pool.submit(converse, daemon, number, until, pause, seconds) for number in range(sessions)]
        megabytes = []
        while wait(running, timeout=minutes * 6).not_done:
            megabytes.append(psutil.Process(daemon.process.pid).memory_info().rss // 2**20)
        total = sum((session.result() for session in running), Counter[str]())
        print({name: total[name] for name in ("hooks", "surfaced", "errors", "repeats")})
        print({name: count for name, count in total.items() if name.startswith("error: ")})
        median, p99, slowest = np.quantile(seconds, [0.5, 0.99, 1]) * 1000
        print(f"Milliseconds a hook: p50 {median:.0f}, p99 {p99:.0f}, slowest {slowest:.0f}")
        print("Hooks in which a listener ran out of time:", cut_short(daemon))
        print("Resident MB at each tenth of the run:", megabytes)
        print("Warnings logged:", (daemon.folder / "serve.log").read_text().count(" WARNING "))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=50)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--pause", type=float, default=2, help="the longest wait between a session's hooks")
    main(**vars(parser.parse_args()))
