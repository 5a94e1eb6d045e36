import pytest

from hippo.store import Store
from hippo.store.database import Database
from hippo.store.migrate import migrate
from hippo.store.records import EVERYWHERE, NewMemory
from tests.rig.databases import sql

SAME = [
    ("Встреча в Москве", "москве"),
    ("ΟΔΟΣ Ερμού", "οδος ερμου"),
    ("Zoë’s CAFÉ", '"zoe\'s cafe"'),
    ("The tram in Zürich", '"tram, zurich?'),
    ("STRAẞE İstanbul", "straße istanbul"),
    ("a[1] is 100%\nof c:\\temp^", '"A[1] is 100% of C:\\temp^"'),
]


@pytest.fixture
async def store_in_locale_c(databases):
    sql(databases.server_url, "CREATE DATABASE plain ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0")
    await migrate(databases.url_of("plain"))
    db = await Database.open(databases.url_of("plain"))
    yield Store(db)
    await db.close()


async def test_letter_case_and_accents_are_folded_whatever_the_locale(store_in_locale_c):
    store = store_in_locale_c
    await store.memories.add([NewMemory(text, tags=["Работа"]) for text, _ in SAME])
    for text, query in SAME:
        assert [it.text for it in await store.memories.holding(EVERYWHERE, query, 9)] == [text]
    assert await store.memories.holding(EVERYWHERE, "a.1.", 9) == []
    assert len(await store.memories.tagged(EVERYWHERE, "работа", 9)) == len(SAME)
    assert await store.memories.tagged(EVERYWHERE, "работ", 9) == []
    assert len(await store.purges.holders(["встреча в москве"])) == 1
