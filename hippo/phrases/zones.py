"""What the name of a time zone means, whether it is spoken or stands in a file."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from hippo.phrases.calendar import UnclearDateError
from hippo.phrases.days import BREAK

# People write "PST" all year round, so a name means the region's clock on that day.
_REGIONS = {
    "America/Los_Angeles": ("pst", "pdt", "pt", "pacific"),
    "America/Denver": ("mst", "mdt", "mt", "mountain"),
    "America/Chicago": ("cdt", "ct", "central"),
    "America/New_York": ("est", "edt", "et", "eastern"),
    "Europe/London": ("bst", "uk", "london"),
    "Europe/Berlin": ("cet", "cest"),
    "Europe/Athens": ("eet", "eest"),
    "Asia/Singapore": ("sgt",),
    "Asia/Hong_Kong": ("hkt",),
    "Asia/Tokyo": ("jst",),
    "Asia/Seoul": ("kst",),
    "Australia/Sydney": ("aest", "aedt"),
    "Pacific/Auckland": ("nzst", "nzdt"),
}
_ZONES = {name: region for region, names in _REGIONS.items() for name in names}
_CITIES = {region.partition("/")[2].replace("_", " ").lower(): region for region in _REGIONS}
_OFFSET = re.compile(r"(?:utc|gmt)(?: ?([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?)?")
ZONE_WORDS = (
    rf"{_OFFSET.pattern}|(?:{'|'.join(_ZONES)})(?: time|(?<=t)(?! scan)|{BREAK})"
    r"|[cia]st|msk|sast|brt|a[wck]st|[hpng]st|pkt|wib|(?:africa|america|asia|australia|europe|pacific)/[a-z_]+"
    r"|(?!(?:my|our|local|this|that|next|each|every|some|any|in|on|if|to|for|and|the|lunch|dinner|bed)\b)"
    rf"[a-z]{{2,20}}(?: [a-z]{{2,20}})?? time{BREAK}"
)
"""What may name a zone after a time of day, in lower-case words."""


def zone_named(said: str, own: tzinfo | None) -> tzinfo:
    """A name that several regions use, such as CST, is known only as that of the user's `own` zone."""
    name = said.lower().removesuffix(" time")
    offset = _OFFSET.fullmatch(name)
    if offset:
        ahead = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0))
        return timezone(-ahead if offset[1] == "-" else ahead)
    if own and name.upper() in (datetime.now(own).replace(month=month, day=1).tzname() for month in (1, 7)):
        return own
    zone = stored_zone(_ZONES.get(name) or _CITIES.get(name) or (name.title() if "/" in name else None))
    if not zone:
        raise UnclearDateError(f"it is unclear which time zone “{said}” is")
    return zone


def zone_key(moment: datetime) -> str:
    """How its zone is stored: by name, or as an offset if it has none."""
    if isinstance(moment.tzinfo, ZoneInfo):
        return moment.tzinfo.key
    return moment.isoformat(timespec="minutes")[16:] if moment.utcoffset() else "UTC"


def stored_zone(key: str | None) -> tzinfo | None:
    try:
        if key and key[0] in "+-":
            return datetime.strptime(key, "%z").tzinfo
        return ZoneInfo(key) if key else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
