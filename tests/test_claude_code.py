"""The real client against a mock API: what the mock receives is what the model would see."""

import json
import re
from pathlib import Path


def test_a_note_made_in_one_session_reaches_the_model_in_the_next(hippo, claude):
    [request] = claude.say("Note to self: the staging database listens on port 5433, not 5432.")
    assert "Hey Memno" in request
    assert "Noted" in json.dumps(claude.events) and "Noted [m" not in request
    [request] = claude.say("connect to the staging database")
    assert "listens on port 5433" in request


def test_a_name_said_twenty_times_surfaces_once(hippo, claude):
    hippo.call("PUT", "/api/entries/Sparkle", {"body": "A grey tabby who steals bread."})
    for turn in range(10):
        requests = claude.say(f"Sparkle is on the desk ({turn})", "Say hello to Sparkle.", resume=turn > 0)
        assert len(requests) == 1
    assert requests[0].count("steals bread") == 1


def test_claudes_own_question_costs_exactly_one_more_call(hippo, claude):
    hippo.remember("The espresso machine needs descaling monthly.")
    hippo.remember("The bicycle's lock code is on the fridge.")
    ask = "Hey Memno, what do we know about the {}?".format
    first, second = claude.say("hello", ask("espresso machine"), ask("bicycle"))
    assert "descaling" not in first
    assert "descaling" in second


def test_no_other_stop_costs_a_call(hippo, claude):
    hippo.call("PUT", "/api/entries/Sparkle", {"body": "A grey tabby who steals bread."})
    assert len(claude.say("hello", "Sparkle says hi.\n\nNote to self: the user greets first.")) == 1
    assert hippo.get("/api/memories")["items"][0]["text"] == "the user greets first."
    assert "steals bread" in claude.say("go on", resume=True)[0]


def test_after_compaction_a_name_may_surface_again(hippo, claude):
    hippo.call("PUT", "/api/entries/Sparkle", {"body": "A grey tabby who steals bread."})
    claude.say("Where is Sparkle?")
    claude.say("/compact", "<summary>We talked.</summary>", resume=True)
    assert claude.say("And Sparkle?", resume=True)[0].count("steals bread") == 1


def test_notes_from_one_session_reach_the_model_at_the_start_at_an_error_and_at_an_edit(hippo, claude):
    claude.say(
        "what have you learnt?",
        "Note to self (rule): Never push to main.\n\n"
        'Note to self (fix): The socket outlives a crash. Delete it.\nWhen: seeing "address in use"\n\n'
        "Note to self: Prices here are in pence.\nWhen: editing `*/prices.txt`",
    )
    (claude.project / "shop").mkdir(exist_ok=True)
    prices = {"file_path": str(claude.project / "shop" / "prices.txt"), "old_string": "", "new_string": "5"}
    failing = {"name": "Bash", "input": {"command": "sh -c 'echo Address in use >&2; exit 1'"}}
    start, failed, edited = claude.say(
        "carry on", failing, {"name": "Edit", "input": prices}, flags=["--allowedTools", "Bash,Edit"]
    )
    assert "Never push to main" in start and "outlives a crash" not in start
    assert "outlives a crash" in failed and "in pence" not in failed
    assert "in pence" in edited


def test_the_readmes_example_works_as_shown(hippo, claude):
    readme = (Path(__file__).parents[1] / "README.md").read_text()
    note = re.search(r"^> (Note to self: .*)\n  Noted \[m1\]: (.*)", readme, re.MULTILINE)
    claude.say(note[1])
    assert note[2] in json.dumps(claude.events)
    assert note[2] in claude.say(re.search(r'Weeks later, "(.*?)"', readme)[1])[0]
