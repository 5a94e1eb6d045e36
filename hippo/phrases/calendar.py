"""The calendar: its words, and the one reading of a date as people write it."""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Literal, TypeAlias

from hippo.phrases.numerals import NUMBER, length_of

DateOrder: TypeAlias = Literal["dmy", "mdy"]

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
YEARS_BACK = 100

MONTH = rf"(?:{'|'.join(MONTHS)}|(?:{'|'.join(month[:3] for month in MONTHS)}|sept)\b\.?)"
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_DAY = r"(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# Joined to something else it is part of a file's name, a version or a range.
_WRITTEN = [
    re.compile(rf"(?<![\w./:=@#\[-]){form}(?:(?=t\d\d:)|(?![\w%]|[-./:]\w))", re.IGNORECASE | re.ASCII)
    for form in (
        rf"(?P<month>{MONTH}) {{1,2}}(?:the )?{_DAY}(?:,? {_YEAR})?+",
        rf"{_DAY}(?: of |\.? |-)(?P<month>{MONTH})(?:(?:,? |-){_YEAR})?+",
        rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<mark>[/.-])(?P<second>\d\d?)(?P=mark){_YEAR}",
    )
]
_RELATIVE = re.compile(
    rf"\b(?:last (?P<weekday>{WEEKDAY})|(?P<before>day before )?yesterday"
    rf"|(?P<length>(?:\d\d?|a|{NUMBER}) (?:day|week)s?) ago)\b",
    re.IGNORECASE | re.ASCII,
)
_VERSION_BEFORE = re.compile(r"(?:version|\bv|\bapi|nightly|\btag|\bbuild)\W{1,3}$", re.IGNORECASE)
_STAMP_AFTER = re.compile(r"[Tt]|,? {1,2}\d\d?:\d\d:\d\d|(?<=[-/]\d\d) \d\d:\d\d")
_TIME_WORD_BEFORE = re.compile(r"(?i)\b(?:on|by|since|until|from|before|after|about|of|is|was|for) $")
_VERB_MAY = re.compile(r"\d\d? may (?!at )[^\W\d]")
_WHOLE_MONTH = re.compile(
    rf"\b(?:in|of|during|early|mid|late|last)[ -](?P<month>{'|'.join(MONTHS)})\b(?:,? {_YEAR})?",
    re.IGNORECASE | re.ASCII,
)
_DIGIT = re.compile(r"\d")


class UnclearDateError(ValueError):
    pass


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
        return [self.term("any")] if self.year is None else [self.term(self.year), self.term(None)]

    def spans(self, zone: tzinfo | None, this_year: int) -> Iterator[tuple[float, float]]:
        """When it began and ended in that zone, for each year that it may mean."""
        for year in [self.year] if self.year else range(this_year - YEARS_BACK, this_year + 2):
            if _exists(year, self.month, self.day):
                start = datetime(year, self.month, self.day, tzinfo=zone)
                yield start.timestamp(), (start + timedelta(days=1)).timestamp()

    def term(self, year: int | str | None) -> str:
        return f"@{year}-{self.month}-{self.day}"


@dataclass(frozen=True, slots=True)
class WrittenDate:
    place: int
    words: str
    readings: list[Day]
    """None for "Feb 30", and two for "01/02/2027"."""
    is_plain: bool
    """Otherwise it may be a version, a fraction or a log's timestamp, and counts only where a date is due."""


def written_dates(text: str) -> Iterator[WrittenDate]:
    if not _DIGIT.search(text):
        return
    for found in (found for form in _WRITTEN for found in form.finditer(text)):
        before, parts = text[max(found.start() - 12, 0) : found.start()], found.groupdict()
        year, month = int(parts["year"]) if parts.get("year") else None, parts.get("month")
        if _VERB_MAY.match(text, found.start()) and not _TIME_WORD_BEFORE.search(before):
            continue  # "Step 3 may fail."
        if month:
            days = _existing([(month_number(month), int(parts["day"]))], year, found[0])
        else:
            days = readings_of(found, year)
        is_other = _VERSION_BEFORE.search(before) or _STAMP_AFTER.match(text, found.end())
        yield WrittenDate(found.start(), found[0], days, not is_other)


def readings_of(figures: re.Match[str], year: int | None) -> list[Day]:
    first, second = int(figures["first"]), int(figures["second"])
    pairs = {"dmy": (second, first), "mdy": (first, second)}
    return _existing([pairs[order] for order in orders_of(first, second, figures["mark"])], year, figures[0])


def orders_of(first: int, second: int, mark: str = "") -> list[DateOrder]:
    """How a day and a month in figures can be read. Wherever dates have dots, the day comes first."""
    if second > 12:
        return ["mdy"]
    return ["dmy"] if first > 12 or first == second or mark == "." else ["mdy", "dmy"]


def days_in(text: str, today: date) -> list[Day]:
    return [*_written_days(text), *(_relative_day(found, today) for found in _RELATIVE.finditer(text))]


def months_in(text: str) -> list[tuple[int, int | None]]:
    """Each month and its year, if any, from "in March" or "late May 2024"."""
    found = _WHOLE_MONTH.findall(text)
    return [(month_number(name), int(year) if year else None) for name, year in found]


def date_terms(text: str) -> list[str]:
    return [term for day in _written_days(text) for term in (day.term("any"), day.term(day.year))]


def ordinal(day: int) -> str:
    if 3 < day < 21:
        return f"{day}th"
    return str(day) + {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")


def _written_days(text: str) -> list[Day]:
    return [day for written in written_dates(text) if written.is_plain for day in written.readings]


def month_number(month: str) -> int:
    return int(month) if month.isdecimal() else [name[:3] for name in MONTHS].index(month[:3].lower()) + 1


def _relative_day(found: re.Match[str], today: date) -> Day:
    if found["weekday"]:
        back = (today.weekday() - WEEKDAYS.index(found["weekday"].casefold()) - 1) % 7 + 1
    elif found["length"]:
        back = length_of(found["length"].lower()).days
    else:
        back = 2 if found["before"] else 1
    day = today - timedelta(days=back)
    return Day(day.month, day.day, day.year, found[0], in_passing=not found["weekday"])


def _existing(months_and_days: list[tuple[int, int]], year: int | None, written: str) -> list[Day]:
    return [Day(*pair, year, written) for pair in months_and_days if _exists(year or 2000, *pair)]


def _exists(year: int, month: int, day: int) -> bool:
    return 1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1]
