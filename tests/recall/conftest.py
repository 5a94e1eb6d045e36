import time
from datetime import UTC, datetime

import pytest

from hippo.host.models import ensure_models
from hippo.recall import Cue, Recall
from hippo.settings import Settings
from hippo.store.records import NewMemory, Scope


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    return ensure_models(Settings(home=tmp_path_factory.mktemp("home")))


@pytest.fixture
async def recall(store, files):
    opened = await Recall.open(store, files)
    yield opened
    await opened.close()


@pytest.fixture
def remember(store, recall):
    async def add(*texts, **fields):
        ids = [memory.id for memory in await store.memories.add([NewMemory(it, **fields) for it in texts])]
        await recall.refresh(ids)
        return ids

    return add


@pytest.fixture
def cue():
    return lambda text, seconds=60: Cue(text, Scope("shop"), datetime.now(UTC), time.monotonic() + seconds)
