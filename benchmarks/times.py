"""Score the reader of time on todos whose times are known, and print each that it does not get right.

python -m benchmarks.times FILE

FILE holds [{"text": …, "date": "2027-01-05", "time": "15:00" or null, "recurs": …}].
"""

import argparse
import json
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from hippo.phrases.due import Schedule, read_schedule


def outcome(case: dict[str, Any], schedule: Schedule, now: datetime) -> str:
    """A case with no time is right at any hour of its day."""
    due = schedule.due.astimezone(now.tzinfo) if schedule.due else None
    day, hour = (f"{due:%Y-%m-%d}", f"{due:%H:%M}") if due else (None, None)
    if day == case["date"] and case["time"] in (None, hour) and bool(schedule.repeat) == bool(case["recurs"]):
        return "right"
    if schedule.unread:
        return "said to be unread"
    return "wrong in silence" if due else "missed in silence"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--typed", type=datetime.fromisoformat, default="2026-12-31T10:15")
    parser.add_argument("--zone", type=ZoneInfo, default="Europe/Berlin")
    arguments = parser.parse_args()
    now, counts = arguments.typed.replace(tzinfo=arguments.zone), Counter[str]()
    for case in json.loads(arguments.file.read_text()):
        schedule = read_schedule(case["text"], now)
        result = outcome(case, schedule, now)
        counts[result] += 1
        if result != "right" or schedule.unread:
            print(f"{result}: {case}\n    got {schedule.due}, {schedule.repeat}, unread {schedule.unread}")
    for result, count in counts.most_common():
        print(f"{result}: {count} of {counts.total()} ({count / counts.total():.0%})")


if __name__ == "__main__":
    main()
