"""The day or stretch of days that a question is about."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from hippo.phrases.calendar import MONTH, WEEKDAYS
from hippo.phrases.days import PART, days_named, lowered

LATELY = timedelta(days=7)
SOON = timedelta(days=14)
_LATELY = re.compile(r"\b(?:recently|lately|the other day|last time)\b")
_DESCRIBES = re.compile(r"\b(?:the|an?|my|our|every|each) $")
_LOOKS_BACK = re.compile(
    r"\b(?:did|was|were|happened|been|done|had|said|decided|worked|talked|discussed|recap|summar\w+)\b"
)
_LOOKS_AHEAD = re.compile(
    r"\b(?:coming|upcoming|will|due|planned|plans?|scheduled?|agenda|calendar|happening|doing|is|are|am"
    r"|(?:do|have) (?:i|we) (?:have|got|need))\b|'s\b|\bwhats\b"
)
_AGENDA = re.compile(
    r"\b(?:coming up|upcoming|overdue|(?:is|'s|anything) due\W*$|on (?:my|the) (?:calendar|agenda))"
)
_A_DATE_FOLLOWS = re.compile(rf",? (?:{MONTH} \d|\d+\w* {MONTH})")
_TODOS = re.compile(r"\b(?:to-?dos?|to-?do list|reminders)\b")
_ONLY_ASKS = frozenset(
    """what whats s which when where who how did do does done doing is are am was were be been have has had
    got get will would we i you me us my our your the a an any anything everything all there it that this to
    of on in at over during for about from since between and until till through with up so far else earlier
    later happen happens happened happening going go went coming upcoming work worked working talk talked
    talking discuss discussed say said tell told decide decided note noted notes learn learned learnt
    planned plan plans scheduled schedule agenda calendar due overdue need todo todos list reminders open
    recap summarise summarize summary show give remind please know remember stuff things thing look like
    accomplish accomplished finish finished store stored save saved can could again back ve m re""".split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Stretch:
    first: date
    last: date
    is_coming: bool
    subject: str
    """What else the question names, if anything."""
    name: str = ""
    """A weekday or a date, as it was said. A note may say the same."""
    has_all_todos: bool = False

    def __str__(self) -> str:
        return " to ".join(f"{day:%a %d %b %Y}" for day in dict.fromkeys((self.first, self.last)))


def stretch_in(question: str, today: date) -> Stretch | None:
    words = lowered(" ".join(question.split()))
    is_ahead = bool(_LOOKS_AHEAD.search(words) and not _LOOKS_BACK.search(words))
    spans = [(today - LATELY, today)] if _LATELY.search(words) else []
    rest, name = _LATELY.sub(" ", words), ""
    for days in days_named(words, today, is_ahead=is_ahead):
        said = words[days.start : days.end]
        describes = days.form == "weekday" and _DESCRIBES.search(words[: days.start].replace("on the ", ""))
        if days.form != "figures" and not describes:
            if said in WEEKDAYS and days.day == today + timedelta(days=7):
                spans.append((today, today))
            elif days.form != "weekday" or not _A_DATE_FOLLOWS.match(words, days.end):
                spans.append((days.first, days.last))
            rest = re.sub(rf"{re.escape(said)}(?: {PART})?", " ", rest)
            if days.form == "date" or said in WEEKDAYS:
                name = said
    subject = " ".join(word for word in re.findall(r"\w[\w./-]*\w|\w", rest) if word not in _ONLY_ASKS)
    if not spans:
        wants_todos = bool(_TODOS.search(words) and not subject)
        is_agenda = wants_todos or (_AGENDA.search(words) and not _LOOKS_BACK.search(words))
        return Stretch(today, today + SOON, True, subject, has_all_todos=wants_todos) if is_agenda else None
    first, last = min(span[0] for span in spans), max(span[1] for span in spans)
    if len(spans) == 1 and re.search(r"\bsince\b", words):
        last = max(today, last)
    elif len(spans) == 1 and is_ahead and re.search(r"\b(?:by|before|until)\b", words):
        first = min(today, first)
    is_coming = first > today or (is_ahead and last >= today)
    return Stretch(max(first, today) if is_coming else first, last, is_coming, subject, name)
