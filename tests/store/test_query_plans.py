from datetime import UTC, datetime, timedelta

from hippo.store.records import EVERYWHERE, NewMemory, Scope

STORED = 10_000
KILN, DAY = Scope("kiln"), timedelta(days=1)
# The last few hundred are what other sessions have just stored.
NOTES = f"""INSERT INTO hippo.memories (uid, text, project, created_at, stored_at, session_id)
  SELECT gen_random_uuid(), 'Fact ' || n, 'kiln', at, at, CASE WHEN n > 9500 THEN 'other ' || n % 50 END
  FROM generate_series(1, {STORED}) AS n,
       LATERAL (SELECT NOW() - interval '1 day' * (n <= 9500)::int) AS stored(at)"""
ROWS_READ = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'memories'"


async def test_what_hooks_ask_does_not_read_the_whole_store(store):
    """From its sixth run on, Postgres may give a statement one plan for all arguments."""
    began = datetime.now(UTC) - timedelta(hours=1)
    await store.db.rows(NOTES)
    [new] = await store.memories.add([NewMemory("Fire slowly", began, project="kiln", session_id="s")])
    await store.db.rows("ANALYZE hippo.memories")
    async with store.db.transaction():
        for _ in range(12):
            before = await store.db.value(ROWS_READ)
            assert await store.past.stored_since("s", "kiln", began) == [new]
            assert await store.memories.noted_in(EVERYWHERE, "s", 0, 100) == [new]
            assert await store.memories.usual(KILN, [], 20) == []
            assert await store.memories.speaking_of(KILN, ["12-16"], 20) == []
            assert await store.memories.made_between(KILN, began - 9 * DAY, began - 8 * DAY, 20) == []
            assert await store.memories.tagged(KILN, "glaze", 20) == []
            assert (await store.memories.rules(KILN, 20)).items == []
            assert await store.db.value(ROWS_READ) - before < STORED / 10


async def test_the_notes_in_doubt_are_found_without_reading_the_whole_store(store):
    await store.db.rows(NOTES)
    await store.db.rows("UPDATE hippo.memories SET until = '2020-01-01' WHERE text = 'Fact 7'")
    await store.db.rows("ANALYZE hippo.memories")
    async with store.db.transaction():
        for _ in range(12):
            before = await store.db.value(ROWS_READ)
            [lapsed] = await store.followed.in_doubt(KILN, datetime.now(UTC).date())
            assert lapsed.text == "Fact 7"
            assert await store.db.value(ROWS_READ) - before < STORED / 10
