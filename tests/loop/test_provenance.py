"""State and trace name the records that they quote."""

import pytest

from benchmarks.rig import context_of, payload
from hippo.store import Store
from hippo.store.database import Database
from tests.rig.databases import sql


def rows(hippo):
    hippo.get("/api/sessions")  # waits for the trace to be written
    both = "SELECT it::text FROM hippo.trace AS it UNION SELECT it::text FROM hippo.session_state AS it"
    return {row for (row,) in sql(hippo.database_url, both)}


async def test_erasing_a_records_key_removes_every_row_that_quotes_it_and_no_other_sessions(hippo):
    hippo.only("scribe", "associator", "namekeeper", "dispatcher", "sentry", "waker")
    note = "Deploy to staging only after asking the zebrawood team."
    hippo.prompt("we have to ask the zebrawood team before we deploy to staging", "made")
    hippo.reply(f"Note to self (rule): {note}\nBefore: `make deploy`", "made")
    hippo.hook("SessionStart", "briefed", source="startup")
    hippo.reply("I will be asking the zebrawood team before the deploy to staging.", "briefed")
    hippo.hook("PreToolUse", "paused", tool_name="Bash", tool_input={"command": "make deploy"})
    hippo.reply("Hey Memno, what do we know about staging deploys?", "held", stop_hook_active=True)
    hippo.prompt("Note to self: Deploy to staging only after asking for a review.", "alike", project="/other")
    hippo.reply("I will deploy to staging only after asking for a review.", "alike", project="/other")
    [memory] = hippo.get("/api/memories", q="zebrawood")["items"]
    before = rows(hippo)
    assert sum("zebrawood" in row for row in before) >= 7

    db = await Database.open(hippo.database_url)
    counts = await Store(db).sessions.erase([f"memory:{memory['id']}"])
    await db.close()
    after = rows(hippo)
    assert [row for row in after if "zebrawood" in row] == []
    assert sum(counts) == len(before - after)
    assert [row for row in before - after if "alike" in row] == []


def test_prompts_on_other_matters_stay_in_the_trace_when_a_note_is_purged(hippo):
    note = hippo.remember("The staging database of zebrawood listens on port 5433.")
    prompts = [
        "which database driver does the mobile app use?",
        "port the parser to Rust",
        "is the staging area of git empty?",
        "write a test for the login form",
        "why does the server listen twice?",
    ]
    for prompt in prompts:
        assert "5433" not in hippo.prompt(prompt, "s")
    assert f"memory:{note}" in str(rows(hippo))
    hippo.call("DELETE", f"/api/memories/{note}", purge=True)
    assert [step["heard"] for step in hippo.get("/api/stories/s")["items"]] == prompts
    assert f"memory:{note}" not in str(rows(hippo))


def test_a_story_gives_what_was_read_at_the_start_until_a_purge(hippo):
    hippo.remember("Never push to main.", kind="rule")
    hippo.call("PUT", "/api/entries/Sparkle", {"body": "A tabby of zebrawood.", "pinned": True})
    read = context_of(hippo.hook("SessionStart", "s", source="startup"))
    assert "zebrawood" in read and [step["context"] for step in hippo.get("/api/stories/s")["items"]] == [
        read
    ]
    hippo.call("DELETE", "/api/entries/Sparkle", purge=True)
    assert "zebrawood" not in str(rows(hippo))


@pytest.mark.parametrize(
    "said",
    [
        "Note to self: {}\nBefore: `make`\n\nNote to self: Fire slowly.",
        "Note to self: Fire slowly.\n\nNote to self:\n{}\n\nThat is all for today.",
        "Notes to self:\n- {}\n- Fire slowly.",
    ],
)
def test_a_purged_note_that_waits_in_the_spool_does_not_return(hippo, said):
    text = "Ask the zebrawood team before a deploy."
    note = hippo.remember(text)
    hippo.shim(payload("UserPromptSubmit", "s", prompt=said.format(text)), HIPPO_TOKEN="wrong")
    assert hippo.call("DELETE", f"/api/memories/{note}", purge=True)["still_held_by"] == []
    assert not any("zebrawood" in file.read_text() for file in hippo.home.glob("spool/*"))
    hippo.shim(payload("UserPromptSubmit", "s", prompt="ok"))
    [kept] = hippo.get("/api/memories")["items"]
    assert (kept["text"].lstrip("- "), kept["when"]) == ("Fire slowly.", {})
