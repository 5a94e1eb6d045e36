"""Many concurrent sessions for a long time: no error, no repeat, and flat memory."""

import argparse
import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

import httpx
import psutil

from benchmarks import corpus
from benchmarks.rig import Daemon, marks_in, scratch_daemon

MEMORIES = 10_000
CUES = 100


def converse(daemon: Daemon, number: int, until: float, pause: float) -> Counter[str]:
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
        for hook, text in (
            (daemon.prompt, chance.choice([next(everyday), chance.choice(cues)])),
            (daemon.reply, reply),
        ):
            time.sleep(chance.uniform(0, pause))
            try:
                marks = marks_in(hook(text, session))
            except httpx.HTTPError as error:
                print(repr(error), flush=True)
                tally["errors"] += 1
                continue
            tally.update(hooks=1, surfaced=len(marks), repeats=len(heard.intersection(marks)))
            heard.update(marks)
    return tally


def main(sessions: int, minutes: float, pause: float) -> None:
    with scratch_daemon() as daemon, ThreadPoolExecutor(sessions) as pool:
        corpus.fill(daemon, MEMORIES)
        assert daemon.process
        until = time.monotonic() + minutes * 60
        running = [pool.submit(converse, daemon, number, until, pause) for number in range(sessions)]
        megabytes = []
        while wait(running, timeout=minutes * 6).not_done:
            megabytes.append(psutil.Process(daemon.process.pid).memory_info().rss // 2**20)
        total = sum((session.result() for session in running), Counter[str]())
        print({name: total[name] for name in ("hooks", "surfaced", "errors", "repeats")})
        print("Resident MB at each tenth of the run:", megabytes)
        print("Warnings logged:", (daemon.folder / "serve.log").read_text().count(" WARNING "))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=50)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--pause", type=float, default=2, help="the longest wait between a session's hooks")
    main(**vars(parser.parse_args()))
