import asyncio
from dataclasses import replace

from hippo.recall import Recall
from hippo.recall.engine import CUES_AT_ONCE
from hippo.recall.index import indexer, packed_vectors
from hippo.store.records import NewMemory

CAT = "Sparkle is Kylee's cat."
BACKUPS = "Postgres is dumped to cold storage every night at three."


async def found(recall, cue):
    return [match.memory.id for match in await recall.search(cue, 10)]


async def test_a_search_goes_by_meaning_and_finds_nothing_for_a_foreign_subject(recall, remember, cue):
    _, backups = await remember(CAT, BACKUPS)
    assert await found(recall, cue("the database backups")) == [backups]
    assert await found(recall, cue("Peruvian jazz")) == []
    assert await found(recall, cue("  ")) == []


async def test_the_index_follows_refreshes_however_they_overlap(store, recall, cue):
    [cat, backups] = [it.id for it in await store.memories.add([NewMemory(CAT), NewMemory(BACKUPS)])]
    await asyncio.gather(*(recall.refresh([cat, backups]) for _ in range(5)))
    assert recall.size == 2

    await store.db.rows("UPDATE hippo.memories SET text = 'Biscuit is a dog.' WHERE id = $1", cat)
    await store.memories.purge(backups)
    await recall.catch_up()
    assert recall.size == 1
    assert (await found(recall, cue("Sparkle")), await found(recall, cue("Biscuit"))) == ([], [cat])

    [late] = await store.memories.add([NewMemory(BACKUPS)])
    embedding = asyncio.create_task(recall.refresh([late.id]))
    await asyncio.sleep(0)
    await store.memories.purge(late.id)
    await asyncio.gather(recall.refresh([late.id]), embedding)
    assert recall.size == 1


async def test_a_restart_embeds_nothing_and_a_new_model_loses_nothing(store, files, remember, cue):
    [cat] = await remember(CAT)
    written = "SELECT model, xmin::text FROM hippo.vectors ORDER BY model"
    before = await store.db.rows(written)
    for name in (files.embedding_name, "z/another-model"):
        reopened = await Recall.open(store, replace(files, embedding_name=name))
        assert await found(reopened, cue("Sparkle")) == [cat]
        await reopened.close()
    after = await store.db.rows(written)
    assert after[:1] == before and after[1]["model"] == "z/another-model"


async def test_under_overload_unasked_recall_is_shed_and_a_search_is_not(recall, remember, cue):
    [cat] = await remember(CAT)
    crowd = [recall.associate(cue("The cat knocked it over.")) for _ in range(CUES_AT_ONCE)]
    hurried = cue("Sparkle the cat", seconds=0)
    *served, shed, searched = await asyncio.gather(
        *crowd, recall.associate(hurried), found(recall, hurried), return_exceptions=True
    )
    assert all(it.matches for it in served)
    assert isinstance(shed, TimeoutError)
    assert searched == [cat]
    assert (await recall.associate(hurried)).matches


async def test_vectors_of_the_last_format_serve_until_they_are_made_again(
    store, files, remember, cue, monkeypatch
):
    [cat] = await remember(CAT)
    await store.db.rows("UPDATE hippo.vectors SET vector = set_byte(vector, 0, 3)")
    monkeypatch.setattr(indexer, "AWAITED_BACKLOG", 0)
    reopened = await Recall.open(store, files)
    assert reopened.size == 1
    await reopened.refresh([cat])
    assert await found(reopened, cue("Sparkle")) == [cat]
    assert await store.db.value("SELECT get_byte(vector, 0) FROM hippo.vectors") == packed_vectors.FORMAT
    await reopened.close()


async def test_a_silence_says_how_many_memories_wait_to_be_indexed(store, recall, cue, monkeypatch):
    await store.memories.add([NewMemory(CAT), NewMemory(BACKUPS)])
    monkeypatch.setattr(indexer, "AWAITED_BACKLOG", 0)
    with monkeypatch.context() as busy:
        busy.setattr(indexer.Indexer, "_persist", lambda _: asyncio.sleep(0))
        await recall.catch_up()
    assert (await recall.associate(cue("Sparkle"))).doubt == "2 memories are waiting to be indexed"
