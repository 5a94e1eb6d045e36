"""Numbers and lengths of time, in figures or spelled out. Everything here takes lower-case words."""

import re

from dateutil.relativedelta import relativedelta

_SMALL = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth""".split()  # noqa: SIM905
_VALUES = dict(zip(_SMALL + _TENS, [*range(1, 20), *range(20, 100, 10)], strict=True))
_VALUES |= dict(zip(_ORDINALS, [*range(1, 21), 30], strict=True))
_ROUGH_AMOUNTS = {"quarter": 0.25, "half": 0.5, "couple": 2, "few": 3, "several": 4}
_SECONDS = {"s": 1, "m": 60, "h": 3600}
_DAYS = {"d": 1, "w": 7, "f": 14}
_MONTHS = {"mo": 1, "mt": 1, "qu": 3, "y": 12, "ye": 12, "yr": 12}

NUMBER = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[:9])}))?|{'|'.join(_SMALL)})\b"
ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -])?(?:{'|'.join(_ORDINALS)}))\b"
_AMOUNT = rf"\d{{1,4}}(?:\.\d\d?)?|{NUMBER}|(?:an? )?(?:{'|'.join(_ROUGH_AMOUNTS)})(?: of)?(?: an?)?|an?"
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|wk|fortnight|month|mth|mo|quarter|year|yr)s?"
_HALF = "(?: and a half| 1/2)"
_TERM = rf"({_AMOUNT})({_HALF})?(?: more)? ?({_UNIT}|(?<=\d)[smhdwy]|(?<=\d )[mh])(?![a-z])({_HALF})?"
LENGTH = rf"{_TERM}(?:,? ?(?:and )?{_TERM})?(?:(?<=\dh)[0-5]\d)?"
"""Such as "2 weeks", "an hour and a half" or "1h30"."""


def value_of(number: str) -> int:
    """Of a NUMBER, an ORDINAL or figures."""
    if number[0].isdecimal():
        return int(number.rstrip("stndrh"))
    return sum(_VALUES[word] for word in re.split("[ -]", number))


def length_of(words: str) -> relativedelta:
    """Of a LENGTH."""
    length = relativedelta()
    for said, half, unit, late_half in re.findall(_TERM, re.sub(r"(?<=\dh)\d\d$", r"\g<0>m", words)):
        amount = _amount(said) + (0.5 if half or late_half else 0)
        if unit[:2] in _MONTHS:
            length += relativedelta(months=min(round(amount * _MONTHS[unit[:2]]), 2_400))
        elif unit[0] in _DAYS:
            length += relativedelta(days=round(amount * _DAYS[unit[0]]))
        else:
            length += relativedelta(seconds=round(amount * _SECONDS[unit[0]]))
    return length


def is_whole_days(length: str) -> bool:
    return not re.search(r"(?<![a-z])(?:[smh](?![a-z])|sec|min|hour|hr)", length)


def _amount(said: str) -> float:
    if said[0].isdecimal():
        return float(said)
    for word, amount in _ROUGH_AMOUNTS.items():
        if word in said:
            return amount
    return 1 if said in ("a", "an") else value_of(said)
