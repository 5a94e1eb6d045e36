"""What a conversation has been about, and whether an utterance changes the subject."""

import base64
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from hippo.recall.cascade.gate import Gate
from hippo.recall.index.packed_vectors import quantize
from hippo.recall.model.calibration import Calibration
from hippo.recall.model.embedder import Reading, unit
from hippo.recall.model.transformer import Floats
from hippo.recall.words import identifiers, terms

# Claude answers what it was asked, so it is far less likely to open a subject.
CLAUDE_FOLLOWS = 2.5
# How much of the running subject each utterance leaves standing.
FADING = 0.6
# An utterance of fewer words of substance moves the subject less.
FULL_WORDS = 8
MOST_WORDS = 16
# These steer the work or acknowledge it. A prompt made of them alone has no subject of its own.
STEERING = frozenset(
    terms(
        """yes yeah yep nope sure thanks thank great good nice fine cool perfect go ahead continue carry
        proceed keep going next try retry run rerun test suite fix lint build commit push stop wait undo
        looks works"""
    )
)

_CARRIES_ON = re.compile(
    r"^\W*(?:yes|yeah|no|nope|ok|okay|sure|thanks?|great|and|also|but|then|now|what about|how about)\b"
    r"|\b(?:it|he|she|that|those|them|they|their|one|too|instead|same|again|still|as well)\b",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(
    r"\b(?:(?:different|another|new|other|separate) (?:topic|subject|question|matter|note)|unrelated"
    r"|(?:switch|chang)\w{1,3} (?:gears|topics?|(?:the |of )?subjects?)|something (?:else|different))\b",
    re.IGNORECASE,
)
_ERROR = re.compile(r"(?:[a-z](?:Error|Exception)\b|^\W*(?i:error|warning|fatal|panic|traceback)\b)")


def substance(text: str) -> int:
    return len(set(terms(text)) - STEERING)


def is_shop_talk(text: str) -> bool:
    """A new file or a new error is how one task goes on, however unlike the last turn it reads."""
    return bool(identifiers(text) or _ERROR.search(text)) and not _ANNOUNCES.search(text)


def _asks(text: str) -> bool:
    """Whether it ends on a question that wants an answer. "Anything else?" closes a subject instead."""
    end = text.rstrip()[-100:].lower()
    return end.endswith("?") and not re.search(r"\b(?:else|anything|further|more|all)\b", end)


@dataclass(frozen=True, slots=True)
class Thread:
    """It holds no text."""

    subject: Floats
    last: Floats
    weight: float
    """From 0 to 1: how much has been said that the subject rests on."""
    asked: bool = False
    length: int = 1

    def signs_of_shift(self, reading: Reading, calibration: Calibration) -> dict[str, float]:
        cosines = np.array([self.subject, self.last]) @ reading.vector
        near_subject, near_last = calibration.text_similarity(cosines).tolist()
        return {
            "new subject": 1.0,
            "near subject": near_subject,
            "near last": near_last,
            "words": math.log(min(len(reading.text.split()) or 1, MOST_WORDS)),
            "carries on": float(bool(_CARRIES_ON.search(reading.text))),
            "was asked": float(self.asked),
            "early": float(self.length < 3),
        }

    def odds_of_shift(self, reading: Reading, calibration: Calibration, gate: Gate, by_user: bool) -> float:
        signs = self.signs_of_shift(reading, calibration)
        odds = gate.odds(signs) - (0 if by_user else CLAUDE_FOLLOWS)
        is_announced = by_user and _ANNOUNCES.search(reading.text[:60]) and signs["near subject"] < 0.3
        return max(odds, 1.0) if is_announced else odds

    def to_json(self) -> dict[str, Any]:
        packed = base64.b64encode(quantize(np.array([self.subject, self.last])).tobytes()).decode()
        return {"vectors": packed, "asked": self.asked, "length": self.length, "weight": self.weight}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any], dimensions: int) -> "Thread | None":
        """None if nothing was saved, or it was saved under a model of another size."""
        subject, last = _unpacked(saved.get("vectors", ""))
        if len(subject) != dimensions:
            return None
        return cls(subject, last, saved.get("weight", 1), saved["asked"], saved["length"])


def followed(thread: Thread | None, gist_read: Reading, whole: str) -> Thread:
    vector, weight = gist_read.vector, min((substance(gist_read.text) + 0.5) / FULL_WORDS, 1)
    if thread is None:
        return Thread(vector, vector, weight)
    subject = unit(FADING * thread.weight * thread.subject + (1 - FADING) * weight * vector)
    return Thread(subject, vector, min(thread.weight + weight, 1), _asks(whole), thread.length + 1)


@lru_cache(maxsize=8)  # Every listener of a hook has the same conversation.
def _unpacked(packed: str) -> tuple[Floats, ...]:
    codes = np.frombuffer(base64.b64decode(packed), np.int8)
    return tuple(unit(codes.reshape(2, len(codes) // 2).astype(np.float32)))
