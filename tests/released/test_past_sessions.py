"""What the releases kept of past sessions becomes their record, in a database and in a backup."""

import json
from pathlib import Path
from uuid import uuid4

from benchmarks.rig import context_of
from tests.rig.databases import sql
from tests.transfer.rig import imported, memories

DUMP = Path(__file__).parents[1] / "fixtures/0004/dump.sql"
CAUSE = "The root cause is a stale lock file that the nightly importer leaves behind after a timeout."
UNPAIRED = "User: (at some point in the session) "
# The source and text as stored, and the text of the turn.
OLD_ROWS = [
    ("turn", "User: why is it cold?\nClaude: The damper.", "User: why is it cold?\nClaude: The damper."),
    ("transcript", "Asked: which glaze?\nConcluded: A celadon.", "User: which glaze?\nClaude: A celadon."),
    (
        "diary",
        "The user began with: fire it\nClaude ended with: It is hot.",
        f"{UNPAIRED}fire it\nClaude: It is hot.",
    ),
    ("diary", "Diary (automatic): Ended: Opened PR #6.", "Claude: Opened PR #6."),
    (
        "diary",
        f"Diary (automatic): Asked: “we dropped ruff”\nFound: {CAUSE} Ended: Opened PR #7.",
        f"{UNPAIRED}“we dropped ruff”\nClaude: {CAUSE} … Opened PR #7.",
    ),
    ("diary", "Diary (automatic): A compaction's summary of the work.", None),
]


def test_kept_turns_exchanges_and_automatic_diaries_become_turns_under_their_marks(
    databases, new_daemon, hippo
):
    url, note = databases.new(migrated=False), str(uuid4())
    sql(url, DUMP.read_text())
    sql(url, "INSERT INTO hippo.memories (id, uid, text) VALUES (100, %s, 'Mind the kiln.')", note)
    for number, (source, text, _) in enumerate(OLD_ROWS, start=101):
        episode = number if source == "diary" else None
        if episode:
            body = json.dumps({"diary": text.removeprefix("Diary (automatic): "), "auto_generated": True})
            insert = """INSERT INTO hippo.episodes (id, kind, project, source, day, session_id, body, words)
                        VALUES (%s, 'diary', '/kiln', 'claude-code', '2025-01-01', %s, %s, %s)"""
            sql(url, insert, episode, str(number), body, text.lower())
        insert = """INSERT INTO hippo.memories (id, text, project, source, session_id, episode_id, extra)
                    VALUES (%s, %s, '/kiln', %s, %s, %s, %s)"""
        extra = json.dumps({"made_from": [note] if number == 104 else []})
        sql(url, insert, number, text, source, str(number), episode, extra)
    migrated = new_daemon(database_url=url).start()
    [backup] = (migrated.home / "backups").glob("migration-*")
    assert imported(hippo, backup)["skipped"] == []
    again = imported(hippo, backup)
    assert (again["added"], again["updated"]) == (0, 0)

    for daemon in (migrated, hippo):
        turns = {it["id"]: it["text"] for it in memories(daemon) if it["source"] == "session"}
        assert turns == {number: row[2] for number, row in enumerate(OLD_ROWS, start=101) if row[2]}
        diaries = daemon.get("/api/diaries", project="/kiln")["items"]
        assert [it["diary"] for it in diaries if it["auto_generated"]] == [
            "A compaction's summary of the work."
        ]
        assert CAUSE in context_of(daemon.hook("SessionStart", project="/kiln", source="startup"))
        daemon.call("DELETE", "/api/memories/100", purge=True)
        assert 104 not in [it["id"] for it in memories(daemon, "all")]
