import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks.rig import PROJECT, Daemon, context_of, marks_in
from tests.conftest import PATIENT

# Proposes every memory whose text holds a word of the utterance, so that these tests do not depend on recall.
ECHO = """
from hippo.loop import Prompt, Proposal, Stop, listener

@listener(Prompt, Stop)
async def echo(event, mind):
    found = await mind.store.memories.page(mind.scope, "live", event.text, limit=20, offset=0)
    for memory in found.items:
        yield Proposal(memory.key, memory.text, "it holds the words", memory=memory)
"""


@pytest.fixture(scope="module")
def daemons(databases, tmp_path_factory):
    """Two daemons on one database."""
    url = databases.new()
    pair = [
        Daemon(tmp_path_factory.mktemp("arbiter"), url, PATIENT + toml) for toml in ("", "announce = true")
    ]
    for daemon in pair:
        (daemon.home / "listeners").mkdir()
        (daemon.home / "listeners" / "echo.py").write_text(ECHO)
    example = re.search(r"```python\n(.*?)```", Path("docs/listeners.md").read_text(), re.DOTALL)[1]
    (pair[0].home / "listeners" / "freeze.py").write_text(example)
    with pair[0], pair[1]:
        yield pair


@pytest.fixture
def hippo(daemons):
    for daemon in daemons:
        daemon.only("echo", "scribe")
    return daemons[0]


@pytest.fixture
def word(request):
    """A word, and a session's name, that no other test uses."""
    return re.sub(r"\W", "_", request.node.name)[-40:]


def outcomes(hippo, session):
    return [(it["outcome"], it["reason"]) for it in hippo.get(f"/api/sessions/{session}/trace")["items"]]


def test_a_memory_is_said_once_per_session_and_the_trace_says_why(hippo, word):
    memory = hippo.remember(word)
    assert [marks_in(hippo.prompt(word, word)) for _ in range(2)] == [[memory], []]
    assert marks_in(hippo.prompt(word)) == [memory]
    assert ("dropped", "already said in this session (it holds the words)") in outcomes(hippo, word)


def test_concurrent_hooks_on_two_daemons_say_it_once(hippo, daemons, word):
    memory = hippo.remember(word)
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda number: daemons[number % 2].prompt(word, word), range(32))
    assert marks_in("".join(answers)) == [memory]


def test_a_restart_and_a_resume_repeat_nothing(hippo, word):
    hippo.remember(word)
    assert hippo.prompt(word, word)
    hippo.hook("SessionEnd", word, reason="other")
    hippo.stop()
    hippo.start().hook("SessionStart", word, source="resume")
    assert hippo.prompt(word, word) == ""


@pytest.mark.parametrize("source", ["compact", "clear"])
def test_a_wiped_context_may_hear_it_again(hippo, word, source):
    memory = hippo.remember(word)
    hippo.prompt(word, word)
    hippo.hook("SessionStart", word, source=source)
    assert marks_in(hippo.prompt(word, word)) == [memory]


@pytest.mark.parametrize(("padding", "batches"), [(0, [3, 2, 0]), (550, [2, 2, 1]), (5000, [1, 1, 1])])
def test_what_is_cut_for_room_is_not_marked_as_said(hippo, word, padding, batches):
    for number in range(5):
        hippo.remember(f"{word} {number} {'x' * padding}")
    answers = [hippo.prompt(word, word) for _ in batches]
    assert [len(marks_in(answer)) for answer in answers] == batches
    assert max(map(len, answers)) <= 1500


def test_the_newer_memory_comes_first_and_both_are_dated_in_the_users_zone(hippo, word):
    new = hippo.remember(f"{word} new", created_at="2026-03-01T23:00:00Z")
    old = hippo.remember(f"{word} old", created_at="2025-01-01T00:00:00Z")
    said = hippo.prompt(word, headers={"X-Hippo-Timezone": "Asia/Tokyo"})
    assert re.findall(r"\[m(\d+)\] (\S+):", said) == [(str(new), "2026-03-02"), (str(old), "2025-01-01")]


def test_what_is_found_at_stop_waits_for_the_next_prompt_unless_forgotten(hippo, word):
    kept, forgotten = hippo.remember(f"{word} one"), hippo.remember(f"{word} two")
    assert hippo.reply(word, word) == ""
    hippo.call("DELETE", f"/api/memories/{forgotten}")
    assert marks_in(hippo.prompt("no such words", word)) == [kept]
    assert hippo.prompt("no such words", word) == ""


def test_a_note_is_not_echoed_in_the_session_that_made_it(hippo, word):
    hippo.prompt(f"Note to self: {word}", word)
    assert hippo.prompt(word, word) == ""
    assert word in hippo.prompt(word)


def test_one_projects_memories_never_surface_in_another(hippo, word):
    hippo.remember(word, project=PROJECT)
    assert hippo.prompt(word, project="/another") == ""
    assert hippo.prompt(word, project=PROJECT)


def test_a_reply_that_was_lost_no_longer_counts_as_said(hippo, word):
    memory = hippo.remember(word)
    hippo.prompt(word, word, headers={"X-Hippo-Hook": "lost"})
    assert hippo.prompt("", word, headers={"X-Hippo-Hook": "lost", "X-Hippo-Replay": "1"}) == ""
    assert marks_in(hippo.prompt(word, word)) == [memory]


def test_a_hook_sent_twice_acts_once_and_gives_its_receipt_again(hippo, word):
    def send():
        return hippo.hook(
            "UserPromptSubmit", word, prompt=f"Note to self: {word}", headers={"X-Hippo-Hook": "1"}
        )

    assert send() == send() != {}
    assert len(marks_in(hippo.prompt(word))) == 1


def test_the_user_can_ask_to_see_what_surfaces(hippo, daemons, word):
    memory = hippo.remember(word)
    assert "systemMessage" not in hippo.hook("UserPromptSubmit", prompt=word)
    answer = daemons[1].hook("UserPromptSubmit", prompt=word)
    assert context_of(answer)
    assert answer["systemMessage"].startswith(f"Hippo brought to mind: m{memory} ")


def test_a_dry_run_changes_nothing(hippo, word):
    memory = hippo.remember(word)
    before = hippo.get("/api/sessions")["total"], hippo.get("/api/memories")["total"]
    assert marks_in(hippo.call("POST", "/api/why", {"text": word, "session_id": word})["context"]) == [memory]
    verdicts = hippo.call("POST", "/api/why", {"text": "Note to self: no"})["items"]
    assert any(verdict["reason"].startswith("Would note: no") for verdict in verdicts)
    assert (hippo.get("/api/sessions")["total"], hippo.get("/api/memories")["total"]) == before
    assert marks_in(hippo.prompt(word, word)) == [memory]


def test_the_docs_listener_shares_once_per_session_with_the_built_ins(hippo):
    hippo.only("freeze", "dispatcher")
    memory = hippo.remember("No deploys during the December release freeze.")
    assert marks_in(hippo.prompt("Let's deploy", "first")) == [memory]
    assert hippo.prompt("Deploy it!", "first") == ""
    question = "Hey Memno, what do we know about the release freeze?"
    assert memory in marks_in(hippo.prompt(question, "second"))
    assert memory not in marks_in(hippo.prompt(question, "first"))


@pytest.mark.parametrize(
    "fields",
    [
        {"event": "Notification"},
        {"event": "UserPromptSubmit", "prompt": "<task-notification>\nRemind me to x"},
    ],
)
def test_unknown_events_and_machine_messages_are_silence(hippo, fields):
    assert hippo.hook(**fields) == {}
