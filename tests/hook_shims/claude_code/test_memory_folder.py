import json

import pytest

from benchmarks.rig import PROJECT, context_of, payload
from hippo.agents.claude_code.memory_files import memory_item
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


class Folder:
    """Each change is told to the shim as Claude's own Write would be."""

    def __init__(self, hippo, root):
        self.hippo, self.path = hippo, root / "projects/-shop/memory"
        self.path.mkdir(parents=True)

    def hook(self, event, env=None, **fields):
        body = payload(event, transcript_path=str(self.path.parent / "s.jsonl"), **fields)
        assert self.hippo.shim(body, **env or {}).returncode == 0

    def write(self, text=LESSON, name="a.md", env=None):
        file = self.path / name
        file.unlink() if text is None else file.write_text(text)
        call = {"tool_name": "Write", "tool_input": {"file_path": str(file)}, "tool_response": "Written."}
        self.hook("PostToolBatch", env, tool_calls=[call])
        return self.memories

    @property
    def memories(self):
        return self.hippo.get("/api/memories")["items"]


@pytest.fixture
def folder(hippo, tmp_path):
    return Folder(hippo, tmp_path)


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
    lesson = memory_item("a.md", content).note
    assert (lesson.text, lesson.kind) == (TEXT, "rule")


def test_a_files_own_triggers_and_kind_are_taken():
    lesson = memory_item(
        "a.md", b"---\ntype: project\n---\nThe kiln is gas.\nWhen: editing `burner/*.py`"
    ).note
    assert (lesson.kind, lesson.when) == ("fact", {"paths": ["burner/*.py"]})


def test_a_file_is_a_memory_that_an_edit_corrects_and_a_deletion_forgets(hippo, folder):
    (folder.path / "MEMORY.md").write_text("Some words\n- [Dry run](a.md)")
    [first] = folder.write()
    assert (first["text"], first["project"], first["kind"]) == (TEXT, PROJECT, "rule")
    assert "dry-run" not in context_of(hippo.hook("SessionStart", source="startup"))
    [second] = folder.write(LESSON.replace("gas", "wood"))
    assert "wood" in second["text"]
    assert folder.write(None) == []
    assert [it["id"] for it in folder.write(LESSON.replace("gas", "wood"))] == [second["id"]]


@pytest.mark.parametrize("purge", [False, True])
def test_what_the_user_forgot_stays_forgotten_through_edits_and_renames(hippo, folder, purge):
    [memory] = folder.write()
    hippo.call("DELETE", f"/api/memories/{memory['id']}", purge=purge)
    assert folder.write(edited := LESSON.replace("gas", "wood")) == []
    (folder.path / "a.md").unlink()
    assert folder.write(edited, "b.md") == []


def test_a_file_changed_by_hand_is_picked_up_at_session_start_wherever_the_folder_is(hippo, folder, tmp_path):
    (tmp_path / "settings.json").write_text(json.dumps({"autoMemoryDirectory": "~/notes"}))
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_text(LESSON)
    folder.hook("SessionStart", {"HOME": str(tmp_path), "CLAUDE_CONFIG_DIR": str(tmp_path)}, source="startup")
    eventually(lambda: [it["text"] for it in folder.memories] == [TEXT])


@pytest.mark.parametrize("first", ["note", "file"])
def test_a_fact_stored_both_ways_is_one_memory(hippo, folder, first):
    if first == "file":
        folder.write()
    note = hippo.remember("Always run `kiln fire` with --dry-run first.", project=PROJECT)
    assert [it["id"] for it in folder.write()] == [note]
    assert [it["id"] for it in folder.write(None)] == [note]


@pytest.mark.parametrize("first", ["import", "following"])
def test_a_note_that_is_also_imported_is_not_doubled(hippo, folder, first):
    folder.write() if first == "following" else (folder.path / "a.md").write_text(LESSON)
    assert hippo.cli("import", str(folder.path), "--project", PROJECT).returncode == 0
    assert (len(folder.write()), hippo.get("/api/entries")["items"]) == (1, [])


def test_one_setting_ends_it(folder):
    assert folder.write(env={"HIPPO_FOLLOW_CLAUDE_MEMORY": "false"}) == []


def test_a_lesson_that_claude_writes_reaches_the_model_in_the_next_session_at_its_command(hippo, claude):
    def write(request):
        [beside] = (claude.config / "projects").iterdir()
        assert f"{beside}/memory" in json.dumps(request)
        return {"name": "Write", "input": {"file_path": f"{beside}/memory/dry_run.md", "content": LESSON}}

    claude.say("that was careless", write)
    run = {"name": "Bash", "input": {"command": "kiln fire --cone 6"}}
    before, after = claude.say("carry on", run, flags=["--allowedTools", "Bash"])
    assert ("gas is lit" in before, "gas is lit" in after) == (False, True)
