"""Tell the end of a sentence from the full stop of an abbreviation."""

import re
from collections.abc import Iterator

_STOP = re.compile(r"[.?!]\s+(?=[A-Za-z])")
_ABBREVIATION = re.compile(
    r"\b(?:[a-z]|mrs?|ms|mx|dr|prof|rev|fr|sr|jr|st|mt|ft|capt|col|gen|lt|sgt|sen|gov|hon|vs|cf|etc|approx"
    r"|incl|excl|esp|inc|ltd|co|corp|bros|dept|univ|assoc|ave|blvd|rd|apt|no|fig|vol|ch|sec|ver|ref|appt|ph\.d"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)\.$",
    re.IGNORECASE,
)
# An abbreviation can end a sentence too: "buy milk etc. Now fix the bug".
_OPENER = re.compile(r"(?:Now|Then|Also|Next|Please|Thanks|And|But|So|It|I|We|You|This|That|Can|Let)\b(?!\.)")


def sentence_ends(words: str, *, any_case: bool = False) -> Iterator[re.Match[str]]:
    """Each closing mark that a sentence follows. With `any_case` that may begin with a small letter."""
    for stop in _STOP.finditer(words):
        is_abbreviated = _ABBREVIATION.search(words, max(stop.start() - 8, 0), stop.start() + 1)
        is_full_stop = not is_abbreviated or _OPENER.match(words, stop.end())
        if is_full_stop and (any_case or words[stop.end()].isupper()):
            yield stop


def first_sentence(words: str) -> str:
    """Without its closing mark."""
    return next((words[: stop.start()] for stop in sentence_ends(words)), words.rstrip(".?! "))
