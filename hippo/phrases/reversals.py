"""Whether a newer rule surely reverses an older one. In doubt both stay, and a study decides.

Rules are compared by their telling words, in order, as `claims_in` stems them.
"""

import re
from collections.abc import Iterable
from itertools import filterfalse
from typing import NamedTuple, TypeAlias

from hippo.phrases.claims import claims_in
from hippo.phrases.numerals import value_of
from hippo.phrases.reach import IMPERATIVE

LONGEST = 4_000

Words: TypeAlias = tuple[str, ...]

# A clause that opens so narrows the one before it.
_LIMITING = ("only", "except", "unless", "but", "if", "when", "until", "in", "on", "for")
_LINKING = ("for", "in", "on", "to", "with", "as", "from", "when", "al", "every")
_LIGHT_VERBS = ("writ", "send", "keep")
_ASIDES = re.compile(
    r"(?is),? because .*|\b(?:you (?:can|may)(?!['’]t| not| never)|it(?:['’]?s| is) (?:now )?(?:ok|okay|fine)"
    r" to|feel free to|actually,?|(?:(?:is|are) (?:now )?(?:ok|okay|fine|allowed)|again|now"
    r"|without asking(?: me)?(?: first)?)(?: again| now)?\W*$)"
    r"|^(?:change of plans?|i(?:['’]ve)? changed my mind|update|new rule)[:,.]"
)
_WE_MOVED = r"(?:\bwe(?:['’]?(?:ve|re)| have| are)? )?\b(?:switch(?:ed|ing)?|m(?:ov|igrat)(?:ed|ing))"
_NAME_END = r"(?= (?:for|in|on) |[.,;]?(?:$|(?<=\W) ))"
_RESPELLINGS = (
    (rf"{_WE_MOVED} from (\S+(?: \S+)?) to \S+?(?: (?!for |in |on )\S+?)?{_NAME_END}", r"stop using \1"),
    (rf"^{_WE_MOVED} to \S+[,.] ", ""),
    (rf"^{_WE_MOVED} to (\S+ for [^,.;]+)", r"use \1 instead"),
    (r"^(?:drop|ditch) (\S+)(?=[,;] use )", r"stop using \1"),
    (r"^(?:just )?([^,]+), no need to ask\W*$", r"never ask before \1"),
)
_ENDS_A_HABIT = re.compile(r"(?i)\b(?:any ?more|no longer|no more|(?:stop|quit) \w+ing)\b")
_CLAUSE_END = re.compile(rf"(?i)[.;!]\s+|\s[-–—]+\s|—|, \b(?=(?:we|i|it|they|so)\b|{IMPERATIVE})")
_EXCEPTION = re.compile(r"(?i)\b(?:only|except|unless|but|if|while|until|there|those|these|just for)\b")
_SCOPE = re.compile(r"(?i)\b(?:for|in|on|inside|under|when) ([^,]*)")
_NAMES_A_TOOL = re.compile(
    r"(?i)(?:always |please |we )*(?:use|prefer|indent|name|write|format|lint|install|manage)\b"
)
_PHRASE = r"(?:(?!\b(?:and|or|only|except|unless|but|if|when|until|for|in|on|with|to|as)\b).)+"
_TOOL = re.compile(rf"({_PHRASE}) (?:for|to|as) {_PHRASE}|{_PHRASE} with ({_PHRASE})")
# In "use a cache for npm" the choice is not npm.
_CHOSEN_FIRST = r"^(?P<choice>{})(?=$| (?:for|in|to|as) )"
_CHOSEN_LAST = r"^\w+(?: \w+){{0,2}} (?:with|in|to) (?P<choice>{})(?=$| (?:for|in) )"
# Nobody can use two of one row for the same thing.
_RIVALS = (
    r"tab|(?:\d )?spac",
    r"(?:singl|doubl) quot",
    r"camelcas|snake_case|pascalcas|kebab-case",
    r"(?:british|american) (?:english|spel)",
    r"npm|pnpm|yarn|bun",
    r"jest|vitest|mocha",
)
_LIMIT = re.compile(
    r"(\b(?:under|below|most|least|up to|max\w*(?: of| \D+ is)?|(?:limit|wrap|cap) \D*\b(?:to|at))) \d+"
)
_OF_ANY_LIMIT = re.compile(
    r"under|below|at|most|max|maximum|of|up|limit|cap|can|go|be|is|length|char(?:acter)?"
)


class _Point(NamedTuple):
    wanted: Words
    rejected: Words


def reverses(new: str, old: str) -> bool:
    """Whether `new` surely says the opposite of all that `old` says."""
    older = _point_of(old) if max(len(new), len(old)) <= LONGEST else None
    if not older or "?" in new:
        return False
    for spelling, usual in _RESPELLINGS:
        new = re.sub(spelling, usual, new, flags=re.IGNORECASE)
    newer = _point_of(new)
    if newer and _opposes(newer, older):
        return True
    wanted = newer.wanted if newer and not (newer.rejected or older.rejected) else ()
    if wanted and (_moves_a_limit(wanted, older.wanted) or _picks_another(new, wanted, old, older.wanted)):
        return True
    if not older.wanted or _narrows(new, older.wanted):
        return False
    return _ends_a_habit(new, old, older.wanted)


def _point_of(text: str) -> _Point | None:
    """Without its reason. None if it makes more than one."""
    point = re.sub(r"(?i)\bno (?:need to|more)\b", "never", _ASIDES.sub("", text))
    point = re.sub(r"(?i)\b(two|four|\d)[ -](?=space)", lambda size: f"{value_of(size[1].lower())} ", point)
    claims = [claim for sentence in claims_in(point) for claim in sentence]
    sides = {claim.is_denied: claim.words for claim in claims}
    if not claims or len(sides) < len(claims) or any(claim.words[0] in _LIMITING for claim in claims[1:]):
        return None
    return _Point(sides.get(False, ()), sides.get(True, ()))


def _wanted_in(text: str) -> Words:
    point = _point_of(text)
    return point.wanted if point else ()


def _telling(words: Iterable[str]) -> Words:
    return tuple(word for word in words if word == "from" or word not in (*_LINKING, *_LIGHT_VERBS))


def _opposes(newer: _Point, older: _Point) -> bool:
    if older.wanted and older.rejected:
        if newer.wanted and newer.rejected:
            return _are_swapped(newer, older)
        is_bare_choice = len(older.wanted) == len(older.rejected) == 1
        return (is_bare_choice and newer.rejected == older.wanted) or _rules_out(older, newer.wanted)
    if older.rejected:
        # "Friday deploys" are "deploys on Friday".
        return older.rejected in (newer.wanted, (*newer.wanted[1:], "on", *newer.wanted[:1]))
    if newer.rejected == older.wanted:
        return len(newer.wanted) <= len(newer.rejected) and set(newer.wanted).isdisjoint(_LIMITING)
    return _rules_out(newer, older.wanted)


def _rules_out(point: _Point, other: Words) -> bool:
    """As "lint with ruff, not flake8" does "use flake8 for linting"."""
    if not point.rejected or f" {' '.join(point.rejected)} " not in f" {' '.join(other)} ":
        return False
    purpose = _telling(word for word in other if word not in point.rejected)
    for place, word in enumerate(point.wanted):
        length = 2 if word.isdecimal() else 1  # "4 spaces" is one choice.
        if _telling([word]) and _telling(point.wanted[:place] + point.wanted[place + length :]) == purpose:
            return True
    return False


def _are_swapped(newer: _Point, older: _Point) -> bool:
    """As in "indent with tabs, not spaces" and "indent with spaces, not tabs"."""
    has_same_words = {*newer.wanted, *newer.rejected} == {*older.wanted, *older.rejected}
    rejected, once_rejected = set(newer.rejected), set(older.rejected)
    rejects_another = bool(rejected - once_rejected and once_rejected - rejected)
    return has_same_words and rejects_another and newer.rejected[0] != older.rejected[0]


def _moves_a_limit(newer: Words, older: Words) -> bool:
    shapes = set()
    for words in (newer, older):
        shape, limits = _LIMIT.subn(r"\1 #", " ".join(words))
        if not limits:
            return False
        shapes.add(_telling(filterfalse(_OF_ANY_LIMIT.fullmatch, shape.split())))
    return len(shapes) == 1 and any(word[0].isdecimal() for word in set(newer) - set(older))


def _picks_another(new: str, newer: Words, old: str, older: Words) -> bool:
    """For the same purpose it picks a known rival, or anything else "instead"."""
    for rivals in _RIVALS if _NAMES_A_TOOL.match(old) else ():
        (choice, purpose), (earlier, its_purpose) = _choice_in(newer, rivals), _choice_in(older, rivals)
        # "Use 4 spaces" only makes "use spaces" more exact.
        is_other = not (f" {choice}".endswith(f" {earlier}") or f" {earlier}".endswith(f" {choice}"))
        if choice and earlier and is_other and purpose == its_purpose:
            return True
    if not re.search(r"(?i)\binstead\W*$", new):
        return False
    # In "wait for CI" the first word is no choice, nor is the last in "use tabs in Go".
    patterns = [r"^\S+" if re.search(r"(?i)\buse ", text) else r"(?<= )(?<! in )\S+" for text in (new, old)]
    (choice, purpose), (earlier, its_purpose) = map(_choice_in, (newer, older), patterns)
    return bool(purpose) and purpose == its_purpose and choice != earlier


def _choice_in(words: Words, pattern: str) -> tuple[str, Words]:
    """The choice and what it is for."""
    text = " ".join(words).replace(" go to ", " to ")
    found = re.match(_CHOSEN_FIRST.format(pattern), text) or re.match(_CHOSEN_LAST.format(pattern), text)
    if not found:
        return "", ()
    return found["choice"], _telling(f"{text[: found.start('choice')]}{text[found.end() :]}".split())


def _narrows(new: str, older: Words) -> bool:
    """Whether it makes an exception, or holds in a place that the older rule does not name."""
    new = _ASIDES.sub("", new)
    scoped = {word for scope in _SCOPE.findall(new) for word in _wanted_in(scope)}
    return bool(_EXCEPTION.search(new) or scoped - set(older))


def _ends_a_habit(new: str, old: str, older: Words) -> bool:
    """As "stop using npm" ends "use npm for installs". A clause before it could say where that holds."""
    opening = _CLAUSE_END.split(_ASIDES.sub("", new))[0]
    point = _point_of(opening) if _ENDS_A_HABIT.search(opening) else None
    if not point or point.wanted:
        return False
    habit = re.sub(r" \w+ (?:every|each) .*", "", " ".join(older))
    ended = [" ".join(older), habit, re.sub(r"^ad ", "", habit), re.sub(r"^(?:updat|edit) ", "touch ", habit)]
    tool = _TOOL.fullmatch(habit) if _NAMES_A_TOOL.match(old) else None
    if tool:
        ended.append(tool[1] or tool[2])
    return " ".join(point.rejected) in ended
