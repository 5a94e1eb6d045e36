"""Text to terms: the stems, identifiers and CJK pairs that the word index holds."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache

import Stemmer

from hippo.phrases.triggers import FILE_ENDINGS

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can
    could d did do does doing don done each else for from get gets got had has have having he her here hers
    him his how i if in into is it its just let ll m me might more most much must my no nor not now of off
    ok okay on once one only or other our ours out over own please re s same shall she should so some such
    t than that the their theirs them then there these they this those through to too under until up us ve
    very was we were what when where which while who whom whose why will with would you your yours
    aren couldn didn doesn hasn haven isn shouldn wasn weren won wouldn""".split()  # noqa: SIM905
)
# The commonest function words of French, German, Spanish, Portuguese, Italian and Russian, folded.
FOREIGN_STOP_WORDS = frozenset(
    """au aux avec ce cette dans de des du elle est et il je la le les mon ne nous pas pour qui sont sur un
    une vous auf das dem den der ein eine einen fur ich ist mein meine nicht sie sind und von wie wir zu
    al como con el en esta las lo los mi para pero por que se una uma nao da che di gli non
    а бы был была было в вот вы да для до его ее если же за и из или как к ли мне мои моя мы на нас наш
    наша не нет но о об он она они опять от по с со так там то ты у уже что это я""".split()  # noqa: SIM905
)
LONGEST_WORD = 120
NAME = "^"
WHOLE = "="
CHANGED = "&"
# What a note is about stands in its first few words.
SUBJECT_TERMS = 4
CHANGE_CHARACTERS = 120

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\u0e00-\u0e7f"
_LETTER = rf"(?:[^\W_{CJK}]|[\u0900-\u0dff])"
_WORD = re.compile(rf"[{CJK}]+|{_LETTER}++(?:(?:[-_./\\:@]{{1,2}}){_LETTER}++)*+")
_UNSPACED = re.compile(f"[{CJK}]")
_JOINT = re.compile(r"[-_./\\:@]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
# Not "follow-up", "and/or", "GitHub" or "1.2.3".
_CODE_LIKE = re.compile(
    r"_|::|[A-Za-z]{2}\.[A-Za-z]{2}|/.*[/.][A-Za-z]|[A-Za-z]-?\d{3}|^[a-z]{2,}[A-Z]|[a-z][A-Z].*[a-z][A-Z]"
    r"|[a-z]{4}[A-Z][a-z]{4}|^E[A-Z]{5,}$"
)
_POINTING = re.compile(r"\b(?:the|that|my|our) (\w+)", re.IGNORECASE)
_ASKING = re.compile(r"\?$|^(?:wh(?:at|en|ere|ich|o|y)|how|did|does|is|are|was|were|has)\b", re.IGNORECASE)
_ONE_QUESTION = re.compile(r"[^\n?]{1,200}\?")
_ABOUT_US = re.compile(r"\b(?:i|you|we|this|these|our|my|your)\b", re.IGNORECASE)
_CHANGE = re.compile(
    r"\b(?:(?:moved|switched|migrated|changed|renamed|upgraded|downgraded)\b[^.:]{0,60}\b(?:to|from|off)"
    r"|no longer|any ?more|(?:is|are|we|i) now|now (?:uses?|lives?|runs?|works?|go(?:es)?|on|in|at)"
    r"|(?:stopped|quit) \w+ing|replaced\b.{0,40}\b(?:by|with|as)"
    r"|(?:we|i) dropped|retired|deprecated|uses \S+ instead of|(?:is|are|uses?|runs?|lives?) .{1,30} now$)\b",
    re.IGNORECASE,
)
_CHANGE_STEMS = ("move", "switch", "migrat", "chang", "renam", "replac", "use", "longer", "work", "run")
_CHANGER = re.compile(
    r".*\b(?:moved|switched|migrated|changed|renamed|(?:up|down)graded) (?!to |from |off )", re.I
)
_NEW_STATE = re.compile(r" (?:to|with|by|uses|is|are|now|no longer|runs|lives) .*", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.;!?](?: |$)|, (?:so|because|but|which) | because ")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})


def fold(text: str) -> str:
    """Without letter case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def words(text: str) -> Iterator[re.Match[str]]:
    """An identifier or a path is one word."""
    return _WORD.finditer(text if text.isascii() else unicodedata.normalize("NFKC", text))


def terms(text: str) -> list[str]:
    """Each term once, in order."""
    return list(dict.fromkeys([term for word in words(text) for term in terms_of(word[0][:LONGEST_WORD])]))


@lru_cache(maxsize=8192)
def terms_of(word: str) -> tuple[str, ...]:
    """An identifier gives its parts, and itself whole after `WHOLE`."""
    if is_unspaced(word):
        pairs = [word[at : at + 2] for at in range(len(word) - 1)]
        return (*pairs, *(letter for letter in word if "\u3400" <= letter <= "\u9fff" or not pairs))
    parts = [fold(part) for piece in _JOINT.split(word) for part in _HUMP.split(piece) if part]
    is_file = "." in word and parts[-1] in FILE_ENDINGS  # Two files share nothing by both ending in .py.
    stems = [stem(part) for part in parts[: len(parts) - is_file] if not is_stop_word(part)]
    if len(parts) == 1:
        return tuple(stems)
    # "PostgreSQL" is also typed "postgresql", and "src/app/main.py" is also called "main.py".
    pieces = [piece for piece in _JOINT.split(word) if _HUMP.search(piece)]
    last = re.split(r"[/\\]", word)[-1]
    wholes = [whole for whole in (word, last) if _JOINT.search(whole)]
    return (*stems, *(stem(fold(piece)) for piece in pieces), *(WHOLE + fold(whole) for whole in wholes))


def identifiers(text: str) -> set[str]:
    """The terms that stand for a whole identifier, path or error code."""
    found = set()
    for word in (word[0][:LONGEST_WORD] for word in words(text)):
        if len(word) >= 5 and _CODE_LIKE.search(word):
            whole = [term for term in terms_of(word) if term.startswith(WHOLE) and len(term) > 5]
            found.update(whole or [stem(fold(word))])
    return found


def name_terms(text: str) -> list[str]:
    """A term for each capitalised word, which lets the index tell a name from an ordinary word."""
    return [NAME + fold(word[0]) for word in words(text) if _may_be_a_name(word[0])]


def _may_be_a_name(word: str) -> bool:
    return word[0].isupper() and (word == "Will" or not is_stop_word(fold(word)))


def change_terms(text: str) -> list[str]:
    """If the text opens by saying that something is not as it was, a term for each word of that something."""
    return [CHANGED + term for term in _without_verbs(_change_in(text))[:SUBJECT_TERMS]]


def changed_thing(text: str) -> set[str]:
    """Its terms alone: of "We moved the staging logs to Loki", those of "staging logs"."""
    return set(_without_verbs(_NEW_STATE.sub("", _change_in(text))))


def _change_in(text: str) -> str:
    """Without whoever made it."""
    opening = _CLAUSE_END.split(text[:CHANGE_CHARACTERS], maxsplit=2)[:2]
    # Only a few words may come first, as in "Heroku is gone."
    clauses = opening if len(opening[0].split()) <= SUBJECT_TERMS else opening[:1]
    return _CHANGER.sub("", next(filter(_CHANGE.search, clauses), ""))


def _without_verbs(clause: str) -> list[str]:
    return [term for term in terms(clause) if not term.startswith(_CHANGE_STEMS)]


def pointed_at(text: str) -> set[str]:
    """The terms for things that the speaker takes as known: "the cat", "my dentist"."""
    return {term for found in _POINTING.finditer(text) for term in terms(found[1])}


def is_question(text: str) -> bool:
    return _ASKING.search(text.rstrip()) is not None


def is_lookup(text: str) -> bool:
    """A question about someone or something else, such as a memory could answer outright."""
    return _ONE_QUESTION.fullmatch(text) is not None and not _ABOUT_US.search(text)


def is_stop_word(folded: str) -> bool:
    return folded in STOP_WORDS or folded in FOREIGN_STOP_WORDS


def is_unspaced(text: str) -> bool:
    """Whether it begins in a script that puts no spaces between words."""
    return _UNSPACED.match(text) is not None


def is_foreign(text: str) -> bool:
    """Whether it is mostly in a language other than English."""
    letters = [] if text.isascii() else [letter for letter in text if letter.isalpha()]
    if sum(letter > "\u024f" for letter in letters) > 0.25 * len(letters):
        return True
    spaced = fold(text).split()
    foreign = sum(word in FOREIGN_STOP_WORDS for word in spaced)
    return foreign >= 2 and foreign > sum(word in STOP_WORDS for word in spaced)


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    # A stemmer may not be shared between threads, and is cheap to make.
    language = "russian" if "а" <= word[:1] <= "я" else "english"
    return str(Stemmer.Stemmer(language, 0).stemWord(word))


def term_id(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))


def term_ids(terms: Iterable[str], prefix: str) -> list[int]:
    start = term_id(prefix)
    return [zlib.crc32(term.encode(errors="replace"), start) for term in terms]
