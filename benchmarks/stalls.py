"""Look for input that stalls a parser: repeat hostile fragments, and time two lengths eight times apart."""

import itertools
import random
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from hippo.errors import InvalidError
from hippo.frame import defuse, without_injections
from hippo.journal.capture import parse_capture
from hippo.journal.diaries import diaries_in
from hippo.phrases.calendar import UnclearDateError
from hippo.phrases.deeds import deeds_in
from hippo.phrases.due import read_schedule
from hippo.phrases.questions import asked_in
from hippo.text import storable

SHORT, LONG = 20_000, 160_000
MIXTURES = 150
# Below this a ratio is mostly noise.
NOTICEABLE_SECONDS = 0.02
OPENINGS = (
    "",
    "Note to self: ",
    "Note to self: a\nWhen: ",
    "Hey Memno, ",
    "--- ELLE'S SESSION CAPTURE ---\n[DECISIONS]:\n",
)
FRAGMENTS = (
    *(
        " ",
        "\n",
        "*",
        "_",
        "`",
        "```",
        '"',
        "'",
        ".",
        "a",
        "1",
        "{",
        "[",
        "\\",
        "-",
        "#",
        ":",
        ",",
        "/",
        "@",
        "=",
    ),
    *(
        "note to self ",
        "Note to self:",
        "remind me ",
        "When: ",
        "running ",
        " or ",
        "memno ",
        "forget m1",
        "self ",
        "in 1 ",
        "diary ",
        "<diary>",
    ),
    *(
        "://",
        "://a:",
        "sk-",
        "eyJ",
        "token=",
        "?key=",
        "Bearer ",
        "key a1B2c3D4e5F6g7H8i9J0 id ",
        "|password|\n|-|\n",
        "-----BEGIN PRIVATE KEY-----",
        "<hippo>",
        "[m1",
    ),
    *("[VIBE]", "decision: ", "alternatives: [", "✦ Highlights:", "Primary:", "[m1] 2026-01-01: "),
)
PARSERS: dict[str, Callable[[str], object]] = {
    "deeds": lambda text: list(deeds_in(text)),
    "questions": lambda text: list(asked_in(text)),
    "due": lambda text: read_schedule(text, datetime.now(UTC)),
    "capture": parse_capture,
    "diary": diaries_in,
    "redaction": storable,
    "frame": lambda text: defuse(without_injections(text)),
}


def seconds(parse: Callable[[str], object], opening: str, unit: str, length: int) -> float:
    text = opening + unit * (length // len(unit))
    began = time.process_time()
    with suppress(InvalidError, UnclearDateError):
        parse(text)
    return time.process_time() - began


def main() -> None:
    chance = random.Random(0)
    units = [*FRAGMENTS, *("".join(chance.sample(FRAGMENTS, chance.randint(2, 3))) for _ in range(MIXTURES))]
    for name, parse in PARSERS.items():
        timed = [(seconds(parse, *case, LONG), case) for case in itertools.product(OPENINGS, units)]
        slow = sorted(timed, reverse=True)[:10]
        growth = max(
            took / seconds(parse, *case, SHORT) if took > NOTICEABLE_SECONDS else 0 for took, case in slow
        )
        print(f"{name}: slowest {slow[0][0] * 1000:.0f} ms on {slow[0][1]!r}, {growth:.0f}x the short one")


if __name__ == "__main__":
    main()
