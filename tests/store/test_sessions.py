import asyncio
from datetime import UTC, datetime, timedelta

from hippo.store.records import EVERYWHERE
from hippo.store.sessions import Hearing


async def test_of_many_concurrent_claims_one_wins_each_key(store):
    won = await asyncio.gather(*(store.sessions.claim("s", ["a", "b"], None) for _ in range(20)))
    assert sorted(key for keys in won for key in keys) == ["a", "b"]


async def test_a_session_ages_out_only_when_all_of_it_is_idle(store):
    for session, days in (("idle", 31), ("busy", 1)):
        heard = Hearing(datetime.now(UTC) - timedelta(days), "Stop", None, "", 1, [])
        await store.sessions.save(session, {"old": 1}, [], heard)
    await store.db.rows("UPDATE hippo.session_state SET updated_at = NOW() - interval '40 days'")
    await store.sessions.age_out(timedelta(30))
    assert [await store.sessions.state(it) for it in ("idle", "busy")] == [{}, {"old": 1}]
    assert [story.id for story in (await store.stories.page(EVERYWHERE, limit=9, offset=0)).items] == ["busy"]


async def test_a_list_that_many_extend_at_once_keeps_each_item_once_up_to_its_limit(store):
    await asyncio.gather(*(store.sessions.extend("s", "met", [str(n), "same"], 20) for n in range(9)))
    assert sorted((await store.sessions.state("s"))["met"]) == [*"012345678", "same"]
    await store.sessions.extend("s", "met", ["a", "b"], 3)
    assert await store.sessions.state("s") == {"met": ["same", "a", "b"]}
