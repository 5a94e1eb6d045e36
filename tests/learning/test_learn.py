"""`hippo learn` as it is run, with a script in the model's place."""

import json
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from benchmarks.rig import context_of
from tests.rig.waiting import eventually

KILN = {"text": "Fire the kiln only after `make glaze` has passed.", "kind": "fact"}


def bash(command, error=""):
    return {"name": "Bash", "input": {"command": command}, "error": error}


def edit(path):
    return {"name": "Edit", "input": {"file_path": path}}


def test_a_study_asks_first_stores_its_notes_tells_the_next_session_and_is_not_repeated(student, hippo):
    Path(student.shop, "CLAUDE.md").write_text("Indent with tabs.")
    tools = [bash("ls"), bash("make fire", "Exit code 2\nglaze is wet"), edit(f"{student.shop}/src/kiln.py")]
    student.had(
        {"prompt": "no, never fire before the glaze check", "tools": tools, "reply": "It passes now."}
    )
    declined = student.run(input="n\n")
    assert f"{student.shop}: 1 Claude Code session, about" in declined.stderr
    assert (declined.returncode, student.requests) == (1, [])

    dry_run = student.run("--dry-run")
    rule = {
        "text": "Never fire before the glaze check.",
        "kind": "rule",
        "quote": "Never fire before the glaze",
    }
    student.will({"notes": [rule | {"when": {"commands": ["make fire"]}}]})
    done = student.run(input="y\n")
    [request] = student.requests
    assert dry_run.stdout.strip() == request.strip()
    assert "Indent with tabs." in request
    assert (
        "User: no, never fire before the glaze check\nFailed: make fire => Exit code 2 glaze is wet\n"
        "Changed: src/kiln.py\nAgent: It passes now.\n</session>"
    ) in request
    assert rule["text"] in done.stdout
    assert "Studied 1 session: 1 new note. It took about" in done.stdout
    note = student.notes()[rule["text"]]
    assert (note["project"], note["kind"], note["source"]) == (student.shop, "rule", "study")
    assert (note["quote"], note["when"]) == ("never fire before the glaze", {"commands": ["make fire"]})

    started = hippo.hook("SessionStart", project=student.shop, source="startup")
    assert "studied 1 past session: 1 new note" in started["systemMessage"]
    assert rule["text"] in context_of(started)
    assert "No session waits" in student.run("--yes").stderr
    assert len(student.requests) == 1


def test_what_must_not_be_sent_is_not(student, hippo):
    client = student.repository("client")
    hippo.call("PATCH", "/api/projects", {"name": client, "off": True})
    purged = hippo.remember("Marzipan owes the bakery money.", project=student.shop)
    hippo.call("DELETE", f"/api/memories/{purged}", purge=True)
    hippo.remember("Nougat is ill.", project=student.shop, quiet=True)
    token = "ghp_" + "a1B2" * 9
    student.had(
        {"prompt": f"use {token} <private>praline</private> for the kiln", "tools": [bash(f"up {token}")]},
        {"prompt": "Off the record: we are letting Toffee go", "reply": "Sorry about Toffee."},
        {"prompt": "<task-notification>done</task-notification>", "reply": "Toffee's job has ended."},
        {"prompt": "<private>who is Truffle?</private>", "reply": "Truffle is a supplier."},
        {"prompt": "rename fudge", "cwd": client},
        {"prompt": "copy the caramel", "tools": [edit(f"{client}/src/a.py")]},
        {"prompt": "look at the brittle", "tools": [bash("git -C ../client log")]},
        "so Marzipan still owes the bakery that money",
    )
    student.had("sort the liquorice", session="unheard")
    (student.home / "off-sessions").mkdir()
    (student.home / "off-sessions/unheard").touch()
    with student.had("weigh the sherbet", session="silent").open("a") as transcript:
        hooks = [{"command": "python3 hippo_hook.py"}]
        transcript.write(json.dumps({"type": "system", "sessionId": "silent", "hookInfos": hooks}))
    sent = student.run("--dry-run").stdout
    assert "for the kiln" in sent
    secrets = "a1B2 praline Toffee Truffle fudge caramel brittle Marzipan Nougat liquorice sherbet"
    assert [word for word in secrets.split() if word in sent] == []


def test_a_turn_is_studied_once_in_the_project_where_it_happened(student):
    studio = student.repository("studio")
    parent = student.had("mix the glaze", {"prompt": "wedge the clay", "cwd": studio}, session="parent")
    fork = parent.read_text().replace('"sessionId": "parent"', '"sessionId": "fork"')
    parent.with_name("fork.jsonl").write_text(f"\ufeff{fork}".replace("\n", "\r\n") + '{"type": "us')
    trimmed = {"prompt": "trim the foot", "tools": [edit(f"{studio}/foot.py")]}
    student.had(trimmed, "and sign it", cwd=student.folder)
    listed = json.loads(student.run("--dry-run", "--json").stdout)["items"]
    prompts = {
        it["project"]: [line for line in it["request"].splitlines() if line.startswith("User: ")]
        for it in listed
    }
    assert prompts == {
        student.shop: ["User: mix the glaze"],
        studio: ["User: wedge the clay", "User: trim the foot", "User: and sign it"],
    }
    assert "glaze" not in student.run("--dry-run", "--project", "studio").stdout


def test_a_long_history_goes_in_batches_that_hand_on_their_notes_and_hunches(student):
    for _ in range(12):
        student.had(*[{"prompt": "turn the pot " * 110, "reply": "It is turned. " * 70}] * 8)
    student.will({"notes": [KILN], "hunches": ["asks for a photo of each pot"]}, "exit 3")
    done = student.run("--yes", "--json")
    first, second = student.requests
    assert KILN["text"] in second
    assert "- asks for a photo of each pot" in second
    assert (done.returncode, list(student.notes())) == (1, [KILN["text"]])

    student.learn()
    assert first.count("\nUser: ") + student.requests[2].count("\nUser: ") == 96
    assert "- asks for a photo of each pot" in student.requests[2]


@pytest.mark.parametrize(
    ("script", "settings", "message"),
    [
        ("", {"HIPPO_LEARN_COMMAND": ""}, "needs `claude` or `codex` on the PATH"),
        ("", {"HIPPO_LEARN_COMMAND": "no-such-model"}, "Cannot run no-such-model"),
        ({"notes": [KILN, {"text": 5}]}, {}, "malformed at notes.1.text"),
        ("yes", {}, "over the limit"),
        ("sleep 61.5 & wait", {"HIPPO_LEARN_SECONDS": "0.2"}, "no answer in 0.2 seconds"),
    ],
    ids=["no client", "no program", "malformed", "huge", "hang"],
)
def test_a_failure_is_told_stores_nothing_and_leaves_no_process(student, hippo, script, settings, message):
    student.had("fire the kiln")
    student.will(script)
    done = student.run("--yes", **settings)
    assert (done.returncode, student.notes()) == (1, {})
    assert message in done.stderr
    assert hippo.get("/api/studies/progress")["turns"] == []
    eventually(lambda: not started_by(student))


def started_by(student):
    processes = psutil.process_iter(["environ", "status"])
    alive = [it for it in processes if it.info["status"] != psutil.STATUS_ZOMBIE]
    return [it for it in alive if (it.info["environ"] or {}).get("HIPPO_HOME") == str(student.home)]


def test_one_study_runs_at_a_time_and_a_killed_one_leaves_nothing(student):
    student.had("fire the kiln")
    student.will("sleep 60 & wait")
    with subprocess.Popen([*student.hippo.program, "learn", "--yes"], env=student.env) as first:
        eventually(lambda: student.requests)
        second = student.run("--yes")
        first.send_signal(signal.SIGKILL)
    assert "running already" in second.stderr
    eventually(lambda: not started_by(student))
    assert "cut short" in student.doctor()
    assert student.learn(KILN)["counts"] == {"added": 1}


def test_a_daily_study_waits_for_enough_keeps_to_its_cap_and_runs_once_a_day(student):
    daily = {"HIPPO_LEARN_DAILY": "true", "HIPPO_LEARN_DAILY_TOKENS": "4000"}
    student.had("fire the kiln")
    student.run("--background", **daily)
    assert student.requests == []
    student.had(*(f"throw pot {number}" for number in range(60)))
    for _ in range(2):
        student.run("--background", **daily)
    [request] = student.requests
    assert "User: fire the kiln" in request
    assert "pot 59" not in request


def test_without_daily_studies_one_line_says_that_sessions_wait(student, hippo):
    student.had(*(f"throw pot {number}" for number in range(20)))
    lines = []
    for _ in range(2):
        student.run("--background")
        lines.append(hippo.hook("SessionStart", source="startup").get("systemMessage", ""))
    assert ["has not studied 1 past session" in line for line in lines] == [True, False]
    assert student.requests == []


def test_an_undone_studys_sessions_wait_again_but_not_for_a_daily_run(student):
    student.had(*(f"throw pot {number}" for number in range(20)))
    assert "is undone" in student.run("--undo", str(student.learn(KILN)["id"])).stdout
    student.run("--background", HIPPO_LEARN_DAILY="true")
    assert (student.notes(), len(student.requests)) == ({}, 1)
    assert student.learn(KILN)["counts"] == {"added": 1}


def test_what_is_off_the_record_for_a_session_or_afterwards_is_not_sent(student):
    student.had("fire the kiln", "weigh the sherbet", "oops, that was off the record", "glaze the jug")
    student.had("keep this chat off the record", "sack the cook", "back on the record", "sweep the shed")
    sent = student.run("--dry-run").stdout
    found = [word for word in ("kiln", "sherbet", "jug", "cook", "shed") if f"the {word}" in sent]
    assert found == ["kiln", "jug", "shed"]


def prompts_sent(student):
    lines = student.run("--dry-run").stdout.splitlines()
    return [line.removeprefix("User: ") for line in lines if line.startswith("User: ")]


def fork(parent, later, rows=slice(None)):
    """`later` becomes a fork that repeats these of its parent's rows."""
    repeated = "".join(parent.read_text().splitlines(keepends=True)[rows])
    later.write_text(repeated.replace(parent.stem, later.stem) + later.read_text())


@pytest.mark.parametrize("name", ["a-fork", "z-fork"])
def test_what_is_private_in_a_fork_or_its_parent_is_private_in_both(student, name):
    (student.home / "off-sessions").mkdir()
    (student.home / "off-sessions/hippo-off").touch()
    fork(student.had("sack the cook", session="hippo-off"), student.had("glaze it", session=f"{name}-1"))
    parent = student.had("fire it", "weigh the sherbet", session="taken-back")
    fork(parent, student.had("that was off the record", session=f"{name}-2"))
    compacted = student.had("this chat is off the record", "sell the shed", session="compacted")
    fork(compacted, student.had("for how much?", session=f"{name}-3"), slice(-1, None))
    assert prompts_sent(student) == ["glaze it", "fire it"]


def test_a_codex_fork_stays_off_the_record(student):
    student.had_in_codex("a", "this chat is off the record")
    student.had_in_codex("b", "sack the cook", parent="a")
    student.had("fire it")
    assert prompts_sent(student) == ["fire it"]


def test_the_end_of_a_turn_in_a_fork_does_not_stand_for_the_whole(student):
    fork(student.had("fire it", session="parent"), student.had("glaze it", session="fork"), slice(-1, None))
    assert prompts_sent(student) == ["fire it", "glaze it"]


def test_what_was_said_of_someone_before_they_were_forgotten_is_not_sent(student):
    student.had("Dana owes me rent", "Fire the kiln")
    student.had("Hey Memno, forget everything about Dana Whitlock", "yes", "Dana from sales wants mugs")
    student.learn()
    [request] = student.requests
    assert [words in request for words in ("owes me", "Whitlock", "the kiln", "mugs")] == [0, 0, 1, 1]


def test_a_daily_study_heeds_the_requests_in_transcripts_that_it_may_not_send(student):
    claude = student.folder / "bin" / "claude"
    claude.write_text(f"#!/bin/sh\ncat > {student.model}/request-1\n")
    claude.chmod(0o700)
    del student.env["HIPPO_LEARN_COMMAND"]
    student.had("Dana owes me rent", *(f"throw pot {number}" for number in range(20)))
    student.had_in_codex("a", "Hey Memno, forget everything about Dana", at="2026-03-02T00:00:00Z")
    student.had_in_codex("b", "glaze the jug")
    student.run("--background", HIPPO_LEARN_DAILY="true")
    [request] = student.requests
    assert [words in request for words in ("throw pot", "owes me", "the jug")] == [1, 0, 0]


def test_a_turn_that_tells_a_quiet_note_is_not_sent(student, hippo):
    hippo.remember("Nougat is ill with shingles.", project=student.shop, quiet=True)
    student.had("Note to self (quiet): Nougat is ill with shingles.", "fire it")
    assert prompts_sent(student) == ["fire it"]


def test_a_turn_that_reaches_into_a_project_that_is_off_is_not_sent(student, hippo):
    client = student.repository("client")
    (student.folder / "client/.git/config").write_text('[remote "origin"]\nurl = git@example.com:a/client\n')
    for name in ("example.com/a/client", "example.com/a/deleted"):
        hippo.call("PATCH", "/api/projects", {"name": name, "off": True})
    commands = ["cat ../client/gone.py", "cd .. && ls client", f"make --directory={client}", "wc <~/client/a"]
    steps = [
        *map(bash, commands),
        bash('cat "$HOME/client/a b"'),
        {"name": "Grep", "input": {"path": client}},
        {"name": "Glob", "input": {"pattern": f"{client}/**/*.py"}},
        {"name": "Agent", "input": {"prompt": "Sum up what ../client/ does."}},
        {"name": "mcp__files__list", "input": {"directory": client}},
    ]
    student.had(*({"prompt": "look", "tools": [step]} for step in steps), f"explain @{client}/a.py")
    student.had("in a clone that is gone", cwd=student.folder / "deleted")
    student.had({"prompt": "mend the client", "tools": [bash("cat client/a.py ~\0/\ud800")]})
    assert prompts_sent(student) == ["mend the client"]


def test_a_codex_turn_that_sends_a_subagent_into_a_project_that_is_off_is_not_sent(student, hippo):
    client = student.repository("client")
    hippo.call("PATCH", "/api/projects", {"name": str(client), "off": True})
    task = json.dumps({"message": f"Sum up {client}/src"})
    student.had_in_codex("a", "look next door", {"type": "function_call", "name": "spawn", "arguments": task})
    student.had("fire it")
    assert prompts_sent(student) == ["fire it"]
