"""Times as people and spreadsheets write them. One that could mean two things is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil import parser

from hippo.errors import InvalidError
from hippo.text import one_line
from hippo.transfer.report import DateOrder

LONGEST = 100
SPREADSHEET_EPOCH = (1899, 12, 30)

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"\d{4}[-/. ]")
_CJK = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
# To dateutil, as to POSIX, "GMT+2" lies west of Greenwich. JavaScript also names the zone in brackets.
_GMT = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|\([A-Za-z ]+\)$")
_ZONES = {
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9},
}


class AmbiguousDateError(InvalidError):
    pass


def moment_of(value: object, zone: tzinfo, order: DateOrder | None = None) -> datetime:
    written = " ".join(str(value).split()).lstrip("'")
    try:
        if len(written) > LONGEST:
            raise ValueError
        moment = _number(written) if _NUMBER.fullmatch(written) else _spelled(written, order)
        if not 1000 <= moment.year < 9999:
            raise ValueError
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, ArithmeticError, OSError):
        shown = one_line(written, LONGEST)
        raise InvalidError(
            f"{shown!r} is not a whole date. Write it like 2025-12-16 or 2025-12-16 14:30."
        ) from None


def order_shown_by(values: Iterable[object]) -> DateOrder | None:
    """Which comes first, day or month, if some of these dates prove it and none says otherwise."""
    shown: set[DateOrder] = set()
    for value in values:
        if numbers := _YEAR_LAST.search(str(value)[:LONGEST]):
            first, second = int(numbers[1]), int(numbers[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                shown.add("dmy" if first > 12 else "mdy")
    return shown.pop() if len(shown) == 1 else None


def _number(written: str) -> datetime:
    """20251216, a spreadsheet's count of days, or seconds to nanoseconds since 1970."""
    number, digits = float(written.replace(",", ".")), len(re.split(r"[.,]", written)[0])
    if digits in (8, 12, 14) and written.isdecimal() and written.startswith(("19", "20")):
        return parser.parse(written)
    if digits == 5:
        return datetime(*SPREADSHEET_EPOCH) + timedelta(seconds=round(number * 86_400))  # noqa: DTZ001
    if digits not in (9, 10, 12, 13, 16, 19):
        raise ValueError
    return datetime.fromtimestamp(number / 1000 ** ((digits - 8) // 3), UTC)


def _spelled(written: str, order: DateOrder | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(written)
    text = _GMT.sub("", _CJK.sub(r"\1-\2-\3 ", written))
    day_first = False
    if not _YEAR_FIRST.match(text) and (numbers := _YEAR_LAST.search(text)):
        first, second = int(numbers[1]), int(numbers[3])
        # Wherever dates are written with dots, the day comes first.
        order = order or ("dmy" if numbers[2] == "." else None)
        if order is None and first != second and max(first, second) <= 12:
            raise AmbiguousDateError(
                f"The date {written!r} is ambiguous: day first or month first? "
                "Import again with --dates dmy or --dates mdy."
            )
        day_first = order == "dmy"
    # dateutil fills in what is missing, which shows as a difference between two defaults.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001
    )
    if one != other:
        raise ValueError
    return one


def _offset(name: str | None, seconds: int | None) -> int | None:
    if seconds is not None or not name:
        return seconds
    if name not in _ZONES:
        raise InvalidError(f"The time zone {name} is not known. Write an offset such as +05:30.")
    return _ZONES[name] * 3600
