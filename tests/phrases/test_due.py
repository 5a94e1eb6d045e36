from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hippo.phrases.calendar import UnclearDateError
from tests.rig.times import due_in

ZONE = ZoneInfo("Europe/Amsterdam")
WEDNESDAY = datetime(2026, 3, 25, 10, 30, tzinfo=ZONE)


@pytest.mark.parametrize(
    ("said", "due"),
    [
        ("stretch in 2 seconds", "03-25 10:30:02"),
        ("stretch in 20 minutes", "03-25 10:50:00"),
        ("stretch in half an hour", "03-25 11:00:00"),
        ("stretch in 96 hours", "03-29 11:30:00"),
        ("renew it in two weeks", "04-08 09:00:00"),
        ("call Ada tomorrow", "03-26 09:00:00"),
        ("call Ada Tomorrow at 3pm", "03-26 15:00:00"),
        ("call Ada tomorrow at 9", "03-26 09:00:00"),
        ("call Ada at 9:15 a.m. tomorrow", "03-26 09:15:00"),
        ("call Ada tomorrow evening", "03-26 18:00:00"),
        ("call Ada tonight at 8", "03-25 20:00:00"),
        ("call Ada at 5", "03-25 17:00:00"),
        ("call Ada at 08:00", "03-26 08:00:00"),
        ("call Ada at noon", "03-25 12:00:00"),
        ("call Ada on Friday at 14:30.", "03-27 14:30:00"),
        ("call Ada next Wednesday", "04-01 09:00:00"),
        ("call Ada on Friday next week", "04-03 09:00:00"),
        ("stretch in an hour and a half", "03-25 12:00:00"),
        ("stretch in 1 hour 15 minutes", "03-25 11:45:00"),
        ("stretch in 10m", "03-25 10:40:00"),
        ("call tomorrow at 3 about the lease", "03-26 15:00:00"),
        ("call tomorrow evening about the lease", "03-26 18:00:00"),
        ("sleep tonight at 12", "03-26 00:00:00"),
        ("sleep tonight at 1am", "03-26 01:00:00"),
        ("sleep tonight at midnight", "03-26 00:00:00"),
        ("call this Wednesday at 5pm", "03-25 17:00:00"),
        ("call on Fri", "03-27 09:00:00"),
        ("pay on 2 May", "05-02 09:00:00"),
        ("pay on December 16", "12-16 09:00:00"),
        ("pay by 16th of Dec at 4 pm", "12-16 16:00:00"),
        ("pay on 2026-12-16 14:00", "12-16 14:00:00"),
        ("pay on 2026-12-16T14:00", "12-16 14:00:00"),
        ("pay on 16/12/2026", "12-16 09:00:00"),
        ("pay on 12/16", "12-16 09:00:00"),
        ("pay on the 1st", "04-01 09:00:00"),
    ],
)
def test_a_time_that_was_said_is_the_due_time(said, due):
    assert due_in(said, WEDNESDAY).strftime("%Y-%m-%d %H:%M:%S") == f"2026-{due}"


@pytest.mark.parametrize(
    ("said", "due"),
    [
        ("fix the Monday report tomorrow", "26 Dec 09:00"),
        ("fix the Dec 30 report tomorrow", "26 Dec 09:00"),
        ("tomorrow fix the Monday night build", "26 Dec 09:00"),
        ("call tomorrow to prepare for Monday", "26 Dec 09:00"),
        ("ask on Monday about the outage today", "28 Dec 09:00"),
        ("check on Monday what broke today", "28 Dec 09:00"),
        ("call Monday, not tomorrow", "28 Dec 09:00"),
        ("tomorrow at 3 call Ada", "26 Dec 15:00"),
        ("ask Ada about the lease on Monday at 3", "28 Dec 15:00"),
        ("move the 3pm meeting tomorrow at 9am", "26 Dec 09:00"),
        ("move standup from 3pm to 4pm tomorrow at 9am", "26 Dec 09:00"),
        ("join the 8am meeting tomorrow", "26 Dec 08:00"),
        ("call mom at midnight tonight", "26 Dec 00:00"),
        ("submit by midnight today", "25 Dec 23:59"),
        ("submit by midnight on Monday", "28 Dec 23:59"),
        ("call tomorrow noon", "26 Dec 12:00"),
        ("check a week from Monday", "04 Jan 09:00"),
        ("check two weeks from tomorrow at 3pm", "09 Jan 15:00"),
        ("check 2 days before Jan 10", "08 Jan 09:00"),
        ("check 3 days from now", "28 Dec 09:00"),
        ("check 2 hours from now", "25 Dec 18:00"),
        ("check tomorrow at 3 if CI is green", "26 Dec 15:00"),
        ("call at 5 unless Ada has", "25 Dec 17:00"),
        ("check tomorrow evening after dinner", "26 Dec 18:00"),
        ("check tomorrow evening whether it ran", "26 Dec 18:00"),
        ("stretch at five pm tomorrow", "26 Dec 17:00"),
        ("stretch at five thirty", "25 Dec 17:30"),
        ("stretch tomorrow at half past ten", "26 Dec 10:30"),
        ("stretch at a quarter to 6", "25 Dec 17:45"),
        ("stretch in forty minutes", "25 Dec 16:40"),
        ("stretch in twenty-five minutes", "25 Dec 16:25"),
        ("stretch in two and a half hours", "25 Dec 18:30"),
        ("deploy at 5pm PST", "26 Dec 01:00"),
        ("deploy at 5 ET", "25 Dec 22:00"),
        ("deploy on July 1 at 5pm PST", "02 Jul 00:00"),
        ("deploy tomorrow at 14:00 (CET)", "26 Dec 13:00"),
        ("deploy tomorrow at 9am UTC+5:30", "26 Dec 03:30"),
        ("deploy at 5pm my time", "25 Dec 17:00"),
        ("use 12 pt tomorrow at 9", "26 Dec 09:00"),
    ],
)
def test_the_words_that_say_when_are_told_from_those_around_them(said, due):
    friday = datetime(2026, 12, 25, 16, tzinfo=UTC)
    assert due_in(said, friday).strftime("%d %b %H:%M") == due


@pytest.mark.parametrize(
    "said",
    [
        "fix the 5 failing tests",
        "upgrade to 3.12",
        "look at 3 of the logs",
        "ask whether we may merge",
        "read today's log",
        "check main.py:12:30",
        "rerun the job from last Friday",
        "cap it at 1.5",
        "cap it at 5 for now",
        "look at one",
        "divide it by two",
        "migrate them one by one",
        "look at 3 and 4",
        "keep 30 days from the log",
        "check why job 2 may fail",
    ],
)
def test_other_numbers_and_words_are_no_time(said):
    assert due_in(said, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ("pay on 01/02/2027", "day first"),
        ("pay on Feb 30", "not a date"),
        ("call at 5pm IST", "time zone “ist”"),
        ("call at 5pm Lagos time", "time zone “lagos time”"),
    ],
)
def test_an_unclear_date_names_the_cause(said, cause):
    with pytest.raises(UnclearDateError, match=cause):
        due_in(said, WEDNESDAY)


WORDS = [
    "in",
    "at",
    "on",
    "the",
    "9999",
    "0",
    "31",
    "12:60",
    "24",
    "years",
    "pm",
    "feb",
    "tomorrow",
    "13/13",
    "1st",
    "five",
    "forty",
    "quarter to",
    "weeks from",
    "midnight",
]


@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))
def test_a_due_time_with_no_year_is_never_in_the_past(said):
    try:
        due = due_in(said, WEDNESDAY)
    except UnclearDateError:
        due = None
    assert due is None or due >= WEDNESDAY
