"""With every listener on."""

import pytest

from benchmarks.rig import context_of, marks_in

PRINTER = "the label printer in the lab drops jobs unless its firmware stays at 4.2."


def enter(hippo, name, body):
    hippo.call("PUT", f"/api/entries/{name}", {"body": body})


def test_a_files_ending_is_nothing_to_share(hippo):
    hooks = hippo.remember("Everything in billing/webhooks/ has to be idempotent.")
    hippo.remember("ledger/db.py holds the only writable connection.")
    assert marks_in(hippo.prompt("change the retry logic in billing/webhooks/stripe.py")) == [hooks]


def test_an_entry_is_found_by_its_body(hippo):
    enter(hippo, "lesson-shared-state", "A class is not to be a singleton. Pass it in instead.")
    assert "Pass it in" in hippo.prompt("make the SoundPlayer class a singleton")
    assert "Pass it in" in hippo.prompt("Hey Memno, what do we know about singletons?")
    assert "Pass it in" in hippo.cli("recall", "one global instance of a class").stdout
    enter(hippo, "lesson-shared-state", "Tulips go in before the frost.")
    assert hippo.prompt("make the SoundPlayer class a singleton") == ""


def test_a_vaults_everyday_titles_are_no_cue(hippo):
    enter(hippo, "README", "The layout of my sewing notes.")
    enter(hippo, "Buttons", "Sew them on last. See [[README]].")
    enter(hippo, "Value", "How light or dark a colour is.")
    enter(hippo, "Context", "An essay on quilts and their times.")
    prompts = [
        "update the README",
        "error: Value of type 'Order' has no member",
        "wrap it in a Context provider",
    ]
    assert [text for text in prompts if hippo.prompt(text)] == []
    hippo.reply("I would use React Context here.", "one")
    assert hippo.prompt("go on", "one") == ""


def test_a_newer_note_that_changes_an_older_one_comes_first(hippo):
    old = hippo.remember("The staging database is hosted on Heroku.", created_at="2025-06-01T12:00:00Z")
    new = hippo.remember("We moved staging to Neon.", created_at="2025-12-01T12:00:00Z")
    hippo.remember("We moved standup to ten.", created_at="2025-12-02T12:00:00Z")
    for text in ("where is the staging database hosted?", "Hey Memno, where is the database hosted?"):
        assert marks_in(hippo.prompt(text)) == [new, old]


@pytest.mark.parametrize(
    "change",
    [
        "We moved staging to Neon.",
        "Staging is on Neon now.",
        "Staging uses Neon instead of Heroku.",
        "Heroku is gone. We moved staging to Neon.",
        "On 2025-09-01 Dana finally moved staging to Neon.",
    ],
)
def test_a_change_is_found_among_other_notes_on_its_subject(hippo, change):
    old = hippo.remember("The staging database is hosted on Heroku.", created_at="2025-06-01T12:00:00Z")
    new = hippo.remember(change, created_at="2025-09-01T12:00:00Z")
    hippo.remember("Staging needs the VPN.")
    hippo.remember("We moved the staging logs to Loki.")
    assert marks_in(hippo.prompt("where is the staging database hosted?"))[:2] == [new, old]


def test_news_of_someone_does_not_come_with_every_note_on_them(hippo):
    old = hippo.remember("Priya plays the cello on Thursdays.", created_at="2025-06-01T12:00:00Z")
    for text in ("Priya hates coriander.", "Priya has a beagle.", "Priya is now a team lead."):
        hippo.remember(text)
    hippo.only("associator")
    assert marks_in(hippo.prompt("which day does Priya play the cello?")) == [old]


def test_a_rule_at_the_start_comes_with_the_note_that_changes_it(hippo):
    rule = hippo.remember("Always use npm for installs.", created_at="2025-06-01T12:00:00Z")
    change = hippo.remember("We switched from npm to pnpm.")
    hippo.remember("We moved standup to ten.")
    assert marks_in(context_of(hippo.hook("SessionStart", source="startup"))) == [rule, change]


def test_a_name_or_date_that_is_part_of_the_work_brings_nothing(hippo):
    for name in ("Mark", "Max", "April", "Ruby", "Order"):
        hippo.call("PUT", f"/api/entries/{name}", {"body": "A neighbour who keeps bees."})
    hippo.remember("The kiln cracked.", created_at="2025-12-16T12:00:00Z")
    prompts = [
        *("Mark as done", "Max retries should be 3", "ship it in April", "Ruby 3.2 is out"),
        "SELECT * FROM a ORDER BY b",
        *("can you set the default to 2025-12-16?", "why does 2025-12-16 not parse?", "rename to 2025-12-16"),
    ]
    assert [text for text in prompts if hippo.prompt(text)] == []
    assert all(hippo.prompt(text) for text in ("Max is back", "ask April", "what broke on 2025-12-16?"))


def test_a_diary_that_echoes_the_prompt_does_not_displace_the_note(hippo):
    note, prompt = hippo.remember(PRINTER), "install the update on that printer"
    for text in (prompt, "check that the update went in", "print a test label on it"):
        hippo.prompt(text, "one")
    hippo.hook("SessionEnd", "one", reason="other")
    hippo.call("POST", "/api/diaries", {"diary": f"I was asked to {prompt}."})
    assert marks_in(hippo.prompt(prompt)) == [note]


@pytest.mark.parametrize(
    ("note", "reply"),
    [
        ("Dana is Sam's ex.", "That's great, Sam!"),
        (
            "Redis evicts our sessions when it is full.",
            "Done. The queue is unchanged, and Redis was not involved.",
        ),
    ],
)
def test_what_claude_names_in_passing_brings_nothing(hippo, note, reply):
    hippo.remember(note)
    hippo.reply(reply, "one")
    assert hippo.prompt("ok thanks", "one") == ""


def test_an_entry_that_was_deleted_or_rewritten_while_held_is_not_said(hippo):
    for name in ("Sparkle", "Kylee"):
        enter(hippo, name, "Lives upstairs.")
    hippo.reply("Sparkle and Kylee did it.", "one")
    hippo.call("DELETE", "/api/entries/Sparkle")
    enter(hippo, "Kylee", "Has moved away.")
    assert hippo.prompt("go on", "one") == ""


def test_a_bare_prompt_takes_its_subject_from_the_conversation(hippo):
    note = hippo.remember("Rotating the webhook signing secret logs out every partner, so warn them first.")
    hippo.prompt("the audit flagged a few things, what should we do first?", "one")
    hippo.reply("I suggest rotating the webhook signing secret that the partners use.", "one")
    assert marks_in(hippo.prompt("do it", "one")) == [note]


def test_a_stated_cue_brings_a_note_that_shares_no_word_with_it(hippo):
    note = hippo.remember(
        "Old output hides faults. Clear the cache.", when={"cues": ["it compiles here but not in CI"]}
    )
    assert marks_in(hippo.prompt("compiles fine locally but not on CI")) == [note]
