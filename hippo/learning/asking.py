"""Put one request to a model, through a program of the user's."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from hippo.errors import HippoError
from hippo.learning.answer import UnusableAnswerError
from hippo.text import one_line, storable

ANSWER_BYTES = 2_000_000
POLL_SECONDS = 0.1
SYSTEM_PROMPT = "You study a digest of past coding sessions, and answer with one JSON object."


@dataclass(frozen=True)
class ModelReply:
    text: str
    tokens: int | None = None
    dollars: float | None = None


@dataclass(frozen=True)
class Headless:
    """A way to ask a model with no tools, no hooks and no transcript."""

    program: str
    model: str
    """Whose model reads the request, as the user is told."""
    ask: Callable[[str, Path, float], ModelReply]
    """Takes the request, a folder that is no project's, and the seconds that it may take."""


def users_own(command: Sequence[str]) -> Headless:
    """For the setting `learn_command`."""

    def ask(request: str, _folder: Path, seconds: float) -> ModelReply:
        output = run_program([os.path.expanduser(command[0]), *command[1:]], request, None, seconds)
        if output.returncode:
            raise HippoError(f"learn_command failed: {complaint_of(output)}")
        return ModelReply(output.stdout)

    return Headless(command[0], f"your learn_command, {command[0]}", ask)


def run_program(
    command: Sequence[str], given: str, folder: Path | None, seconds: float, **variables: str
) -> subprocess.CompletedProcess[str]:
    """The files have no names, so that a kill leaves no copy of the request behind."""
    env = {**os.environ, **variables, "HIPPO_OFF": "1"}
    with TemporaryFile() as stdin, TemporaryFile() as out, TemporaryFile() as err, _process_group() as group:
        stdin.write(given.encode())
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                command, stdin=stdin, stdout=out, stderr=err, cwd=folder, env=env, process_group=group
            )
        except OSError as error:
            raise HippoError(f"Cannot run {command[0]}: {error.strerror}.") from None
        try:
            _wait_for(process, command[0], (out, err), seconds)
        finally:
            process.kill()
            process.wait()
        return subprocess.CompletedProcess(command, process.returncode, _text_in(out), _text_in(err))


def complaint_of(output: subprocess.CompletedProcess[str]) -> str:
    last_line = storable(output.stderr.strip() or output.stdout.strip()).rpartition("\n")[2]
    return one_line(last_line, 300) or f"it ended with status {output.returncode}"


@contextmanager
def _process_group() -> Iterator[int]:
    """Its leader kills the whole group when its stdin closes, as it does even if Hippo is killed."""
    leader = ["/bin/sh", "-c", "read line; kill -KILL 0"]
    with subprocess.Popen(leader, stdin=subprocess.PIPE, process_group=0) as process:
        yield process.pid


def _wait_for(
    process: subprocess.Popen[bytes], label: str, outputs: Sequence[IO[bytes]], seconds: float
) -> None:
    deadline = time.monotonic() + seconds
    while process.returncode is None:
        if time.monotonic() > deadline:
            raise HippoError(f"{label} gave no answer in {seconds:g} seconds (the setting learn_seconds).")
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_SECONDS)
        if any(os.fstat(output.fileno()).st_size > ANSWER_BYTES for output in outputs):
            raise UnusableAnswerError(f"The answer is over the limit of {ANSWER_BYTES:,} bytes.")


def _text_in(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(ANSWER_BYTES).decode(errors="replace")
