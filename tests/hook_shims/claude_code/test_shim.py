import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest

from benchmarks.rig import Daemon, context_of, marks_in, payload
from hippo.hook_shims.common.outage import KEPT
from hippo.hook_shims.common.spool import Spool
from hippo.host.home import copy_shim, point_shim_at, shim_command, tell_shim
from hippo.settings import Settings
from tests.rig.folders import take_away
from tests.rig.waiting import eventually


class Laptop:
    """A home with nothing but the shim, pointed wherever a test likes."""

    def __init__(self, home, daemon):
        self.home = home
        self.daemon = daemon
        copy_shim(home)
        (home / "token").write_text(daemon.token)
        self.point_at(daemon.port)

    def point_at(self, port, deadline=20):
        point_shim_at(Settings(home=self.home, deadline=deadline), f"http://127.0.0.1:{port}")

    def unplug(self):
        self.point_at(Daemon(self.home / "nobody").port)

    def run(self, body, **env):
        done = subprocess.run(shim_command(self.home), input=body, capture_output=True, env=env)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    def prompt(self, text, session="s", **env):
        return json.loads(self.run(payload("UserPromptSubmit", session, prompt=text), **env) or "{}")

    def send(self, event, session="s", **fields):
        return self.run(payload(event, session, **fields))

    def spooled(self):
        texts = []
        for file in sorted(self.home.glob("spool/*.hook")):
            with suppress(FileNotFoundError):  # It was delivered meanwhile.
                texts.append(file.read_text())
        return "".join(texts)


@pytest.fixture
def laptop(hippo, tmp_path):
    hippo.only("scribe", "dispatcher")
    return Laptop(tmp_path / "a laptop", hippo)


@pytest.fixture
def relay(hippo):
    """A port that passes each request on to the daemon and loses the reply."""
    server = socket.create_server(("127.0.0.1", 0))

    def serve():
        with server.accept()[0] as shim, socket.create_connection(("127.0.0.1", hippo.port)) as daemon:
            daemon.sendall(shim.recv(65536))
            daemon.recv(65536)

    threading.Thread(target=serve, daemon=True).start()
    with server:
        yield server.getsockname()[1]


def stored(hippo):
    return [memory["text"] for memory in reversed(hippo.get("/api/memories")["items"])]


def test_it_forwards_the_hook_with_its_project_and_zone_and_prints_the_answer(laptop, hippo):
    body = payload("UserPromptSubmit", cwd="/code/café 100%", prompt="Remind me to go on 2099-01-05 at 9am")
    assert "Todo" in json.loads(laptop.run(body, TZ="Asia/Tokyo"))["systemMessage"]
    [todo] = hippo.get("/api/todos")["items"]
    assert (todo["project"], todo["due"]) == ("/code/café 100%", "2099-01-05T00:00:00Z")


@pytest.mark.parametrize("body", [payload("UserPromptSubmit", prompt="ok"), b"", b"[1]", b"{", b"\xff\xfe"])
def test_silence_and_junk_print_nothing(laptop, body):
    assert laptop.run(body) == b""


def test_invalid_utf8_and_a_payload_past_the_limit_do_not_lose_the_note(laptop, hippo):
    laptop.run(payload("UserPromptSubmit", prompt="Note to self: caf?").replace(b"?", b"\xe9"))
    log = "a line of a very long log\n" * 400_000
    laptop.prompt(f"{log}Note to self: in the middle\n{log}")
    assert stored(hippo) == ["caf\ufffd", "in the middle"]


def test_hippo_off_does_nothing(laptop, hippo):
    assert laptop.prompt("Note to self: private", HIPPO_OFF="1") == {}
    assert (stored(hippo), laptop.spooled()) == ([], "")
    assert [mark.name for mark in laptop.home.glob("off-sessions/*")] == ["s"]


def test_the_usual_path_loads_no_python_module_but_its_own(laptop):
    def loaded(*command):
        done = subprocess.run(
            [sys.executable, "-Ximporttime", *command], input=payload("Stop"), capture_output=True
        )
        return {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}

    extra = loaded(*shim_command(laptop.home)[1:]) - loaded("-I", "-S", "-c", "")
    assert {name for name in extra if not name.startswith(("shim", "hook_shims"))} == {"_json", "_socket"}


def test_in_an_outage_the_user_is_told_once_and_notes_go_in_later_with_their_own_time(laptop, hippo):
    laptop.unplug()
    answers = [laptop.prompt(text) for text in ("Note to self: one", "a private prompt", "Note to self: two")]
    assert list(answers[0]) == ["systemMessage"] and "Hippo is away" in answers[0]["systemMessage"]
    assert answers[1:] == [{}, {"systemMessage": KEPT}]
    assert "private" not in laptop.spooled()
    assert {file.stat().st_mode & 0o077 for file in laptop.home.glob("spool/*")} == {0}

    back_at = datetime.now(UTC)
    laptop.point_at(hippo.port)
    assert laptop.prompt("hello")["systemMessage"].count("Noted") == 2
    assert stored(hippo) == ["one", "two"]
    assert all(
        datetime.fromisoformat(it["created_at"]) < back_at for it in hippo.get("/api/memories")["items"]
    )
    assert list((laptop.home / "spool").iterdir()) == []


@pytest.mark.parametrize(("turns_between", "left"), [(0, []), (5, ["one"])])
def test_forget_that_means_the_same_through_an_outage(laptop, hippo, turns_between, left):
    laptop.unplug()
    for text in ["Note to self: one", *["go on"] * turns_between, "Actually, forget that"]:
        laptop.prompt(text)
    laptop.point_at(hippo.port)
    laptop.prompt("hello")
    assert stored(hippo) == left


def test_another_sessions_receipts_are_counted_and_not_quoted(laptop, hippo):
    laptop.unplug()
    laptop.prompt("Note to self: zanzibar", "theirs")
    laptop.prompt("don't forget the tests", "theirs")
    assert "tests" not in laptop.spooled()
    laptop.point_at(hippo.port)
    assert laptop.prompt("hello")["systemMessage"].startswith("Hippo has taken in 1 more")


def test_a_refusal_is_shown_in_whichever_session_comes_next_but_not_to_doctor(laptop, hippo):
    laptop.unplug()
    laptop.prompt(f"Alphapedia: {'Bob ' * 60}: tall", "theirs")
    laptop.point_at(hippo.port)
    assert laptop.run(payload("Stop", "trial", last_assistant_message="", is_trial=True)) == b""
    assert laptop.prompt("hello")["systemMessage"].startswith("Hippo could not do that")


def test_a_yes_that_fell_into_an_outage_is_asked_for_again(laptop, hippo):
    for text in ("Note to self: Dana lives in Leeds", "Hey Memno, forget everything about Dana"):
        laptop.prompt(text)
    laptop.unplug()
    laptop.prompt("yes")
    laptop.point_at(hippo.port)
    assert "Nothing was forgotten" in laptop.prompt("hello")["systemMessage"]


def test_a_diary_in_an_outage_is_said_to_be_kept(laptop):
    laptop.unplug()
    diary = "--- HIPPO DIARY ---\nThe kiln cracked.\n--- END DIARY ---"
    assert KEPT in json.loads(laptop.run(payload("Stop", last_assistant_message=diary)))["systemMessage"]


def test_a_folder_above_the_checkout_sets_off_no_trigger(laptop, hippo, tmp_path):
    hippo.only("lookout")
    (root := tmp_path / "api" / "shop").joinpath(".git").mkdir(parents=True)
    hippo.remember("Handlers are generated.", when={"paths": ["api/"]})

    def edit(path):
        call = {"tool_name": "Edit", "tool_input": {"file_path": f"{root}/{path}"}}
        return laptop.run(payload("PostToolBatch", cwd=f"{root}/api", tool_calls=[call]))

    assert (edit("README.md"), b"Handlers" in edit("api/a.py")) == (b"", True)


def test_claude_moving_into_a_nested_clone_stays_in_the_project(laptop, hippo, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "vendor" / ".git").mkdir(parents=True)
    note = payload("UserPromptSubmit", cwd=str(tmp_path / "vendor"), prompt="Note to self: one")
    laptop.run(note, CLAUDE_PROJECT_DIR=str(tmp_path))
    assert hippo.get("/api/memories")["items"][0]["project"] == str(tmp_path)


def test_secrets_never_reach_the_spool(laptop):
    laptop.unplug()
    laptop.prompt("Note to self: it is at postgres://app:hunter2@db/shop")
    assert "postgres://app:[redacted]@db/shop" in laptop.spooled()


def test_a_full_spool_says_that_the_note_was_not_kept(laptop):
    laptop.unplug()
    (laptop.home / "spool").mkdir()
    (laptop.home / "spool" / "1.0.note.50000000.hook").write_text(
        json.dumps({"id": "1", "at": 1, "project": "", "timezone": "", "payload": {}})
    )
    assert "could NOT keep that: the spool is full" in laptop.prompt("Note to self: one")["systemMessage"]


def test_a_damaged_spool_file_is_set_aside_and_holds_nothing_up(laptop, hippo):
    (laptop.home / "spool").mkdir()
    (laptop.home / "spool" / "1.0.note.1.hook").write_text("{")
    assert "spool-refused" in laptop.prompt("Note to self: one")["systemMessage"]
    assert stored(hippo) == ["one"]


def test_when_only_the_reply_is_lost_the_note_is_stored_once_and_the_answer_is_not_counted(
    laptop, hippo, relay
):
    memory = hippo.remember("The espresso machine needs descaling monthly.")
    question = "Hey Memno, what do we know about the espresso machine?"
    laptop.point_at(relay)
    assert "Noted" not in str(laptop.prompt(f"Note to self: one\n{question}"))
    laptop.point_at(hippo.port)
    answer = laptop.prompt(question)
    assert marks_in(context_of(answer)) == [memory]
    assert answer["systemMessage"].count("Noted") == stored(hippo).count("one") == 1


def test_a_wedged_daemon_is_given_up_on_and_gets_the_notes_when_it_wakes(laptop, hippo):
    laptop.point_at(hippo.port, deadline=1)
    os.kill(hippo.process.pid, signal.SIGSTOP)
    try:
        assert "Hippo is away" in laptop.prompt("Note to self: one")["systemMessage"]
        assert (laptop.home / "spool" / "slow").exists()
        assert laptop.prompt("Note to self: two") == {"systemMessage": KEPT}
    finally:
        os.kill(hippo.process.pid, signal.SIGCONT)
    eventually(lambda: not laptop.spooled())
    assert stored(hippo) == ["one", "two"]


def test_a_prompt_that_meets_the_end_of_another_delivery_is_answered(laptop, hippo):
    laptop.unplug()
    laptop.prompt("Note to self: one")
    laptop.point_at(hippo.port)
    lock = Spool(f"{laptop.home}/spool").lock("delivery")
    threading.Timer(0.5, os.close, [lock]).start()
    assert laptop.prompt("Note to self: two")["systemMessage"].count("Noted") == 2
    assert stored(hippo) == ["one", "two"]


def test_a_delivery_that_goes_on_holds_up_no_prompt(laptop, hippo):
    laptop.unplug()
    laptop.prompt("Note to self: one")
    laptop.point_at(hippo.port, deadline=4)
    lock = Spool(f"{laptop.home}/spool").lock("delivery")
    assert laptop.prompt("Note to self: two") == {"systemMessage": KEPT}
    os.close(lock)
    eventually(lambda: stored(hippo) == ["one", "two"])


def test_a_fault_of_the_shims_own_is_told_if_it_costs_a_note(laptop):
    assert laptop.prompt("hello", HIPPO_DEADLINE="soon") == {}
    assert "could NOT keep" in laptop.prompt("Note to self: one", HIPPO_DEADLINE="soon")["systemMessage"]


def test_a_zone_with_no_slash_in_its_name_keeps_its_summer_time(laptop, hippo):
    laptop.prompt("Remind me to go on 2036-07-05 at 9am", TZ="CET")
    laptop.prompt("Remind me to return on 2036-12-05 at 9am", TZ="CET")
    assert sorted(it["due"][11:13] for it in hippo.get("/api/todos")["items"]) == ["07", "08"]


def test_a_wrong_token_keeps_the_note_and_names_the_cause(laptop):
    assert "token" in laptop.prompt("Note to self: one", HIPPO_TOKEN="wrong")["systemMessage"]
    assert "Note to self: one" in laptop.spooled()


def test_a_project_that_is_off_is_not_even_spooled(hippo):
    hippo.call("PATCH", "/api/projects", {"name": "/secret", "off": True})
    eventually(lambda: "off=/secret" in (hippo.home / "shim.conf").read_text())
    hippo.shim(payload("UserPromptSubmit", cwd="/secret", prompt="Note to self: x y"), HIPPO_TOKEN="wrong")
    assert list(hippo.home.glob("spool/*.hook")) == []
    take_away(hippo.home / "spool")


@pytest.mark.parametrize("release", ["0003", "0004"])
def test_what_a_release_spooled_is_taken_in_whole(laptop, hippo, release):
    hippo.only("scribe", "diarist")
    shutil.copytree(Path(__file__).parents[2] / "fixtures" / release / "spool", laptop.home / "spool")
    assert laptop.prompt("hello", "old")["systemMessage"].count("Noted") == 2
    assert {"the kettle is red", "the café shuts at six"} <= set(stored(hippo))
    assert [todo["due"] for todo in hippo.get("/api/todos")["items"]] == ["2099-01-05T08:00:00Z"]
    assert "The kiln cracked." in str(hippo.get("/api/diaries"))


def test_the_daily_study_is_started_once_a_day(laptop, tmp_path):
    started = tmp_path / "started"
    tell_shim(laptop.home, learn=json.dumps({"command": ["/bin/sh", "-c", f"echo >>{started}"], "env": {}}))
    for days_ago in (None, 0, 2):
        if days_ago:
            os.utime(laptop.home / "learn-checked", (0, time.time() - days_ago * 86_400))
        laptop.send("SessionStart", source="startup")
    eventually(lambda: started.exists() and started.read_text() == "\n\n")


@pytest.mark.parametrize("tool", ["Bash", "Monitor", "PowerShell"])
def test_each_tool_that_runs_commands_is_paused(laptop, hippo, tool):
    hippo.only("sentry")
    hippo.remember("Never push to main.", kind="rule", when={"before": ["git push"]})
    eventually(lambda: laptop.prompt("ok") == {} and "git push" in (laptop.home / "pauses").read_text())
    assert laptop.send("PreToolUse", tool_name=tool, tool_input={"command": "git status"}) == b""
    assert b"deny" in laptop.send("PreToolUse", tool_name=tool, tool_input={"command": "git push"})
