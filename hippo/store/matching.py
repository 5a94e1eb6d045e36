"""Literal searches in SQL, blind to letter case and accents.

Postgres folds case by the database's locale, and under C it knows only A to Z. So each letter that is
sought becomes a pattern that holds all its cases.
"""

import re
import unicodedata

_SOUGHT = re.compile(r'["“„]([^"“”]+)["”“]|(?:tag:|#(?=\w))?(\S+)')
_QUOTED = re.compile(r'["“„][^"“”]*\w[^"“”]*["”“]')
_AROUND_A_WORD = '"“”„?!,;'
_ACCENT = r"[\u0300-\u036f]"
_ALSO_SPELT = {" ": "\n", "'": "’", "’": "'", "σ": "ς", "ß": "ẞ"}
MOST_SOUGHT = 50
LONGEST_SOUGHT = 1_000


def sought_in(query: str) -> list[str]:
    """The patterns of its quoted phrases and its other words."""
    found = _SOUGHT.findall(query)[:MOST_SOUGHT]
    return [pattern_of(phrase or word.strip(_AROUND_A_WORD) or word) for phrase, word in found]


def pattern_of(words: str) -> str:
    """To be matched with `~` against `unaccented` text."""
    plain = re.sub(_ACCENT, "", unicodedata.normalize("NFKD", " ".join(words.split())))
    return "".join(map(_in_any_case, plain[:LONGEST_SOUGHT]))


def has_phrase(query: str) -> bool:
    return _QUOTED.search(query) is not None


def unaccented(text: str) -> str:
    bare = f"regexp_replace(normalize({text}, NFKD), '{_ACCENT}', '', 'g')"
    return f"(CASE WHEN octet_length({text}) = length({text}) THEN {text} ELSE {bare} END)"


def holds_all(text: str, parameter: int) -> str:
    """Pass `sought_in(query)` at that position."""
    return f"(cardinality(${parameter}::text[]) = 0 OR {unaccented(text)} ~ ALL (${parameter}))"


def has_item(array: str, parameter: int) -> str:
    """Pass `pattern_of(item)` at that position."""
    whole = f"('^' || ${parameter} || '$')"
    return f"EXISTS (SELECT FROM unnest({array}) AS item WHERE {unaccented('item')} ~ {whole})"


def distinct_tags(tags: list[str]) -> list[str]:
    """Tags that differ only in letter case are one, as it was first spelt."""
    firsts: dict[str, str] = {}
    for tag in tags:
        firsts.setdefault(tag.casefold(), tag)
    return list(firsts.values())


def _in_any_case(character: str) -> str:
    lower, upper = character.lower(), character.upper()
    spellings = {character, lower, upper, upper.lower(), _ALSO_SPELT.get(lower, lower)}
    return "[" + "".join(sorted(re.escape(letter) for letter in spellings if len(letter) == 1)) + "]"
