from datetime import date

import pytest

from hippo.recall.dates import days_in, months_in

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
