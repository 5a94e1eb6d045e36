"""c035c62.zip is that commit's `git archive` of hook_shims/claude_code and listeners. It is never edited."""

import json
import socket
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from benchmarks.rig import context_of, payload
from tests.journal.samples import DIARY

HERE = Path(__file__).parent


def unpack(folder, destination):
    with ZipFile(HERE / "c035c62.zip") as archive:
        archive.extractall(destination, [name for name in archive.namelist() if name.startswith(folder)])
    return destination / folder


@pytest.fixture
def old_shim(hippo, tmp_path):
    script = unpack("hook_shims/claude_code", tmp_path) / "hippo_hook.py"
    (tmp_path / "token").write_text(hippo.token)

    def send(event, session, url=hippo.url, **fields):
        (tmp_path / "shim.conf").write_text(f"url={url}\ndeadline=20\n")
        command = [sys.executable, "-I", "-S", script, tmp_path]
        sent = subprocess.run(command, input=payload(event, session, **fields), capture_output=True, env={})
        assert (sent.returncode, sent.stderr) == (0, b"")
        return sent.stdout.decode() if event == "PreCompact" else json.loads(sent.stdout or "{}")

    return send


def test_the_released_shim_works_with_this_daemon(hippo, old_shim):
    assert "Hey Memno" in context_of(old_shim("SessionStart", "a", source="startup"))
    assert (
        "Noted"
        in old_shim("UserPromptSubmit", "a", prompt="Note to self: the kettle is red")["systemMessage"]
    )
    assert "HIPPO DIARY" in old_shim("PreCompact", "a", trigger="auto")
    assert "Diary saved" in old_shim("Stop", "a", last_assistant_message=DIARY)["systemMessage"]
    question = "Hey Memno, what do we know about the kettle?"
    assert "kettle is red" in context_of(old_shim("UserPromptSubmit", "b", prompt=question))


def test_what_the_released_shim_spooled_is_taken_in(hippo, old_shim):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        away = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        old_shim("UserPromptSubmit", "a", away, prompt="Note to self: the kettle is red")
    old_shim("UserPromptSubmit", "a", prompt="ok")
    assert [it["text"] for it in hippo.get("/api/memories")["items"]] == ["the kettle is red"]
