"""How migration 0004 reads a note. A migration must always give the same result, so never change this."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_SHORT_MONTHS = [month[:3] for month in _MONTHS]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_SMALL = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = dict(zip(["a", "an", *_SMALL, *_TENS], [1, 1, *range(1, 20), *range(20, 100, 10)], strict=True))
_NUMBER = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[:9])}))?|{'|'.join(_SMALL)})\b"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|(?:{'|'.join(_SHORT_MONTHS)}|sept)\b\.?)"
_WEEKDAY = f"(?:{'|'.join(_WEEKDAYS)})"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>(?:19|20)\d\d)"
_WRITTEN = [
    re.compile(rf"(?<![\w./:=@#\[-]){form}(?:(?=t\d\d:)|(?![\w%]|[-./:]\w))", re.ASCII)
    for form in (
        rf"{_MONTH} {{1,2}}(?:the )?{_DAY}(?:,? {_YEAR})?+",
        rf"{_DAY}(?: of |\.? |-){_MONTH}(?:(?:,? |-){_YEAR})?+",
        rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
        rf"(?P<day>\d\d?)(?P<mark>[/.-])(?P<month>\d\d?)(?P=mark){_YEAR}",
    )
]
_VERSION_BEFORE = re.compile(r"(?i)(?:version|\bv|\bapi|nightly|\btag|\bbuild)\W{1,3}$")
_STAMP_AFTER = re.compile(r"t|,? {1,2}\d\d?:\d\d:\d\d|(?<=[-/]\d\d) \d\d:\d\d")
_TIME_WORD_BEFORE = re.compile(r"(?i)\b(?:on|by|since|until|from|before|after|about|of|is|was|for) $")
_VERB_MAY = re.compile(r"\d\d? may (?!at )[^\W\d]")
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
    rf"|(?:first|second|third|last|other) {_WEEKDAY}|{_WEEKDAY} (?:morning|afternoon|evening|night)s)\b"
)
_RELATIVE = re.compile(
    rf"\b(?:(?P<after>day after )?tomorrow|tonight|(?<!last )(?<!the )(?<!an )(?<!a )(?P<weekday>{_WEEKDAY})"
    rf"|in (?P<count>\d\d?|an?|{_NUMBER}) (?P<unit>day|week)s?"
    r"|on the (?P<nth>[12]?\d|3[01])(?:st|nd|rd|th)(?= at| *$|[.,]))(?![\w/-]|\.\w|['’]s)"
)
_RULE = re.compile(
    r"""(?:^|[.!;:]\s+|,\s+so\s+|\n)[\W_]{0,4}(?:please\ |(?:we|you)\ (?:should\ |must\ )?)?
        (?:never|always)[ ]
        (?!(?:mind|been|had|got|went|saw|did|knew|(?!embed|shed|shred)\w+[^e]ed|\w{3,}ing|\w+[^su]s)\b)\w
      |(?:^|\n)[\W_]{0,4}(?:please\ )?
        (?:(?:do\ not|don['’]?t)(?!\ (?:forget|know|think|remember|like|have|worry|mind))
          |avoid|prefer|from\ now\ on|rule:|use\ [^.]{1,80}\b(?:instead\ of|rather\ than|not|never))\W
      |\b(?:i\ prefer|user\ (?:prefers|expects|insists|likes|wants|does\ not\ want
        |(?:always|usually|never)\ \w+s))\b
      |^(?!(?:the\ (?:bug|cause|problem|issue|leak|fault)|it|that)\ must\ be\b)
        [^.]{1,80}\b(?:must(?!\ (?:have\ (?:been|\w+ed)|be\ (?:about|around|why|because))\b)
          |should\ (?:always|never|not))\b""",
    re.IGNORECASE | re.VERBOSE,
)


def kind_of(text: str) -> str:
    return "rule" if len(text) <= 600 and _RULE.search(text) else "fact"


def days_of(text: str, written_on: date) -> list[str]:
    days: list[str] = []
    for clause in _CLAUSE.split(_CODE.sub("…", text[:2000])):
        if not _LOG_LINE.search(clause):
            days += _days(clause.lower(), written_on)
    return list(dict.fromkeys(days))[:20]


def _days(words: str, today: date) -> Iterator[str]:
    is_past = bool(_PAST.search(words) and not _COMING.search(words))
    days = list(_written(words, today, is_past))
    relative = None if days else _RELATIVE.search(words)
    if relative and not _HABIT.search(words) and (not is_past or "tomorrow" in relative[0]):
        days = [today + timedelta(days=_days_ahead(relative, today))]
    is_of_a_life = _LIFE.search(words) and not _MACHINERY.search(words)
    for day in days:
        if day >= today or not is_of_a_life:
            yield day.isoformat()
        if is_of_a_life and (day <= today or _YEARLY.search(words)):
            yield f"--{day:%m-%d}"


def _written(words: str, today: date, is_past: bool) -> Iterator[date]:
    for found in (found for form in _WRITTEN for found in form.finditer(words)):
        before = words[max(found.start() - 12, 0) : found.start()]
        is_verb = _VERB_MAY.match(words, found.start()) and not _TIME_WORD_BEFORE.search(before)
        if is_verb or _VERSION_BEFORE.search(before) or _STAMP_AFTER.match(words, found.end()):
            continue
        day, name, mark = int(found["day"]), found["month"], found.groupdict().get("mark")
        month = int(name) if name.isdecimal() else _SHORT_MONTHS.index(name[:3]) + 1
        if mark and month > 12:
            day, month = month, day
        elif mark in ("/", "-") and day <= 12 and day != month:
            continue
        dates = []
        for year in [int(found["year"])] if found["year"] else range(today.year - 4, today.year + 9):
            with suppress(ValueError):
                dates.append(date(year, month, day))
        gone, coming = [it for it in dates if it <= today][-1:], [it for it in dates if it >= today][:1]
        is_gone = is_past or (gone and today - gone[0] < timedelta(days=45))
        yield from (gone + coming if is_gone else coming + gone)[:1]


def _days_ahead(found: re.Match[str], today: date) -> int:
    if found["weekday"]:
        ahead = _WEEKDAYS.index(found["weekday"]) - today.weekday()
        if "next week" in found.string:
            return ahead + 7
        return ahead % 7 or (0 if f"this {found['weekday']}" in found.string else 7)
    if found["count"]:
        count = sum(_VALUES.get(word) or int(word) for word in re.split("[ -]", found["count"]))
        return count * (7 if found["unit"] == "week" else 1)
    if found["nth"]:
        return next((it for it in range(63) if (today + timedelta(days=it)).day == int(found["nth"])), 0)
    return {"tonight": 0, "tomorrow": 1}.get(found[0], 2)
