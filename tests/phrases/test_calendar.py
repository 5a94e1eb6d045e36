from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from hippo.errors import InvalidError
from hippo.phrases.calendar import UnclearDateError, days_in, months_in
from hippo.phrases.timestamps import moment_of
from tests.rig.times import due_in

FRIDAY = date(2026, 1, 9)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("December 16", (None, 12, 16)),
        ("what about dec. 16th?", (None, 12, 16)),
        ("16 Dec", (None, 12, 16)),
        ("the 16th of December, 2025", (2025, 12, 16)),
        ("DECEMBER 16, 2025.", (2025, 12, 16)),
        ("on 2025-12-16", (2025, 12, 16)),
        ("16.12.2025", (2025, 12, 16)),
        ("12/16/2025", (2025, 12, 16)),
        ("16-Dec-2025", (2025, 12, 16)),
        ("December 16 at 10:30", (None, 12, 16)),
        ("on may 5 we met", (None, 5, 5)),
        ("February 29", (None, 2, 29)),
        ("last Tuesday", (2026, 1, 6)),
        ("last friday", (2026, 1, 2)),
        ("the day before yesterday", (2026, 1, 7)),
        ("two weeks ago", (2025, 12, 26)),
    ],
)
def test_a_day_is_read_however_it_is_written(text, day):
    assert [(it.year, it.month, it.day) for it in days_in(text, FRIDAY)] == [day]


@pytest.mark.parametrize(
    "text",
    [
        "upgrade to 1.12.16",
        "pin 2025.12.16",
        "API version 2025-12-16",
        "backup-2025-12-16.tar",
        "2025-12-16T10:22:01Z started",
        "2025-12-16 10:22:01 INFO started",
        "Dec 16 10:22:01 host sshd[1]: ok",
        "16 Dec 2025 10:22:01 GMT",
        "[16/Dec/2025:10:22:01 +0000]",
        "step 3 may fail",
        "February 30",
        "December 2025",
        "16 decimal places",
    ],
)
def test_versions_timestamps_and_lookalikes_are_not_days(text):
    assert days_in(text, FRIDAY) == []


def test_a_month_is_read_with_its_year_if_it_has_one():
    assert months_in("in March, or late May 2024? We may march on.") == [(3, None), (5, 2024)]


@pytest.mark.parametrize(
    "written", ["2 Feb 2027", "Feb. 2nd, 2027", "2-Feb-2027", "2027/2/2", "02-02-2027", "2.2.2027"]
)
def test_recall_reminders_and_imports_read_a_date_alike(written):
    [day] = days_in(written, FRIDAY)
    due = due_in(f"pay on {written}", datetime(2026, 1, 9, tzinfo=UTC))
    assert (
        date(day.year, day.month, day.day) == due.date() == moment_of(written, UTC).date() == date(2027, 2, 2)
    )


def test_a_date_with_dots_has_its_day_first_and_one_with_slashes_is_in_doubt():
    assert [it.month for it in days_in("1.2.2027", FRIDAY)] == [2]
    assert (
        due_in("pay on 1.2.2027", datetime(2026, 1, 9, tzinfo=UTC)).month
        == moment_of("1.2.2027", UTC).month
        == 2
    )
    assert [it.month for it in days_in("1/2/2027", FRIDAY)] == [1, 2]


@pytest.mark.parametrize(
    ("name", "own", "hour"),
    [
        ("CET", "UTC", 10),
        ("PST", "UTC", 19),
        ("GMT", "Europe/London", 12),
        ("UTC+2", "UTC", 10),
        ("AEST", "UTC", 2),
        ("CST", "America/Chicago", 17),
        ("CST", "Asia/Shanghai", 4),
        ("MST", "America/Phoenix", 19),
    ],
)
def test_a_zone_means_the_same_spoken_or_imported(name, own, hour):
    written, december = f"1 July 2027 12:00 {name}", datetime(2026, 12, 1, tzinfo=ZoneInfo(own))
    meant = datetime(2027, 7, 1, hour, tzinfo=UTC)
    assert due_in(f"call on 1 July at 12:00 {name}", december) == moment_of(written, ZoneInfo(own)) == meant


@pytest.mark.parametrize("name", ["CST", "IST", "AST"])
def test_a_zone_that_several_regions_use_is_refused_spoken_or_imported(name):
    with pytest.raises(UnclearDateError, match="which time zone"):
        due_in(f"call at 5pm {name}", datetime(2026, 12, 1, tzinfo=UTC))
    with pytest.raises(InvalidError, match="which time zone"):
        moment_of(f"1 July 2027 17:00 {name}", UTC)


def test_the_name_of_a_zone_settles_the_hour_that_comes_twice():
    assert [moment_of(f"2 Nov 2025 01:30 {name}", UTC).hour for name in ("PDT", "PST")] == [8, 9]
