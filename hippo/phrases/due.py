"""Find when a reminder is due. It is right or it says so: words about time that it did not use are named."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import TypeVar

from hippo.phrases.calendar import UnclearDateError
from hippo.phrases.clocks import LAST_MINUTE, MIDNIGHT, MORNING, Clock, Delay, PartOfDay, minutes_meant
from hippo.phrases.days import DAY, Days, Mention
from hippo.phrases.numerals import ORDINAL
from hippo.phrases.recurrence import Recurrence, Repeat
from hippo.phrases.roles import STARTING, Role, Wording
from hippo.phrases.unread import decisive_words, lesser_words
from hippo.phrases.zones import ZONE_WORDS, zone_named

Kind = TypeVar("Kind", bound=Mention)

_MOVED = re.compile(r"\b(?:move|push|shift|change|reschedule)\w* (?:\w+ ){0,3}from $")
_ENDING = re.compile(r"\b(?:until|till?|through|thru|(?:up )?to|end(?:s|ing)?(?: on)?) $")
_ANOTHER_WORD = re.compile(rf"\b(?!(?:on|in|from|of|by|due|and|or) |start|begin|{ORDINAL})[a-z]+\.? $")
_SOME_PART_OF = re.compile(r"\b(?:early|mid|late)[ -]$")
_THEN_A_TASK = re.compile(
    r"(?:[§¤\d ,:-]|\b(?:at|on|by|around|in the)\b)++"
    rf"(?!(?:if|when|once|unless|or|again|then|maybe|ok|okay|sharp|about|before|after|{ZONE_WORDS})\b)[a-z]"
)
_ZONE = re.compile(rf"(?:[ ,(§]|on )*(?P<zone>{ZONE_WORDS})(?!\w)")


@dataclass(frozen=True, slots=True)
class Schedule:
    due: datetime | None = None
    """In the user's zone. If it recurs, in the zone by whose clock it does."""
    repeat: str | None = None
    unread: tuple[str, ...] = ()
    """Words that look like a time and were not used. If they could change the time, there is none."""
    doubt: str = ""
    day_words: str = ""
    """Those that named its day."""

    @property
    def unclear(self) -> str | None:
        """A clause that names what was not read."""
        if self.doubt or not self.unread:
            return self.doubt or None
        named = " and ".join(f"“{words}”" for words in self.unread)
        return f"{named} {'was' if len(self.unread) == 1 else 'were'} not understood"


def read_schedule(text: str, now: datetime, when: str = "") -> Schedule:
    """When it is first due, and how often it comes back. What `when` says outranks the text."""
    return _Reading(text, now, when).schedule()


def says_when(words: str) -> bool:
    """Clearly or not."""
    reading = _Reading(words, datetime.now().astimezone(), "")
    return bool(reading.schedule().due or reading.unclear)


def names_a_task(words: str, now: datetime) -> bool:
    """They open with a time and go on to say what for, as in "Tue at 3pm dentist"."""
    reading = _Reading(words, now, "")
    schedule = reading.schedule()
    return bool(schedule.due and _THEN_A_TASK.match(reading.wording.rest))


class _Reading:
    """Puts the plainest mentions together into one time."""

    def __init__(self, text: str, now: datetime, when: str) -> None:
        self.wording, self.now = Wording(text, now, when), now
        self.roles = self.wording.roles
        # What only describes the task counts when nothing else says when.
        self.worst = Role.ASIDE if Role.STATED in self.roles.values() else Role.ATTRIBUTE
        self.used: list[Mention] = []
        self.unclear: list[Mention] = []
        self.passed_over = self.wording.passed_over
        self.doubt = ""

    def schedule(self) -> Schedule:
        wording, recurrence = self.wording, self.plainest(Recurrence)
        if recurrence:
            self.pass_over_limits(recurrence)
        due, repeat = self.first_time(recurrence.repeat if recurrence else None)
        named_day = [said for said in self.used if isinstance(said, Days | Delay | Recurrence)]
        telling = (mention for mention, role in self.roles.items() if role <= Role.DESCRIBING)
        unused = [mention for mention in telling if mention not in self.used]
        is_settled = any(self.roles[said] == Role.STATED for said in named_day)
        for mention in decisive_words(wording.rest):
            if is_settled and mention.start > wording.stated_to and not repeat:
                unused.append(mention)
            else:
                self.unclear.append(mention)
        if self.unclear:
            return Schedule(unread=wording.quoted(self.unclear), doubt=self.doubt)
        has_hour = any(isinstance(said, Clock | Delay) for said in self.used)
        unused += lesser_words(wording.rest, has_due=bool(due), has_hour=has_hour, recurs=bool(repeat))
        unread = wording.quoted(unused + self.passed_over)
        day_words = " ".join(wording.quoted(named_day)).lower()
        return Schedule(due, str(repeat) if repeat else None, unread, day_words=day_words)

    def pass_over_limits(self, recurrence: Recurrence) -> None:
        """A recurrence has no end or exception, so "until 8pm" and "bar Sunday" must not become its start."""
        repeat = recurrence.repeat
        needs_no_day = repeat.names_its_days or repeat.unit in ("minute", "hour", "day")
        for mention in [mention for mention in self.roles if mention.start > recurrence.start]:
            before = self.wording.rest[: mention.start]
            lead = _ENDING.search(before)
            if isinstance(mention, Days) and needs_no_day:
                lead = lead or _ANOTHER_WORD.search(before)
            if lead and isinstance(mention, Days | Clock):
                self.roles[mention] = Role.NONE
                self.passed_over.append(Mention(lead.start(), mention.end))

    def plainest(self, kind: type[Kind], worst: Role = Role.NONE) -> Kind | None:
        """If the plainest of this kind disagree, they are unclear."""
        candidates = []
        for mention, role in self.roles.items():
            leader = self.wording.leaders.get(mention)
            lost_its_day = isinstance(leader, Days | Recurrence) and leader not in self.used
            if isinstance(mention, kind) and role <= min(worst, self.worst) and not lost_its_day:
                candidates.append(mention)
        if not candidates:
            return None
        chosen = min(candidates, key=self.roles.__getitem__)
        for other in candidates:
            if self.agree(chosen, other):
                self.used.append(other)
            elif self.roles[other] == self.roles[chosen]:
                self.unclear += [chosen, other]
        return chosen

    def agree(self, one: Mention, other: Mention) -> bool:
        if isinstance(one, Days) and isinstance(other, Days):
            return (one.day, one.doubt) == (other.day, other.doubt)
        if isinstance(one, PartOfDay) and 0 < other.start - one.end < 3:
            return True  # "In the evening after dinner."
        return replace(one, start=0, end=0) == replace(other, start=0, end=0)

    def first_time(self, repeat: Repeat | None) -> tuple[datetime | None, Repeat | None]:
        days, today = self.plainest(Days), self.now.date()
        vague = _SOME_PART_OF.search(self.wording.before(days)) if days and days.form == "period" else None
        if days and (days.doubt or vague):
            self.unclear.append(Mention(days.start - len(vague[0]), days.end) if vague else days)
            self.doubt = days.doubt
        delay = self.plainest(Delay, self.roles[days] if days else Role.NONE)
        if delay:
            if days and days.day != today:
                self.used.remove(days)
                if self.roles[delay] == self.roles[days]:
                    self.unclear += [delay, days]
            return _after(delay.length, self.now), repeat
        clock, part = self.plainest(Clock), self.plainest(PartOfDay)
        minutes, now = part.minutes if part else (), self.now
        if clock:
            minutes = minutes_meant(clock, part, self.wording.words, self.wording.rest)
            now = self.now_in_the_zone_of(clock)
            if not minutes:
                self.unclear.append(clock)
                self.doubt = "its hour could be in the morning or the evening"
            if clock.is_range and ((repeat and repeat.interval) or _MOVED.search(self.wording.before(clock))):
                self.unclear.append(clock)
        if repeat:
            return self.first_of(repeat, days, minutes[:1], now)
        if days and not minutes:
            minutes = (LAST_MINUTE,) if days.day == today else (MORNING,)
        elif not days and not clock:
            # "In the morning" can wait for the next one.
            minutes = minutes[:1] if MORNING in minutes else minutes
        dates = [days.day] if days else [now.date(), now.date() + DAY]
        moments = [_at(day, minute, now) for day in dates for minute in minutes]
        if not moments:
            return None, None
        due = next((moment for moment in moments if moment > now), moments[-1])
        return due.astimezone(self.now.tzinfo), None

    def now_in_the_zone_of(self, clock: Clock) -> datetime:
        found = _ZONE.match(self.wording.rest, clock.end)
        if not found:
            return self.now
        try:
            return self.now.astimezone(zone_named(found["zone"], self.now.tzinfo))
        except UnclearDateError as doubt:
            self.unclear.append(Mention(*found.span("zone")))
            self.doubt = str(doubt)
            return self.now

    def first_of(
        self, repeat: Repeat, days: Days | None, minutes: tuple[int, ...], now: datetime
    ) -> tuple[datetime | None, Repeat]:
        if repeat.interval and not days and not minutes:
            return _after(repeat.interval, now), repeat
        minute = minutes[0] if minutes else MORNING
        if repeat.names_its_days or days:
            minute = min(minute, LAST_MINUTE)
        start, must_fit = now.date(), False
        if days:
            is_start = STARTING.search(self.wording.before(days))
            start = max(days.first, start) if days.form == "period" else days.day
            must_fit = days.form != "period" and not is_start
            if days.form == "period" and not is_start:
                self.used.remove(days)  # "Every day this week" would also have to end.
        first = _at(start, minute, now)
        if repeat.interval:
            return (first if first > now or days else first + DAY), repeat
        # "Every other Friday" begins on the coming one, and "every 2 weeks" in two weeks.
        if repeat.names_its_days or repeat.unit == "day":
            due = replace(repeat, count=1).times(first).after(now)
        else:
            due = repeat.times(first).after(now if days or minutes else max(first, now))
            if repeat.unit == "month" and (start.day > 28 or (days and days.form == "nth")):
                repeat = replace(repeat, month_day=start.day)
        if due and must_fit and due.date() != start and repeat.names_its_days:
            self.unclear += [said for said in self.used if isinstance(said, Days | Recurrence)]
        return (_at(due.date(), minute % MIDNIGHT, now) if due else None), repeat


def _after(length: timedelta, now: datetime) -> datetime:
    # Through a timestamp, so that "in 2 hours" is two hours across a change of the clocks.
    return datetime.fromtimestamp(now.timestamp() + length.total_seconds(), now.tzinfo)


def _at(day: date, minutes: int, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo) + timedelta(minutes=minutes)
