"""How often a todo comes back. It is stored in plain words, such as "every 2 weeks", which are read here."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import rrule

from hippo.phrases.calendar import WEEKDAY, WEEKDAYS, ordinal
from hippo.phrases.numerals import NUMBER, value_of
from hippo.phrases.zones import stored_zone

_DAY = rf"(?:{WEEKDAY}|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)"
_MORE_DAYS = rf"(?:(?:,? and |, ?| ?[/&] ?){_DAY}s?\b){{0,6}}"
_NTH = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
_ADVERBS = {"hourly": "hour", "daily": "day", "nightly": "night", "weekly": "week", "monthly": "month"}
_ADVERBS |= {"yearly": "year", "annually": "year", "fortnightly": "fortnight", "everyday": "day"}
_LONGER = {"fortnight": (2, "week"), "quarter": (3, "month"), "half hour": (30, "minute")}
_EVERY = re.compile(
    rf"\b(?:(?:(?:on )?the |every )(?P<nth>{'|'.join(_NTH)}) (?P<nth_day>{WEEKDAY})"
    r" of (?:the|each|every) month"
    rf"|(?:eve?ry|each|once an?) (?:single )?(?:(?P<count>[1-9]\d{{0,2}}|{NUMBER}|other) )?(?:"
    rf"(?P<days>{_DAY}s?\b{_MORE_DAYS}|(?:week|work|working |business )day|weekend)"
    r"|(?P<unit>half hour|min(?:ute)?|hour|day|morning|afternoon|evening|night|week|fortnight|month|quarter"
    r"|year)s?)"
    rf"|(?:on |^)(?P<plural>{WEEKDAY}s{_MORE_DAYS}|weekdays|weekends)"
    rf"|(?P<adverb>{'|'.join(_ADVERBS)})(?= *$|[.,!]| (?:at|on|to|about|please)\b))(?![\w'’-])"
)
_OF_MONTH = re.compile(r"\bthe (?:([12]?\d|3[01])(?:st|nd|rd|th)|(first)|last day|end)\b")


def said_in(words: str) -> re.Match[str] | None:
    """Where lower-case words say how often."""
    return _EVERY.search(words)


def repeat_in(words: str) -> str | None:
    """How often, in the one spelling that is stored."""
    if not (found := said_in(words := " ".join(words.lower().split()))):
        return None
    if found["nth"]:
        return f"every {found['nth']} {found['nth_day'].title()} of the month"
    count, unit, days = _parts(found)
    if days:
        named = "weekday" if days == (0, 1, 2, 3, 4) else " and ".join(WEEKDAYS[it].title() for it in days)
        return f"every {'other ' * (count == 2)}{f'{count} ' * (count > 2)}{named}"
    day = _day_of_month(words) if unit == "month" else None
    return (f"every {count} {unit}s" if count > 1 else f"every {unit}") + (
        f" on the {ordinal(day)}" if day else ""
    )


def around(
    repeat: str, due: datetime, now: datetime, zone: str | None = None, clock: str | None = None
) -> tuple[datetime, datetime]:
    """Counting from `due`: the last time up to `now`, and the first after both. By the clock of `now`."""
    if not (found := said_in(words := repeat.lower())):
        return due, due
    own_zone = stored_zone(zone) or now.tzinfo
    due, now = due.astimezone(own_zone), max(due, now).astimezone(own_zone)
    count, unit, days = _parts(found)
    if unit in ("minute", "hour"):
        step, start = timedelta(**{f"{unit}s": count}), due.astimezone(UTC)
        last = start + (now - start) // step * step
        return last.astimezone(now.tzinfo), (last + step).astimezone(now.tzinfo)
    start = due.replace(microsecond=0)
    if found["nth"]:
        weekday = rrule.weekdays[WEEKDAYS.index(found["nth_day"])](_NTH[found["nth"]])
        times = rrule.rrule(rrule.MONTHLY, start, byweekday=weekday)
    elif unit in ("month", "year"):
        # A month too short for the day ends on its last.
        day, month = (_day_of_month(words) or due.day, -1), due.month if unit == "year" else None
        times = rrule.rrule(
            rrule.YEARLY if month else rrule.MONTHLY, start, count, bymonth=month, bymonthday=day, bysetpos=1
        )
    else:
        times = rrule.rrule(
            rrule.WEEKLY if unit == "week" else rrule.DAILY, start, count, byweekday=days or None
        )
    return max(times.before(now, inc=True) or due, due), times.after(now) or due


def first_time(repeat: str, at: datetime, now: datetime) -> datetime:
    """The first time after `now`, at the time of day of `at`."""
    each = re.sub(r"^every (?:other|\d+) (?!min|hour)", "every ", repeat)
    return around(each, datetime.combine(now.date() - timedelta(days=1), at.time(), now.tzinfo), now)[1]


def _parts(found: re.Match[str]) -> tuple[int, str, tuple[int, ...]]:
    """How many of which unit, and on which days of the week."""
    count = 2 if found["count"] == "other" else value_of(found["count"] or "1")
    if days := found["days"] or found["plural"]:
        named = [at for at, day in enumerate(WEEKDAYS) if re.search(rf"\b{day[:3]}", days)]
        return count, "week", tuple(named or ([5] if "weekend" in days else range(5)))
    unit = found["unit"] or _ADVERBS.get(found["adverb"], "month")
    times, unit = _LONGER.get(unit, (1, "minute" if unit == "min" else unit))
    return count * times, unit if unit in ("minute", "hour", "week", "month", "year") else "day", ()


def _day_of_month(words: str) -> int | None:
    return (int(found[1] or 0) or (1 if found[2] else 31)) if (found := _OF_MONTH.search(words)) else None
