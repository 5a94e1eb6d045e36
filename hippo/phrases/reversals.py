"""Whether a newer rule surely reverses an older one. In doubt both stay, and a study decides."""

import re
from typing import NamedTuple, TypeAlias

from hippo.phrases.claims import claims_in
from hippo.phrases.numerals import value_of
from hippo.phrases.reach import IMPERATIVE

LONGEST = 4_000

Words: TypeAlias = tuple[str, ...]

# A clause that opens so narrows the one before it.
_LIMITING = ("only", "except", "unless", "but", "if", "when", "until", "in", "on", "for")
_LINKING = (*_LIMITING, "with", "to", "as", "and", "or")
_ASIDES = re.compile(
    r"(?is),? because .*|\b(?:you (?:can|may)(?!['’]t| not| never)|it(?:['’]?s| is) (?:now )?(?:ok|okay|fine)"
    r" to|feel free to|actually,?|(?:(?:is|are) (?:now )?(?:ok|okay|fine|allowed)|again|now"
    r"|without asking(?: me)?(?: first)?)(?: again| now)?\W*$)"
    r"|^(?:change of plans?|i(?:['’]ve)? changed my mind|update|new rule)[:,.]"
)
_ENDS_A_HABIT = re.compile(r"(?i)\b(?:any ?more|no longer|no more|stop \w+ing)\b")
_SWITCH = re.compile(
    r"(?i)(?:\bwe(?:['’](?:ve|re)| have| are)? )?\b(?:switch(?:ed|ing)?|m(?:ov|igrat)(?:ed|ing)) from "
    r"(\S+(?: \S+)?) to \S+?(?: (?!for |in |on )\S+?)?(?= (?:for|in|on) |[.,;]?(?:$|(?<=\W) ))"
)
_TELLS_OF_A_CHANGE = re.compile(r"(?i)\W*we\S*(?: have| are)? (?:switch|mov|migrat)\w+ to \S+$")
_CLAUSE_END = re.compile(rf"(?i)[.;!]\s+|\s[-–—]+\s|—|, \b(?=(?:we|i|it|they|so)\b|{IMPERATIVE})")
_EXCEPTION = re.compile(r"(?i)\b(?:only|except|unless|but|if|when|while|until|there|those|these|just for)\b")
_SCOPE = re.compile(r"(?i)\b(?:for|in|on|inside|under) (.*)")
_NAMES_A_TOOL = re.compile(
    r"(?i)(?:always |please |we )*(?:use|prefer|indent|name|write|format|lint|install|manage)\b"
)
# Nobody can use two of one row for the same thing. They are written as `claims_in` gives them.
_RIVALS = (
    r"tab|(?:\d )?spac",
    r"(?:singl|doubl) quot",
    r"camelcas|snake_case|pascalcas|kebab-case",
    r"(?:british|american) (?:english|spel)",
    r"npm|pnpm|yarn|bun",
)
_PHRASE_END = r"(?=$| (?:for|in|to|as) )"
_LIMIT = re.compile(
    r"(\b(?:under|below|most|least|max|maximum(?: of)?)|^(?:limit|wrap|cap) \D*\b(?:to|at)) \d+"
    r"|\b\d+(?= spac)"
)


class _Point(NamedTuple):
    wanted: Words
    rejected: Words


def reverses(new: str, old: str) -> bool:
    """Whether `new` surely says the opposite of all that `old` says."""
    older = _point_of(old) if max(len(new), len(old)) <= LONGEST else None
    if not older or "?" in new:
        return False
    new = _SWITCH.sub(r"stop using \1", new)
    newer, is_of_a_tool = _point_of(new), bool(_NAMES_A_TOOL.match(old))
    if newer and (_opposes(newer, older) or (is_of_a_tool and _picks_a_rival(newer, older))):
        return True
    return _ends_it(new, older, is_of_a_tool)


def _point_of(text: str) -> _Point | None:
    """Without its reason. None if it makes more than one."""
    point = re.sub(r"(?i)\bno (?:need to|more)\b", "never", _ASIDES.sub("", text))
    point = re.sub(r"(?i)\b(two|four|\d)[ -](?=space)", _in_figures, point)
    claims = [claim for sentence in claims_in(point) for claim in sentence]
    sides = {claim.is_denied: claim.words for claim in claims}
    if not claims or len(sides) < len(claims) or any(claim.words[0] in _LIMITING for claim in claims[1:]):
        return None
    return _Point(sides.get(False, ()), sides.get(True, ()))


def _in_figures(number: re.Match[str]) -> str:
    return f"{value_of(number[1].lower())} "


def _opposes(newer: _Point, older: _Point) -> bool:
    if older.wanted and older.rejected:
        if newer.wanted and newer.rejected:
            return _are_swapped(newer, older)
        is_bare_choice = len(older.wanted) == len(older.rejected) == 1
        return (is_bare_choice and newer.rejected == older.wanted) or newer.wanted in _alternatives(older)
    if older.rejected:
        return newer.wanted == older.rejected
    if newer.rejected == older.wanted:
        return len(newer.wanted) <= len(newer.rejected) and set(newer.wanted).isdisjoint(_LIMITING)
    if newer.rejected:
        return older.wanted in _alternatives(newer)
    return _differ_only_in(_LIMIT, newer.wanted, older.wanted)


def _alternatives(point: _Point) -> list[Words]:
    """What "lint with ruff, not flake8" may rule out. One of them is "lint with flake8"."""
    wanted, found = point.wanted, []
    for place, word in enumerate(wanted):
        length = 2 if word.isdecimal() else 1  # "4 spaces" is one choice.
        found.append(wanted[:place] + point.rejected + wanted[place + length :])
    return found


def _are_swapped(newer: _Point, older: _Point) -> bool:
    """As in "indent with tabs, not spaces" and "indent with spaces, not tabs"."""
    has_same_words = {*newer.wanted, *newer.rejected} == {*older.wanted, *older.rejected}
    rejected, once_rejected = set(newer.rejected), set(older.rejected)
    rejects_another = bool(rejected - once_rejected and once_rejected - rejected)
    return has_same_words and rejects_another and newer.rejected[0] != older.rejected[0]


def _picks_a_rival(newer: _Point, older: _Point) -> bool:
    """As "use double quotes in Python" does after "use single quotes in Python"."""
    # The choice comes first, or after "with" or "in". In "use a cache for npm" it is only the place.
    choices = (re.compile(rf"(^|^\w+(?: \w+)? (?:with|in) )(?:{rivals}){_PHRASE_END}") for rivals in _RIVALS)
    is_bare = not (newer.rejected or older.rejected)
    return is_bare and any(_differ_only_in(choice, newer.wanted, older.wanted) for choice in choices)


def _differ_only_in(part: re.Pattern[str], one: Words, other: Words) -> bool:
    now, before = " ".join(one), " ".join(other)
    # "Use 4 spaces" only makes "use spaces" more exact.
    is_other = not (set(one) <= set(other) or set(other) <= set(one))
    return is_other and part.sub(r"\1#", now) == part.sub(r"\1#", before)


def _ends_it(new: str, older: _Point, is_of_a_tool: bool) -> bool:
    """Whether an opening such as "stop using npm" ends the older rule, and no other clause narrows that."""
    clauses = _CLAUSE_END.split(_ASIDES.sub("", new))
    if not older.wanted or any(map(_EXCEPTION.search, clauses)):
        return False
    scopes = [found[1] for found in map(_SCOPE.search, clauses) if found]
    scoped = {word for scope in scopes for word in (_point_of(scope) or _Point((), ())).wanted}
    if not scoped <= set(older.wanted):
        return False
    ended = [older.wanted, *(_tools_in(older.wanted) if is_of_a_tool else [])]
    # Any other clause before it may say where it holds.
    opening = next((clause for clause in clauses if not _TELLS_OF_A_CHANGE.match(clause)), "")
    point = _point_of(opening) if _ENDS_A_HABIT.search(opening) else None
    return bool(point and not point.wanted and point.rejected in ended)


def _tools_in(wanted: Words) -> list[Words]:
    """In "npm for installs" and "install with npm" it is "npm"."""
    links = [place for place, word in enumerate(wanted) if word in _LINKING]
    if len(links) != 1:
        return []
    before, link, after = wanted[: links[0]], wanted[links[0]], wanted[links[0] + 1 :]
    return {"for": [before], "to": [before], "as": [before], "with": [after]}.get(link, [])
