"""A whole date and time, as files and spreadsheets hold it. One that could mean two things is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil import parser

from hippo.errors import InvalidError
from hippo.phrases.calendar import DateOrder, UnclearDateError, orders_of
from hippo.phrases.zones import zone_named
from hippo.text import one_line

LONGEST = 100
SPREADSHEET_EPOCH = (1899, 12, 30)

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"\d{4}[-/. ]")
_CJK = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
# To dateutil, as to POSIX, "GMT+2" lies west of Greenwich. JavaScript also names the zone in brackets.
_GMT = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|\([A-Za-z ]+\)$")


class AmbiguousDateError(InvalidError):
    pass


def moment_of(value: object, zone: tzinfo, order: DateOrder | None = None) -> datetime:
    written = " ".join(str(value).split()).lstrip("'")
    try:
        if len(written) > LONGEST:
            raise ValueError
        moment = _number(written) if _NUMBER.fullmatch(written) else _spelled(written, zone, order)
        if not 1000 <= moment.year < 9999:
            raise ValueError
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    except UnclearDateError as doubt:
        raise InvalidError(f"In {written!r} {doubt}. Write an offset such as +05:30.") from None
    except (ValueError, ArithmeticError, OSError):
        shown = one_line(written, LONGEST)
        raise InvalidError(
            f"{shown!r} is not a whole date. Write it like 2025-12-16 or 2025-12-16 14:30."
        ) from None


def order_shown_by(values: Iterable[object]) -> DateOrder | None:
    """Which comes first, day or month, if some of these dates prove it and none says otherwise."""
    found = filter(None, (_YEAR_LAST.search(str(value)[:LONGEST]) for value in values))
    pairs = ((int(numbers[1]), int(numbers[3])) for numbers in found)
    shown = {orders_of(*pair)[0] for pair in pairs if min(pair) <= 12 < max(pair) <= 31}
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


def _spelled(written: str, zone: tzinfo, order: DateOrder | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(written)
    text = _GMT.sub("", _CJK.sub(r"\1-\2-\3 ", written))
    day_first = False
    numbers = _YEAR_LAST.search(text)
    if numbers and not _YEAR_FIRST.match(text):
        possible = [order] if order else orders_of(int(numbers[1]), int(numbers[3]), numbers[2])
        if len(possible) > 1:
            raise AmbiguousDateError(
                f"The date {written!r} is ambiguous: day first or month first? "
                "Import again with --dates dmy or --dates mdy."
            )
        day_first = possible == ["dmy"]

    def zone_of(name: str | None, offset: int | None) -> tzinfo | int | None:
        return zone_named(name, zone) if name and offset is None else offset

    # dateutil fills in what is missing, which shows as a difference between two defaults.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone_of)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001
    )
    if one != other:
        raise ValueError
    return one
