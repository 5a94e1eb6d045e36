"""What the hooks around a Bash call cost, against a bare interpreter's start: python -m benchmarks.pause

The shim runs from a laptop's home, as on a Pi's client. For the calls with no pause the daemon is frozen,
so a round trip would take the whole deadline.
"""

import os
import resource
import signal
import statistics
import subprocess
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks.rig import PROJECT, payload, scratch_daemon
from hippo.host.home import copy_shim, shim_command, tell_shim

BEFORES = ["git push", "terraform apply", "npm publish", "rm -rf", *(f"make deploy-{n}" for n in range(46))]
USUAL = "cd app && git status --short && uv run pytest -q tests/test_billing.py 2>&1 | tail -20"


def bash(command: str) -> dict[str, Any]:
    return {"tool_name": "Bash", "tool_input": {"command": command, "description": "Run it"}}


def timed(command: list[str], body: bytes) -> tuple[float, float]:
    """Milliseconds on the clock, and of the process's own CPU time."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, input=body, capture_output=True, env={}, check=True)
    took, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.stdout:
        raise RuntimeError(f"The hook was not silent: {done.stdout!r}")
    return took * 1000, (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def compare(shim: list[str], cases: dict[str, bytes], runs: int) -> None:
    """In turns, so that a busy machine slows all alike."""
    bare = [*shim[:3], "-c", ""]
    rounds = [[timed(bare, b""), *(timed(shim, body) for body in cases.values())] for _ in range(runs)]
    medians = [
        [statistics.median(it[case][n] for it in rounds) for n in (0, 1)] for case in range(len(cases) + 1)
    ]
    for name, (clock, cpu) in zip(["python -I -S", *cases], medians, strict=True):
        ratios = clock / medians[0][0], cpu / medians[0][1]
        print(f"{name:<42}{clock:6.1f} ms {ratios[0]:5.2f}x   CPU {cpu:5.1f} ms {ratios[1]:5.2f}x")


def compare_agents(
    cases: dict[str, tuple[bytes, bytes]], shims: tuple[list[str], list[str]], runs: int
) -> None:
    for name, bodies in cases.items():
        rounds = [
            [timed(shim, body)[0] for shim, body in zip(shims, bodies, strict=True)] for _ in range(runs)
        ]
        claude_code, codex = map(statistics.median, zip(*rounds, strict=True))
        print(f"a silent {name:<8}Claude Code {claude_code:5.1f} ms   Codex {codex:5.1f} ms")


def main(runs: Annotated[int, typer.Option(min=1)] = 200) -> None:
    # So many steps in one turn would draw a nudge.
    with scratch_daemon("[listeners.nudger]\nenabled = false\n") as hippo:
        for before in BEFORES:
            hippo.remember(f"Ask before `{before}`.", when={"before": [before]}, project=PROJECT)
        copy_shim(home := Path(hippo.folder / "laptop"))
        (home / "token").write_text(hippo.token)
        tell_shim(home, url=hippo.url)
        shim = shim_command(home)
        step = payload("PostToolBatch", "s", tool_calls=[bash(USUAL) | {"tool_response": "12 passed\n" * 40}])
        timed(shim, step)  # Any hook brings the laptop its copy of the pauses.
        assert hippo.process
        os.kill(hippo.process.pid, signal.SIGSTOP)
        try:
            lines = {
                "a Bash call with no pause": USUAL,
                "one that only names a paused command": "echo 'git push'",
            }
            compare(shim, {name: payload("PreToolUse", "s", **bash(it)) for name, it in lines.items()}, runs)
        finally:
            os.kill(hippo.process.pid, signal.SIGCONT)
        compare(shim, {"a silent tool step, with its round trip": step}, runs)
        print("Both agents, in turns:")
        codex_step = payload("PostToolUse", "s", **bash(USUAL), tool_response="12 passed\n" * 40)
        call, prompt = (
            payload("PreToolUse", "s", **bash(USUAL)),
            payload("UserPromptSubmit", "s", prompt="ok"),
        )
        hippo.prompt("ok", "s")  # A session's first prompt gets the briefing.
        codex = shim_command(home, agent="codex")
        timed(codex, codex_step)
        compare_agents(
            {"call": (call, call), "step": (step, codex_step), "prompt": (prompt, prompt)},
            (shim, codex),
            runs,
        )


if __name__ == "__main__":
    typer.run(main)
