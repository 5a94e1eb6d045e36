import asyncio
import gzip
import io
import json
import os
import re
import shlex
import signal
import time
from pathlib import Path

import pytest

from hippo.cli.exporting import receive
from hippo.errors import HippoError, InvalidError
from hippo.settings import Settings
from hippo.store.records import NewMemory
from hippo.store.rows import LEDGERS
from hippo.transfer.backups import Backups
from hippo.transfer.formats.backup import write_backup
from tests.rig.databases import sql
from tests.rig.folders import take_away
from tests.rig.waiting import eventually
from tests.transfer.rig import client_of, counts, exported, imported, memories, records_in, texts, uploaded


def age(folder, days):
    """Make every backup that much older, in its time and its name."""
    for file in sorted(folder.iterdir()):
        then = file.stat().st_mtime - days * 86_400
        os.utime(file, (then, then))
        file.rename(folder / f"daily-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime(then))}.jsonl.gz")


def held(file):
    return [it["text"] for it in records_in(gzip.decompress(file.read_bytes())) if it["type"] == "memory"]


async def test_one_backup_is_made_a_day_and_the_oldest_go(store, tmp_path):
    settings, folder = Settings(home=tmp_path, backups_kept=2), tmp_path / "backups"
    await Backups(store, settings).write_if_due()
    assert not folder.exists()
    for day in "abc":
        await store.memories.add([NewMemory(day)])
        await Backups(store, settings).write_if_due()
        await store.memories.add([NewMemory("later")])
        await Backups(store, settings).write_if_due()
        age(folder, days=1)
    assert [held(file)[-1] for file in sorted(folder.iterdir())] == ["b", "c"]
    assert {file.stat().st_mode & 0o777 for file in folder.iterdir()} == {0o600}


async def test_a_wiped_store_does_not_rotate_good_backups_out_and_their_age_is_a_warning(store, tmp_path):
    settings, folder = Settings(home=tmp_path, backups_kept=1), tmp_path / "backups"
    await store.memories.add([NewMemory("precious")])
    await Backups(store, settings).write_if_due()
    assert Backups(store, settings).status().warning is None
    age(folder, days=4)
    await store.db.rows("DELETE FROM hippo.memories")
    await Backups(store, settings).write_if_due()
    assert list(map(held, folder.iterdir())) == [["precious"]]
    assert "4 days old" in Backups(store, settings).status().warning


def test_only_an_old_home_is_warned_that_it_has_no_backup(tmp_path):
    (tmp_path / "token").touch()
    assert Backups(None, Settings(home=tmp_path)).status().warning is None
    os.utime(tmp_path / "token", (0, 0))
    assert "no backup yet" in Backups(None, Settings(home=tmp_path)).status().warning


def test_there_is_no_migration_without_its_backup(databases, new_daemon):
    url = databases.new(migrated=False)
    sql(url, (Path(__file__).parents[1] / "fixtures/0004/dump.sql").read_text())
    daemon = new_daemon(database_url=url)
    (daemon.home / "backups").touch()
    with pytest.raises(RuntimeError, match="not migrated"):
        daemon.start()
    assert sql(url, "TABLE hippo.alembic_version") == [("0004",)]


def backed_up(hippo):
    hippo.call("POST", "/api/backups")
    return max((hippo.home / "backups").glob("manual-*"))


def test_a_purge_reaches_the_backups_and_no_copy_brings_it_back(hippo):
    hippo.remember("The kettle is red")
    first = hippo.remember("The zanzibar account is overdrawn")
    hippo.call("PATCH", f"/api/memories/{first}", {"kind": "fix"})
    second = hippo.call("PATCH", f"/api/memories/{first}", {"text": "The zanzibar account is closed"})["id"]
    backup, elsewhere = backed_up(hippo), exported(hippo)
    written = backup.stat().st_mtime
    hippo.call("DELETE", f"/api/memories/{second}", purge=True)
    assert b"zanzibar" not in gzip.decompress(backup.read_bytes())
    assert (held(backup), backup.stat().st_mtime) == (["The kettle is red"], written)
    assert counts(imported(hippo, backup)) == (0, 0, 1, 0)
    report = uploaded(hippo, "elsewhere.jsonl", elsewhere)
    assert (counts(report), "purged" in report["notes"][0]) == ((0, 0, 3, 0), True)
    assert b"zanzibar" not in exported(hippo)


@pytest.mark.parametrize("is_deleted_first", [False, True])
def test_the_purge_of_any_record_reaches_the_backups(hippo, is_deleted_first):
    for body in ("Lives in zanzibar.", "Left zanzibar."):
        hippo.call("PUT", "/api/entries/Dana", {"body": body})
    todo = hippo.call("POST", "/api/todos", {"text": "Fly to zanzibar"})["id"]
    diary = hippo.call("POST", "/api/diaries", {"diary": "We booked zanzibar."})["uid"]
    backup = backed_up(hippo)
    for path in ("entries/Dana", f"todos/{todo}", f"episodes/{diary}"):
        if is_deleted_first:
            hippo.call("DELETE", f"/api/{path}")
        hippo.call("DELETE", f"/api/{path}", purge=True)
    eventually(lambda: b"zanzibar" not in gzip.decompress(backup.read_bytes()))
    assert imported(hippo, backup)["skipped"] == []


def test_a_restore_brings_back_what_was_studied_followed_heard_and_purged_once(hippo):
    note = hippo.remember("The kettle is red")
    hippo.call("DELETE", f"/api/memories/{hippo.remember('The zanzibar account is closed')}", purge=True)
    sql(
        hippo.database_url,
        f"""INSERT INTO hippo.studies (project, turns) VALUES ('/shop', '{{a}}');
            INSERT INTO hippo.study_changes (study_id, memory_id, action)
              SELECT id, {note}, 'added' FROM hippo.studies;
            INSERT INTO hippo.heard_turns VALUES (gen_random_uuid());
            INSERT INTO hippo.followed (place, name, digest, state) VALUES ('a', 'b', 'c', 'gone')""",
    )
    backup = exported(hippo)
    assert {it["type"] for it in records_in(backup)} >= {*LEDGERS, "study_change"}
    sql(hippo.database_url, ";".join(f"DELETE FROM hippo.{table}" for table in ("memories", *LEDGERS)))
    for _ in range(2):
        assert uploaded(hippo, "backup.jsonl", backup)["skipped"] == []
        assert records_in(exported(hippo)) == records_in(backup)


def test_a_backup_that_a_purge_cannot_rewrite_is_named(hippo):
    note = hippo.remember("The zanzibar account is overdrawn")
    backup = backed_up(hippo)
    backup.write_bytes(backup.read_bytes()[:-9])
    holders = hippo.call("DELETE", f"/api/memories/{note}", purge=True)["still_held_by"]
    backup.unlink()
    assert backup.name in holders[0]


def test_a_vanished_store_is_an_emergency_until_one_command_restores_it(new_daemon):
    hippo = new_daemon("backups_kept = 1\n", embedded=True).start()
    assert hippo.get("/api/stats")["backup"]["warning"] is None
    hippo.remember("The kettle is red")
    rule = hippo.remember("Never deploy on a Friday")
    hippo.call("PATCH", "/api/projects", {"name": "/early", "off": True})
    good = backed_up(hippo)
    hippo.call("PATCH", "/api/projects", {"name": "/late", "off": True})
    eventually(lambda: "/late" in (hippo.home / "shim.conf").read_text())
    server = int((hippo.home / "postgres/data/postmaster.pid").read_text().split()[0])
    take_away(hippo.home / "postgres")
    os.kill(server, signal.SIGQUIT)  # As Postgres does within a minute, when it misses its files.
    assert hippo.process.wait(30) == 1
    hippo.start()

    told = [hippo.hook("SessionStart", source="startup")["systemMessage"] for _ in range(2)]
    [command] = {re.search("`(hippo import .*?)`", it)[1] for it in told}
    assert re.search(f"fail.*{re.escape(command)}", hippo.cli("doctor").stdout)
    for project in ("/early", "/late"):
        assert hippo.hook("UserPromptSubmit", project=project, prompt="Note to self: a secret plan") == {}
    meanwhile = hippo.remember("The new kettle is blue")
    assert backed_up(hippo) != good and good.exists()

    assert hippo.cli(*shlex.split(command)[1:]).returncode == 0
    assert [it["id"] for it in memories(hippo)] == [1, rule, meanwhile]
    assert texts(hippo) == ["The kettle is red", "Never deploy on a Friday", "The new kettle is blue"]
    assert "vanished" not in str(hippo.hook("SessionStart", source="startup"))
    assert hippo.get("/api/stats")["backup"]["warning"] is None


async def test_off_stays_off_when_the_backups_have_vanished_with_the_store(store, tmp_path):
    lost = Backups(store, Settings(home=tmp_path)).lost
    lost.found_empty()
    await lost.guard(["/private"])
    assert [(project.name, project.off) for project in await store.projects.known()] == [("/private", True)]


async def test_a_backup_is_of_one_moment(store):
    await store.memories.add([NewMemory("before")])
    async with store.whole.snapshot() as frozen:
        await frozen.last_ids()
        await asyncio.create_task(store.todos.add("meanwhile", None))
        await write_backup(frozen, file := io.BytesIO())
    assert [it["type"] for it in records_in(file.getvalue())] == ["memory", "end"]


def test_a_backup_on_request_shows_in_the_stats(hippo):
    assert (
        hippo.call("POST", "/api/backups")["last_at"]
        == hippo.get("/api/stats")["backup"]["last_at"]
        is not None
    )


def test_a_failed_export_leaves_the_earlier_file_whole(hippo, tmp_path):
    hippo.remember("Sparkle hates the vacuum")
    file = tmp_path / "backup.jsonl.gz"
    assert hippo.cli("export", str(file)).returncode == 0
    sql(hippo.database_url, "ALTER TABLE hippo.todos RENAME TO away")
    try:
        with pytest.raises(HippoError):
            receive(client_of(hippo), "hippo", file)
    finally:
        sql(hippo.database_url, "ALTER TABLE hippo.away RENAME TO todos")
    assert list(map(held, tmp_path.iterdir())) == [["Sparkle hates the vacuum"]]


def test_a_backup_that_is_cut_short_says_so_and_gives_what_it_has(hippo):
    hippo.call("PUT", "/api/journal/2025-12-16/default/entry", {"highlights": "Rewired the kiln"})
    header, episode, *_ = exported(hippo).splitlines(keepends=True)
    sql(hippo.database_url, "DELETE FROM hippo.episodes")
    report = uploaded(hippo, "cut.jsonl", header + episode)
    assert "cut short" in report["skipped"][0]["why"]
    assert hippo.get("/api/memories", q="rewired the kiln", episodes=True)["total"] == 1


def test_a_backup_from_a_later_hippo_is_refused(hippo, tmp_path):
    (file := tmp_path / "later").write_text(json.dumps({"format": "hippo-backup", "version": 99}))
    with pytest.raises(InvalidError, match="Upgrade Hippo"):
        imported(hippo, file)


def test_a_backup_joins_a_store_in_use_without_taking_its_ids(hippo):
    taken = hippo.remember("From the laptop")
    hippo.call("PATCH", f"/api/memories/{taken}", {"text": "From the laptop, corrected"})
    backup = exported(hippo)
    sql(
        hippo.database_url,
        "UPDATE hippo.memories SET uid = gen_random_uuid(), text = 'Pi', superseded_by = NULL",
    )
    assert counts(uploaded(hippo, "laptop.jsonl", backup)) == (2, 0, 0, 0)
    assert texts(hippo) == ["Pi", "Pi", "From the laptop, corrected"]
    assert hippo.get(f"/api/memories/{memories(hippo)[-1]['id']}/history")["total"] == 2
