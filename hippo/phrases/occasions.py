"""The days that a note speaks of, settled when it is written: "2027-01-14", or "--01-15" for every year."""

import re
from calendar import isleap
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from hippo.phrases.calendar import WEEKDAY
from hippo.phrases.days import DAY, PART, Days, days_named, lowered
from hippo.phrases.numerals import LENGTH, is_whole_days, length_of
from hippo.phrases.unread import MOVING_DAYS

LOOKED_AT = 2_000
MOST_DAYS = 20
JUST_GONE = timedelta(days=45)

_CODE = re.compile(r"```.*?(?:```|$)|`[^`\n]*`", re.DOTALL)
_CLAUSE = re.compile(r"(?<=[a-z\d)]{5}[.!?]) |(?<=\d[.!?]) |[;\n]")
_LOG_LINE = re.compile(r"\b(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL)\b|\d:\d\d:\d\d")
_LIFE = re.compile(
    r"\b(?:birthday|b-?day|born|anniversary|died|death|passed(?: away| on)|funeral|married|wedding|engaged"
    r"|proposed to|divorced?|adopted|sober|diagnosed|miscarri\w+|put (?:\w+ )?(?:down|to sleep)|first date"
    r"|we (?:first )?met on|lost (?:my|our|his|her|their|mum|mom|dad)|name day|gotcha day)\b"
)
_YEARLY = re.compile(r"\b(?:birthday|b-?day|anniversary|(?:every|each) year|annual(?:ly)?|yearly)\b")
_MACHINERY = re.compile(
    r"\b(?:bugs?|fix(?:ed)?|server|process|daemon|worker|job|build|deploy\w*|release[ds]?|version|commit|branch"
    r"|disk|drive|database|db|node|pod|cluster|container|laptop|battery|service|api|tests?|fixture|field|column"
    r"|cache|queue|prod(?:uction)?|staging|ci|repo|library|framework|convention|policy|typescript|code)\b"
)
_PAST = re.compile(
    r"\b(?:was|were|had|did|went|met|saw|got|took|made|came|broke|ran|wrote|began|left|lost|since|born|as of"
    r"|(?!need|speed|feed|seed|embed)\w{2,}ed)\b"
)
_COMING = re.compile(
    r"\b(?:will|is|are|am|due|until|next|going to|scheduled|booked|planned|(?:moved|pushed|postponed) to"
    r"|rescheduled)\b|['’](?:ll|m|re)\b"
)
_HABIT = re.compile(
    r"\b(?:every|each|never|always|usually|most|often|weekly|not? \w+ on|don['’]?t|do not"
    rf"|(?:first|second|third|last|other) {WEEKDAY}(?! (?:of|in) (?!the))|{WEEKDAY} {PART}s)\b"
)
_DESCRIBES = re.compile(r"\b(?:the|an?) $")
_UNTIL = re.compile(r"(?:\b(?:until|till?|through|thru)|'til) (?:and including )?(?:the )?$")
_FOR_NOW = re.compile(r"today|tonight|this |rest of |(?:the )?(?:next|coming) \S+ ")
# "No deploys tomorrow" ends with that day. "Next week we launch" may begin something.
_REFRAINS = re.compile(r"\b(?:no|don'?t|do not|skip|hold|avoid|pause|freeze) [^,.;]{1,60}$")
_ENDS_TODAY = re.compile(
    r"\b(?:rest of the (?:day|morning|afternoon|evening)|(?:until|till?) (?:(?:the )?end of (?:the )?day|eod"
    r"|noon|midnight|\d\d?(?::\d\d)? ?[ap]m))\b"
)
_FOR_A_WHILE = re.compile(rf"^for (?P<length>{LENGTH})")
_UNTIL_UNCLEAR = re.compile(
    rf"\b(?:(?:until|till?) {MOVING_DAYS}|(?:for|during) this sprint|(?:rest|end) of (?:this|the) sprint)\b"
)
_NOT_AN_END = re.compile(r"\b(?:from|as of|starting|beginning|since|after|before|by|like|than|earlier|of) $")


@dataclass(frozen=True, slots=True)
class LastDay:
    day: date | None
    """None if the words are unclear."""
    words: str


def days_of(text: str, written_on: date) -> list[str]:
    if not 1600 < written_on.year < 8000:
        return []
    days: list[str] = []
    for clause in _CLAUSE.split(_CODE.sub("…", text[:LOOKED_AT])):
        if not _LOG_LINE.search(clause):
            days += _spellings(lowered(clause), written_on)
    return list(dict.fromkeys(days))[:MOST_DAYS]


def spellings_of(day: date) -> list[str]:
    """How a note may speak of this day. In most years 29 February is marked on the 28th."""
    spellings = [day.isoformat(), f"--{day:%m-%d}"]
    if (day.month, day.day) == (2, 28) and not isleap(day.year):
        spellings.append("--02-29")
    return spellings


def last_day_of(words: str, today: date) -> date | None:
    """The last day that words such as "Friday", "this week" or "3 days" allow. None unless all are read."""
    words = lowered(" ".join(words[:LOOKED_AT].split())).strip(".")
    length = words.removeprefix("for ")
    if re.fullmatch(LENGTH, length) and is_whole_days(length):
        return today + length_of(length)
    if not re.match("until |till? |through |for ", words):
        words = f"through {words}"
    for days in days_named(words, today):
        before, after = words[: days.start], words[days.end :]
        if not days.doubt and re.fullmatch(r"\w+ (?:the )?", before) and re.fullmatch(f"(?: {PART})?", after):
            return _last_of(days, before, today)
    return None


def last_day_in(text: str, today: date) -> LastDay | None:
    """Where a sentence limits itself, as with "today", "this week" or "until Friday"."""
    text = _CODE.sub("…", " ".join(text[:LOOKED_AT].split()))
    words, for_now = lowered(text), None
    for days in days_named(words, today):
        before, until = words[: days.start], _UNTIL.search(words, 0, days.start)
        if days.form == "name" or words.startswith("'s", days.end):
            continue
        if until:
            day = None if days.doubt else _last_of(days, until[0], today)
            return LastDay(day, text[until.start() : days.end])
        is_for_now = bool(_FOR_NOW.match(words, days.start, days.end))
        if days.form == "near" and before.endswith("for "):
            is_for_now = True
        if words.startswith(("tomorrow", "next week"), days.start) and _REFRAINS.search(before):
            is_for_now = True
        if is_for_now and days.last >= today and not _NOT_AN_END.search(before):
            for_now = for_now or LastDay(days.last, text[days.start : days.end])
    unclear = _UNTIL_UNCLEAR.search(words)
    if unclear:
        return LastDay(None, text[unclear.start() : unclear.end()])
    found = _ENDS_TODAY.search(words) or _FOR_A_WHILE.match(words)
    if found and not for_now:
        return LastDay(last_day_of(found[0], today) or today, text[found.start() : found.end()])
    return for_now


def _last_of(days: Days, lead: str, today: date) -> date:
    """With "until", a month or week is left out. With "through" it counts."""
    if days.form == "period" and days.first > today and "til" in lead:
        return days.first - DAY
    return days.day if days.form == "counted" else days.last


def _spellings(words: str, today: date) -> Iterator[str]:
    days = _days(words, today)
    is_of_a_life = days and _LIFE.search(words) and not _MACHINERY.search(words)
    for day in days:
        if day >= today or not is_of_a_life:
            yield day.isoformat()
        if is_of_a_life and (day <= today or _YEARLY.search(words)):
            yield f"--{day:%m-%d}"


def _days(words: str, today: date) -> list[date]:
    named = days_named(words, today)
    if not named:
        return []
    is_past = _PAST.search(words) and not _COMING.search(words)
    if any(days.form == "date" for days in named):
        # With no year: the last such day if the words look back, or else the next unless one has just been.
        coming = {days.start: days.day for days in named}
        gone = [days for days in days_named(words, today, is_ahead=False) if days.form == "date"]
        return [
            days.day if is_past or today - days.day < JUST_GONE else coming.get(days.start, days.day)
            for days in gone
        ]
    for days in named:
        is_tonight = words.startswith("tonight", days.start)
        describes = _DESCRIBES.search(words, 0, days.start) or words.startswith("'s", days.end)
        if days.form in ("weekday", "nth", "near", "counted") and not describes and not _HABIT.search(words):
            is_tomorrow = days.form == "near" and days.day == today + DAY
            is_coming = days.day > today or is_tonight or (days.day == today and days.form != "near")
            if is_coming and (is_tomorrow or not is_past):
                return [days.day]
    return []
