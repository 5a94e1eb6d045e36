"""Text to terms: the stems, identifiers and CJK pairs that the word index holds."""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can
    could d did do does doing don done each else for from get gets got had has have having he her here hers
    him his how i if in into is it its just let ll m me might more most much must my no nor not now of off
    ok okay on once one only or other our ours out over own please re s same shall she should so some such
    t than that the their theirs them then there these they this those through to too under until up us ve
    very was we were what when where which while who whom whose why will with would you your yours
    aren couldn didn doesn hasn haven isn shouldn wasn weren won wouldn""".split()  # noqa: SIM905
)
LONGEST_WORD = 120

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\u0e00-\u0e7f"
_LETTER = rf"(?:[^\W_{_CJK}]|[\u0900-\u0dff])"
_WORD = re.compile(rf"[{_CJK}]+|{_LETTER}++(?:(?:[-_./\\:@]{{1,2}}){_LETTER}++)*+")
_UNSPACED = re.compile(f"[{_CJK}]")
_JOINT = re.compile(r"[-_./\\:@]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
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
    return list(dict.fromkeys(term for word in words(text) for term in terms_of(word[0][:LONGEST_WORD])))


@lru_cache(maxsize=8192)
def terms_of(word: str) -> tuple[str, ...]:
    """An identifier gives its parts, and itself whole with a leading `=`."""
    if _UNSPACED.match(word):
        pairs = [word[at : at + 2] for at in range(len(word) - 1)]
        return (*pairs, *(letter for letter in word if "\u3400" <= letter <= "\u9fff" or not pairs))
    parts = [fold(part) for piece in _JOINT.split(word) for part in _HUMP.split(piece) if part]
    stems = [stem(part) for part in parts if part not in STOP_WORDS]
    if len(parts) == 1:
        return tuple(stems)
    # "PostgreSQL" is also typed "postgresql", and "src/app/main.py" is also called "main.py".
    pieces = [piece for piece in _JOINT.split(word) if _HUMP.search(piece)]
    last = re.split(r"[/\\]", word)[-1]
    wholes = [whole for whole in (word, last) if _JOINT.search(whole)]
    return (*stems, *(stem(fold(piece)) for piece in pieces), *(f"={fold(whole)}" for whole in wholes))


def stem(word: str) -> str:
    # A stemmer may not be shared between threads, and is cheap to make.
    language = "russian" if "а" <= word[:1] <= "я" else "english"
    return str(Stemmer.Stemmer(language, 0).stemWord(word))


def term_id(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))
