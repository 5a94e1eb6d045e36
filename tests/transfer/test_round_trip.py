"""Export, import into an empty store, export again."""

import asyncio
import io
import json
from dataclasses import replace
from datetime import UTC, date, datetime
from unittest.mock import AsyncMock

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from hippo.core.episode_saving import put_episode, remove_episode
from hippo.core.projects import ProjectBook
from hippo.core.writer import Writer
from hippo.journal.sources import add_source
from hippo.store import Store
from hippo.store.database import Database
from hippo.store.episodes import NewEpisode
from hippo.store.records import NewMemory
from hippo.store.rows import LEDGERS, TABLES
from hippo.text import storable_json
from hippo.transfer.batch import Run
from hippo.transfer.driver import drive
from hippo.transfer.files import File, Options
from hippo.transfer.formats.backup import write_backup
from hippo.transfer.formats.detection import file_source
from hippo.transfer.formats.elle import write_elle
from hippo.transfer.importer import take
from hippo.transfer.report import Report
from tests.transfer.rig import records_in

NOT_BACKED_UP = {
    "entry_vectors",
    "alembic_version",
    "devices",
    "import_changes",
    "imports",
    "notices",
    "session_state",
    "trace",
    "vectors",
}

AWKWARD = st.sampled_from(
    ["a\r\nb", "\u2028", "[m1] 2025-01-01: x", "password=hunter2hunter2", "\x00", "🦛", '\\"']
)
TEXT = st.lists(st.text(max_size=8) | AWKWARD, max_size=3).map("".join)
WORDS = TEXT.filter(str.strip)
NAMES = st.lists(WORDS, max_size=2)
PROJECT = st.sampled_from([None, "/code/shop", "example.com/ä/b"])
MOMENT = st.datetimes(datetime(1000, 1, 2), datetime(9998, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)
UNKNOWN = st.dictionaries(st.text(max_size=8).map("x{}".format), JSON, max_size=2)
MEMORIES = st.tuples(
    st.builds(
        NewMemory, WORDS, MOMENT, PROJECT, NAMES, st.none() | WORDS, st.none() | WORDS, st.none() | WORDS
    ),
    st.sampled_from(["live", "forgotten", "corrected", "corrected twice", "purged"]),
    UNKNOWN,
)
BODIES = {
    "diary": {"diary": TEXT, "decisions": NAMES, "topics": NAMES},
    "entry": {"highlights": TEXT, "decisions": TEXT, "tags": NAMES},
    "save_state": {"hotCache": TEXT, "vibe": TEXT | UNKNOWN, "decisions": NAMES},
}


def episodes(kinds, projects):
    def of_kind(kind):
        body = st.builds(dict.__or__, UNKNOWN, st.fixed_dictionaries(BODIES[kind]))
        day, source = st.dates(date(2025, 1, 1), date(2025, 1, 3)), st.sampled_from(["default", "my: own"])
        return st.builds(NewEpisode, st.just(kind), day, source, projects, body, st.none(), MOMENT, MOMENT)

    return st.sampled_from(kinds).flatmap(of_kind)


def some(strategy):
    return st.lists(strategy, min_size=1, max_size=4)


@pytest.fixture(scope="module")
def two_stores(databases):
    with asyncio.Runner() as runner:
        stores = [Store(runner.run(Database.open(databases.new()))) for _ in range(2)]
        yield runner.run, *stores
        for store in stores:
            runner.run(store.db.close())


async def empty(*stores):
    for store in stores:
        for table in (*(it.name for it in TABLES.values()), "imports"):
            await store.db.rows(f"DELETE FROM hippo.{table}")


async def export(store, write):
    async with store.whole.snapshot() as frozen:
        await write(frozen, file := io.BytesIO())
    return file.getvalue()


async def restore(store, content):
    unindexed = AsyncMock()
    source = file_source(File("export", content))
    run, report = Run("export", source.format), Report(source.format, dry_run=False)
    loop = asyncio.get_running_loop()

    def deliver(records, indexing):
        taking = take(
            Writer(store, unindexed, ProjectBook(store, unindexed)), run, records, indexing, not records
        )
        return asyncio.run_coroutine_threadsafe(taking, loop).result()

    await asyncio.to_thread(drive, source.read(Options(UTC)), report, deliver)
    assert (report.skipped, report.conflicts) == ([], [])
    return report


async def tables(store):
    """Read apart from the export, so that what it leaves out is noticed. The listed columns may differ."""
    own = {
        "memories": ["revision", "episode_id"],
        "entries": ["id"],
        "episodes": ["id", "words"],
        "revisions": ["id"],
    }
    return {
        it.name: await store.db.value(
            f"SELECT jsonb_agg(to_jsonb(it) - $1::text[] ORDER BY {it.key}) FROM hippo.{it.name} AS it",
            own.get(it.name, []),
        )
        for it in TABLES.values()
    }


async def fill_pond(store, memories):
    for new, fate, extra in memories:
        [memory] = await store.memories.add([new])
        await store.preferences.put("extra", extra)
        copy = (
            "UPDATE hippo.memories SET extra = value FROM hippo.preferences WHERE id = $1 AND key = 'extra'"
        )
        await store.db.rows(copy, memory.id)
        for _ in range({"corrected": 1, "corrected twice": 2}.get(fate, 0)):
            memory = await store.memories.supersede(memory.id, replace(new, text=f"{memory.text}!"))
        if fate in ("forgotten", "purged"):
            await (store.memories.forget if fate == "forgotten" else store.memories.purge)(memory.id)


async def fill_journal(store, written):
    for new, fate in written:
        saved = await put_episode(store, new)
        pieces = await store.episodes.derived([saved.episode.id])
        if fate == "deleted":
            await remove_episode(store, saved.episode)
        elif fate == "partly forgotten" and pieces:
            await store.memories.forget(pieces[0].id)


# Shrinking against a real database takes minutes.
@settings(max_examples=40, phases=[Phase.generate])
@given(
    memories=some(MEMORIES),
    entries=some(
        st.tuples(st.sampled_from(["Sparkle", "SPARKLE"]) | WORDS, PROJECT, TEXT, NAMES, st.booleans())
    ),
    written=some(
        st.tuples(episodes(list(BODIES), PROJECT), st.sampled_from(["kept", "deleted", "partly forgotten"]))
    ),
    todos=some(st.tuples(WORDS, PROJECT, st.none() | MOMENT, st.booleans())),
    preference=JSON,
    merge=st.booleans(),
)
def test_a_backup_restores_every_kind_of_record(
    two_stores, memories, entries, written, todos, preference, merge
):
    run, first, second = two_stores

    async def round_trip():
        await empty(first, second)
        await fill_pond(first, memories)
        await fill_journal(first, written)
        for name, project, body, names, pinned in entries:
            await first.entries.put(name, project, body, aliases=names, tags=names, pinned=pinned)
        for text, project, due, done in todos:
            await first.todos.update(replace(await first.todos.add(text, project, due), done=done))
        await first.preferences.put("anything", preference)
        await add_source(first, {"label": "My own"})
        await first.projects.saw("/code/shop", "/code/shop/src")
        await first.projects.switch("/private", off=True)
        if merge:
            await first.projects.merge("/code/shop", "example.com/ä/b")

        backup = await export(first, write_backup)
        await restore(second, backup)
        assert records_in(await export(second, write_backup)) == records_in(backup)
        assert await tables(second) == await tables(first)
        assert (await restore(second, backup)).id is None

    run(round_trip())


@settings(max_examples=25, phases=[Phase.generate])
@given(written=some(episodes(["entry", "save_state"], st.none())), unknown=UNKNOWN)
def test_elles_format_round_trips_with_unknown_keys(two_stores, written, unknown):
    run, first, second = two_stores

    async def round_trip():
        await empty(first, second)
        await fill_journal(first, [(new, "kept") for new in written])
        kept = storable_json(unknown)
        journal = json.loads(await export(first, write_elle)) | kept
        await restore(second, json.dumps(journal).encode())
        assert json.loads(await export(second, write_elle)) | {"exportedAt": 0} == journal | {"exportedAt": 0}

    run(round_trip())


async def test_every_table_is_in_the_backup_or_left_out_on_purpose(store):
    names = {
        name for (name,) in await store.db.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'hippo'")
    }
    assert names - {it.name for it in TABLES.values()} - {*LEDGERS, "study_changes"} == NOT_BACKED_UP
