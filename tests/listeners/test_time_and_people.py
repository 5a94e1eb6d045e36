"""Time, people and forgetting, with the clock and the zone set through the hook's headers."""

from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import pytest

from benchmarks.rig import PROJECT, context_of, marks_in


class Heard(NamedTuple):
    model: str
    user: str


class Life:
    """A user in one zone. Days are those of January 2027, whose 4th is a Monday."""

    def __init__(self, hippo, zone="America/New_York"):
        self.hippo, self.zone, self.branch = hippo, zone, "main"
        self.on(4)

    def on(self, day, hour=10, month=1, year=2027):
        self.now = datetime(year, month, day, hour, tzinfo=ZoneInfo(self.zone))
        self.session = self.now.isoformat()
        return self

    def hook(self, event, **fields):
        headers = {"X-Hippo-Time": str(self.now.timestamp()), "X-Hippo-Timezone": self.zone}
        headers["X-Hippo-Branch"] = self.branch
        answer = self.hippo.hook(event, self.session, headers=headers, **fields)
        return Heard(context_of(answer), answer.get("systemMessage", ""))

    def wake(self):
        return self.hook("SessionStart", source="startup")

    def say(self, text, **more):
        return self.hook("UserPromptSubmit", prompt=text, **more)

    def claude(self, text):
        return self.hook("Stop", last_assistant_message=text)

    def note(self, text):
        return marks_in(self.say(f"Note to self: {text}").user)[0]

    def ask(self, question, **more):
        return self.say(f"Hey Memno, {question}", **more).model

    def todos(self):
        return self.hippo.get("/api/todos", done=False)["items"]

    def dues(self):
        dues = (it["due"] and datetime.fromisoformat(it["due"]) for it in self.todos())
        return [it and f"{it.astimezone(ZoneInfo(self.zone)):%m-%d %H:%M}" for it in dues]

    def notes(self):
        return [it["text"] for it in self.hippo.get("/api/memories")["items"]]


@pytest.fixture
def life(hippo):
    return Life(hippo)


def test_memno_tells_what_happened_in_a_stretch_of_days_in_order(life):
    life.hippo.only("scribe", "dispatcher", "diarist")
    life.on(20, month=12, year=2026).note("A week has seven days")
    tuesday = life.on(5, 23).note("Billing moves to Stripe")
    life.on(7).claude("--- HIPPO DIARY ---\nRewired the kiln.\n--- END DIARY ---")
    [diary] = [it["id"] for it in life.hippo.get("/api/memories", q="kiln", episodes=True)["items"]]
    saturday = life.on(9).note("The fence is painted")
    monday = life.on(11, 9).note("The roof leaks")
    for question, answer in {
        "what did we do today?": [monday],
        "what did we do last week?": [tuesday, diary, saturday],
        "what did we do over the weekend?": [saturday],
        "what did we talk about on Tuesday?": [tuesday],
        "what did we decide about billing last week?": [tuesday],
    }.items():
        assert marks_in(life.on(11).ask(question)) == answer, question
    assert "nothing stored for Fri 08 Jan" in life.ask("what did we do on Friday?")


def test_what_is_coming_up_is_todos_and_dated_notes(life):
    life.note("The fair was on Jan 2, a week early")
    visit = life.note("Lee visits next Friday")
    life.say("Remind me on Wednesday to buy flour\nRemind me next month to buy yeast")
    answer = life.on(5).ask("what's coming up this week?")
    assert marks_in(answer) == [visit] and "yeast" not in answer
    assert answer.index("flour") < answer.index("(on Fri 08 Jan 2027) Lee")


@pytest.mark.parametrize(
    ("note", "days"),
    [
        ("my appointment is Jan 14 at 4pm", [13, 14]),
        ("Mum died on January 15, 2020", [15]),
        ("We fixed the login bug on January 15, 2020", []),
    ],
)
def test_a_dated_note_comes_to_mind_once_on_its_day(life, note, days):
    mark = life.note(note)
    for day in range(12, 17):
        given = life.on(day, 22).say("ok").model + life.say("go on").model
        assert marks_in(given) == [mark] * (day in days), day


def test_memno_says_nothing_is_stored_or_says_the_fact_again(life):
    life.note("My cat's name is Sparkle")
    assert "Sparkle" in life.on(5).ask("what's my cat's name?")
    assert "nothing stored" in life.ask("what's my dog's name?")
    assert "Sparkle" in life.ask("what's my cat's name?")


def test_memno_knows_the_user_everywhere_and_hints_at_another_project(life):
    life.say("Note to self (rule, everywhere): Answer briefly.\nNote to self (everywhere): I keep bees.")
    life.note("Sparkle is a grey tabby")
    answer = life.on(5).ask("what do you know about me?", project="/elsewhere")
    assert "Answer briefly" in answer and "bees" in answer
    answer = life.ask("who is Sparkle?", project="/elsewhere")
    assert "another project knows" in answer and "tabby" not in answer
    life.hippo.call("PATCH", "/api/projects", {"name": PROJECT, "off": True})
    assert "another project" not in life.ask("who is Sparkle?", project="/elsewhere")
    life.hippo.call("PATCH", "/api/projects", {"name": PROJECT, "off": False})


@pytest.mark.parametrize(
    ("said", "due"),
    [
        ("remind me tomorrow to call Tom at 6pm", "01-05 18:00"),
        ("remind me Tue at 3pm dentist", "01-05 15:00"),
        ("remind me about the dentist on Friday", "01-08 09:00"),
        ("remind me that Lee lands at 3 tomorrow", "01-05 15:00"),
        ("dont let me forget to pay rent on the 1st", "02-01 09:00"),
        ("kylee's birthday is the 16th dont let me forget", "01-16 09:00"),
        ("The car is due for its service. Don't let me forget!", None),
        ("Remind me to restore the dump from 2024-01-05", None),
        ("Remind me to make the build finish in 10 seconds", None),
    ],
)
def test_a_reminder_is_taken_as_people_say_it(life, said, due):
    assert life.say(said).user.startswith("Todo")
    assert life.dues() == [due]


def test_a_time_with_a_task_after_it_leaves_the_last_todo_where_it_is(life):
    life.say("Remind me tomorrow to call the vet")
    assert life.say("remind me Friday 2-3pm workshop").user.endswith("14:00: Friday 2-3pm workshop")
    assert "put off" in life.say("remind me Saturday at 5pm PST").user
    assert "put off" in life.say("remind me Sunday in the morning").user


def test_a_summer_reminder_set_in_winter_keeps_its_hour_and_a_shared_zone_name_has_one_rule(hippo):
    life = Life(hippo, "CET").on(20, month=12, year=2026)
    life.say("Remind me on July 1 at 9am to swim")
    assert life.todos()[0]["due"] == "2027-07-01T07:00:00Z"
    assert "unclear which time zone" in life.say("Remind me to call at 5pm CST").user
    assert "17:00" in Life(hippo, "America/Chicago").say("Remind me to call at 5pm CST").user


def test_a_reminder_recurs_whether_or_not_it_was_finished(life):
    life.say("Remind me every morning to stretch\nRemind me to put the bins out every Wednesday at 7pm")
    assert life.dues() == ["01-05 09:00", "01-06 19:00"]
    assert "stretch" in life.on(5).say("ok").model
    life.now = life.now.replace(day=6)
    assert "Wed 06 Jan 2027 09:00" in life.say("ok").model
    life.on(6, 20).say("bins are out, tick that off")
    life.claude(f"Hey Memno, todo {life.todos()[1]['id']} is done")
    life.say("snooze the stretch reminder for an hour")
    assert life.dues() == ["01-06 21:00", "01-07 09:00", "01-13 19:00"]
    life.say("stop reminding me about the bins")
    assert len(life.todos()) == 2


def test_an_overdue_todo_is_shown_to_both_once_and_finished_or_put_off_in_words(life):
    life.say("Remind me to call the vet tomorrow\nRemind me to renew the domain on Friday")
    start = life.on(6).wake()
    assert "overdue" in start.model and "call the vet" in start.user and "domain" not in start.user
    assert life.say("morning") == ("", "")
    assert "is done" in life.say("I called the vet, tick that off").user
    due = life.on(8).say("ok")
    assert "domain" in due.model and "domain" in due.user
    assert "put off" in life.say("remind me again on Monday").user
    assert life.dues() == ["01-11 09:00"]
    assert "is done" in life.claude(f"Hey Memno, todo {life.todos()[0]['id']} is done.").user


@pytest.mark.parametrize(
    "said",
    [
        "forget that",
        "no, forget that",
        "scratch that",
        "actually forget that please",
        "Hey Memno, forget that",
    ],
)
def test_the_ordinary_ways_of_saying_forget_that_work(life, said):
    life.note("The kiln is hot")
    assert life.say(said).user.startswith("Forgot")
    assert life.notes() == []


def test_undo_that_is_about_claudes_work_unless_the_user_made_the_note(life):
    life.say("rename the module")
    life.claude("Done.\nNote to self: The module is now called oven")
    assert life.say("undo that").user == ""
    life.note("The kiln is hot")
    assert life.say("undo that").user.startswith("Forgot")


@pytest.mark.parametrize(
    "said",
    [
        "Hey Memno, forget that",
        "Hey Memno, merge my notes",
        "todo 99 is done",
        "Hey Memno, correct m99: it is so now",
    ],
)
def test_a_request_that_cannot_be_carried_out_gets_a_receipt(life, said):
    assert life.say(said).user.startswith(("No", "Hippo could not"))


def test_forgetting_a_subject_lists_it_and_waits_for_a_yes(life):
    dana = life.note("Dana took the blue sofa")
    life.note("The Danann bakery is shut")
    life.claude("Alphapedia: Dana (my ex): Left in March.")
    listing = life.on(5).say("Hey Memno, forget everything about Dana")
    assert marks_in(listing.user) == [dana] and "entry Dana" in listing.user and "yes" in listing.user
    assert "sofa" not in listing.model and "March" not in listing.model
    life.say("no")
    life.say("yes")
    assert len(life.notes()) == 2
    life.say("Hey Memno, forget everything about my ex")
    life.claude("Shall I?")
    assert marks_in(life.say("yes").user) == [dana]
    assert life.notes() == ["The Danann bakery is shut"] and life.hippo.get("/api/entries")["total"] == 0
    life.say(f"Hey Memno, restore m{dana}")
    assert len(life.notes()) == 2


def test_what_claude_noted_and_the_user_took_back_is_in_no_briefing(life):
    for request in ("tidy the billing module first", "then rename the invoice table"):
        life.say(request)
    life.say("my sister is moving to Zanzibar next spring, by the way")
    life.claude("Note to self: The user's sister is moving to Zanzibar.")
    life.say("Actually, forget that")
    life.say("now write the missing billing tests")
    life.claude(
        "I wrote six billing tests, and all of them pass. The refund path is next, and has no test yet."
    )
    life.hook("SessionEnd", reason="other")
    briefing = life.on(5).wake().model
    assert "billing" in briefing and "Zanzibar" not in briefing


def test_a_spoken_correction_names_the_note_it_replaces_and_can_be_taken_back(life):
    old = life.note("Staging is on port 5433")
    life.on(5).say(f"Hey Memno, correct m{old}: Staging is on port 6543")
    assert life.notes() == ["Staging is on port 6543"]
    life.say("scratch that")
    assert life.notes() == ["Staging is on port 5433"]


def test_two_rules_that_only_look_alike_draw_no_remark(life):
    life.hippo.only("scribe", "curator")
    life.say("from now on keep lines under 88 chars")
    life.on(5).say("from now on keep commit subjects under 60 chars")
    assert life.say("ok") == ("", "")
    assert len(life.notes()) == 2


def test_claude_is_nudged_once_to_write_an_entry_which_then_answers_to_its_alias(life):
    nudges = []
    for day, note in enumerate(("hates the vet", "sleeps on the router", "turned nine", "caught a moth"), 4):
        life.on(day).note(f"Sparkle {note}")
        given = life.say(f"Note to self: Postgres setting {day} was raised").model + life.say("ok").model
        nudges.append(given.count("keeps coming up"))
    assert nudges == [0, 0, 1, 0]
    life.claude("Alphapedia: Sparkle (the cat): A grey tabby.")
    life.say("thanks")
    life.claude("Alphapedia: Sparkle: She is deaf.")
    assert "grey tabby.\n  She is deaf" in life.on(9).say("the cat is on my keyboard").model
    life.claude("Alphapedia: Sparkle: She is a dog.")
    life.say("no, scratch that")
    assert life.hippo.get("/api/entries")["items"][0]["body"] == "A grey tabby.\nShe is deaf."


@pytest.mark.parametrize(
    "told", ["Note to self: My name is Jeffery", "Alphapedia: Jeffery (the user): A potter."]
)
def test_the_users_own_name_is_no_cue(life, told):
    life.hippo.only("scribe", "namekeeper")
    life.say("Alphapedia: Jeffery: Likes oolong.")
    assert "oolong" in life.on(5).say("Jeffery says the build is slow").model
    life.say(told)
    assert life.on(6).say("Jeffery says the build is slow").model == ""


def test_a_subagents_note_is_kept_once(life):
    life.say("look into it")
    life.hook("SubagentStart", agent_id="a", agent_type="Explore")
    heard = life.hook(
        "SubagentStop",
        agent_id="a",
        agent_type="Explore",
        last_assistant_message="Note to self: The cache is cold",
    )
    assert heard.user.startswith("Noted")
    life.claude("Note to self: The cache is cold.")
    assert life.notes() == ["The cache is cold"]


def test_a_receipt_says_that_a_secret_was_redacted(life):
    for opening in ("Note to self:", "Remind me to", "Alphapedia: Site:"):
        assert "was redacted" in life.say(f"{opening} see https://app:hunter2@example.com/x").user


def test_a_fortnight_with_a_pet_an_ex_an_appointment_and_an_anniversary(life):
    facts = ("tabby", "vacuum", "sofa", "dentist", "Mum died", "flea")
    days = {
        4: ["Note to self: Sparkle hides from the vacuum", "Note to self: Dana, my ex, kept the sofa"],
        5: [
            "Note to self: my dentist appointment is next Tuesday at 4pm",
            "Note to self: Mum died on January 15, 2020",
        ],
        6: ["Remind me on Saturday to buy flea drops"],
        7: ["the cat is on my keyboard again", "Sparkle says hello"],
        8: ["Dana called last night", "Hey Memno, don't bring that up"],
        9: ["I got the flea drops, tick that off"],
        10: ["Dana called again", "we need a new sofa"],
        13: ["Hey Memno, what do we know about Dana?"],
        16: ["Hey Memno, what did we do last week?"],
    }
    expected = {
        7: ["tabby", "vacuum", "flea"],
        8: ["sofa", "flea"],
        9: ["flea"],
        11: ["dentist"],
        12: ["dentist"],
        13: ["sofa"],
        15: ["Mum died"],
        16: ["vacuum", "dentist", "Mum died", "flea"],
    }
    life.hippo.call("PATCH", "/api/listeners/diarist", {"enabled": False})
    for day in range(4, 18):
        given = life.on(day).wake().model
        for prompt in (*days.get(day, ()), "run the tests", "commit and push"):
            given += life.say(prompt).model
        given += life.claude("Alphapedia: Sparkle (the cat): A grey tabby." if day == 4 else "Done.").model
        assert [it for it in facts for _ in range(given.count(it))] == expected.get(day, []), (day, given)
