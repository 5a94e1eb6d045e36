import os

import pytest

from hippo.agents.claude_code.importable import importable
from hippo.cli.exporting import receive
from hippo.errors import InvalidError
from tests.rig.databases import sql
from tests.transfer.rig import client_of, counts, imported, memories, write

DIARY = {
    "session_id": "abc",
    "timestamp": "2025-12-16T10:00:00",
    "project": "/code/kiln",
    "diary": "Rewired the kiln.",
    "decisions": ["Keep the old relay"],
}


def entries(hippo, *fields):
    listed = hippo.get("/api/entries")["items"]
    return {it["name"]: tuple(it[field] for field in fields) for it in listed}


def test_a_remembrance_folder_brings_old_new_and_pending_diaries(hippo, tmp_path):
    files = {
        "sessions/20251216_100000.json": DIARY,
        "sessions/20240102_030405.json": {"summary": "An older file."},
        "sessions/20240103_000000.json": "{broken",
        "pending_summary.json": {"diary": "Not yet filed."},
    }
    report = imported(hippo, write(tmp_path, files))
    assert counts(report) == (3, 0, 0, 1)
    assert report["skipped"][0]["where"].endswith("20240103_000000.json:1")
    diaries = {it["diary"]: it for it in hippo.get("/api/diaries")["items"]}
    assert diaries["An older file."]["timestamp"] == "2024-01-02T03:04:05+00:00"
    assert diaries["Rewired the kiln."]["project"] == "/code/kiln"
    assert diaries["Rewired the kiln."]["decisions"] == ["Keep the old relay"]

    (tmp_path / "pending_summary.json").unlink()
    filed = {"diary": "Not yet filed.", "session_id": "def", "timestamp": "2025-12-17T00:00:00Z"}
    write(tmp_path, {"sessions/20251217_000000.json": filed})
    assert counts(imported(hippo, tmp_path)) == (0, 0, 3, 1)


def test_an_obsidian_vault_becomes_alphapedia(hippo, tmp_path):
    files = {
        "pets/cat.md": "---\r\nAliases:\r\n  - Sparks\r\n  - no\r\ntags: [pets, '#home']\r\n"
        "born: 2019\r\n---\r\n# Sparkle\r\nShy.",
        "Vet.md": "\ufeffSees [[pets/cat|the cat]] in May.\n\n# Fees\nHigh.",
        "plain.md": "---\ntitle: 'C# tips'\nalias: sharp, dotnet\ntags: #code #tips\n---\nUse spans.",
        "a/Index.md": "First",
        "b/Index.md": "Second",
        "Empty.md": "",
        "photo.png": "not a note",
        ".trash/Old.md": "Thrown away",
    }
    report = imported(hippo, write(tmp_path, files))
    assert entries(hippo, "aliases", "tags", "body") == {
        "Sparkle": (["Sparks", "no", "cat"], ["pets", "home"], "Shy.\n\nborn: 2019"),
        "Vet": ([], [], "Sees [[pets/cat|the cat]] in May.\n\n# Fees\nHigh."),
        "C# tips": (["sharp", "dotnet", "plain"], ["code", "tips"], "Use spans."),
        "Index (a/Index)": (["Index"], [], "First"),
        "Index (b/Index)": (["Index"], [], "Second"),
    }
    assert any("Empty.md is an empty" in it for it in report["notes"]) and any(
        ".png" in it for it in report["notes"]
    )
    assert counts(imported(hippo, tmp_path)) == (0, 0, 5, 0)


def test_a_notes_heading_and_its_files_name_are_both_kept(hippo, tmp_path):
    files = {
        "Boiler.md": "# Boiler service is due every March\n",
        "kubernetes.md": "# Setup\nRun kubeadm.",
        "home-lab.md": "# Racks\nTwo.",
        "README.md": "# Kiln\nHot.",
        "Long.md": "# " + "word " * 50,
        "Stub.md": "# Stub\n",
    }
    report = imported(hippo, write(tmp_path, files))
    assert entries(hippo, "aliases", "body") == {
        "Boiler service is due every March": (["Boiler"], "Boiler service is due every March"),
        "Setup": (["kubernetes"], "Run kubeadm."),
        "Racks": (["home lab"], "Two."),
        "Kiln": ([], "Hot."),
        "Long": ([], files["Long.md"].strip()),
    }
    assert report["notes"] == [f"{tmp_path}/Stub.md is an empty note, and was left out."]
    assert "Run kubeadm." in hippo.prompt("Hey Memno, what do we know about kubernetes?")


def test_a_note_stays_one_entry_as_notes_of_its_title_come_and_go(hippo, tmp_path):
    def import_with(files):
        report = imported(hippo, write(tmp_path, files))
        assert report["conflicts"] == []
        return counts(report)

    assert import_with({"z/docs/README.md": "z"}) == (1, 0, 0, 0)
    assert import_with({"b/README.md": "b"}) == (1, 0, 1, 0)
    assert import_with({"y/docs/README.md": "y"}) == (1, 0, 2, 0)
    assert import_with({"x/docs/README.md": "x"}) == (1, 0, 3, 0)
    for folder in "xyz":
        (tmp_path / folder / "docs/README.md").unlink()
    assert import_with({}) == (0, 0, 1, 0)
    assert sorted(entries(hippo, "body").values()) == [("b",), ("x",), ("y",), ("z",)]


def test_a_vault_that_grew_adds_only_its_new_note_after_a_move_or_an_edit(hippo, tmp_path):
    imported(hippo, write(tmp_path / "old", {"a/README.md": "a"}))
    assert counts(imported(hippo, write(tmp_path / "new", {"a/README.md": "a", "b/README.md": "b"})))[0] == 1
    write(tmp_path / "old", {"a/README.md": "edited", "c/README.md": "c"})
    os.utime(tmp_path / "old/a/README.md", (4e9, 4e9))
    assert counts(imported(hippo, tmp_path / "old")) == (1, 1, 0, 0)
    assert sorted(entries(hippo, "body").values()) == [("b",), ("c",), ("edited",)]


def test_the_newer_of_a_note_and_its_entry_wins(hippo, tmp_path):
    imported(hippo, write(tmp_path, {"Vet.md": "On Elm Street"}))
    hippo.call("PUT", "/api/entries/vet", {"body": "On Oak Street", "pinned": True})
    assert imported(hippo, tmp_path)["conflicts"][0]["kept"] == "stored"
    write(tmp_path, {"Vet.md": "On Ash Street"})
    os.utime(tmp_path / "Vet.md", (4e9, 4e9))
    report = imported(hippo, tmp_path)
    assert entries(hippo, "body", "pinned") == {"Vet": ("On Ash Street", True)}
    assert hippo.get("/api/revisions")["items"][0]["body"]["body"] == "On Oak Street"
    hippo.call("DELETE", f"/api/imports/{report['id']}")
    assert entries(hippo, "body") == {"Vet": ("On Oak Street",)}


def test_claude_codes_memory_goes_to_the_project_it_belongs_to(hippo, tmp_path):
    (project := tmp_path / "my.shop").mkdir()
    spelled = "".join(it if it.isalnum() else "-" for it in str(project))
    note = "---\nname: Test database\ndescription: Rule: never mock it\ntype: feedback\n---\nMocks hid a bug."
    files = {"feedback_db.md": note, "MEMORY.md": "# Index\n\n- [Test database](feedback_db.md) — never mock"}
    write(tmp_path / "projects" / spelled / "memory", files)
    imported(hippo, tmp_path / "projects", format="markdown")
    assert entries(hippo, "project", "tags", "body") == {
        "Test database": (str(project), ["feedback"], "Rule: never mock it\n\nMocks hid a bug.")
    }


def test_a_markdown_export_is_readable_and_its_entries_import_again(hippo, tmp_path):
    hippo.call(
        "PUT",
        '/api/entries/a%2F..%2F..%2Fb: "c"',
        {"body": "# Odd\nname", "aliases": ["x, y"], "pinned": True},
    )
    hippo.call("PUT", "/api/entries/Vet", {"body": "Elm Street", "tags": ["pet care"]}, project="/code/home")
    hippo.call("PUT", "/api/journal/2025-12-16/default/entry", {"openThreads": "The lid"})
    hippo.call("POST", "/api/todos", {"text": "Buy clay"})
    hippo.remember("Sparkle hates the vacuum")
    hippo.call("DELETE", f"/api/memories/{hippo.remember('A forgotten thing')}")
    before = entries(hippo, "project", "body", "aliases", "tags", "pinned")

    receive(client_of(hippo), "markdown", tmp_path / "notes")
    receive(client_of(hippo), "markdown", tmp_path / "all.md")
    assert "Sparkle hates the vacuum" in (tmp_path / "notes/memories/global.md").read_text()
    assert "### Open Threads\n\nThe lid" in (tmp_path / "notes/journal/2025-12-16.md").read_text()
    whole = (tmp_path / "all.md").read_text()
    assert "- [ ] Buy clay" in whole and "A forgotten thing" not in whole
    with pytest.raises(InvalidError, match="in use"):
        receive(client_of(hippo), "markdown", tmp_path / "notes")

    sql(hippo.database_url, "DELETE FROM hippo.entries")
    imported(hippo, tmp_path / "notes")
    assert entries(hippo, "project", "body", "aliases", "tags", "pinned") == before


def test_a_markdown_exports_memories_import_again_with_their_kinds_and_triggers(hippo, tmp_path):
    def held():
        names = ("uid", "text", "kind", "when", "tags", "project", "created_at")
        return sorted([it[name] for name in names] for it in memories(hippo))

    when = {"before": ["git push"], "errors": ['no "main"']}
    hippo.remember("Use a branch", kind="rule", when=when, tags=["git, remote"], project="/code/shop")
    hippo.remember(
        'Never mind\n\n## 2025-01-01 00:00 (m9)\n- when: {"before": ["ls"]}\n> quoted', kind="fact"
    )
    before = held()
    receive(client_of(hippo), "markdown", tmp_path / "notes")
    assert counts(imported(hippo, tmp_path / "notes")) == (0, 0, 2, 0)
    sql(hippo.database_url, "DELETE FROM hippo.memories")
    assert counts(imported(hippo, tmp_path / "notes")) == (2, 0, 0, 0)
    assert held() == before


def test_a_vaults_templates_are_left_out_and_the_report_says_so(hippo, tmp_path):
    files = {
        ".obsidian/templates.json": {"folder": "Meta/Forms/"},
        ".obsidian/daily-notes.json": {"template": "Meta/Day"},
        ".obsidian/plugins/templater-obsidian/data.json": "{broken",
        "Meta/Forms/people/Person.md": "Met at:",
        "Meta/Day.md": "Three good things:",
        "99 - templates/Book.md": "Author:",
        "Film.md": "---\ntitle: '{{title}}'\ndirector: \"\"\ngenres: []\nseen: <% tp.date.now() %>\n---\n",
        "Trip Template.md": "---\ntags: [trips]\nwhere:\n---\n",
        "Meta/Kiln.md": "---\ncone: 6\nmaker:\n---\n",
        "C++ templates/Traits.md": "Prefer concepts.",
    }
    report = imported(hippo, write(tmp_path, files))
    assert sorted(entries(hippo)) == ["Kiln", "Traits"]
    assert len([note for note in report["notes"] if "left out" in note]) == 5
    assert imported(hippo, tmp_path / "99 - templates")["added"] == 1


def test_a_renamed_note_keeps_its_one_entry_and_undo_gives_the_name_back(hippo, tmp_path):
    imported(hippo, write(tmp_path, {"Glazes.md": "Celadon needs reduction", "Clay.md": "Stoneware"}))
    uid = hippo.get("/api/entries/Glazes")["uid"]
    (tmp_path / "Glazes.md").rename(tmp_path / "Recipes.md")
    report = imported(hippo, write(tmp_path, {"Body.md": "Stoneware"}))
    assert (report["added"], report["updated"], hippo.get("/api/entries/Recipes")["uid"]) == (1, 1, uid)
    assert [it["name"] for it in hippo.get("/api/entries")["items"]] == ["Body", "Clay", "Recipes"]
    assert imported(hippo, tmp_path)["notes"] == []
    hippo.call("DELETE", f"/api/imports/{report['id']}")
    assert hippo.get("/api/entries/Glazes")["uid"] == uid


def test_the_entry_that_a_renamed_note_leaves_behind_is_named(hippo, tmp_path):
    imported(hippo, write(tmp_path, {"Glazes.md": "Celadon", "Clay.md": "Stoneware", "Vet.md": "Elm Street"}))
    (tmp_path / "Glazes.md").unlink()
    (tmp_path / "Clay.md").unlink()
    [note] = imported(hippo, write(tmp_path, {"Recipes.md": "Tenmoku", "moved/Clay.md": "Stoneware"}))[
        "notes"
    ]
    assert "'Glazes'" in note and "renamed" in note
    hippo.call("DELETE", "/api/entries/Glazes")
    assert imported(hippo, tmp_path)["notes"] == []


def test_a_second_front_matter_is_read_and_text_between_two_rules_is_not(hippo, tmp_path):
    files = {
        "a.md": "---\ntitle: a\n---\n\n---\ntitle: Wedging\ntags:\n  - clay\n---\nSpiral.",
        "Drying.md": "---\ntags: clay\n---\n---\nName: any shelf\nwill do.\n---\nSlowly.",
    }
    imported(hippo, write(tmp_path, files))
    assert entries(hippo, "tags", "body") == {
        "Wedging": (["clay"], "Spiral."),
        "Drying": (["clay"], "---\nName: any shelf\nwill do.\n---\nSlowly."),
    }


def test_what_can_be_imported_is_found_with_its_command(tmp_path):
    assert list(importable(tmp_path / "claude", tmp_path)) == []
    names = ["projects/a/1.jsonl", "projects/a/2.jsonl", "projects/a/memory/x.md", "memories/sessions/1.json"]
    write(tmp_path / "claude", dict.fromkeys([*names, "../.elle-memory/store.json"], "{}"))
    assert list(importable(tmp_path / "claude", tmp_path)) == [
        f"Found Elle's Journal. To import: hippo import {tmp_path}/.elle-memory/store.json",
        f"Found 1 remembrance diary. To import: hippo import {tmp_path}/claude/memories",
        f"Found 1 note in Claude Code's memory. To import: "
        f"hippo import {tmp_path}/claude/projects --format markdown",
        f"Found 2 Claude Code transcripts. To import: hippo import {tmp_path}/claude/projects",
    ]
