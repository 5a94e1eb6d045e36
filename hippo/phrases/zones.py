"""Find the time zone that is named after a time of day."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

# People write "PST" all year round, so a name means the region's clock on that day.
_REGIONS = {
    "UTC": ("utc", "gmt"),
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
_NAMED = re.compile(
    r"(?:\d ?[ap]\.?m\.?|\d:\d\d|\b(?:at|by) \d\d?|noon|midnight|clock)(?: tomorrow| today)? \(?"
    r"(?P<said>(?:utc|gmt) ?(?P<sign>[+-])(?P<hours>1[0-4]|0?\d)(?::?(?P<minutes>[0-5]\d))?"
    rf"|(?P<name>{'|'.join(_ZONES)})|cst|ist|ast"
    r"|(?!(?:my|our|local|this|that|next|each|every|some|any|in|on|if|to|for|and|the)\b)[a-z]{2,20}"
    r" time(?= *$|[.,)]| (?:on|tomorrow|today)\b))\b"
)


def zone_in(words: str) -> tuple[tzinfo | None, str]:
    """The zone and the words for it. Words with no zone are ambiguous or unknown."""
    if not (found := _NAMED.search(words)):
        return None, ""
    if found["sign"]:
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return timezone(offset if found["sign"] == "+" else -offset), found["said"]
    return ZoneInfo(_ZONES[found["name"]]) if found["name"] else None, found["said"]
