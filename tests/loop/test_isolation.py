import asyncio
import subprocess
import sys
import threading
from types import SimpleNamespace

import psutil
import pytest

from hippo.core import Core
from hippo.core.projects import ProjectBook
from hippo.core.writer import Writer
from hippo.loop import Prompt, listener, registry, running
from hippo.loop.isolation import on_own_thread
from hippo.loop.mind import Hook
from hippo.loop.session import Session
from hippo.settings import load_settings
from hippo.store.records import Scope
from tests.rig.waiting import eventually

GUESTS = """
import asyncio, sys, time
from hippo.loop import Prompt, Proposal, listener

@listener(Prompt)
async def raises(event, mind):
    yield Proposal("half", "a half-made thought")
    raise RuntimeError(event.text)

@listener(Prompt)
async def exits(event, mind):
    sys.exit(1)
    yield

@listener(Prompt)
async def yields_junk(event, mind):
    yield Proposal("key", "text", memory=12)

@listener(Prompt)
async def waits(event, mind):
    await asyncio.sleep(600)
    yield

@listener(Prompt)
async def blocks(event, mind):
    time.sleep(600)
    yield

@listener(Prompt)
async def spins(event, mind):
    while True:
        time.sleep(0)
    yield

@listener(Prompt)
async def blocks_in_a_transaction(event, mind):
    async with mind.store.db.transaction():
        await mind.store.episodes.lock()
        await mind.store.todos.add("half done", None)
        time.sleep(600)
    yield

@listener(Prompt, stores=True)
async def stores_badly(event, mind):
    raise TimeoutError
    yield

@listener(Prompt)
async def writes(event, mind):
    if event.text == "write":
        await mind.store.todos.add("written", None)
        yield Proposal("wrote", "it wrote")

@listener(Prompt)
async def counts(event, mind):
    mind.state = {"heard": mind.state.get("heard", 0) + 1}
    yield Proposal("count", f"heard {mind.state['heard']}", once=False)
"""


def test_a_listener_that_fails_in_any_way_loses_its_turn_and_nothing_more(new_daemon):
    hippo = new_daemon("deadline = 3")
    (hippo.home / "listeners").mkdir()
    (hippo.home / "listeners" / "guests.py").write_text(GUESTS)
    (hippo.home / "listeners" / "broken.py").write_text("def (")
    hippo.start()

    answer = hippo.hook("UserPromptSubmit", "s", prompt="Note to self: private words")
    assert "heard 1" in str(answer) and "Noted" in str(answer) and "half-made" not in str(answer)
    failed = {
        it["listener"] for it in hippo.get("/api/sessions/s/trace")["items"] if it["outcome"] == "failed"
    }
    assert failed == {
        "raises",
        "exits",
        "yields_junk",
        "waits",
        "blocks",
        "spins",
        "blocks_in_a_transaction",
        "stores_badly",
    }
    assert "stores_badly failed" in answer["systemMessage"]
    assert "stores_badly: it raised TimeoutError" in hippo.cli("doctor").stdout
    hippo.call("POST", "/api/diaries", {"diary": "The lock was let go."})
    assert hippo.get("/api/todos")["items"] == []
    assert "SyntaxError" in next(
        it["error"] for it in hippo.get("/api/listeners")["items"] if it["name"] == "broken"
    )
    assert "private words" not in (hippo.home / "logs" / "hippo.log").read_text()
    assert eventually(lambda: psutil.Process(hippo.process.pid).cpu_percent(0.3) < 5)

    hippo.only("counts", "writes")
    assert "heard 2" in hippo.prompt("again", "s")
    assert "a dry run" in str(hippo.call("POST", "/api/why", {"text": "write"})["items"])
    assert hippo.get("/api/todos")["total"] == 0
    assert "it wrote" in hippo.prompt("write")
    assert hippo.get("/api/todos")["total"] == 1


def guests_in(home, **files):
    (home / "listeners").mkdir()
    for name, code in files.items():
        (home / "listeners" / f"{name}.py").write_text(code)


def faults(home):
    statuses = registry.Registry(load_settings(home)).statuses()
    return {it.name: it.error for it in statuses if not it.enabled}


@pytest.mark.parametrize(
    "code", ["import time; time.sleep(600)", "while True: pass", "import re; re.match('(a+)+b', 'a' * 99)"]
)
def test_a_listener_that_never_finishes_loading_is_named_and_left_out(tmp_path, monkeypatch, code):
    monkeypatch.setattr(registry, "LOADING_SECONDS", 0.2)
    guests_in(tmp_path, slow=code)
    assert faults(tmp_path) == {"slow": "SystemExit: it did not load in 0.2 seconds"}


FREEZING = """
import re, time
from hippo.loop import Prompt, listener

@listener(Prompt)
async def naps(event, mind):
    time.sleep(0.5)
    yield

@listener(Prompt)
async def backtracks(event, mind):
    yield re.compile("(a+)+b").match("a" * 99)
"""
ONE_PROMPT = """
import asyncio, sys
from pathlib import Path
from unittest.mock import Mock
from hippo.loop import Prompt, registry, watchdog
from hippo.settings import load_settings

async def main():
    watchdog.FROZEN_SECONDS = 1
    prompt = Prompt(session_id="s", project=None, at=None, text="")
    guests = registry.Registry(load_settings(Path(sys.argv[1]))).hearing(prompt)[-2:]
    await asyncio.gather(*(anext(it.listen(prompt, Mock())) for it in guests))

asyncio.run(main())
"""


def test_a_listener_that_freezes_the_daemon_ends_it_and_alone_is_off_at_the_next_start(tmp_path):
    (home := tmp_path / "Zoë").mkdir()
    guests_in(home, freezing=FREEZING)
    ended = subprocess.run([sys.executable, "-c", ONE_PROMPT, home], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (1, b"")
    assert faults(home) == {"backtracks": registry.FROZE}
    assert list(faults(home)) == ["backtracks"]


async def turns_of(home, store, count, monkeypatch):
    monkeypatch.setattr(running, "STORING_SECONDS", 1)
    # It would outlive this test's event loop, and then end the test run.
    monkeypatch.setattr(registry.Watchdog, "start", lambda _, thread: thread.start())
    listeners = registry.Registry(load_settings(home))
    prompt = Prompt(session_id="s", project=None, at=None, text="")
    hook, guest = Hook("id", prompt, Scope(None), 0, Session({})), listeners.hearing(prompt)[-1]
    core = Core(Writer(store, None, ProjectBook(store, None)))
    turns = [await running.take_turn(guest, hook, core, listeners) for _ in range(count)]
    return [bool(turn.setback) for turn in turns], listeners.is_on(guest.name)


STORING = """
import asyncio
from hippo.loop import Prompt, listener

@listener(Prompt, stores=True)
async def slow(event, mind):
    yield await {}
"""


async def test_a_hook_is_sent_again_when_postgres_holds_a_storing_listener_up(tmp_path, store, monkeypatch):
    guests_in(tmp_path, slow=STORING.format("mind.store.db.rows('SELECT pg_sleep(5)')"))
    assert await turns_of(tmp_path, store, 2, monkeypatch) == ([True, True], True)


async def test_a_storing_listener_that_hangs_by_itself_twice_is_switched_off(tmp_path, store, monkeypatch):
    guests_in(tmp_path, slow=STORING.format("asyncio.sleep(5)"))
    assert await turns_of(tmp_path, store, 2, monkeypatch) == ([False, False], False)


def test_a_listener_that_outlives_the_event_loop_ends_quietly(monkeypatch):
    release, threads, crashes = threading.Event(), [], []
    monkeypatch.setattr(threading, "excepthook", crashes.append)

    @listener(Prompt)
    async def blocked(event, mind):
        yield release.wait()

    async def give_up_on_it():
        watchdog = SimpleNamespace(start=lambda thread: (threads.append(thread), thread.start()))
        mind = SimpleNamespace(core=None, store=None, recall=None)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(on_own_thread(blocked, watchdog).listen(None, mind)), 0.1)

    asyncio.run(give_up_on_it())
    release.set()
    threads[0].join()
    assert crashes == []
