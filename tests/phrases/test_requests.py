from datetime import UTC, datetime

import pytest

from hippo.phrases.deeds import Note, Reminder, deeds_in
from hippo.phrases.due import names_a_task, read_schedule
from hippo.phrases.questions import asked_in
from hippo.phrases.requests import EntryLine, MemoryChange, TodoChange, Unclear, Undo, is_assent
from tests.rig.spool import contents

TODOS = {1: "call the vet tomorrow", 2: "renew the domain", 3: "call the bank"}
REQUESTS = [
    *(
        (it, Undo())
        for it in ("forget that", "no, forget that", "scratch that", "actually forget that please")
    ),
    ("Wait, scratch that, I was wrong", Undo()),
    ("Hey Memno, remind me Tue at 3pm to eat", Reminder("eat Tue at 3pm", "Tue at 3pm")),
    (
        "Remind me every Monday to Friday to eat",
        Reminder("eat every Monday to Friday", "every Monday to Friday"),
    ),
    ("Hey Memno, forget the force push rule", MemoryChange("withdraw", (), "force push rule", True)),
    ("i dont want to talk about my ex Morgan ever", MemoryChange("hush", (), "my ex Morgan")),
    ("Hey Memno, I no longer want the pnpm rule", MemoryChange("withdraw", (), "the pnpm rule", True)),
    ("don't ever bring up my divorce", MemoryChange("hush", (), "my divorce")),
    ("I'd rather not talk about Docker", MemoryChange("avoid", (), "Docker")),
    ("remind me half past 3 to eat", Reminder("eat half past 3", "half past 3")),
    ("remind me Freitag at 3 to eat", Reminder("eat Freitag at 3", "Freitag at 3")),
    ("can u remind me to eat", Reminder("eat")),
    ("next tuesday, remind me to book it", Reminder("book it next tuesday", "next tuesday")),
    ("every day at 4 remind me to eat", Reminder("eat every day at 4", "every day at 4")),
    ("reminder: pay on the 28th", Reminder("pay on the 28th")),
    ("set a reminder for dec 3rd, pay", Reminder("pay dec 3rd", "dec 3rd")),
    ("ok tick off the vet", TodoChange("finish", None, "the vet", True)),
    ("keep that note but stop bringing it up", MemoryChange("hush", is_plain=True)),
    ("undo that", Undo(is_loose=True)),
    ("Hey Memno, forget that", Undo(is_plain=True)),
    ("delete that last note, then fix the build", Undo(is_plain=True)),
    ("remind me about the dentist on Friday", Reminder("the dentist on Friday")),
    ("Hey Memno, remind me about the dentist on Friday", Reminder("the dentist on Friday")),
    ("remind me that Lee lands at 3 tomorrow", Reminder("Lee lands at 3 tomorrow")),
    ("dont let me forget to pay rent on the 1st", Reminder("pay rent on the 1st")),
    ("rent is due on the 1st, make sure I don't forget", Reminder("rent is due on the 1st")),
    ("can't forget: dentist tue 3pm", Reminder("dentist tue 3pm")),
    ("dentist tue 3pm, pls remind me", Reminder("dentist tue 3pm")),
    ("remind me twice a day to stretch", Reminder("stretch twice a day", "twice a day")),
    ("Remind me every morning to stretch", Reminder("stretch every morning", "every morning")),
    ("set a reminder for 5pm to call Ada", Reminder("call Ada 5pm", "5pm")),
    ("put buy milk on my todo list", Reminder("buy milk")),
    ("remind me when I get home to eat", Reminder("eat when I get home", "when I get home")),
    ("todo 2 is done", TodoChange("finish", 2, is_plain=True)),
    ("Hey Memno, mark todo 2 as done.", TodoChange("finish", 2, is_plain=True)),
    ("cancel reminder 2", TodoChange("drop", 2, is_plain=True)),
    ("snooze todo 2 for an hour", TodoChange("put_off", 2, when="in an hour", is_plain=True)),
    ("Hey Memno, move todo 2 to Friday", TodoChange("put_off", 2, when="to Friday", is_plain=True)),
    ("remind me again tomorrow", TodoChange("put_off", when="tomorrow", is_plain=True)),
    ("Hey Memno, forget everything about Dana", MemoryChange("sweep", (), "Dana", True)),
    ("forget everything about my ex", MemoryChange("sweep", (), "my ex", True)),
    ("Hey Memno, don't bring that up", MemoryChange("hush", is_plain=True)),
    ("please stop bringing up Dana", MemoryChange("hush", (), "Dana")),
    ("Hey Memno, you can bring m4 up again", MemoryChange("unhush", (4,), "", True)),
    ("Hey Memno, restore m4 and m5", MemoryChange("restore", (4, 5), "", True)),
    ("Hey Memno, make that global", MemoryChange("share", is_plain=True)),
    ("Hey Memno, correct m4: the port is 5434", Note("the port is 5434", replaces=4)),
    ("Note to self (replaces m4): the port is 5434", Note("the port is 5434", replaces=4)),
    ("Remember everywhere that I am vegan", Note("I am vegan", everywhere=True)),
    (
        "Alphapedia: Sparkle (the cat, Sparks): A tabby.",
        EntryLine("Sparkle", "A tabby.", ("the cat", "Sparks")),
    ),
    ("**Alphapedia (everywhere):** Ada is my sister", EntryLine("Ada", "Ada is my sister", (), True)),
    ("Hey Memno, merge the duplicates", Unclear()),
]


@pytest.mark.parametrize(("said", "deed"), REQUESTS)
def test_a_request_is_read_kept_through_an_outage_and_is_no_question(said, deed):
    assert list(deeds_in(said, by_user=True)) == [deed]
    assert contents({"prompt": said}).asks_to_store
    assert [it.subject for it in asked_in(said)] == []


@pytest.mark.parametrize(("said", "deed"), REQUESTS)
def test_claude_must_address_a_request_to_memno(said, deed):
    is_explicit = any(
        it in said
        for it in (
            "Memno",
            "Alphapedia",
            "Note to self",
            "Remind me every",
            "remind me to book",
            "can u",
            "twice",
            "3 to eat",
        )
    )
    assert list(deeds_in(said)) == [deed] * is_explicit


@pytest.mark.parametrize(
    "said",
    [
        "forget that approach, use a queue",
        "forget that, let's use Redis",
        "I always forget that",
        "remind me about the auth flow",
        "remind me of the plan we made on Monday",
        "remind me how we deploy on Friday",
        "remove the TODO in utils.py",
        "add a reminder banner to the page",
        "move the reminder email to a worker",
        "mark 3 as done",
        "reminder: this is a draft",
        "m1 should be the inverse of m2",
        "don't mention that in the PR",
        "don't bring up the server",
        "forget everything about the old design and start again",
        "the M1 is wrong, it needs arm64 wheels",
        "is todo 2 done?",
        'The button should say "tick that off"',
        "Note to self: todo 2 is done",
    ],
)
def test_a_near_miss_changes_nothing_that_is_stored(said):
    assert [it for it in deeds_in(said, by_user=True) if it != Note("todo 2 is done")] == []


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("I called the vet, tick that off", [1]),
        ("cross off renewing the domain", [2]),
        ("push the bank reminder to Friday", [3]),
        ("move call the vet to monday morning", [1]),
        ("stop reminding me about the vet", [1]),
        ("I called Bob, tick that off", []),
        ("mark the domain migration test as done", []),
        ("done, tick it off", None),
    ],
)
def test_a_todo_is_found_by_its_words(said, meant):
    [change] = deeds_in(said, by_user=True)
    assert change.meant(TODOS) == meant


@pytest.mark.parametrize(
    ("words", "is_new"),
    [
        ("tmrw 9 standup notes", True),
        ("friday 3 dentist", True),
        ("2 call the vet tomorrow", True),
        ("tomorrow at 9", False),
        ("tomorrow before the standup", False),
        ("in 2 hours if it fails", False),
    ],
)
def test_a_time_with_a_task_after_it_puts_no_other_todo_off(words, is_new):
    assert names_a_task(words, datetime(2026, 12, 31, 12, tzinfo=UTC)) == is_new


@pytest.mark.parametrize(
    ("days", "repeat"),
    [
        ("Mon through Wed at 7am", "every Monday and Tuesday and Wednesday"),
        ("mon/wed/fri 7am", "every Monday and Wednesday and Friday"),
        ("Mon through Wed", None),
    ],
)
def test_several_days_with_an_hour_are_a_timetable(days, repeat):
    assert read_schedule(f"run {days}", datetime(2026, 12, 31, 12, tzinfo=UTC)).repeat == repeat


def test_only_a_bare_yes_is_assent():
    assert all(map(is_assent, ["yes", "Yes, go ahead.", "Hey Memno, yes", "yep, forget them all"]))
    assert not any(map(is_assent, ["no", "yes but keep m4", "ok now fix the build", ""]))
