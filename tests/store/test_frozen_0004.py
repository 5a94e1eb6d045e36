"""What the released parsers gave for these notes, recorded from the release that added migration 0004."""

from datetime import date

import pytest
from hippo.migrations.frozen_0004 import days_of, kind_of


@pytest.mark.parametrize(
    ("note", "kind", "days"),
    [
        ("my appointment is Jan 14 at 4pm", "fact", ["2027-01-14"]),
        ("Lee visits next Tuesday", "fact", ["2027-01-12"]),
        ("It ships a week from Monday", "fact", ["2027-01-11"]),
        ("Lee is here this Thursday", "fact", ["2027-01-07"]),
        ("The fair is Friday next week", "fact", ["2027-01-15"]),
        ("the plumber comes the day after tomorrow", "fact", ["2027-01-09"]),
        ("It lapses in twenty-one days", "fact", ["2027-01-28"]),
        ("Rent is due on the 3rd", "fact", ["2027-02-03"]),
        ("Mum died on January 15, 2020", "fact", ["--01-15"]),
        ("Ada's birthday is 3 March", "fact", ["2027-03-03", "--03-03"]),
        ("We fixed it on March 3", "fact", ["2026-03-03"]),
        ("The server died on 16-Dec-2025", "fact", ["2025-12-16"]),
        ("The fair is Dec 20", "fact", ["2026-12-20"]),
        ("Pay on 1.2.2027; or 2/13/2027", "fact", ["2027-02-01", "2027-02-13"]),
        ("Pay on 1/2/2027", "fact", []),
        ("Pay on Feb 30", "fact", []),
        ("Step 3 may fail", "fact", []),
        ("Pin the API version 2027-01-14", "fact", []),
        ("2027-01-14 03:12:45 ERROR worker died", "fact", []),
        ("Run `report --day 2027-01-14`", "fact", []),
        ("Never deploy on Friday", "rule", []),
        ("Use pnpm, not npm", "rule", []),
        ("Uploads must be small", "rule", []),
        ("Never mind the warning", "fact", []),
        ("The bug must be in the cache", "fact", []),
    ],
)
def test_migration_0004_reads_a_note_as_it_did_when_released(note, kind, days):
    assert (kind_of(note), days_of(note, date(2027, 1, 7))) == (kind, days)
