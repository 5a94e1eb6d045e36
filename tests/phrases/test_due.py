from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hippo.phrases.due import UnclearDateError, due_in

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
        "check why job 2 may fail",
    ],
)
def test_other_numbers_and_words_are_no_time(said):
    assert due_in(said, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("said", "cause"), [("pay on 01/02/2027", "day first"), ("pay on Feb 30", "not a date")]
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
]


@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join))
def test_a_due_time_with_no_year_is_never_in_the_past(said):
    try:
        due = due_in(said, WEDNESDAY)
    except UnclearDateError:
        due = None
    assert due is None or due >= WEDNESDAY
