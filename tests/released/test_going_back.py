"""The manual's steps for going back a release, with that release's own code."""

import subprocess
from pathlib import Path

import pytest

from tests.rig.databases import sql
from tests.transfer.rig import texts

ROOT = Path(__file__).parents[2]
RELEASE, ITS_SCHEMA = "eba378c", "0004"


@pytest.fixture
def released_code(tmp_path):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path / "release"
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    for name in ("deploy", "hook_shims", "listeners", "migrations"):
        (folder / name).rename(folder / "hippo" / name)
    return folder


def test_the_earlier_release_takes_the_backup_from_before_its_migration(released_code, databases, new_daemon):
    url = databases.new(migrated=False)
    sql(url, (ROOT / "tests/fixtures" / ITS_SCHEMA / "dump.sql").read_text())
    hippo = new_daemon(database_url=url).start()
    before = {state: texts(hippo, state) for state in ("live", "forgotten", "superseded")}
    hippo.stop()

    sql(url, "ALTER SCHEMA hippo RENAME TO hippo_newer")
    hippo.env["PYTHONPATH"] = str(released_code)
    hippo.start()
    [backup] = (hippo.home / "backups").glob("migration-*")
    restored = hippo.cli("import", str(backup))

    assert restored.returncode == 0, restored.stdout + restored.stderr
    assert sql(url, "TABLE hippo.alembic_version") == [(ITS_SCHEMA,)]
    assert {state: texts(hippo, state) for state in before} == before
