"""Days, as people write them. A version number or a log's timestamp is not one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
COUNTS = "a two three four five six seven eight nine ten".split()  # noqa: SIM905
YEARS_BACK = 100

_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|(?:{'|'.join(month[:3] for month in MONTHS)}|sept)\b\.?)"
_DAY = r"(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# Joined to something else it is part of a file's name, a version or a range. Seconds after it make it a
# timestamp.
_BEFORE = r"(?<![\w./:=@#\[-])"
_AFTER = r"(?![\w%]|[-./:]\w|,? {1,2}\d\d?:\d\d:\d\d)"
_WRITTEN = [
    re.compile(_BEFORE + form + _AFTER, re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_MONTH} {{1,2}}(?:the )?{_DAY}(?:,? {_YEAR})?+",
        rf"{_DAY}(?: of |\.? |-){_MONTH}(?:(?:,? |-){_YEAR})?+",
        rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?! \d\d:\d\d)",
        rf"(?P<month>\d\d?)/(?P<day>\d\d?)/{_YEAR}",
        rf"(?P<day>\d\d?)/(?P<month>\d\d?)/{_YEAR}",
        rf"(?P<day>\d\d)[.-](?P<month>\d\d)[.-]{_YEAR}",
    )
]
_RELATIVE = re.compile(
    rf"""\b(?:last\ (?P<weekday>{"|".join(WEEKDAYS)})
          |(?P<before>day\ before\ )?yesterday
          |(?P<count>\d\d?|{"|".join(COUNTS)})\ (?P<unit>day|week)s?\ ago)\b""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_VERSION_BEFORE = re.compile(r"(?:version|\bv|\bapi|nightly|\btag|\bbuild)\W{1,3}$", re.IGNORECASE)
_TIME_WORD_BEFORE = re.compile(
    r"\b(?:on|by|since|until|from|before|after|about|of|is|was|for) $", re.IGNORECASE
)
_WHOLE_MONTH = re.compile(
    rf"\b(?:in|of|during|early|mid|late|last)[ -](?P<month>{'|'.join(MONTHS)})\b(?:,? {_YEAR})?",
    re.IGNORECASE | re.ASCII,
)
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True, slots=True)
class Day:
    month: int
    day: int
    year: int | None
    written: str
    in_passing: bool = False
    """People say "yesterday" all the time without asking what happened then."""

    @property
    def sought_terms(self) -> list[str]:
        """The terms of a memory that mentions this day. No year, on either side, matches any year."""
        return [self._term("any")] if self.year is None else [self._term(self.year), self._term(None)]

    @property
    def held_terms(self) -> list[str]:
        return [self._term("any"), self._term(self.year)]

    def spans(self, zone: tzinfo | None, this_year: int) -> Iterator[tuple[float, float]]:
        """When it began and ended in that zone, for each year that it may mean."""
        for year in [self.year] if self.year else range(this_year - YEARS_BACK, this_year + 2):
            if _exists(year, self.month, self.day):
                start = datetime.combine(date(year, self.month, self.day), time(), zone)
                yield start.timestamp(), (start + timedelta(days=1)).timestamp()

    def _term(self, year: int | str | None) -> str:
        return f"@{year}-{self.month}-{self.day}"


def days_in(text: str, today: date) -> list[Day]:
    return [*_written_days(text), *(_relative_day(found, today) for found in _RELATIVE.finditer(text))]


def months_in(text: str) -> list[tuple[int, int | None]]:
    """Each month and its year, if any, from "in March" or "late May 2024"."""
    found = _WHOLE_MONTH.findall(text)
    return [(MONTHS.index(name.lower()) + 1, int(year) if year else None) for name, year in found]


def date_terms(text: str) -> list[str]:
    return [term for day in _written_days(text) for term in day.held_terms]


def _written_days(text: str) -> Iterator[Day]:
    if not _DIGIT.search(text):
        return
    for found in (found for form in _WRITTEN for found in form.finditer(text)):
        before = text[max(found.start() - 12, 0) : found.start()]
        name, year = found["month"], int(found["year"]) if found["year"] else None
        month = int(name) if name.isdecimal() else [it[:3] for it in MONTHS].index(name[:3].casefold()) + 1
        # "Step 3 may fail."
        is_verb = name == "may" and not (year or found["ordinal"] or _TIME_WORD_BEFORE.search(before))
        is_verb = is_verb and text[found.end() : found.end() + 2].strip().isalpha()
        if _exists(year or 2000, month, int(found["day"])) and not (
            is_verb or _VERSION_BEFORE.search(before)
        ):
            yield Day(month, int(found["day"]), year, found[0])


def _relative_day(found: re.Match[str], today: date) -> Day:
    if found["weekday"]:
        back = (today.weekday() - WEEKDAYS.index(found["weekday"].casefold()) - 1) % 7 + 1
    elif count := found["count"]:
        back = int(count) if count.isdecimal() else COUNTS.index(count.casefold()) + 1
        back *= 7 if found["unit"].casefold() == "week" else 1
    else:
        back = 2 if found["before"] else 1
    day = today - timedelta(days=back)
    return Day(day.month, day.day, day.year, found[0], in_passing=not found["weekday"])


def _exists(year: int, month: int, day: int) -> bool:
    try:
        date(year, month, day)
    except ValueError:
        return False
    return True
