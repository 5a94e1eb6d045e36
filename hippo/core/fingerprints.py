"""Recognise a purged note in other words, without keeping its own."""

from collections.abc import Iterable, Set
from zlib import crc32

from hippo.recall.words import terms

# So few that each stands for many words, and a fingerprint cannot be read back.
BUCKETS = 4096
RESTATED = 0.6


def fingerprint(text: str) -> frozenset[int]:
    return frozenset(crc32(term.encode(errors="replace")) % BUCKETS for term in terms(text))


def restates(new: Set[int], old: Set[int]) -> bool:
    """Most of the shorter of the two is in the other."""
    shared = len(new & old)
    return shared > 0 and shared >= max(RESTATED * min(len(new), len(old)), min(len(old), 2))


def retells(passage: str, notes: Iterable[Set[int]]) -> bool:
    """Most of one of the notes is in it. A passage may be long enough to share a few words with anything."""
    text = fingerprint(passage)
    by_chance = len(text) / 100
    return any(len(text & note) > RESTATED * len(note) + min(by_chance, len(note) / 4) for note in notes)
