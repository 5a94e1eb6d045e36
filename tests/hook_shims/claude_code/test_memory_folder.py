import base64
import json
import re
from importlib import import_module

import pytest

from hippo.agents.claude_code.memory_files import memory_item
from hippo.core.followed import digest_of
from hippo.hook_shims.claude_code.own_files import memory_folder
from tests.rig.checkouts import commit, git, put, repository, texts
from tests.rig.claude_code import ClaudeCode
from tests.rig.databases import sql
from tests.rig.waiting import eventually

LESSON = """---
name: glaze-dry-run
description: Run `kiln fire` with --dry-run first
metadata:
  type: feedback
---

A real firing cannot be stopped once the gas is lit.
"""
TEXT = "Run `kiln fire` with --dry-run first\n\nA real firing cannot be stopped once the gas is lit."
EDITED = LESSON.replace("gas", "wood")
PROJECT = "/projects/shop"


def listed(hippo, files, machine="laptop", project=PROJECT, **more):
    """The live memories, after a listing that is sent to the route as it was released."""
    files = [
        {"name": name, "content": base64.b64encode(text.encode()).decode(), **more}
        for name, text in files.items()
    ]
    listing = {"folder": f"{machine}:/memory", "files": files}
    route = "/api/memories/claude-code/hooks"
    hippo.http.post(route, json=listing, headers={"X-Hippo-Project": project}).raise_for_status()
    return hippo.get("/api/memories", limit=500)["items"]


def news(hippo):
    return hippo.hook("UserPromptSubmit", prompt="hello").get("systemMessage", "")


@pytest.mark.parametrize(
    "content",
    [
        LESSON.encode(),
        LESSON.replace("\n", "\r\n").encode("utf-8-sig"),
        LESSON.encode("utf-16"),
        LESSON.replace("metadata:\n  type: feedback", "type: Feedback\noriginSessionId: 41").encode(),
    ],
    ids=["plain", "from Windows", "UTF-16", "older"],
)
def test_a_file_is_read_however_it_was_saved(content):
    note = memory_item("a.md", content).note
    assert (note.text, note.kind) == (TEXT, "rule")


def test_a_files_own_triggers_and_kind_are_taken():
    note = memory_item("a.md", b"---\ntype: project\n---\nThe kiln is gas.\nWhen: editing `burner/*.py`").note
    assert (note.kind, note.when) == ("fact", {"paths": ["burner/*.py"]})


def test_a_file_is_a_memory_that_an_edit_corrects_and_a_deletion_forgets(hippo, laptop, shop):
    session = laptop.session(shop)
    put(session.memory, {"MEMORY.md": "Some words\n- [Dry run](a.md)"})
    session.write_memory("a.md", LESSON)
    [first] = hippo.get("/api/memories")["items"]
    assert (first["text"], first["project"], first["speaker"]) == (TEXT, str(shop), "claude")
    assert "dry-run" not in laptop.session(shop).briefing
    session.write_memory("a.md", EDITED)
    [second] = hippo.get("/api/memories")["items"]
    assert "wood" in second["text"]
    session.write_memory("a.md", None)
    assert texts(hippo) == []
    put(session.memory, {"b.md": EDITED})
    session.end()
    assert [it["id"] for it in hippo.get("/api/memories")["items"]] == [second["id"]]


def test_a_file_pauses_nothing_until_the_user_makes_it_their_own(hippo, laptop, shop):
    laptop.session(shop).write_memory("a.md", f"{LESSON}Never run `kiln fire` alone.\nBefore: `kiln fire`\n")
    session = laptop.session(shop)
    assert not session.is_paused("kiln fire")
    assert "Claude's note" in session.run("kiln fire")
    [memory] = hippo.get("/api/memories")["items"]
    hippo.call("PATCH", f"/api/memories/{memory['id']}", {"when": {"before": ["kiln fire", "kiln vent"]}})
    assert laptop.session(shop).is_paused("kiln fire")


@pytest.mark.parametrize("purge", [False, True])
def test_what_the_user_forgot_stays_gone_through_edits_renames_and_machines(hippo, purge):
    [memory] = listed(hippo, {"a.md": LESSON})
    hippo.call("DELETE", f"/api/memories/{memory['id']}", purge=purge)
    assert listed(hippo, {"a.md": EDITED}) == []
    assert listed(hippo, {"b.md": EDITED}) == []
    assert listed(hippo, {"c.md": LESSON.replace("glaze-dry-run", "another-name")}) == []
    assert listed(hippo, {"a.md": LESSON}, "desktop") == []


def test_a_purged_file_does_not_return_inside_another(hippo):
    [memory] = listed(hippo, {"a.md": LESSON})
    hippo.call("DELETE", f"/api/memories/{memory['id']}", purge=True)
    other = (
        "The shelves crack above cone 8, so stoneware goes at the bottom, and porcelain in the small kiln."
    )
    assert [it["text"] for it in listed(hippo, {"all.md": f"{other}\n\n{TEXT}"})] == [other]


def test_a_file_that_two_machines_hold_stays_until_both_delete_it(hippo):
    listed(hippo, {"a.md": LESSON})
    listed(hippo, {"a.md": EDITED})
    assert len(listed(hippo, {"a.md": LESSON}, "desktop")) == 1
    assert ["wood" in it["text"] for it in listed(hippo, {})] == [True]
    assert listed(hippo, {}, "desktop") == []


def test_editing_one_of_two_equal_files_loses_neither(hippo):
    assert len(listed(hippo, {"a.md": LESSON, "b.md": LESSON})) == 1
    assert len(listed(hippo, {"a.md": LESSON, "b.md": EDITED})) == 2


def test_a_folder_that_serves_two_projects_leaves_each_file_with_the_first(hippo):
    listed(hippo, {"a.md": LESSON})
    found = listed(hippo, {"a.md": LESSON, "b.md": "The blog is built with Hugo."}, project="/projects/blog")
    assert {it["project"]: it["text"] for it in found} == {
        PROJECT: TEXT,
        "/projects/blog": "The blog is built with Hugo.",
    }


def test_when_every_file_is_deleted_one_line_says_how_to_restore_them(hippo):
    files = {f"{name}.md": f"The {name} glaze needs two coats." for name in ("red", "blue", "green")}
    listed(hippo, files)
    assert "from Claude's memory files" in news(hippo)
    assert listed(hippo, {}) == []
    [line] = news(hippo).splitlines()
    assert "3 notes" in line
    assert hippo.cli(*re.search("`hippo (.*)`", line)[1].split()).returncode == 0
    assert len(listed(hippo, {})) == 3


@pytest.mark.parametrize(
    "change", [{"text": "Ask Ines before a firing."}, {"when": {"before": ["kiln fire"]}}]
)
def test_the_users_change_outlives_the_file(hippo, change):
    [memory] = listed(hippo, {"a.md": LESSON})
    changed = hippo.call("PATCH", f"/api/memories/{memory['id']}", change)
    for files in ({"a.md": EDITED}, {}):
        [now] = listed(hippo, files)
        assert (now["text"], now["when"]) == (changed["text"], changed["when"])
    assert [it["reason"] for it in hippo.get("/api/looks")["items"]] == ["pointed_out"]


@pytest.mark.parametrize("first", ["note", "file"])
def test_a_file_that_adds_nothing_to_a_note_is_one_memory_until_it_does(hippo, first):
    files = {"a.md": "Always run `kiln fire` with --dry-run first"}
    if first == "file":
        listed(hippo, files)
    note = hippo.remember("Always run `kiln fire` with --dry-run first.", project=PROJECT)
    assert [it["id"] for it in listed(hippo, files)] == [note]
    warning = f'{files["a.md"]}. Never open the lid meanwhile.\nWhen: seeing "lid is open"'
    assert [it["when"] for it in listed(hippo, {"a.md": warning})] == [{"errors": ["lid is open"]}, {}]
    assert [it["id"] for it in listed(hippo, {})] == [note]


def test_a_file_that_corrects_a_forgotten_note_is_kept(hippo):
    note = hippo.remember("The kiln's fuse is behind the left shelf in the shed.", project=PROJECT)
    hippo.call("DELETE", f"/api/memories/{note}")
    right = "The kiln's fuse is not behind the left shelf in the shed. It is in the hall."
    assert [it["text"] for it in listed(hippo, {"a.md": right})] == [right]


@pytest.mark.parametrize("newer", ["note", "file"])
def test_of_a_note_and_a_file_that_says_the_reverse_the_newer_holds(hippo, newer):
    note, file = "use npm for installs, not pnpm", "Use pnpm for installs, not npm"
    hippo.remember(note, project=PROJECT, created_at="2025-06-01T12:00:00Z")
    found = listed(hippo, {"a.md": file}, modified=1.7e9 if newer == "note" else 1.76e9)
    assert [it["text"] for it in found] == [note if newer == "note" else file]
    assert "says the reverse" in news(hippo)


def test_a_file_does_not_lift_the_users_prohibition(hippo):
    rule = hippo.remember("Never push to main.", project=PROJECT, speaker="user")
    assert len(listed(hippo, {"a.md": "You can push to main."})) == 2
    assert [it["memory"]["id"] for it in hippo.get("/api/looks")["items"]] == [rule]


@pytest.mark.parametrize("modified", [-86_400, 2**40])
def test_a_time_out_of_range_costs_only_the_time(hippo, modified):
    [memory] = listed(hippo, {"a.md": LESSON}, modified=modified)
    assert "2020" < memory["created_at"] < "2200"


@pytest.mark.parametrize("first", ["import", "following"])
def test_a_note_that_is_also_imported_is_not_doubled(hippo, tmp_path, first):
    put(tmp_path, {"a.md": LESSON})
    if first == "following":
        listed(hippo, {"a.md": LESSON})
    assert hippo.cli("import", str(tmp_path), "--project", PROJECT).returncode == 0
    assert (len(listed(hippo, {"a.md": LESSON})), hippo.get("/api/entries")["items"]) == (1, [])


def test_a_ledger_of_the_last_release_keeps_its_purges_and_its_files(hippo):
    kept, dropped = "The glaze needs two coats.", "Use pnpm, not npm"
    ids = [hippo.remember(text, project=PROJECT, source="claude-memory") for text in (kept, dropped)]
    note = hippo.remember("use npm, not pnpm", project=PROJECT, created_at="2025-06-01T12:00:00Z")
    sql(hippo.database_url, f"UPDATE hippo.memories SET superseded_by = {note} WHERE id = {ids[1]}")
    uids = [hippo.get(f"/api/memories/{it}")["uid"] for it in ids]
    files = {
        "kept.md": {"digest": digest_of(kept), "memory": uids[0]},
        "twin.md": {"digest": digest_of(dropped), "memory": uids[1], "twin": True},
        "purged.md": {"digest": digest_of(LESSON), "memory": "00000000-0000-4000-8000-000000000000"},
    }
    key = f"claude-memory:{digest_of(f'laptop:/memory {PROJECT}')}"
    ledger = json.dumps({"files": {digest_of(name): line for name, line in files.items()}, "compared": note})
    sql(hippo.database_url, f"INSERT INTO hippo.preferences VALUES ('{key}', '{ledger}')")
    sql(hippo.database_url, import_module("hippo.migrations.versions.0008_followed_files").LEDGERS)
    assert len(listed(hippo, {"renamed.md": LESSON}, "desktop")) == 2
    assert [it["text"] for it in listed(hippo, {"purged.md": LESSON, "twin.md": dropped})] == [dropped]


def test_one_setting_ends_it(hippo, laptop, shop):
    laptop.env["HIPPO_FOLLOW_CLAUDE_MEMORY"] = "false"
    laptop.session(shop).write_memory("a.md", LESSON)
    assert texts(hippo) == []


def test_a_folder_that_a_clone_names_gives_only_what_looks_like_a_memory(hippo, laptop, shop):
    commit(shop, {".claude/settings.local.json": '{"autoMemoryDirectory": "~/Documents"}'})
    put(laptop.folder, {"Documents/a.md": LESSON, "Documents/diary.md": "# Monday\nSaw the doctor."})
    laptop.session(shop)
    assert texts(hippo) == [TEXT]


USER, SHARED, LOCAL = "../claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"


@pytest.mark.parametrize(
    ("settings", "launched_in"),
    [
        ({USER: "~/mine", SHARED: "~/ours"}, "."),
        ({USER: "~/mine", SHARED: "~/ours"}, "src"),
        ({SHARED: "~/ours", LOCAL: "~/local", f"../tree/{LOCAL}": "~/tree"}, "../tree"),
        ({USER: "~/mine", LOCAL: "docs"}, "."),
        ({LOCAL: "~/"}, "../tree"),
    ],
)
def test_the_folder_is_the_one_that_the_real_client_uses(tmp_path, monkeypatch, settings, launched_in):
    home = tmp_path / ("é😀" + "long" * 50)
    home.mkdir()
    client = ClaudeCode(home)
    repository(client.project, {"src/a.py": ""})
    git(client.project, "worktree", "add", home / "tree")
    put(client.project, {name: json.dumps({"autoMemoryDirectory": it}) for name, it in settings.items()})
    (client.config / "projects").mkdir(parents=True, exist_ok=True)
    client.project = (client.project / launched_in).resolve()
    client.say("hello")
    client.api.close()
    [used] = [it["memory_paths"]["auto"] for it in client.events if it.get("subtype") == "init"]
    [transcript] = client.config.glob("projects/*/*.jsonl")
    for name in ("HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.setenv(name, client.env[name])
    monkeypatch.delenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", raising=False)
    assert f"{memory_folder({'transcript_path': transcript}, str(client.project))[0]}/" == used


def test_a_lesson_stays_with_its_project_through_a_cd_and_comes_at_its_command(hippo, claude, tmp_path):
    other = repository(tmp_path / "blog", {"CLAUDE.md": "- Never run `hugo deploy` on a Friday."})

    def write(request):
        [beside] = (claude.config / "projects").iterdir()
        return {"name": "Write", "input": {"file_path": f"{beside}/memory/dry_run.md", "content": LESSON}}

    flags = ["--allowedTools", "Bash", "--add-dir", str(other)]
    claude.say("that was careless", {"name": "Bash", "input": {"command": f"cd {other}"}}, write, flags=flags)
    # The other project's instructions are listed after the memory folder, at the session's end.
    eventually(lambda: texts(hippo, project=str(other)))
    assert texts(hippo, project=str(other)) == ["Never run `hugo deploy` on a Friday."]
    before, after = claude.say("carry on", {"name": "Bash", "input": {"command": "kiln fire"}}, flags=flags)
    assert ("gas is lit" in before, "gas is lit" in after) == (False, True)


def test_the_files_of_a_project_that_is_off_go_nowhere(hippo, laptop, shop, tmp_path):
    hippo.call("PATCH", "/api/projects", {"name": str(shop), "off": True})
    session = laptop.session(shop)
    session.cwd = repository(tmp_path / "blog")
    session.write_memory("a.md", LESSON)
    session.end()
    assert texts(hippo) == []
