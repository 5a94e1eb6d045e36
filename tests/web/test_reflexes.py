"""The first screen, the story of a session, and trying what Hippo would do."""

import re

from playwright.sync_api import expect

from tests.rig.databases import sql
from tests.web.example import MEMORIES, NOTES, PROJECT, day, furnish


def test_the_first_screen_says_how_to_begin_and_then_what_hippo_did(tab, hippo):
    tab.shows("hippo learn")
    furnish(hippo, ages=())
    tab.visit("home")
    tab.shows("overdue since yesterday")
    tab.field("Done: Renew the sandbox certificate").check()
    tab.saved()
    assert hippo.get("/api/todos", done=True)["total"] == 1
    tab.follow("Hippo paused Claude before git push")
    expect(tab.page.get_by_role("heading", name="Add partial refunds to the order page")).to_be_visible()


def test_a_session_is_told_in_order_with_reasons_and_without_scores(tab, hippo):
    furnish(hippo, ages=())
    agent = {"session": "example-session", "project": PROJECT, "agent_id": "a1"}
    hippo.hook("SubagentStart", agent_type="Explore", **agent)
    hippo.hook("PostToolBatch", tool_calls=[{"tool_name": "Glob", "tool_input": {}}], **agent)
    hippo.prompt("In another project", project="/elsewhere")
    tab.visit("reflexes")
    expect(tab.field("Sessions").get_by_role("link")).to_have_count(1)
    told = ["began", "Add partial refunds", "2 tool steps: Read, Grep", "refunded alone", "Memno was asked"]
    told += ["Claude used Bash", "paused a command", "A subagent began", "The subagent used Glob"]
    expect(tab.page.locator(".step")).to_contain_text(told)
    expect(tab.page.get_by_role("article")).not_to_contain_text("score")
    tab.page.get_by_text("Claude used Bash").click()
    tab.shows("score")
    assert tab.serious_findings() == []


def test_a_long_session_is_read_on_to_the_step_that_a_link_names(tab, hippo):
    rows = """INSERT INTO hippo.trace (session_id, at, event, heard, milliseconds, verdicts)
              SELECT 'long', NOW(), 'prompt', 'Step ' || n, 1, '[]' FROM generate_series(1, 405) n
              RETURNING id"""
    [*_, (last,)] = sql(hippo.database_url, rows)
    tab.visit(f"reflexes/long?step={last}")
    expect(tab.page.get_by_text("Step 405")).to_be_in_viewport()
    assert tab.page.locator(".heard").all_text_contents() == [f"Step {n}" for n in range(1, 406)]


def try_it(tab, occasion, text):
    tab.field(occasion).check()
    tab.field("What to try").fill(text)
    tab.press("Try it")


def test_a_prompt_a_command_a_file_and_a_new_session_are_tried_without_a_trace(tab, hippo):
    hippo.call("POST", "/api/memories", [*NOTES, {"text": MEMORIES[0]}])
    tab.visit("reflexes")
    for occasion, text, note in (
        ("Prompt", "Hey Memno, what do we know about the staging database?", "reset every Monday"),
        ("Command", "git push origin main", "Never push to main"),
        ("File", "shop/billing/refunds.py", "whole cents"),
    ):
        try_it(tab, occasion, text)
        expect(tab.page.locator(".thought").first).to_contain_text(note)
    tab.field("New session").check()
    expect(tab.page.locator(".briefing")).to_contain_text("Never push to main")
    assert tab.serious_findings() == []
    assert hippo.get("/api/sessions")["total"] == 0


def test_a_silent_trial_gives_the_true_reason(new_tab, hippo):
    hippo.call("PUT", "/api/entries/House style", {"body": "Small commits.", "pinned": True})
    hippo.only("lookout")
    tab = new_tab().sign_in(view="reflexes")
    try_it(tab, "Prompt", "What is the house style?")
    for reason in ("only global memories", "House style is pinned", "associator would hear this, but it is"):
        tab.shows(reason)


def test_home_shows_what_is_new_and_counts_the_rest(tab, hippo):
    for age in range(1, 6):
        hippo.call("POST", "/api/todos", {"text": f"Overdue {age}", "due": day(age)})
    hippo.call("POST", "/api/todos", {"text": "Due today", "due": f"{day()}T23:59"})
    old = hippo.remember("Deploys are on Monday.", created_at=day(90))
    for number in range(5):
        hippo.remember(f"The shelf {number} holds glazes.")
    hippo.call("PUT", "/api/entries/Marta", {"body": "Keeps the books."})
    hippo.call("PATCH", f"/api/memories/{old}", {"text": "Deploys are on Tuesday."})
    tab.visit("home")
    expect(tab.field("Due")).to_contain_text(re.compile("1 more.*Due today"))
    expect(tab.field("Learnt lately")).to_contain_text(re.compile("2 more.*on Tuesday.*Marta"))


def test_a_note_is_tried_without_being_stored_and_a_briefing_can_be_read_again(tab, hippo):
    hippo.remember("Never fire on Sundays.", kind="rule")
    hippo.hook("SessionStart", "began", PROJECT, source="startup")
    hippo.prompt("Plan the week", "began", project=PROJECT)
    tab.visit("reflexes")
    tab.page.get_by_text("What Claude read").click()
    expect(tab.page.locator(".story .briefing")).to_contain_text("Never fire on Sundays.")
    try_it(tab, "Prompt", "Note to self: the kettle is red")
    expect(tab.field("Try it").locator(".thought")).to_contain_text("the kettle is red")
    expect(tab.field("Try it")).not_to_contain_text("would stay silent")
    assert hippo.get("/api/memories")["total"] == 1
