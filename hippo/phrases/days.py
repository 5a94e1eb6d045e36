"""The one reader of the days that words name, for todos, notes, questions and a note's last day."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal, TypeAlias

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from hippo.phrases.calendar import MONTH, MONTHS, WEEKDAYS, Day, month_number, readings_of, written_dates
from hippo.phrases.numerals import LENGTH, ORDINAL, is_whole_days, length_of, value_of

Form: TypeAlias = Literal["date", "figures", "weekday", "nth", "near", "counted", "feast", "period", "name"]
"""Figures may be a version or a log's timestamp, and a month's name a person's."""

DAY = timedelta(days=1)
PART = "(?:morning|afternoon|evening|night)"
END = r"(?![\w/-]|[.:]\w|\(\))"
BREAK = (
    r"(?= *(?:$|[^\w\s'’%/.-]|[./-](?!\w))| (?:at|on|in|to|by|for|from|with|w/|about|re|if|when|unless|once"
    r"|after|before|and|or|but|so|then|because|while|until|till?|except|please|pls|sharp|latest|next|this"
    r"|every|each|around|starting|i|we|is|don'?t|remind|\d\d?(?::\d\d| ?[ap]m))\b)"
)
"""The phrase ends here. A noun would show that it only describes something, as in "the 3rd floor"."""
ORDINAL_NOUN = r" (?:floor|line|page|try|attempt|row|step|time|one|run|item|test|commit|party|exit)"
ANY_WEEKDAY = (
    r"(?:(?:mon|tues?e?|we(?!ek)[dnes]{2,5}|thur?s?|fri|sat[ue]r|sun)day"
    r"|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)"
)
NTH_WEEKDAY = rf"(?P<nth>first|second|third|fourth|last|1st|2nd|3rd|4th) (?P<nth_day>{ANY_WEEKDAY})"

_FEASTS = {"christmas": (12, 25), "xmas": (12, 25), "boxing": (12, 26), "new year": (1, 1)}
_FEASTS |= {"valentine": (2, 14), "halloween": (10, 31)}
_STEPS = {"last": -1, "next": 1, "nxt": 1, "before last": -2, "after next": 2}
_MOVABLE = re.compile(r"\b(?:(?:good|black)(?= fri)|easter|palm|ash(?= wed)|shrove|cyber|following|previous)")
_NAMES_A_DAY = re.compile(r"\b(?:on|by|due|until|till?|through|before|for|from|since|starting|is) $")
_NAMES_A_MONTH = re.compile(r"\b(?:in|during|since|until|till?|through|by|before|early|mid|late)[ -]$")
_NOT_A_DAY = re.compile(r"\b(?:the|an?|some|of|in|more|full|i|we|you|s?he|they|it|who|ha[sd]|where .*) $")
_AFTER_A_WEEKDAY = re.compile(rf"\b{ANY_WEEKDAY},? $")
_WITH_A_TIME = re.compile(rf"\.?,? (?:\d|{PART}|eve\b|arvo|noon|lunch|the \d|{MONTH} \d|[ap]m\b)")
_COUNTED_FROM = re.compile(
    rf"\b(?:in )?(?P<length>{LENGTH}|(?:the )?(?:day|week|night)) (?P<way>from|after|before|on)? ?(?:the )?$"
)
_WITHIN = re.compile(
    rf"\b(?:the )?(?:(?P<last>end|last day)|start|beginning|first day|{NTH_WEEKDAY}) (?:of|in) (?:the )?$"
)
# In "at 3 Jan 5" and "Dad's 70th March 12th", the first number is not the day.
_BEFORE_A_DATE = re.compile(rf"\d\w* {MONTH} \d\d?(?:st|nd|rd|th)?\b(?![:.]\d| ?(?:[ap]m|o'|to |[-–] ?\d))")
_JOINED = re.compile(r"[,.]? \(?(?:(?:of|on|in) )?")
# What each of these forms says of a day, whichever such day it was taken for.
_SAYS: dict[Form, Callable[[date], object]] = {
    "weekday": date.weekday,
    "nth": lambda day: day.day,
    "date": lambda day: (day.month, day.day),
}


@dataclass(frozen=True, slots=True)
class Mention:
    """Words that say something about time, by their place in the text."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Days(Mention):
    form: Form
    day: date
    """The one that stands for them all: "in two weeks" is a day to a todo, and a whole week to a question."""
    first: date
    last: date
    doubt: str = ""
    """Why the words name no day after all."""


def lowered(text: str) -> str:
    """In lower case, with every character still in its place."""
    return text.replace("İ", "i").lower().replace("’", "'")


def weekday_number(name: str) -> int:
    return [day[:2] for day in WEEKDAYS].index(name[:2])


def nth_weekday(found: re.Match[str]) -> rrule.weekday:
    nth = -1 if found["nth"] == "last" else value_of(found["nth"])
    return rrule.weekdays[weekday_number(found["nth_day"])](nth)


def days_named(words: str, today: date, *, is_ahead: bool = True) -> list[Days]:
    """In order. Takes `lowered` words. "Friday" is the coming one if `is_ahead`, and else the last."""
    return _Reader(words, today, is_ahead).read()


def day_meant(words: str, written_on: date) -> date | None:
    """The day that the words in a date field name: the nearest, before or after. None if they are unclear."""
    with suppress(ValueError):
        return date.fromisoformat(words)
    if not 1600 < written_on.year < 8000:
        return None
    words = "on " + lowered(words[:100]).replace("this session", "today")
    gone, coming = (days_named(words, written_on, is_ahead=is_ahead) for is_ahead in (False, True))
    if len(gone) != 1 or gone[0].doubt or gone[0].form in ("period", "name"):
        return None
    return min((days.day for days in gone + coming), key=lambda day: abs(day - written_on))


@dataclass(frozen=True, slots=True)
class _Reader:
    words: str
    today: date
    is_ahead: bool

    def read(self) -> list[Days]:
        candidates = list(self.written())
        for pattern, read in _RULES:
            candidates += filter(None, (read(self, found) for found in pattern.finditer(self.words)))
        named: list[Days] = []
        for days in sorted(candidates, key=lambda days: (days.start, -days.end)):
            if named and days.start < named[-1].end:
                continue
            days = self.counted_from(self.within(days))
            named = [earlier for earlier in named if earlier.end <= days.start]
            both = self.joined(named[-1], days) if named else None
            if both:
                named.pop()
            named.append(both or days)
        return named

    def before(self, place: int) -> str:
        return self.words[max(place - 50, 0) : place]

    def on(self, span: tuple[int, int], form: Form, month: int | None, day: int) -> Days:
        """The nearest such day of that month, or of any. Eight years on there is always a 29 February."""
        for step in range(9) if self.is_ahead else range(0, -9, -1):
            found = self.today + relativedelta(months=12 * step if month else step, month=month, day=day)
            if found.day == day and (step or found == self.today or (found > self.today) == self.is_ahead):
                return _whole(span, form, found)
        return self.unclear(span, "is not a date")

    def unclear(self, span: tuple[int, int], doubt: str) -> Days:
        said = self.words[span[0] : span[1]]
        return replace(_whole(span, "figures", self.today), doubt=f"“{said}” {doubt}")

    def one_of(self, span: tuple[int, int], form: Form, readings: list[Day]) -> Days:
        if len(readings) != 1:
            return self.unclear(span, "could be day first or month first" if readings else "is not a date")
        [day] = readings
        if day.year:
            return _whole(span, form, date(day.year, day.month, day.day))
        return self.on(span, form, day.month, day.day)

    def written(self) -> Iterator[Days]:
        for written in written_dates(self.words):
            if not _BEFORE_A_DATE.match(self.words, written.place):
                span = written.place, written.place + len(written.words)
                yield self.one_of(span, "date" if written.is_plain else "figures", written.readings)

    def figures(self, found: re.Match[str]) -> Days | None:
        """With no whole year, as in "15/1" or "15.01.27"."""
        smaller, larger = sorted((int(found["first"]), int(found["second"])))
        if smaller > 12 or larger > 31 or not self.expects_a_date(found):
            return None
        year = 2000 + int(found["year"]) if found["year"] else None
        is_stamp = year and re.match(r" \d\d:", self.words[found.end() :])
        return self.one_of(found.span(), "figures" if is_stamp else "date", readings_of(found, year))

    def expects_a_date(self, found: re.Match[str]) -> bool:
        """Elsewhere "1/2" is a fraction, and "3.12" a version."""
        before, after = self.before(found.start()), self.words[found.end() :]
        is_due = before.endswith(("on ", "by ", "due "))
        is_placed = (
            _NAMES_A_DAY.search(before) or _AFTER_A_WEEKDAY.search(before) or _WITH_A_TIME.match(after)
        )
        if found["mark"] == "/":
            stands_alone = (not before or re.match(BREAK, after)) and found[0] not in ("24/7", "1/1")
            return bool(is_placed or found["year"] or stands_alone)
        if found["year"]:
            return found["second"].startswith("0") or is_due
        is_day_first = found["second"].startswith("0") or int(found["first"]) > 12
        if found[0].endswith("."):
            return is_day_first or bool(is_placed and len(found["second"]) == 1)
        return is_day_first and is_due

    def spelled_date(self, found: re.Match[str]) -> Days:
        return self.on(found.span(), "date", month_number(found["month"]), value_of(found["day"]))

    def date_range(self, found: re.Match[str]) -> Days:
        days = self.spelled_date(found)
        return replace(days, last=max(days.day, days.day + relativedelta(day=value_of(found["last"]))))

    def nth(self, found: re.Match[str]) -> Days | None:
        is_introduced = _NAMES_A_DAY.search(self.before(found.start()))
        if not found["day"][0].isdecimal() and not (found["of"] or (found["the"] and is_introduced)):
            return None
        if found[0] in ("1st", "2nd", "3rd") and not is_introduced:
            is_beside = _AFTER_A_WEEKDAY.search(self.before(found.start()))
            if not is_beside and not re.match(r" (?:of|at|next) ", self.words[found.end() :]):
                return None  # "Do this 1st."
        opens = self.before(found.start()) in ("", "on ") and found["the"] and found["day"][0].isdecimal()
        opens = opens and not re.match(ORDINAL_NOUN, self.words[found.end() :])
        if not (opens or re.match(f"{BREAK}| of (?:next|this) ", self.words[found.end() :])):
            return None
        return self.on(found.span(), "nth", None, value_of(found["day"]))

    def feast(self, found: re.Match[str]) -> Days:
        month, day = _FEASTS[found["feast"] or "new year"]
        if found["eve"] or found[0] == "nye":
            eve = date(2001, month, day) - DAY
            month, day = eve.month, eve.day
        return self.on(found.span(), "feast", month, day)

    def near(self, found: re.Match[str]) -> Days:
        ahead = bool(found["tomorrow"]) - bool(found["yesterday"])
        return _whole(found.span(), "near", self.today + ahead * DAY)

    def weekday(self, found: re.Match[str]) -> Days | None:
        which, name = found["which"] or "", found["name"]
        if _MOVABLE.match(found[0]):
            return self.unclear(found.span(), "is not a day that Hippo can place")
        if name in ("sat", "sun", "wed") and not which and not self.is_weekday(found):
            return None
        ahead = weekday_number(name) - self.today.weekday()
        if which in ("last", "this past") or not (which or self.is_ahead):
            ahead = ahead % 7 - 7
        elif which in ("next", "nxt"):
            # Nobody calls one of the next three days of this week "next".
            ahead += 7 if ahead <= 3 else 0
        elif which == "this":
            ahead = ahead % 7 if self.is_ahead else -(-ahead % 7)
        else:
            ahead = ahead % 7 or 7
        return _whole(found.span(), "weekday", self.today + (ahead + (7 if found["later"] else 0)) * DAY)

    def is_weekday(self, found: re.Match[str]) -> bool:
        """Not "we sat", "sun cream" or "the sun"."""
        before, after = self.before(found.start()), self.words[found.end() :]
        if _WITH_A_TIME.match(after) or before.endswith(("on ", "by ", "due ", "until ", "through ")):
            return True
        if _NOT_A_DAY.search(before) or re.match(r" (?:on|in|with|by|down|next to|for|nav|at [a-z])", after):
            return False
        return bool(re.match(BREAK, after) or found["name"] == "wed")

    def counted(self, found: re.Match[str]) -> Days | None:
        if not is_whole_days(found["length"]):
            return None
        length = length_of(found["length"])
        is_past = found[0].endswith(("ago", "back"))
        day = self.today - length if is_past else self.today + length
        if re.search("(?:few|several) days", found[0]):
            first = self.today - 7 * DAY if is_past else self.today
            return Days(*found.span(), "counted", day, first, first + 6 * DAY)
        unit = re.search(r"week|month|year", found[0])
        return _whole(found.span(), "counted", day, unit[0] if unit else "day")

    def working_days(self, found: re.Match[str]) -> Days:
        days = rrule.rrule(rrule.DAILY, self.today + DAY, byweekday=range(5))
        return _whole(found.span(), "counted", days[int(found["count"]) - 1].date())

    def rolling(self, found: re.Match[str]) -> Days | None:
        if not is_whole_days(found["length"]):
            return None
        length = _length(found["length"])
        day = self.today + length if found["way"] in ("next", "coming") else self.today - length
        return Days(*found.span(), "period", day, min(day, self.today), max(day, self.today))

    def period(self, found: re.Match[str]) -> Days:
        unit, step = found["unit"].replace("wk", "week"), _STEPS.get(found["step"], 0)
        if unit == "weekend" and not step and not self.is_ahead and self.today.weekday() < 5:
            step = -1
        days = _whole(found.span(), "period", self.today + _length(unit) * step, unit)
        if unit == "weekend":
            return replace(days, day=days.first if step else max(days.first, self.today))
        # What is due this week is due by its end.
        return days if step else replace(days, day=self.end_of(days))

    def period_end(self, found: re.Match[str]) -> Days:
        unit = {"w": "week", "m": "month", "q": "quarter", "y": "year"}[found["unit"][0]]
        return _whole(found.span(), "counted", self.end_of(_whole(found.span(), "period", self.today, unit)))

    def end_of(self, days: Days) -> date:
        """A week's work ends on Friday."""
        friday = days.last - 2 * DAY
        return friday if days.last - days.first == 6 * DAY and friday >= self.today else days.last

    def month(self, found: re.Match[str]) -> Days | None:
        before, step = self.before(found.start()), _STEPS.get(found["step"], 0)
        is_sure = step or found["year"] or _NAMES_A_MONTH.search(before) or _WITHIN.search(before)
        if not is_sure and (found["month"] not in MONTHS or not re.search(_MAY_NAME_A_MONTH, before)):
            return None
        first = date(int(found["year"] or self.today.year), month_number(found["month"]), 1)
        if not found["year"]:
            start = self.today.replace(day=1) + step * DAY
            seen_from = replace(self, today=start, is_ahead=step > 0 if step else self.is_ahead)
            first = seen_from.on(found.span(), "period", first.month, 1).day
        days = _whole(found.span(), "period" if is_sure else "name", first, "month")
        return replace(days, day=days.last) if days.first <= self.today <= days.last else days

    def year(self, found: re.Match[str]) -> Days:
        return _whole(found.span(), "period", date(int(found[0]), 1, 1), "year")

    def within(self, days: Days) -> Days:
        """As in "the end of next month" and "the first Monday in May"."""
        found = _WITHIN.search(self.before(days.start))
        if not found or days.first == days.last:
            return days
        if found["nth"]:
            start = days.last if found["nth"] == "last" else days.first
            day = start + relativedelta(weekday=nth_weekday(found))
        else:
            day = self.end_of(days) if found["last"] else days.first
        if self.is_ahead and day < self.today and self.words[days.start : days.end] == "the month":
            return self.within(_whole((days.start, days.end), "period", days.last + DAY, "month"))
        return _whole((days.start - len(found[0]), days.end), "counted", day)

    def counted_from(self, days: Days) -> Days:
        """As in "a week from Monday" and "the day after tomorrow"."""
        found = _COUNTED_FROM.search(self.before(days.start))
        if not found or days.doubt or days.first != days.last or not is_whole_days(found["length"]):
            return days
        length = _length(found["length"])
        if found["way"] in (None, "on") and not re.match(r"(?!the |in )\w+ (?:week|fortnight)", found[0]):
            return days
        if not found["way"] and days.form != "near":
            return days
        day = days.day - length if found["way"] == "before" else days.day + length
        return _whole((days.start - len(found[0]), days.end), "counted", day)

    def joined(self, one: Days, other: Days) -> Days | None:
        """The one day that both name, as in "Friday next week" or "Monday the 4th"."""
        if one.doubt or other.doubt or not _JOINED.fullmatch(self.words, one.end, other.start):
            return None
        for part, whole in ((one, other), (other, one)):
            says = _SAYS.get(part.form, date.toordinal)
            length = min((whole.last - whole.first).days + 1, 366)
            inside = (whole.first + step * DAY for step in range(length))
            fitting = [day for day in inside if says(day) == says(part.day)]
            if len(fitting) == 1 and part.first == part.last:
                form: Form = "date" if "date" in (one.form, other.form) else "counted"
                return _whole((one.start, other.end), form, fitting[0])
        return None


def _length(words: str) -> relativedelta:
    """A unit with no number is one of them."""
    unit = words.removeprefix("the ").removesuffix("end")
    return length_of(words) or length_of(f"1 {unit}") or relativedelta(days=1)


def _whole(span: tuple[int, int], form: Form, day: date, unit: str = "day") -> Days:
    """The day, week, month or year that holds this day. A week begins on Monday."""
    first = day if unit == "day" else day - day.weekday() * DAY
    months = {"month": 1, "quarter": 3, "year": 12}.get(unit)
    if months:
        first = date(day.year, day.month - (day.month - 1) % months, 1)
    last = first + _length(unit) - DAY
    return Days(*span, form, day, last - DAY if unit == "weekend" else first, last)


_MAY_NAME_A_MONTH = r"\b(?:for|from|to|of|and|between|this) $"
_PERIOD = "(?P<unit>weekend|week|wk|fortnight|month|quarter|year)"
_MONTH_NAME = "|".join([*MONTHS, *(month[:3] for month in MONTHS)])
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_FEAST = rf"(?<!the )(?P<feast>{'|'.join(_FEASTS)})(?:'?s)?(?:(?P<eve> eve)| day|{BREAK})"
_TOMORROW = r"(?P<tomorrow>tom{1,2}[oa]r{1,2}ow?|tmrw?|tmw|tomm?oz?|2morr?ow?)"
_WHICH = rf"(?P<which>last|next|nxt|coming|this(?: past| coming)?|{_MOVABLE.pattern})"
_STEP = "(?P<step>last|next|nxt|this(?: coming)?|the(?= weekend)|rest of the|(?<=of )the)"
_WAY = "(?P<way>past|coming|last|next)"
_FORMS: dict[str, Callable[[_Reader, re.Match[str]], Days | None]] = {
    r"(?P<first>\d\d?)(?P<mark>[/.])(?P<second>\d\d?)(?:(?P=mark)(?P<year>\d\d)?)?": _Reader.figures,
    rf"(?:the )?(?P<day>{ORDINAL}) of (?P<month>{MONTH})(?!,? \d{{4}})": _Reader.spelled_date,
    rf"(?P<month>{MONTH}) (?:the )?(?=[a-z])(?P<day>{ORDINAL}){BREAK}": _Reader.spelled_date,
    rf"(?P<day>{_NTH})(?P<month>{MONTH})": _Reader.spelled_date,
    rf"(?P<month>{_MONTH_NAME})(?P<day>{_NTH})": _Reader.spelled_date,
    rf"(?P<month>{MONTH}) (?P<day>{_NTH}) ?[-–] ?(?P<last>{_NTH})(?! ?[ap]m)": _Reader.date_range,
    rf"(?P<day>{_NTH}) ?[-–] ?(?P<last>{_NTH}) (?P<month>{MONTH})": _Reader.date_range,
    rf"(?P<the>the )?(?P<day>{ORDINAL})(?P<of> of the month)?": _Reader.nth,
    rf"{_FEAST}|nye{BREAK}": _Reader.feast,
    rf"{_TOMORROW}|(?P<yesterday>yesterday|last night)|today|tdy|tonight|tonite|this {PART}": _Reader.near,
    rf"(?:{_WHICH} )?(?P<name>{ANY_WEEKDAY})(?P<later> after next| week{BREAK})?": _Reader.weekday,
    rf"(?:with)?in (?:about |like |exactly |~)?(?P<length>{LENGTH})(?:'? time| from now)?": _Reader.counted,
    rf"(?P<length>{LENGTH}) (?:ago|back|from now)": _Reader.counted,
    r"(?:with)?in (?P<count>[1-9]\d?) (?:business|working|work) days?": _Reader.working_days,
    rf"(?:the )?{_WAY} (?P<length>{LENGTH})": _Reader.rolling,
    rf"(?:the |this (?=past)|(?=past)){_WAY} (?P<length>day(?! of)|week|month|year)s?": _Reader.rolling,
    rf"{_STEP} {_PERIOD}": _Reader.period,
    rf"(?:the )?{_PERIOD} (?P<step>before last|after next)": _Reader.period,
    r"(?:eo|end of )(?P<unit>[wmqy]|week|month|quarter|year)": _Reader.period_end,
    r"(?P<unit>month|year)[ -]end": _Reader.period_end,
    rf"(?:(?P<step>last|next) )?(?P<month>{MONTH})(?! {_NTH}\b)(?: (?P<year>(?:19|20)\d\d))?": _Reader.month,
    r"(?:(?<=\bin )|(?<=\bduring ))(?:19|20)\d\d(?! [a-z]+s\b)": _Reader.year,
}
_RULES = [(re.compile(rf"(?<![\w./-])(?:{form}){END}", re.ASCII), read) for form, read in _FORMS.items()]
