import contextlib
import itertools
import json
import os
import shutil
import subprocess
from unittest import mock

import pytest
from typer.testing import CliRunner

from benchmarks.transcripts import write_transcript
from hippo.cli.learning import app, doctor_checks
from hippo.errors import HippoError
from hippo.settings import Settings

# Keeps each request, and runs the next of the shell scripts that were left for it.
MODEL = """\
number=$(($(ls "$1" | grep -c request) + 1))
cat > "$1/request-$number"
if [ -e "$1/script-$number" ]; then . "$1/script-$number"; else echo '{"notes": []}'; fi
"""


class Student:
    """A user with a home of their own, past sessions, and a stand-in for their model."""

    def __init__(self, hippo, folder):
        self.hippo, self.folder = hippo, folder
        self.home, self.model = folder / "home", folder / "model"
        self.home.mkdir()
        self.model.mkdir()
        (folder / "model.sh").write_text(MODEL)
        (folder / "bin").mkdir()
        for program in ("cat", "ls", "grep", "sleep", "yes"):
            (folder / "bin" / program).symlink_to(shutil.which(program))
        self.shop = self.repository("shop")
        self.minutes = itertools.count()
        self.env = {
            "PATH": str(folder / "bin"),  # No agent is on it.
            "HOME": str(folder),
            "CLAUDE_CONFIG_DIR": str(folder / "claude"),
            "CODEX_HOME": str(folder / "codex"),
            "HIPPO_HOME": str(self.home),
            "HIPPO_URL": hippo.url,
            "HIPPO_TOKEN": hippo.token,
            "HIPPO_LEARN_COMMAND": json.dumps(["/bin/sh", str(folder / "model.sh"), str(self.model)]),
        }

    def repository(self, name):
        (self.folder / name / ".git").mkdir(parents=True)
        return str(self.folder / name)

    def had(self, *turns, cwd=None, session=None):
        """A session. A turn is its prompt, or its fields."""
        given = [{"prompt": turn} if isinstance(turn, str) else turn for turn in turns]
        times = [divmod(next(self.minutes), 60) for _ in given]
        whole = [
            {"at": f"2026-03-01T{hour:02}:{minute:02}:00Z", "reply": "Done.", **turn}
            for turn, (hour, minute) in zip(given, times, strict=True)
        ]
        name = session or f"session-{next(self.minutes)}"
        return write_transcript(self.folder / "claude/projects/any", name, whole, cwd or self.shop)

    def had_in_codex(self, session, prompt, *items, parent=None, at="2026-03-01T00:00:00Z"):
        """A session of one turn. `items` are what the model answered with."""
        rows = [
            {"type": "session_meta", "payload": {"id": session, "forked_from_id": parent, "cwd": self.shop}},
            {"type": "event_msg", "payload": {"type": "user_message", "message": prompt}},
            *({"type": "response_item", "payload": item} for item in items),
        ]
        lines = [json.dumps(row | {"timestamp": at}) for row in rows]
        (self.folder / "codex/sessions").mkdir(parents=True, exist_ok=True)
        (self.folder / f"codex/sessions/{session}.jsonl").write_text("\n".join(lines))

    def will(self, *scripts):
        """What the model does at its next requests: a shell script, or the answer to print."""
        for number, script in enumerate(scripts, start=len(self.requests) + 1):
            text = script if isinstance(script, str) else f"cat <<'END'\n{json.dumps(script)}\nEND"
            (self.model / f"script-{number}").write_text(text)

    @property
    def requests(self):
        return [file.read_text() for file in sorted(self.model.glob("request-*"))]

    def run(self, *arguments, input="", **env):
        """`hippo learn`, within this process, which spares each call the imports."""
        with (
            mock.patch.dict(os.environ, self.env | env, clear=True),
            mock.patch("os.nice"),
            contextlib.chdir(self.shop),
        ):
            done = CliRunner().invoke(app, arguments, input=input)
        if not isinstance(done.exception, HippoError | SystemExit | None):
            raise done.exception
        stderr = f"{done.stderr}{done.exception or ''}"
        return subprocess.CompletedProcess(arguments, done.exit_code, done.stdout, stderr)

    def learn(self, *notes, **answer):
        """Study what waits, with this answer. Returns the study."""
        self.will({"notes": list(notes), **answer})
        done = self.run("--yes", "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["studies"][0]

    def doctor(self):
        [check] = doctor_checks(Settings(home=self.home))
        return check.detail

    def notes(self, **query):
        return {note["text"]: note for note in self.hippo.get("/api/memories", **query)["items"]}


@pytest.fixture
def student(hippo, tmp_path):
    return Student(hippo, tmp_path)
