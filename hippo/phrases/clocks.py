"""The times of day that words name, in minutes. The midnight that ends a day is 1440."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from hippo.phrases.days import BREAK, END, PART, Mention
from hippo.phrases.numerals import LENGTH, NUMBER, is_whole_days, length_of, value_of

DAY_MARK = "§"
"""Stands for each character of the words that were read as a day or a recurrence."""
MORNING, NOON, NIGHT, MIDNIGHT = 9 * 60, 12 * 60, 20 * 60, 24 * 60
LAST_MINUTE = MIDNIGHT - 1

# The first of each that is still to come is meant: at ten, "this morning" is due by noon.
_PARTS = {
    (MORNING, NOON - 1): r"morning|first thing(?: in the morning)?|start of (?:the )?day|(?<=§ )a\.?m",
    (NOON,): r"lunch ?time|(?:(?<=at )|(?<=by )|(?<=§ )|(?<=before )|(?<=around )|(?<=over ))lunch",
    (14 * 60, 18 * 60 - 1): rf"afternoon|arvo|after lunch|(?<=§ )p\.?m{BREAK}",
    (17 * 60,): r"eod|eob|cob|(?:end|close) of (?:the )?(?:day|business|play|work ?day)",
    (18 * 60,): r"evening|(?<=§ )eve|after work|dinner ?time|(?<=at )dinner",
    (NIGHT,): r"(?:to)?(?:night|nite)|nightly|after dinner|before bed|bed ?time",
}
_PART = re.compile(rf"\b(?:{'|'.join(f'({words})' for words in _PARTS.values())})(?![\w'-])")
_INTRODUCES_A_PART = re.compile(rf"(?:§,?|\b(?:in the|at|by|{PART} and)|§ and) (?:(?:early|mid|late)[ -])?$")
_NOON = re.compile(r"\b(?:12 ?)?(?:noon|mid-?day|midnight)(?:ish)?(?:-\d[\d:]*(?:[ap]m)?)?(?![\w'-])")
_TIME = (
    rf"(?:(?:a )?(?P<offset>half|quarter|{NUMBER}|\d\d?(?= past)) (?P<way>past |after |to |(?<=half )))?"
    rf"(?P<hour>\d\d?|{NUMBER})(?:(?P<mark>[:.h]?)(?P<minute>\d\d)(?::\d\d)?|[ -](?P<spoken>{NUMBER}))?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?|(?P<letter>[ap])|(?P<sure> ?o'? ?clock| uhr|ish)|(?P<hours> ?h(?:rs)?))?"
)
_RANGE_END = re.compile(rf"(?: ?[-–] ?| (?:to|until|till?) |(?P<and> and )){_TIME}{END}")
_CLOCK = re.compile(rf"(?:(?<![\w:./$€£#+-])|(?<=§t)){_TIME}(?={END}|-\d)")
_AT = re.compile(r"(?:\b(?:at|by|before|around|after|until|till?) |[@~] ?)(?:about |around |like )?$")
_BESIDE_A_DAY = re.compile(rf"(?:§|{PART}),? (?:- |from |between |for )?$")
_LEVEL = re.compile(r"\b(?:look|cap|set|keep|pin|limit|listen|run|stop|leave it)\w*(?: \S+){0,3} $")
_ARITHMETIC = re.compile(
    r"\blook\w* at $|\b(?:one|increase|reduce|divide|multiply|raise|lower|bump|cut)(?: \S+){0,3} by $"
)
_EARLY = re.compile(r"\b(?:wake|get up|alarm|breakfast|morning)\b")
_LATE = re.compile(r"\b(?:dinner|supper|drinks|party|movie|cinema|concert|pub|bed|evening|night)\b")
# Before another noun the word may only describe an errand, as in "concert tickets".
_IS_THE_EVENT = re.compile(
    rf"{_LATE.pattern}(?! (?!(?:with|w|at|on|in|by|for|to|and|around|is|starts)\b)[a-z])"
)
_DELAY = re.compile(
    rf"\b(?P<in>(?:with)?in (?:about |like |under |the next |~)?)?(?P<length>{LENGTH})"
    rf"(?(in)(?:'? time| from now)?| from now){END}|\bin (?P<minutes>[1-9][05]|5)(?=$|[.,!](?!\d)| to )"
)


@dataclass(frozen=True, slots=True)
class Clock(Mention):
    minutes: tuple[int, ...]
    """Two, if it does not say which half of the day."""
    is_range: bool = False


@dataclass(frozen=True, slots=True)
class PartOfDay(Mention):
    minutes: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Delay(Mention):
    length: timedelta


def delays_in(words: str) -> Iterator[Delay]:
    for found in _DELAY.finditer(words):
        length = found["length"] or f"{found['minutes']} minutes"
        if not is_whole_days(length):
            start = datetime.min  # noqa: DTZ901
            yield Delay(*found.span(), start + length_of(length) - start)


def parts_in(words: str, marked: str) -> Iterator[PartOfDay]:
    """`marked` is `words` with its days marked. The part may be among those, as in "this morning"."""
    for found in (*_PART.finditer(marked), *_PART.finditer(words)):
        is_by_a_day = DAY_MARK in marked[found.start() : found.end() + 5]
        is_introduced = _INTRODUCES_A_PART.search(marked[: found.start()][-20:])
        if is_by_a_day or is_introduced or not re.fullmatch(f"{PART}|nightly|nite|cob", found[0]):
            minutes = list(_PARTS)[(found.lastindex or 1) - 1]
            yield PartOfDay(*found.span(), (*minutes, LAST_MINUTE))


def clocks_in(marked: str, now: datetime) -> Iterator[Clock]:
    for found in re.finditer(r"\b(?:same|this) time(?= §)|(?<=§ )(?:at the )?same time", marked):
        yield Clock(*found.span(), (now.hour * 60 + now.minute,))
    for found in _NOON.finditer(marked):
        if re.search(r"\d(?: ?[ap]m)?(?: ?[-–] ?| (?:to|until|till?) )$", marked[: found.start()][-16:]):
            continue  # The end of a range.
        # "By midnight" must not read as due tomorrow.
        midnight = MIDNIGHT if marked.endswith("at ", 0, found.start()) else LAST_MINUTE
        yield Clock(*found.span(), (midnight if "night" in found[0] else NOON,))
    read_to = 0
    for found in _CLOCK.finditer(marked):
        clock = _clock(found) if found.start() >= read_to else None
        if clock:
            read_to = clock.end
            yield clock


def minutes_meant(clock: Clock, part: PartOfDay | None, words: str, rest: str) -> tuple[int, ...]:
    """The minutes that it may mean, or none if that is a guess. `rest` is `words` with its times marked."""
    early = clock.minutes[0]
    if part and part.minutes[0] == NIGHT and early < 5 * 60:
        return (early + MIDNIGHT,)  # "Tonight at 1."
    if len(clock.minutes) == 1:
        return clock.minutes
    if part and part.minutes[0] == MORNING and early >= 60:
        return (early,)
    if part:
        return (min(clock.minutes, key=lambda minute: abs(minute - part.minutes[0])),)
    if _EARLY.search(words) and early >= 3 * 60:
        return (early,)
    if early >= MORNING and _LATE.search(rest) and not _IS_THE_EVENT.search(rest):
        return ()
    # Nobody means "at 5" to be five in the morning.
    return clock.minutes[1:] if early < 7 * 60 or _LATE.search(words) else clock.minutes


def _clock(found: re.Match[str]) -> Clock | None:
    minutes, marked = _minutes(found), found.string
    before = marked[max(found.start() - 60, 0) : found.start()]
    ending = _RANGE_END.match(marked, found.end())
    if ending and (not _minutes(ending) or (ending["and"] and not before.endswith("between "))):
        ending = None
    end = ending.end() if ending else found.end()
    is_plain = _is_plain(found) or (ending and _is_plain(ending))
    if not minutes or not (is_plain or _is_placed(found, before, marked[end:], bool(ending))):
        return None
    if ending and len(minutes) > 1 and len(_minutes(ending)) == 1:
        minutes = (max((minute for minute in minutes if minute <= _minutes(ending)[0]), default=minutes[1]),)
    return Clock(found.start(), end, minutes, bool(ending))


def _is_plain(found: re.Match[str]) -> bool:
    return bool(found["half"] or found["sure"] or found["mark"] in (":", "h") or found["way"] == "past ")


def _is_placed(found: re.Match[str], before: str, after: str, is_range: bool) -> bool:
    """A bare number is a time in "call at 3" and "Friday 10.30", but not in "look at 3 of them"."""
    at = _AT.search(before)
    ends = bool(re.match(rf"{BREAK}| {PART}| [a-z]{{1,3}}t\b| utc", after))
    is_before_a_day = bool(re.match(r",? (?:on )?§", after))
    if _ARITHMETIC.search(before) or (found["letter"] and found["minute"] and not found["mark"]):
        return False  # Nor is "720p" a time.
    if found["letter"] == "p" and ends:
        return True
    if after.startswith(" on one") or (at and found.string.startswith(" to ", found.end()) and is_range):
        return False  # "Monday one on one", and "at 10 to 5", which may be 4:50.
    if _BESIDE_A_DAY.search(before[: at.start()] if at else before):
        return bool(at or ends or found["minute"] or is_range)
    if re.match(rf" (?:in the|at) {PART}", after) or (found["way"] and at):
        return True
    if not at:
        is_round = found["mark"] == "." and int(found["minute"]) % 15 == 0 and not before.endswith("to ")
        is_late = found["hours"] and value_of(found["hour"]) > 12
        is_marked = is_round or is_late or found["way"] or found["letter"]
        return is_before_a_day and bool(is_marked or (is_range and not _LEVEL.search(before)))
    if is_before_a_day or at[0] == before:
        return True
    is_level = _LEVEL.search(before) and (found["minute"] or re.match(" (?:for|and|or|so|if|when) ", after))
    return ends and not is_level


def _minutes(found: re.Match[str]) -> tuple[int, ...]:
    """None if there is no such time, and two if it may be either half of the day."""
    hour, minute = value_of(found["hour"]), value_of(found["minute"] or found["spoken"] or "0")
    half = found["half"] or found["letter"]
    if hour > 24 or minute > 59 or (hour > 12 and half == "a"):
        return ()
    if found["offset"]:
        offset = {"half": 30, "quarter": 15}.get(found["offset"]) or value_of(found["offset"])
        if offset % 5:
            return ()
        minute += -offset if found["way"] == "to " else offset
    is_exact = found["hour"].startswith("0") or found["mark"] == "h" or found["hours"] or "uhr" in found[0]
    if hour > 12 or (is_exact and not half):
        return (hour * 60 + minute,)
    early = (hour * 60 + minute) % NOON
    if half:
        return (early + NOON,) if half == "p" else (early,)
    return early, early + NOON
