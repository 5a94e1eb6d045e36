"""How often a todo comes back. It is stored in plain words, such as "every 2 weeks", which are read here."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta

from dateutil import rrule

from hippo.phrases.calendar import MONTH, WEEKDAYS, ordinal
from hippo.phrases.days import ANY_WEEKDAY, BREAK, NTH_WEEKDAY, PART, Mention, nth_weekday, weekday_number
from hippo.phrases.numerals import NUMBER, ORDINAL, value_of
from hippo.phrases.zones import stored_zone

_WORKING_DAYS = (0, 1, 2, 3, 4)
_NTH = {1: "first", 2: "second", 3: "third", 4: "fourth", -1: "last"}
_UNITS = {"min": (1, "minute"), "hr": (1, "hour"), "h": (1, "hour"), "half hour": (30, "minute")}
_UNITS |= {"fortnight": (2, "week"), "quarter": (3, "month"), "annual": (1, "year")}
_EDGES_OF_A_MONTH = {"last": 31, "end": 31, "start": 1, "beginning": 1}
_THROUGH = r"(?: ?[-–] ?| (?:to|through|thru|till?) )"
_DAYS = rf"{ANY_WEEKDAY}s?\b(?:(?:,? and |,? | ?[/&+] ?|{_THROUGH}){ANY_WEEKDAY}s?\b){{0,6}}"
_DAYS += r"|(?:week ?|work ?|working |business )days?|week ?nights?|weekends?"
_EVERY = r"(?:eve?ry|each|once (?:an?|per|every))"
_MONTH_DAY = rf"{ORDINAL}(?: day)?|last day|end|start|beginning"
_HABITUAL = r"\w+days\b(?! from now| ago)|week(?:end|night)s"
_HABITUAL += rf"|(?:week ?day|{ANY_WEEKDAY}) {PART}s|mon(?:day)?{_THROUGH}fri"
# With an hour, "Mon through Thu" and "Mon/Wed/Fri" are a timetable. Without, they may be one trip.
_HABITUAL += (
    rf"|{ANY_WEEKDAY}(?:(?: ?[-–] ?| through | thru ){ANY_WEEKDAY}|(?:(?:,? and |,? |/){ANY_WEEKDAY}){{2,6}})"
    rf",? (?:at \d|\d[\d:]* ?[ap]m{BREAK})"
)
_FORMS = (
    rf"(?:the |{_EVERY} )?{NTH_WEEKDAY} (?:(?:of |in )?(?:each|every)|of the) month",
    rf"(?:every month|monthly) on the {NTH_WEEKDAY}",
    rf"(?:the )?(?P<of_month>{_MONTH_DAY}) (?:of )?(?:each|every) month",
    rf"monthly on the (?P<of_month>{_MONTH_DAY})",
    rf"{_EVERY}(?P<yearly>)(?= {MONTH} \d| \d\d?\w* (?:of )?{MONTH})",
    rf"{_EVERY} (?P<of_month>{ORDINAL}|last day)(?: of the month|{BREAK})",
    rf"{_EVERY} (?:single )?(?:(?P<count>[1-9]\d{{0,2}}|{NUMBER}|other|second(?= day| week)) ?)?"
    rf"(?:(?:weeks? on (?={ANY_WEEKDAY}(?:s|,| and| ?[/&])))?(?P<days>{_DAYS})"
    rf"|(?P<unit>half hour|min(?:ute)?|hour|hr|h|day|{PART}|week|fortnight|month|quarter|year)s?)"
    rf"(?:(?:(?<=month)|(?<=months)) on the (?P<of_month>{_MONTH_DAY})(?! {ANY_WEEKDAY}))?",
    r"(?:(?:weekly|daily|every day),? (?:on |from )?)?(?<!the )"
    rf"(?={_HABITUAL})(?P<days>{_DAYS})(?: {PART}s)?",
    rf"(?P<unit>hour|dai|night|week|fortnight|month|quarter|year|annual)ly{BREAK}|everyday{BREAK}",
)
_REPEATS = [re.compile(rf"(?<![\w-])(?:{form})(?![\w'-])", re.ASCII) for form in _FORMS]
# "Daily standup at 9" recurs, but in "Weekly report every Friday" the first word only describes.
_OPENING = re.compile(r"^(?P<unit>hour|dai|night|week|fortnight|month|quarter|year)ly(?= )")
_EXCEPT = re.compile(
    rf"\b(?:except|but(?: not)?|excluding|not|skip|apart from|other than)(?: for| on)? (?P<days>{_DAYS})\b"
)


@dataclass(frozen=True, slots=True)
class Repeat:
    count: int
    unit: str
    weekdays: tuple[int, ...] = ()
    month_day: int | None = None
    nth: rrule.weekday | None = None

    def __str__(self) -> str:
        """The one spelling that is stored."""
        if self.nth:
            return f"every {_NTH[self.nth.n]} {WEEKDAYS[self.nth.weekday].title()} of the month"
        if self.weekdays:
            every = {1: "every", 2: "every other"}.get(self.count, f"every {self.count}")
            names = " and ".join(WEEKDAYS[day].title() for day in self.weekdays)
            return f"{every} {'weekday' if self.weekdays == _WORKING_DAYS else names}"
        every = f"every {self.count} {self.unit}s" if self.count > 1 else f"every {self.unit}"
        return f"{every} on the {ordinal(self.month_day)}" if self.month_day else every

    @property
    def names_its_days(self) -> bool:
        return bool(self.weekdays or self.month_day or self.nth)

    @property
    def interval(self) -> timedelta | None:
        """Of one that pays no heed to the calendar."""
        return timedelta(**{f"{self.unit}s": self.count}) if self.unit in ("minute", "hour") else None

    def times(self, start: datetime) -> rrule.rrule:
        if self.nth:
            return rrule.rrule(rrule.MONTHLY, start, byweekday=self.nth)
        if self.unit == "day":
            return rrule.rrule(rrule.DAILY, start, self.count)
        if self.unit == "week":
            return rrule.rrule(rrule.WEEKLY, start, self.count, byweekday=self.weekdays or None)
        # A month too short for the day ends on its last.
        months = self.count * (12 if self.unit == "year" else 1)
        return rrule.rrule(
            rrule.MONTHLY, start, months, bymonthday=(self.month_day or start.day, -1), bysetpos=1
        )


@dataclass(frozen=True, slots=True)
class Recurrence(Mention):
    repeat: Repeat


def recurrences_in(words: str) -> Iterator[Recurrence]:
    """In order. Takes lower-case words."""
    candidates = [found for pattern in _REPEATS for found in pattern.finditer(words)]
    candidates = candidates or list(_OPENING.finditer(words))
    left_out, read_to = _EXCEPT.search(words), 0
    for found in sorted(candidates, key=lambda found: (found.start(), -found.end())):
        if found.start() < read_to or (left_out and left_out.start() <= found.start() < left_out.end()):
            continue
        repeat, read_to = _repeat(found), found.end()
        days = range(7) if repeat == Repeat(1, "day") else repeat.weekdays
        kept = tuple(day for day in days if left_out and day not in _weekdays(left_out["days"]))
        if left_out and kept:
            repeat = replace(repeat, unit="week", weekdays=kept)
            yield Recurrence(*left_out.span(), repeat)
        yield Recurrence(*found.span(), repeat)


def around(
    repeat: str, due: datetime, now: datetime, zone: str | None = None, clock: str | None = None
) -> tuple[datetime, datetime]:
    """Counting from `due`: the last time up to `now`, and the first after both.

    It keeps to the clock of `zone`, or else to that of `now`.
    """
    said = next(recurrences_in(repeat.lower()), None)
    if not said:
        return due, due
    own_zone = stored_zone(zone) or now.tzinfo
    start, latest = due.astimezone(UTC), max(due.astimezone(UTC), now.astimezone(UTC))
    step = said.repeat.interval
    if step:
        last = start + (latest - start) // step * step
        return last.astimezone(own_zone), (last + step).astimezone(own_zone)
    start, latest = start.astimezone(own_zone).replace(microsecond=0), latest.astimezone(own_zone)
    if shows(clock, start):
        start = datetime.combine(start, time.fromisoformat(clock or ""), own_zone)
    times = said.repeat.times(start)
    return max(times.before(latest, inc=True) or due, due), times.after(latest) or due


def shows(clock: str | None, moment: datetime) -> bool:
    """Whether it is that time of day, or takes its place on a day when the clocks skip it."""
    with suppress(ValueError):
        on_that_day = datetime.combine(moment, time.fromisoformat(clock or ""), moment.tzinfo)
        return on_that_day.timestamp() == moment.timestamp()
    return False


def _repeat(found: re.Match[str]) -> Repeat:
    parts = found.groupdict()
    if parts.get("nth"):
        return Repeat(1, "month", nth=nth_weekday(found))
    if "yearly" in parts:
        return Repeat(1, "year")
    count = 2 if parts.get("count") == "other" else value_of(parts.get("count") or "1")
    if parts.get("days"):
        return Repeat(count, "week", _weekdays(parts["days"]) if parts["days"] != "weekend" else (5,))
    unit = parts.get("unit") or ("month" if parts.get("of_month") else "day")
    times, unit = _UNITS.get(unit, (1, "day" if re.fullmatch(f"dai|{PART}", unit) else unit))
    said_day = (parts.get("of_month") or "").removesuffix(" day")
    if not said_day:
        return Repeat(count * times, unit)
    month_day = _EDGES_OF_A_MONTH.get(said_day) or value_of(said_day)
    return Repeat(count * times, unit, month_day=min(month_day, 31))


def _weekdays(words: str) -> tuple[int, ...]:
    days: set[int] = {5, 6} if "weekend" in words else set()
    for first, last in re.findall(rf"\b({ANY_WEEKDAY})s?(?:{_THROUGH}({ANY_WEEKDAY}))?", words):
        start = weekday_number(first)
        length = (weekday_number(last or first) - start) % 7 + 1
        days.update((start + step) % 7 for step in range(length))
    return tuple(sorted(days)) or _WORKING_DAYS
