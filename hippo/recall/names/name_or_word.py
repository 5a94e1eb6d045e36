"""Whether a word is used as a name here. "Will said so" names someone, and "will you" does not."""

import re
from dataclasses import dataclass
from itertools import pairwise

from hippo.phrases.calendar import MONTHS, WEEKDAYS
from hippo.recall.words import CJK, STOP_WORDS, fold

_TOKEN = re.compile(rf"[{CJK}]|['’]s\b|[^\W{CJK}]++(?:[\u0300-\u036f]\w*+)*+|\n|\S")


def _set(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


DETERMINERS = _set("a an the this that these those my your his her our their its some any no every each")
PRONOUNS = _set("i you he she it we they me him us them there")
VERBS_AFTER_A_SUBJECT = _set(
    """is was has had does did isn wasn hasn doesn didn can could would should will won said says told got
    gets went came ate took made left sent wrote thought knew broke bought brought found gave ran saw slept
    threw fell hid sat bit keeps kept just still never always also and"""
)
WORDS_BEFORE_A_PERSON = _set(
    """ask asked tell told with about for from call called met meet thank thanks ping email emailed text
    saw see visit feed fed invite remind cc hi hey dear is was does did has"""
)
WORDS_BEFORE_A_MONTH = _set("in of by since until till early late mid last next this on during before after")
_SENTENCE_BREAKS = _set('. ! ? : ; " “ ( * - — > #') | {"\n", ""}


@dataclass(frozen=True, slots=True)
class Token:
    typed: str
    folded: str
    start: int


def tokens(text: str) -> list[Token]:
    return [Token(found[0], fold(found[0]), found.start()) for found in _TOKEN.finditer(text)]


def is_used_as_name(said: list[Token], at: int, *, ordinary: bool, common: bool) -> bool:
    """`ordinary` says that the word is also in the dictionary, and `common` that it is often met there."""
    word = said[at]
    before, after = _token(said, at - 1).folded, _token(said, at + 1).folded
    is_dated = before in WORDS_BEFORE_A_MONTH or before[:1].isdecimal() or after[:1].isdecimal()
    if is_dated and word.folded in MONTHS + WEEKDAYS:
        return False
    if not ordinary:
        return True
    is_keyword = word.typed.isupper() and after.isalpha() and said[at + 1].typed.isupper()
    is_versioned = re.fullmatch(r"\d+\.\d+", "".join(token.typed for token in said[at + 1 : at + 4]))
    if is_keyword or is_versioned or (after == "as" and before in _SENTENCE_BREAKS):
        return False  # "ORDER BY", "Ruby 3.2", "Mark as done".
    capitalised, common = word.typed.istitle(), common or word.folded == "max"
    if capitalised and before not in _SENTENCE_BREAKS:
        return True
    if before in DETERMINERS or before in ("i", "you", "he", "she", "we", "they"):
        return False
    if after == "'s" or not any(token.folded.isalnum() for token in said if token is not word):
        return True
    if after in DETERMINERS or after in PRONOUNS:
        is_told = before in ("tell", "told", "ask", "asked", "remind")
        return is_told or (not common and before in WORDS_BEFORE_A_PERSON)
    if not common:
        return before != "to" or capitalised or after in STOP_WORDS or not after.isalpha()
    ends_phrase = not after.isalpha() or after in STOP_WORDS
    if before in WORDS_BEFORE_A_PERSON or (before == "to" and after in ("about", "")):
        return ends_phrase
    opens_clause = before in _SENTENCE_BREAKS or before in (",", "and", "but", "think", "if", "when", "so")
    has_verb = _is_verb(after)
    # As a verb, "will" and "may" take these too: "will just restart", "will tests pass?". So does "max".
    if word.folded in ("will", "may", "can", "max") and not after.endswith("ed"):
        has_verb = after in _set("is was has had does said says told wants thinks likes needs and went got")
    return opens_clause and (has_verb or (capitalised and not after.isalnum()))


def is_personal(said: list[Token], at: int) -> bool:
    """Whether it stands where someone would: it acts or owns, or is met, told or spoken of."""
    end = at + 2 if has_surname(said, at) else at + 1
    before, after = _token(said, at - 1), _token(said, end).folded
    if before.folded in WORDS_BEFORE_A_PERSON or before.folded in ("to", "and"):
        return True
    if before.typed.istitle() and before.folded not in STOP_WORDS:
        return False  # The second half of a longer name, as in "React Context".
    is_alone = not any(token.folded.isalnum() for token in (*said[:at], *said[end:]))
    return is_alone or after == "'s" or (_is_verb(after) and before.folded not in DETERMINERS)


def has_surname(said: list[Token], at: int) -> bool:
    following = _token(said, at + 1)
    return following.typed.istitle() and following.folded not in STOP_WORDS


def is_part_of_code(said: list[Token], at: int) -> bool:
    """As "json" is in "settings.json", and "ruby" in "ruby/bin"."""
    for run in (said[max(at - 2, 0) : at + 1], said[at : at + 3]):
        is_unspaced = all(one.start + len(one.typed) == other.start for one, other in pairwise(run))
        if len(run) == 3 and is_unspaced and run[1].typed in "./\\" and run[2].typed.islower():
            return True
    return False


def is_addressed(said: list[Token], span: range) -> bool:
    """As in "Thanks, Sam!" or "Sam, it works"."""
    before, after = _token(said, span[0] - 1).folded, _token(said, span[-1] + 1).folded
    is_greeted = before in (",", "hi", "hey", "hello", "thanks", "morning")
    if is_greeted and after in ("", ",", ".", "!", "?", "—"):
        return True
    return before in _SENTENCE_BREAKS and after in (",", "!")


def _token(said: list[Token], at: int) -> Token:
    """An empty one beyond either end."""
    return said[at] if 0 <= at < len(said) else Token("", "", 0)


def _is_verb(word: str) -> bool:
    return word in VERBS_AFTER_A_SUBJECT or (len(word) > 4 and word.endswith(("ed", "s")))
