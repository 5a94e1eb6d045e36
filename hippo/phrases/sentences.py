"""Tell the end of a sentence from the full stop of an abbreviation."""

import re

_STOP = re.compile(r"[.?!]\s+(?=[A-Z])")
_ABBREVIATION = re.compile(
    r"\b(?:[a-z]|mrs?|ms|mx|dr|prof|rev|fr|sr|jr|st|mt|ft|capt|col|gen|lt|sgt|sen|gov|hon|vs|cf|etc|approx"
    r"|incl|excl|esp|inc|ltd|co|corp|bros|dept|univ|assoc|ave|blvd|rd|apt|no|fig|vol|ch|sec|ver|ref|appt|ph\.d"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)\.$",
    re.IGNORECASE,
)
# An abbreviation can end a sentence too: "buy milk etc. Now fix the bug".
_OPENER = re.compile(r"(?:Now|Then|Also|Next|Please|Thanks|And|But|So|It|I|We|You|This|That|Can|Let)\b(?!\.)")


def first_sentence(words: str) -> str:
    """Without its closing mark."""
    for stop in _STOP.finditer(words):
        is_abbreviated = _ABBREVIATION.search(words, max(stop.start() - 8, 0), stop.start() + 1)
        if not is_abbreviated or _OPENER.match(words, stop.end()):
            return words[: stop.start()]
    return words.rstrip(".?! ")
