from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from hippo.phrases.due import read_schedule
from hippo.phrases.occasions import days_of, spellings_of
from hippo.phrases.recurrence import around
from hippo.phrases.stretches import stretch_in

BERLIN = ZoneInfo("Europe/Berlin")
THURSDAY = datetime(2027, 1, 7, 10, 30, tzinfo=BERLIN)


@pytest.mark.parametrize(
    ("text", "when", "due", "repeat"),
    [
        ("call Tom at 6pm", "tomorrow", "01-08 18:00", None),
        ("call Tom on Monday", "at 6pm", "01-11 18:00", None),
        ("prepare the 3pm meeting", "tomorrow", "01-08 09:00", None),
        ("restore the dump from 2024-01-05", "", None, None),
        ("restore the dump from Jan 5 tomorrow", "", "01-08 09:00", None),
        ("make the build finish in 10 seconds", "", None, None),
        ("check the build in 10 minutes", "", "01-07 10:40", None),
        ("fix the job that runs every night", "", None, None),
        ("send the weekly report", "", None, None),
        ("stretch", "every morning", "01-08 09:00", "every day"),
        ("stretch at 8", "every evening", "01-07 20:00", "every day"),
        ("stretch every day at 8", "", "01-08 08:00", "every day"),
        ("bins out every Wednesday at 7pm", "", "01-13 19:00", "every Wednesday"),
        ("bins out", "every thursday at 7pm", "01-07 19:00", "every Thursday"),
        ("swim on mondays and fridays", "", "01-08 09:00", "every Monday and Friday"),
        ("stand up", "every weekday at 9:30", "01-08 09:30", "every weekday"),
        ("invoice every other Friday", "", "01-08 09:00", "every other Friday"),
        ("pay rent on the 1st of every month", "", "02-01 09:00", "every month on the 1st"),
        ("water the fern weekly", "", "01-14 09:00", "every week"),
        ("review", "every week on Monday", "01-11 09:00", "every week"),
        ("renew it every year on March 3", "", "03-03 09:00", "every year"),
        ("drink", "every 2 hours", "01-07 12:30", "every 2 hours"),
        ("patch on the first Monday of every month", "", "02-01 09:00", "every first Monday of the month"),
    ],
)
def test_a_reminder_is_scheduled_as_it_was_said(text, when, due, repeat):
    schedule = read_schedule(text, THURSDAY, when)
    found, often = schedule.due, schedule.repeat
    assert found or not schedule.unclear
    assert (found and f"{found:%m-%d %H:%M}", often) == (due, repeat)


def test_a_recurring_time_keeps_to_the_clock_and_to_the_end_of_the_month():
    due, now = datetime(2027, 1, 31, 9, tzinfo=BERLIN), datetime(2027, 3, 1, tzinfo=BERLIN)
    times = around("every month on the 31st", due, now)
    assert [it.isoformat() for it in times] == ["2027-02-28T09:00:00+01:00", "2027-03-31T09:00:00+02:00"]


@pytest.mark.parametrize(
    ("note", "days"),
    [
        ("my appointment is Jan 14 at 4pm", ["2027-01-14"]),
        ("Lee visits next Tuesday", ["2027-01-12"]),
        ("the plumber comes tomorrow", ["2027-01-08"]),
        ("Mum died on January 15, 2020", ["--01-15"]),
        ("Ada's birthday is 3 March", ["2027-03-03", "--03-03"]),
        ("We fixed the login bug on March 3", ["2026-03-03"]),
        ("The server died on January 15, 2020", ["2020-01-15"]),
        ("Pin the API version 2027-01-14", []),
        ("2027-01-14 03:12:45 ERROR worker died", []),
        ("The choir meets on the first Friday", []),
        ("Bins go out on Monday evenings", []),
        ("Never deploy on Friday", []),
        ("Run `report --day 2027-01-14`", []),
    ],
)
def test_a_notes_days_are_settled_when_it_is_written(note, days):
    assert days_of(note, THURSDAY.date()) == days


def test_a_leap_day_is_marked_on_the_28th_in_other_years():
    assert ["--02-29" in spellings_of(date(year, 2, 28)) for year in (2027, 2028)] == [True, False]


@pytest.mark.parametrize(
    ("question", "first", "last", "subject"),
    [
        ("what did we do today", "01-07", "01-07", ""),
        ("what did we do last week", "12-28", "01-03", ""),
        ("what did we do over the weekend", "01-02", "01-03", ""),
        ("what did we talk about on Tuesday", "01-05", "01-05", ""),
        ("what do I have on Tuesday", "01-12", "01-12", ""),
        ("what did we decide about billing last month", "12-01", "12-31", "billing"),
        ("what happened in the last three days", "01-04", "01-07", ""),
        ("what happened two weeks ago", "12-21", "12-27", ""),
        ("what have we done since Monday", "01-04", "01-07", ""),
        ("what happened between Dec 3 and Dec 9", "12-03", "12-09", ""),
        ("what happened in November", "11-01", "11-30", ""),
        ("what's coming up this week", "01-07", "01-10", ""),
        ("what's on this weekend", "01-09", "01-10", ""),
        ("anything coming up", "01-07", "01-21", ""),
    ],
)
def test_a_question_names_its_stretch_of_days(question, first, last, subject):
    found = stretch_in(question, THURSDAY.date())
    assert (f"{found.first:%m-%d}", f"{found.last:%m-%d}", found.subject) == (first, last, subject)


@pytest.mark.parametrize(
    "question", ["what is the Friday deploy rule", "what about the todo parser", "who is May"]
)
def test_a_question_may_name_no_time(question):
    assert stretch_in(question, THURSDAY.date()) is None
