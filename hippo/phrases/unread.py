"""Words that look like a day, a time or a recurrence, among those that no reader took."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from hippo.phrases.calendar import MONTH, WEEKDAYS
from hippo.phrases.days import ANY_WEEKDAY, BREAK, ORDINAL_NOUN, PART, Mention
from hippo.phrases.numerals import LENGTH, NUMBER, ORDINAL

TIME_MARK = "¤"
"""Stands for each character of the words that were read as a time. Those read as days are marked §."""

MOVING_DAYS = (
    r"(?:the )?(?:easter|thanksgiving|spring|summer|autumn|fall|winter|q[1-4]|pay ?day|holidays|new year"
    r"|sunrise|sunset|dawn|dusk|(?:mother|father|labou?r|memorial)'?s? day|week \d+)"
)
"""Times that people name and Hippo cannot place."""

_LONG_NAMES = [*WEEKDAYS, "tomorrow", "tonight", "january", "february", "september", "october", "november"]
_LONG_NAMES += ["december", "midnight", "weekdays", "weekends"]
_LOOK_ALIKES = {"sundae", "sundry", "midweight", "weakened", "weekend", "weekday", "frida"}
_UNIT = r"(?:min(?:ute)?|hour|day|night|week|weekday|weekend|month|quarter|year)s?"
_LEAD = "(?:on|by|before|after|at|until|till?|next|this|in|over|during|around)"
_READ = "[¤§]"
_SOME_NUMBER = r"\d\d?(?:st|nd|rd|th)?"
_NTH = rf"\d\d?(?:st|nd|rd|th)\b(?!{ORDINAL_NOUN})"
# With any of these unread, the rest may well mean another time.
_DECISIVE_FORMS = (
    # Recurrences of a kind that Hippo does not keep.
    rf"\b(?:every|each|alternate|alternating) (?:(?:\S+ ){{0,2}}?{_UNIT}\b|(?:(?:other|{ORDINAL}) )?§+)",
    rf"\b(?:twice|thrice|(?:\d+|{NUMBER}) ?(?:times|x)) ?(?:(?:an?|per|each|every|/) ?{_UNIT}\b|§+)",
    rf"\b(?:bi|semi)-?(?:week|month|annual)ly\b|\b{PART}s(?= (?:at )?¤)|\bper {_UNIT}{BREAK}",
    r"\b(?:mwf|m-f|m/w(?:/f)?|tu?/th|wke?nds?|wkdays?)\b|\b(?:mo|tu|we|th|fr|sa|su|[mwf])(?= (?:at )?¤)",
    rf"(?<={_READ})[ ,(]+(?:except|excluding|apart from|other than)\b[^,.)…]{{0,30}}",
    # A second day or hour.
    rf"(?<={_READ})(?: and| or| ?[&/,]) ?(?:{_SOME_NUMBER}{BREAK}|(?:the )?{_NTH})",
    rf"\b(?:{_SOME_NUMBER}|{ORDINAL})(?: and| or| ?&) (?={_READ})",
    rf"\b(?:{ANY_WEEKDAY}|today|tonight|tomorrow)(?:[/-](?:{ANY_WEEKDAY}|{PART}|tomorrow|\d\w*))+\b",
    # Days that cannot be placed.
    r"\b(?:(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|(?:über)?morgen|dimanche|demain"
    r"|(?:lun|mar|mercre|jeu|vendre|same)di|lunes|martes|mi[eé]rcoles|jueves|viernes"
    r"|s[aá]bado|domingo|ma[nñ]ana)(?=,? (?:at )?¤)",
    rf"\b(?:{_LEAD}|(?:end|start|beginning|middle) of) {MOVING_DAYS}{BREAK}|\bmid-?(?:week|{MONTH})\b",
    r"\b(?:on|before|after) (?:my|our|his|her|\w+'s) (?:birthday|anniversary|day off)(?!.*§)|(?<=§ )week\b",
    rf"\b(?:{LENGTH}|the (?:day|night|week)) (?:before|after|prior|ahead|early|earlier|later)\b",
    rf"\b(?:in|next) (?:\S+ ){{1,3}}{_UNIT}{BREAK}|\b(?:next|first|last) (?:business|working) day",
    r"\b(?:(?:first|second|third|last) week (?:of|in)|(?<!look )after(?: the)?|the week of) §+",
    rf"\b(?:on|by|due|is) the {_NTH}",
    rf"\b(?!may)(?:{MONTH} \d\d?\b|(?<=[\d¤] ){MONTH}(?= [\d¤]))",
    rf"§+ (?:before|after) §+|\b(?:\d+|{NUMBER}) {ANY_WEEKDAY}s\b|\b{ORDINAL} week (?:of|in) {MONTH}",
    # Times of day.
    r"\b(?:[pmce][sd]t|utc|gmt|ces?t|bst|jst)(?=,? (?:at )?¤)",
    r"\b\d\d? ?[ap]\.?m\b|(?<![\w:.+-])\d\d?:\d\d\b(?![:.]\d)|\b(?:within|top of) the hour",
    r"(?<!look )(?<!looking )\bat \d\d?(?: to \d\d?\b|(?= (?!(?:of|for|and|or|so|if|when) )[a-z]+(?<!s)\b))",
)
_DECISIVE = re.compile("|".join(_DECISIVE_FORMS))
# The rest leave the first time as it is.
_ENDING = re.compile(
    rf"\b(?:for (?:the next )?{LENGTH}|(?:until|till?|unless) [^,.…]{{1,30}}|\d+ times|x\d+)\b"
)
_OFTEN = re.compile(r"(?<!the )(?<!a )(?<!my )(?<!our )\b(?:hour|dai|night|week|month|quarter|year)ly\b")
_VAGUE = re.compile(
    r"\b(?:later|(?<!as )soon|asap|(?:1st|2nd|3rd)$|some ?time|someday|in a (?:bit|while))\b"
    rf"|(?<!to )(?<!for )\b{LENGTH}$|^sat(?= (?!down|nav|solver|prep|on |in |with |for ))"
)
_MAYBE_THE_HOUR = re.compile(
    r"(?<=§ )(?:(?:after|before|once|when) [^,.…]{1,30}\b|(?:at|around) (?:about )?\d\S*|\d\d?(?= ))"
    rf"|\b(?:early|mid|late)(?:[ -](?:¤+|{PART})|(?= §))"
    r"|(?<!chapter)(?<!page)(?<!step)(?<!part)(?<!issue)(?<!\bpr)(?<!room) (?:1\d|2[0-3]|[1-9])(?= §)"
)


def decisive_words(rest: str) -> Iterator[Mention]:
    for found in _DECISIVE.finditer(rest):
        yield Mention(*found.span())
    for found in re.finditer(r"(?<![\w./-])[a-z]{5,11}(?![\w/-]|\.\w)", rest):
        word = found[0]
        names = [name for name in _LONG_NAMES if name[0] == word[0] and abs(len(name) - len(word)) < 3]
        is_named = rest.endswith(("the ", "my ", "our "), 0, found.start())
        if names and word not in _LOOK_ALIKES and not is_named and get_close_matches(word, names, 1, 0.82):
            yield Mention(*found.span())


def lesser_words(rest: str, *, has_due: bool, has_hour: bool, recurs: bool) -> Iterator[Mention]:
    patterns = [_ENDING] if recurs else [_OFTEN]
    if not has_due:
        patterns.append(_VAGUE)
    elif not has_hour:
        patterns.append(_MAYBE_THE_HOUR)
    return (Mention(*found.span()) for pattern in patterns for found in pattern.finditer(rest))
