"""Every storing phrase is stored with a receipt, spooled and told, or refused and told."""

import json
import os
import random
import re
import resource
import socket
import subprocess
import threading
from collections import Counter
from contextlib import suppress

import pytest

from benchmarks.rig import payload
from hippo.host.home import shim_command
from tests.hook_shims.claude_code.test_shim import Laptop
from tests.rig.databases import sql
from tests.rig.waiting import eventually

SEEDS = range(int(os.environ.get("CONVERSATIONS", 6)))
STEPS = 10
REFUSING = """
CREATE SCHEMA faults;
CREATE TABLE faults.now (relation TEXT, code TEXT);
CREATE FUNCTION faults.no() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE found TEXT := (SELECT code FROM faults.now WHERE relation = TG_TABLE_NAME);
BEGIN
  IF found IS NOT NULL THEN RAISE 'refused' USING ERRCODE = found; END IF;
  RETURN NULL;
END $$;
"""
TRIGGER = "CREATE TRIGGER refuse BEFORE INSERT OR UPDATE OR DELETE ON hippo.{} EXECUTE FUNCTION faults.no();"
TABLES = ("memories", "todos", "entries", "trace")
NOT_PERMITTED, DISK_FULL, UNFORESEEN = "42501", "53100", "XX000"
THINGS = "kiln glaze wheel clay shelf sieve brush cone slip mould".split()  # noqa: SIM905


class World:
    """A laptop and a daemon, between which one fault at a time can be switched on."""

    def __init__(self, hippo, home, losing_port):
        self.hippo, self.laptop, self.losing_port = hippo, Laptop(home, hippo), losing_port

    def say(self, project, event, text, fault=None, *, is_disk_full=False):
        """What the user is shown."""
        self.laptop.point_at(self.losing_port if fault == "reply lost" else self.hippo.port)
        if fault == "away":
            self.laptop.unplug()
        if is_refusal := isinstance(fault, tuple):
            sql(self.hippo.database_url, "INSERT INTO faults.now VALUES (%s, %s)", *fault)
        words = {"prompt" if event == "UserPromptSubmit" else "last_assistant_message": text}
        with subprocess.Popen(
            shim_command(self.laptop.home), stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={}
        ) as shim:
            if is_disk_full:
                resource.prlimit(shim.pid, resource.RLIMIT_FSIZE, (0, 0))
            answer, _ = shim.communicate(payload(event, project, project, **words))
        assert shim.returncode == 0
        if is_refusal:
            sql(self.hippo.database_url, "DELETE FROM faults.now")
        return json.loads(answer or "{}").get("systemMessage", "")

    def recovered(self, project, event="UserPromptSubmit"):
        self.laptop.point_at(self.hippo.port)
        # Again, if a delivery that began during the fault still holds the lock.
        deliver = [*shim_command(self.laptop.home), "--deliver"]
        eventually(
            lambda: subprocess.run(deliver, env={}) and not list(self.laptop.home.glob("spool/*.hook"))
        )
        return self.say(project, event, "hello")

    def stored(self, project):
        kinds = ("memories", "todos", "entries")
        records = (it for kind in kinds for it in self.hippo.get(f"/api/{kind}", project=project)["items"])
        return Counter(it.get("text") or it["name"] for it in records)


@pytest.fixture
def world(hippo, tmp_path):
    if not hasattr(resource, "prlimit"):
        pytest.skip("a full disk is made with prlimit, which is Linux's")
    hippo.only("scribe")
    sql(hippo.database_url, REFUSING + "".join(map(TRIGGER.format, TABLES)))
    server = socket.create_server(("127.0.0.1", 0))

    def lose_replies():
        with suppress(OSError):
            while True:
                with (
                    server.accept()[0] as shim,
                    socket.create_connection(("127.0.0.1", hippo.port)) as daemon,
                ):
                    daemon.sendall(shim.recv(65536))
                    daemon.recv(65536)

    threading.Thread(target=lose_replies, daemon=True).start()
    with server:
        yield World(hippo, tmp_path, server.getsockname()[1])
        server.shutdown(socket.SHUT_RDWR)
    sql(hippo.database_url, "DROP SCHEMA faults CASCADE")


def conversation(chance):
    """Each step's event, its words, and whether they must store something."""
    for thing in chance.sample(THINGS, STEPS):
        paste = f'<pasted_content id="p">Note to self: sell the {thing}</pasted_content id="p">'
        yield chance.choice(
            [
                ("UserPromptSubmit", f"Note to self: the {thing} is cracked", True),
                ("UserPromptSubmit", f"remember that the {thing} is borrowed", True),
                ("UserPromptSubmit", f"Remind me to wash the {thing}", True),
                ("UserPromptSubmit", f"Alphapedia: {thing}: it came from Stoke", True),
                ("Stop", f"Done.\n\nNote to self: the {thing} needs a day to dry", True),
                *[("UserPromptSubmit", "Actually, forget that", False)] * 2,
                ("UserPromptSubmit", f"look at the {thing}", False),
                ("UserPromptSubmit", f"what is this? {paste}", False),
                ("UserPromptSubmit", "<task-notification>Note to self: done</task-notification>", False),
            ]
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_faults_change_nothing_that_is_stored_without_a_message(world, seed):
    chance, shown, has_lost_a_turn = random.Random(seed), [], False
    for event, text, stores in conversation(chance):
        field = "prompt" if event == "UserPromptSubmit" else "last_assistant_message"
        world.hippo.hook(event, "/calm", "/calm", **{field: text})
        refusal = chance.choice(TABLES), chance.choice([NOT_PERMITTED, DISK_FULL, UNFORESEEN])
        fault = chance.choice([None, "away", "away", "reply lost", refusal, refusal])
        is_disk_full = seed % 2 == 1 and chance.random() < 0.3
        # An ordinary prompt whose turn could be recorded nowhere brings the note before it within reach.
        has_lost_a_turn |= is_disk_full or (fault == refusal and refusal[0] == "trace")
        shown.append((text, world.say("/stormy", event, text, fault, is_disk_full=is_disk_full)))
        assert not stores or any(
            it in shown[-1][1] for it in ("Noted", "Todo", "New entry", "kept that", "NOT keep")
        ), shown
    shown.append(("", world.recovered("/stormy")))

    calm, stormy = world.stored("/calm"), world.stored("/stormy")
    assert has_lost_a_turn or stormy == calm, shown
    assert set(stormy.values()) <= {1}, shown
    refused = [text for text, message in shown if "NOT keep" in message]
    lines = [line for _, message in shown for line in message.split("\n")]
    for missing in calm - stormy:
        assert missing in str(refused) or any("Forgot" in it and missing in it for it in lines), shown
    for extra in stormy - calm:
        assert refused or any(extra in it for it in lines), shown


def test_a_note_that_postgres_will_not_take_is_spooled_and_told(world):
    for code in (NOT_PERMITTED, UNFORESEEN):
        assert "kept that" in world.say(
            f"/{code}", "UserPromptSubmit", "Note to self: one", ("memories", code)
        )
        assert "Noted" in world.recovered(f"/{code}")
        assert world.stored(f"/{code}") == {"one": 1}


@pytest.mark.parametrize("words", ["Note to self: wash the sieve", "Remind me to wash the sieve"])
def test_what_is_said_again_after_a_full_disk_is_stored_once(world, words):
    assert "NOT keep" in world.say("/p", "UserPromptSubmit", words, ("trace", DISK_FULL), is_disk_full=True)
    assert "wash the sieve" in world.say("/p", "UserPromptSubmit", words)
    assert world.stored("/p") == {"wash the sieve": 1}


@pytest.mark.parametrize(
    ("words", "receipt"),
    [("Actually, forget that", "Forgot the todo"), ("stop reminding me about the sieve", "wash the sieve")],
)
def test_a_change_that_was_made_though_the_disk_was_full_is_told_once(world, words, receipt):
    world.say("/p", "UserPromptSubmit", "Remind me to wash the sieve")
    assert "NOT keep" in world.say("/p", "UserPromptSubmit", words, ("trace", DISK_FULL), is_disk_full=True)
    shown = world.say("/p", "UserPromptSubmit", "hello")
    assert "carried out after all" in shown and receipt in shown
    assert world.say("/p", "UserPromptSubmit", "hello") == ""


def test_a_task_notification_is_no_turn_in_an_outage_either(world):
    notification = "<task-notification>done</task-notification>"
    for text in ("Note to self: one", notification, notification, "Actually, forget that"):
        world.say("/p", "UserPromptSubmit", text, "away")
    assert "Forgot" in world.recovered("/p")
    assert world.stored("/p") == {}


@pytest.mark.parametrize(
    ("made", "said"),
    [
        ("every Wednesday at 7pm", "Hey Memno, todo {} is done"),
        ("every Wednesday at 7pm", "snooze the bins reminder for two days\nNote to self: bins are green"),
        ("tomorrow", "I put the bins out, tick that off"),
        ("tomorrow", "stop reminding me about the bins"),
    ],
)
def test_a_todo_changes_once_though_its_hook_failed_half_way(world, made, said):
    ends = []
    for project, fault in (("/calm", None), ("/stormy", ("trace", UNFORESEEN))):
        world.say(project, "UserPromptSubmit", f"Remind me to put the bins out {made}")
        [todo] = world.hippo.get("/api/todos", project=project)["items"]
        shown = world.say(project, "UserPromptSubmit", said.format(todo["id"]), fault)
        shown += world.recovered(project)
        assert "put the bins out" in shown and "No todo" not in shown
        todos = world.hippo.get("/api/todos", project=project)["items"]
        ends.append((world.stored(project), [(it["done"], it["repeat"] and it["due"]) for it in todos]))
    assert ends[0] == ends[1]


@pytest.mark.parametrize("failing", [0, 1], ids=["the change", "its undoing"])
@pytest.mark.parametrize(
    "said",
    [
        "Note to self (replaces m{}): the kiln is blue",
        "Alphapedia: Bertha: she fires slowly",
        "Alphapedia: Otto: he fires slowly",
        "Remind me to wash the sieve",
    ],
)
def test_a_change_and_its_undoing_are_told_as_they_are_live(world, said, failing):
    ends = []
    for project, fault in (("/calm", None), ("/stormy", ("trace", UNFORESEEN))):
        kiln = world.hippo.remember("the kiln is red", project=project)
        world.hippo.call("PUT", "/api/entries/Bertha", {"body": "The small kiln."}, project=project)
        receipts = []
        for step, text in enumerate([said.format(kiln), "Actually, forget that"]):
            shown = world.say(project, "UserPromptSubmit", text, fault if step == failing else None)
            if fault and step == failing:
                shown = world.recovered(project, "Stop")
            receipts.append(re.sub(r"\d+", "N", shown))
        entries = [it["body"] for it in world.hippo.get("/api/entries", project=project)["items"]]
        assert (world.stored(project), entries) == ({"the kiln is red": 1, "Bertha": 1}, ["The small kiln."])
        ends.append(receipts)
    assert ends[0] == ends[1]


@pytest.mark.parametrize("first", ["UserPromptSubmit", "SessionEnd"], ids=["shown", "unseen"])
def test_a_receipt_that_a_full_disk_cannot_hold_is_shown_all_the_same(world, first):
    for text in ("Note to self: one", "Actually, forget that", "Actually, forget that"):
        assert "kept that" in world.say("/p", "UserPromptSubmit", text, "away")
    shown = [world.say("/p", it, "hello", is_disk_full=True) for it in (first, "UserPromptSubmit")]
    assert re.findall("Noted|Forgot|Nothing forgotten", str(shown)) == [
        "Noted",
        "Forgot",
        "Nothing forgotten",
    ]
