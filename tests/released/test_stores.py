"""Every dump and backup in tests/fixtures must open, in this version and in all later ones."""

import gzip
import json
from pathlib import Path

import pytest

from benchmarks.rig import context_of
from hippo.store.migrate import known_versions
from tests.rig.databases import sql
from tests.transfer.rig import exported, imported, memories, records_in, texts

VERSIONS = sorted(Path(__file__).parents[1].glob("fixtures/[0-9]*"))
# The text, speaker, source and session as stored, and the speaker that it should get.
OLD_NOTES = [
    ("Never glaze on Sundays.", None, "cli", None, "user"),
    ("KilnOverheatError means that the probe has slipped.", None, "page", None, "user"),
    ("The shelf is cracked.", "user", "scribe", "a", "user"),
    ("The glaze needs sieving.", "claude", "scribe", "a", "claude"),
    ("The wheel wobbles.", "claude", "mcp", None, "claude"),
    ("The yard floods.", None, "my_listener", "a", "claude"),
    ("Always fire twice.", "user", "import", None, "file"),
    ("Clay comes from Stoke.", None, "pond", None, "file"),
    ("Clay comes from Devon.", None, "correction", None, "file"),
    ("Clay comes from Cornwall.", None, "correction", None, "file"),
]


def assert_holds_everything(hippo, version):
    cat = hippo.get("/api/memories/1")
    stated = ("rule", {"cues": ["time to hoover"]}) if version >= "0004" else ("fact", {})
    assert (cat["kind"], cat["when"]) == stated
    assert (cat["speaker"], cat["until"]) == ("user", "2099-01-31" if version > "0004" else None)
    assert texts(hippo) == ["Sparkle the cat hates the vacuum", "The staging database is on port 6543"]
    assert hippo.get("/api/memories", q="which port has the staging database?")["items"][0]["id"] == 3
    assert hippo.get("/api/memories/2")["superseded_by"] == 3
    assert texts(hippo, "forgotten") == ["Zoë’s café has closed"]
    entry = hippo.get("/api/entries/sparkle")
    assert (entry["body"], entry["aliases"], entry["pinned"]) == ("A grey cat.", ["Sparks"], True)
    assert hippo.get("/api/revisions", subject=entry["uid"])["items"][0]["body"]["body"] == "A kitten."
    assert [(it["text"], it["due"]) for it in hippo.get("/api/todos")["items"]] == [
        ("Book the vet", "2026-01-05T09:00:00Z")
    ]
    assert hippo.get("/api/diaries")["items"][0]["diary"] == "Rewired the kiln."
    journal = json.loads(exported(hippo, "elle"))
    assert journal["entries"]["2025-12-16:studio"]["weather"] == "grey"
    assert journal["saveStates"]["2025-12-16:studio"]["decisions"][0]["decision"] == "Fire at cone 6"
    assert (journal["l1"], journal["customSources"][0]["label"]) == (["left-handed"], "Studio")
    assert hippo.remember("A new memory") > 4


def assert_notes_gained_kinds_and_triggers(hippo):
    assert "Never glaze" in context_of(hippo.hook("SessionStart", project="/kiln", source="startup"))
    call = {"tool_name": "Bash", "tool_input": {"command": "./fire"}, "tool_response": "KilnOverheatError"}
    assert "has slipped" in context_of(hippo.hook("PostToolBatch", project="/kiln", tool_calls=[call]))


def test_this_version_has_its_fixtures():
    assert VERSIONS[-1].name == known_versions()[-1], "run: python -m tests.fixtures.make"


def assert_nothing_is_lost(earlier, hippo):
    """Each field of each record of that backup is in the store."""
    now = records_in(exported(hippo))
    for record in records_in(earlier)[:-1]:
        if record.get("speaker", "") is None:
            del record["speaker"]
        assert any(record.items() <= later.items() for later in now), record


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_a_database_of_every_version_opens_whole_and_leaves_its_release_a_backup(
    folder, databases, new_daemon
):
    url = databases.new(migrated=False)
    sql(url, (folder / "dump.sql").read_text())
    hippo = new_daemon(database_url=url).start()
    own_backup = (folder / "backup.jsonl").read_bytes()
    assert_nothing_is_lost(own_backup, hippo)
    assert_holds_everything(hippo, folder.name)
    if folder.name != known_versions()[-1]:
        [made] = [gzip.decompress(it.read_bytes()) for it in (hippo.home / "backups").glob("migration-*")]
        assert records_in(made) == records_in(own_backup)
        assert len({json.loads(it.splitlines()[0])["version"] for it in (made, own_backup)}) == 1


def test_old_notes_get_their_kind_triggers_and_speaker_in_a_database_and_a_backup(
    databases, new_daemon, hippo
):
    url = databases.new(migrated=False)
    sql(url, (VERSIONS[0] / "dump.sql").read_text())
    for number, (text, speaker, source, session, _) in enumerate(OLD_NOTES, start=101):
        insert = """INSERT INTO hippo.memories (id, text, project, speaker, source, session_id)
                    VALUES (%s, %s, '/kiln', %s, %s, %s)"""
        sql(url, insert, number, text, speaker, source, session)
    sql(url, "UPDATE hippo.memories SET superseded_by = id + 1 WHERE id IN (108, 109)")
    said = json.dumps([{"listener": "associator", "outcome": "said", "reason": "", "key": "memory:103"}])
    insert = """INSERT INTO hippo.trace (session_id, at, event, heard, milliseconds, verdicts)
                VALUES ('first', NOW(), 'UserPromptSubmit', 'the shelf?', 1, %s)"""
    sql(url, insert, said)
    migrated = new_daemon(database_url=url).start()
    [backup] = (migrated.home / "backups").glob("migration-*")
    assert imported(hippo, backup)["skipped"] == []
    for daemon in (migrated, hippo):
        speakers = [it["speaker"] for it in memories(daemon, "all") if it["id"] > 100]
        assert speakers == [note[-1] for note in OLD_NOTES]
        assert_notes_gained_kinds_and_triggers(daemon)
    assert migrated.get("/api/sessions/first/trace")["total"] == 1
    migrated.call("DELETE", "/api/memories/103", purge=True)
    assert migrated.get("/api/sessions/first/trace")["total"] == 0


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_a_backup_of_every_version_restores(folder, hippo):
    assert imported(hippo, folder / "backup.jsonl")["skipped"] == []
    assert_nothing_is_lost((folder / "backup.jsonl").read_bytes(), hippo)
    assert_holds_everything(hippo, folder.name)
