import json
import subprocess
import sys

import pytest

from benchmarks.rig import marks_in


def printed(hippo, *arguments, **more):
    done = hippo.cli(*arguments, **more)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done.stdout


def test_a_memory_is_remembered_corrected_forgotten_and_restored(hippo):
    old = printed(hippo, "remember", "-", "--json", input="\ufeffThe kettle is \x1b[31mred\r\n")
    assert (old["text"], old["project"]) == ("The kettle is \x1b[31mred", str(hippo.folder))
    assert "\x1b" not in printed(hippo, "recall", "kettle")
    [new] = marks_in(printed(hippo, "remember", "The kettle is blue", "--replaces", f"m{old['id']}"))
    assert marks_in(printed(hippo, "recall", "kettle")) == [new]
    printed(hippo, "forget", f"m{new}")
    assert printed(hippo, "recall", "kettle", "--json") == {"items": [], "total": 0}
    assert "blue" in printed(hippo, "restore", str(new))


def test_an_entrys_text_can_be_recovered_after_it_is_deleted(hippo):
    printed(hippo, "entry", "set", "../Ada", "Likes tea.", "--alias", "The Countess")
    assert printed(hippo, "entry", "list") == "../Ada: Likes tea.\n"
    printed(hippo, "entry", "delete", "../ada")
    assert "Likes tea." in printed(hippo, "revisions")


def test_an_error_is_one_line_that_names_the_cause(hippo):
    done = hippo.cli("forget", "m999999")
    assert (done.returncode, done.stderr) == (1, "hippo: There is no memory m999999.\n")


def test_todos_are_added_listed_and_finished(hippo):
    todo = printed(hippo, "todo", "add", "water the fern tomorrow", "--json")
    assert todo["due"]
    [listed] = printed(hippo, "todo", "--json")["items"]
    assert todo == listed | {"redacted": False, "unclear": None, "unread": []}
    printed(hippo, "todo", "done", str(todo["id"]))
    assert printed(hippo, "todo") == "Nothing to do.\n"


def test_why_explains_the_last_prompt_and_tries_a_new_one(hippo):
    printed(hippo, "entry", "set", "Sparkle", "A grey tabby.", "--global")
    printed(hippo, "listener", "off", "associator")
    assert "enabled = false" in (hippo.home / "hippo.toml").read_text()
    for _ in range(2):
        hippo.prompt("Where is Sparkle?", "s")
    assert "already said" in printed(hippo, "why")
    assert "A grey tabby." in printed(hippo, "why", "Where is Sparkle?")
    assert printed(hippo, "why", "--session", "s").count("  prompt (") == 2
    printed(hippo, "session", "reset", "s")
    assert "tabby" in hippo.prompt("Where is Sparkle?", "s")


def test_a_project_that_gains_a_remote_keeps_its_memories(hippo, tmp_path):
    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True, capture_output=True)

    git("init")
    memory = hippo.remember("The kettle is red", project=str(tmp_path))
    git("remote", "add", "origin", "git@example.com:team/shop.git")
    assert marks_in(printed(hippo, "recall", "kettle", cwd=tmp_path)) == [memory]
    assert hippo.get(f"/api/memories/{memory}")["project"] == "example.com/team/shop"


def test_doctor_says_how_to_mend_what_is_missing(new_daemon):
    done = new_daemon().cli("doctor", "--json")
    failed = {
        it["part"]: it["detail"] + it["remedy"]
        for it in json.loads(done.stdout)["items"]
        if it["state"] == "fail"
    }
    assert done.returncode == 1
    assert "hippo install" in failed["hooks"]
    assert "hippo start" in failed["daemon"]


@pytest.mark.parametrize("command", [["--help"], ["status"], ["recall", "kettle", "--limit", "1"]])
def test_a_command_that_only_calls_the_api_loads_no_large_library(hippo, command):
    arguments = [sys.executable, "-X", "importtime", "-m", "hippo", *command]
    done = subprocess.run(arguments, env=hippo.env, capture_output=True, text=True, check=True)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "hippo.client" in loaded and not loaded & {"pydantic", "httpx", "rich", "asyncio", "numpy"}
