"""A turn that the user asks to keep off the record leaves none of its words behind."""

import pytest

from benchmarks.rig import PROJECT
from hippo.client import FROM_AN_AGENT
from tests.hook_shims.claude_code.test_shim import Laptop
from tests.rig.checkouts import Machine, repository, texts
from tests.rig.databases import sql

ASKED = "Off the record, don't save this anywhere: we are letting Priya go. Why does her deploy job crash?"
ANSWERED = "The cause was Priya's expired token, and I fixed it.\n\nNote to self: Priya is leaving."


def everything(hippo):
    hippo.get("/api/sessions")  # waits for the trace to be written
    tables = sql(hippo.database_url, "SELECT tablename FROM pg_tables WHERE schemaname = 'hippo'")
    every = " UNION ALL ".join(f"SELECT it::text FROM hippo.{name} AS it" for (name,) in tables)
    return str(sql(hippo.database_url, every)).lower()


def test_its_prompt_reply_subagents_and_summary_are_in_no_table(hippo):
    hippo.remember("The deploy job crashes when its token has expired.")
    answer = hippo.hook("UserPromptSubmit", "s", prompt=ASKED, prompt_id="1")
    assert "Off the record" in answer["systemMessage"]
    hippo.prompt("Priya's is the nightly one", "s", prompt_id="1")
    for event in ("SubagentStart", "SubagentStop"):
        hippo.hook(event, "s", agent_id="a", agent_type="Explore", last_assistant_message=ANSWERED)
    hippo.reply(ANSWERED, "s")
    assert "Noted" in hippo.hook("UserPromptSubmit", "s", prompt="Note to self: fire slowly")["systemMessage"]
    hippo.hook("PostCompact", "s", compact_summary=f"<summary>{ASKED}\n{ANSWERED}</summary>")
    hippo.hook("SessionEnd", "s", reason="other")
    assert "priya" not in everything(hippo)
    assert "fire slowly" in str(hippo.get("/api/sessions/s/trace"))


@pytest.mark.parametrize("away_from_the_start", [True, False])
def test_none_of_it_is_spooled_and_the_next_turn_is_kept_as_usual(hippo, tmp_path, away_from_the_start):
    laptop = Laptop(tmp_path, hippo)
    if away_from_the_start:
        laptop.unplug()
    assert "Off the record" in laptop.prompt(ASKED)["systemMessage"]
    laptop.unplug()
    laptop.send("Stop", last_assistant_message=ANSWERED)
    laptop.prompt("thanks, go on")
    laptop.send("Stop", last_assistant_message="Note to self: fire slowly")
    laptop.send("PostCompact", compact_summary=ANSWERED)
    assert "Priya" not in laptop.spooled()
    laptop.point_at(hippo.port)
    laptop.prompt("hello")
    assert "priya" not in everything(hippo) and "fire slowly" in everything(hippo)


@pytest.mark.parametrize("route", ["memories", "todos", "threads"])
def test_claude_can_store_nothing_by_a_tool_until_the_turn_is_over(hippo, route):
    def stores(project, headers=FROM_AN_AGENT):
        own = {"project": project} if route == "memories" else {}
        sent = {"json": {"text": "Priya is leaving", **own}, "params": {} if own else {"project": project}}
        return hippo.http.post(f"/api/{route}", headers=headers, **sent).is_success

    hippo.prompt(ASKED, "s")
    assert not stores(PROJECT)
    assert stores("/elsewhere") and stores(PROJECT, headers={})
    hippo.reply("Done.", "s")
    assert stores(PROJECT)


def test_the_trace_keeps_no_word_that_could_be_a_secret(hippo):
    hippo.prompt("login fails for admin / S3cr3t!pass99", "s")
    hippo.reply("The correct one is `vN7qLw2pZx9r`.", "s")
    trace = str(hippo.get("/api/sessions/s/trace"))
    assert "login fails" in trace and "S3cr3t" not in trace and "vN7qLw2pZx9r" not in trace


@pytest.mark.parametrize("is_away", [False, True])
def test_a_session_stays_off_the_record_until_the_user_ends_that(hippo, tmp_path, is_away):
    laptop = Laptop(tmp_path, hippo)
    if is_away:
        laptop.unplug()
    assert "back on the record" in laptop.prompt("This conversation is off the record.")["systemMessage"]
    for _ in ("as it is", "with the daemon back"):
        assert "Off the record" in laptop.prompt("Why does Priya's deploy job crash?")["systemMessage"]
        laptop.send("Stop", last_assistant_message=ANSWERED)
        laptop.point_at(hippo.port)
    laptop.prompt("We are back on the record.")
    laptop.prompt("Note to self: fire slowly")
    assert "priya" not in everything(hippo) and "fire slowly" in everything(hippo)


def test_a_turn_can_be_put_off_the_record_afterwards(hippo):
    hippo.prompt("Why does Priya's deploy job crash?", "s")
    hippo.reply("The cause was Priya's expired token, and I fixed it.", "s")
    assert "priya" in everything(hippo)
    answer = hippo.hook("UserPromptSubmit", "s", prompt="Sorry, that last message was off the record")
    assert "Off the record" in answer["systemMessage"]
    assert "priya" not in everything(hippo)


def test_a_memory_file_that_such_a_turn_writes_is_not_followed(hippo, tmp_path):
    machine, shop = Machine(hippo, tmp_path / "laptop"), repository(tmp_path / "shop")
    session = machine.session(shop)
    session.prompt(ASKED)
    session.write_memory("team.md", "Priya is leaving in January.")
    session.prompt("Thanks. Now the kiln.")
    session.write_memory("kiln.md", "The kiln is serviced in May.")
    session.end()
    assert texts(hippo) == ["The kiln is serviced in May."]
