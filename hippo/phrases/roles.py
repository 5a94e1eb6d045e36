"""Find what a reminder says about time, and how plainly each mention says when it is due."""

import re
from collections.abc import Iterable
from datetime import datetime
from enum import IntEnum

from hippo.phrases.clocks import DAY_MARK, Clock, PartOfDay, clocks_in, delays_in, parts_in
from hippo.phrases.days import Days, Mention, days_named, lowered
from hippo.phrases.recurrence import Recurrence, recurrences_in
from hippo.phrases.unread import TIME_MARK

LOOKED_AT = 1_000
STARTING = re.compile(r"\b(?:start(?:s|ing)?|beginning|from)(?: on)? $")

# "Make the build finish in 10 seconds" and "the job that runs every night" say what a thing does.
_DOES = r"(?:finish|run|load|complete|respond|return|start|boot|fire|poll|refresh|retry|expire|rotate|sync)"
_A_THING_DOES = re.compile(
    rf"(?:\b(?:make|get|have|let|set|schedule|configure)(?: \S+){{1,5}} (?:{_DOES}|time out)"
    rf"|\b(?:that|which|why|whether|sure)(?: \S+){{0,4}} (?:{_DOES}e?s|fails|crashes|times out)"
    rf"|\b(?:should|must) {_DOES}) (?=(?:with)?in \S+ (?:\S+ )?(?:sec|min|hour)|every|\w+ly)"
)
_REJECTED = re.compile(r"\b(?:not|not on|not at|instead of|since|dated|version) $")
_ATTRIBUTE = re.compile(r"(?<!on )(?<!by )(?<!in )\b(?:the|an?|my|our|your|his|her|their) $")
_DESCRIBING = re.compile(r"\b(?:for|from|until|till?|through|about|re|of) $")
_CLAUSE = re.compile(r"\b(?:about|what|whether|why|if|that|which|because)\b")
_NEXT_TO = re.compile(r",? ?(?:at |@ ?|in the |from |and |or |& |to |- ?)?(?:at |on )?")
_ISO_TIME = re.compile(r"(?<=\d)T(\d\d:\d\d)[:.\d]*(?:Z|([+-]\d\d:?\d\d))")
_RUN_TOGETHER = re.compile(r"(?i)\b(at|today|tomorrow|\w{3,6}day)(?=\d\d?(?::\d\d)?(?:[ap]m)?\b)|-ish\b")


class Role(IntEnum):
    STATED = 0
    """As in "remind me tomorrow to…"."""
    PLAIN = 1
    ASIDE = 2
    """As in "ask about the outage today"."""
    DESCRIBING = 3
    """As in "slides for Friday"."""
    ATTRIBUTE = 4
    """As in "the Monday report"."""
    NONE = 5


class Wording:
    def __init__(self, text: str, now: datetime, when: str) -> None:
        stated = _tidied(when)
        self.text: str = f"{stated} … {_tidied(text)}" if stated else _tidied(text)
        self.words: str = re.sub(f"[{DAY_MARK}{TIME_MARK}]", "#", lowered(self.text))
        self.today, self.stated_to = now.date(), len(stated)
        self.roles: dict[Mention, Role] = {}
        self.leaders: dict[Mention, Mention] = {}
        """A time of day stands or falls with the day just before it."""
        self.passed_over: list[Mention] = []

        found: list[Mention] = list(recurrences_in(self.words))
        self.recurs = bool(found)
        marked = _marked(self.words, found, DAY_MARK)
        found += [days for days in days_named(marked, self.today) if days.form != "name"]
        delays = list(delays_in(_marked(marked, found, DAY_MARK)))
        marked = _marked(_marked(marked, found, DAY_MARK), delays, TIME_MARK)
        times = [*clocks_in(marked, now), *parts_in(self.words, marked)]
        apart = [time for time in times if marked[time.start] != DAY_MARK]
        self.rest: str = _marked(marked, apart, TIME_MARK)
        """The words, with every mention marked."""
        for mention in sorted(dict.fromkeys([*found, *delays, *times]), key=lambda mention: mention.start):
            self.roles[mention] = self._role_of(mention)

    def before(self, mention: Mention) -> str:
        return self.words[max(mention.start - 80, 0) : mention.start]

    def quoted(self, mentions: Iterable[Mention]) -> tuple[str, ...]:
        """As they were typed, with neighbours joined."""
        spans: list[list[int]] = []
        for mention in sorted(mentions, key=lambda mention: mention.start):
            if spans and not self.words[spans[-1][1] : mention.start].strip(" -/&,"):
                spans[-1][1] = max(spans[-1][1], mention.end)
            else:
                spans.append([mention.start, mention.end])
        return tuple(dict.fromkeys(self.text[start:end].strip(" ,(") for start, end in spans))[:5]

    def _role_of(self, mention: Mention) -> Role:
        before, previous = self.before(mention), next(reversed(self.roles), None)
        if previous and self._belongs_to(mention, previous):
            if not isinstance(mention, Days):
                self.leaders[mention] = self.leaders.get(previous, previous)
            return self.roles[previous]
        role = self._role_by_wording(mention, before)
        if not isinstance(mention, Days) or role == Role.NONE:
            return role
        ends_a_range = previous and self.words[previous.end : mention.start] in (" to ", " - ")
        if mention.form == "date" and ends_a_range:
            return Role.NONE
        if self.recurs and STARTING.search(before):
            return min(role, Role.PLAIN)
        if self._is_beside_the_point(mention, role, before):
            lead = re.search(r"(?:\w+ )?$", before)
            self.passed_over.append(Mention(mention.start - len(lead[0] if lead else ""), mention.end))
            return Role.NONE
        return role

    def _belongs_to(self, mention: Mention, previous: Mention) -> bool:
        between = self.words[previous.end : mention.start]
        if isinstance(mention, Days):
            return isinstance(previous, Days) and between in (" and ", " or ")
        if isinstance(mention, Clock) and isinstance(previous, Clock) and between == " at ":
            return False  # "Move the 3pm at 9."
        return isinstance(mention, Clock | PartOfDay) and bool(_NEXT_TO.fullmatch(between))

    def _role_by_wording(self, mention: Mention, before: str) -> Role:
        if mention.start < self.stated_to:
            return Role.STATED
        does = _A_THING_DOES.finditer(before + self.words[mention.start : mention.end])
        if _REJECTED.search(before) or any(found.end() == len(before) for found in does):
            return Role.NONE
        is_possessive = self.words.startswith("'s", mention.end)
        if isinstance(mention, Days) and not mention.doubt:
            is_appointed = not before or before.endswith(("on ", "by ", "before ", "due "))
            if mention.day < self.today and not (is_appointed and mention.form in ("date", "figures")):
                return Role.NONE
            if is_possessive and mention.day == self.today:
                return Role.NONE
        if not isinstance(mention, Recurrence):
            is_noun = isinstance(mention, PartOfDay) and before.endswith("the ")
            if is_possessive or (_ATTRIBUTE.search(before) and not is_noun):
                return Role.ATTRIBUTE
            if _DESCRIBING.search(before):
                return Role.DESCRIBING
        is_bare = isinstance(mention, Clock) and not before.endswith(("at ", "by ", "@", "@ "))
        if is_bare or _CLAUSE.search(self.words, self.stated_to, mention.start):
            return Role.ASIDE
        return Role.PLAIN

    def _is_beside_the_point(self, days: Days, role: Role, before: str) -> bool:
        """As in "every day until Friday", "call at 5 about Friday" and "restore the dump from Jan 5"."""
        if self.recurs:
            return role > Role.ASIDE or before.endswith(("until ", "till "))
        of_clocks = [self.roles[mention] for mention in self.roles if isinstance(mention, Clock)]
        if role > Role.ASIDE and min(of_clocks, default=role) < role:
            return True
        is_an_origin = before.endswith("from ") and not self.words.startswith(" to ", days.end)
        return days.form == "date" and is_an_origin


def _tidied(text: str) -> str:
    """With single spaces, also where one is missing, as in "at3" and "2027-01-15T10:00Z"."""
    text = " ".join(text[:LOOKED_AT].split())
    return _RUN_TOGETHER.sub(r"\1 ", _ISO_TIME.sub(r" \1 UTC\2", text))


def _marked(words: str, mentions: Iterable[Mention], mark: str) -> str:
    for mention in mentions:
        words = words[: mention.start] + mark * (mention.end - mention.start) + words[mention.end :]
    return words
