import itertools
import os
import shutil
from contextlib import ExitStack

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from benchmarks.rig import Daemon
from hippo.store import Store
from hippo.store.database import Database
from tests.rig.claude_code import ClaudeCode
from tests.rig.databases import Databases, postgres_server, sql
from tests.rig.folders import take_away
from tests.rig.programs import need
from tests.rig.waiting import eventually

# Container images often set this, and each daemon and command would then compile every library again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")
# Hypothesis also draws literals from whichever modules are loaded, so test order would change the cases.
providers.is_local_module_file = lambda file: False

# Tests are about what happens, not how fast, so a busy machine must not make a hook late.
PATIENT = "deadline = 20\n"
LONGEST = (
    "test_contract",
    "test_daemon",
    "test_packaging",
    "test_claude_code",
    "test_codex",
    "test_install",
    "test_page",
    "test_random_edits",
    "test_saving",
    "test_journal",
    "test_memories",
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """The longest files go first, so that no worker is left to run one alone at the end."""
    if hasattr(config, "workerinput"):
        items.sort(key=lambda it: it.path.stem not in LONGEST)


def pytest_runtest_setup(item):
    """Fetch what the test will run, before any of its fixtures does."""
    in_browser = {"browser", "chromium"} & set(item.fixturenames)
    if in_browser and not (os.environ.get("HIPPO_TEST_CHROMIUM") or shutil.which("chromium-browser")):
        need("chromium")
    if "chromium" in item.fixturenames:
        need("openssl")


@pytest.fixture(scope="session")
def databases(tmp_path_factory):
    with postgres_server(tmp_path_factory.mktemp("postgres")) as url:
        yield Databases(url)


@pytest.fixture
async def store(databases):
    """An empty store on a database of its own."""
    db = await Database.open(databases.new())
    yield Store(db)
    await db.close()


@pytest.fixture(scope="session")
def shared_daemon(databases, tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("shared"), databases.new(), PATIENT) as daemon:
        yield daemon


@pytest.fixture
def hippo(shared_daemon):
    """A running daemon with an empty store and every listener on. It is shared: do not stop it."""
    daemon = shared_daemon
    daemon.get("/api/sessions")  # waits for the last test's trace to be written
    tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'hippo' AND tablename <> 'alembic_version'"
    names = [name for (name,) in sql(daemon.database_url, tables)]
    sql(daemon.database_url, ";".join(f"DELETE FROM hippo.{name}" for name in names))
    eventually(lambda: daemon.get("/api/stats")["indexed"] == 0)
    daemon.only()
    return daemon


@pytest.fixture
def new_daemon(databases, tmp_path):
    """Makes daemons, not yet started, for tests that need their own settings, database or restarts."""
    numbers = itertools.count()
    with ExitStack() as made:

        def make(toml="", database_url=None, *, embedded=False):
            url = None if embedded else database_url or databases.new()
            patience = "" if "deadline" in toml else PATIENT
            daemon = Daemon(tmp_path / f"user {next(numbers)}", url, patience + toml)
            made.push(daemon)
            return daemon

        yield make


@pytest.fixture
def claude(hippo):
    """The real client, with Hippo installed into its scratch home and `hippo` as the daemon."""
    client = ClaudeCode(hippo.folder)
    installed = hippo.cli("install", "--no-start")
    assert installed.returncode == 0, installed.stderr
    yield client
    client.api.close()
    take_away(client.config)
