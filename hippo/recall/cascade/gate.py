"""The cascade's last stage: is a match worth saying? The best in the store usually is not.

The gate knows a few reasons to speak, each a logistic regression over the same evidence, and the strongest
one counts. It answers for prompts, replies, names and tool steps. `python -m benchmarks.fit` makes it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from hippo.errors import SetupError
from hippo.phrases.prohibitions import forbidden_clauses
from hippo.store.records import Memory

SHIPPED = Path(__file__).with_name("gate.json")
# How far the log-odds move between the default sensitivity, 0.5, and either end.
SENSITIVITY_RANGE = 4.0
NEVER = -20.0
RULE_STANDING = 2.0

Evidence = Mapping[str, float]
"""What is known of one candidate, by name. It holds 1 under the name of each reason that could apply."""


@dataclass(frozen=True, slots=True)
class Gate:
    reasons: dict[str, dict[str, float]]
    """Each reason's weights. The one under its own name is its bias."""

    @classmethod
    def load(cls, file: Path) -> "Gate":
        try:
            return cls(TypeAdapter(dict[str, dict[str, float]]).validate_json(file.read_bytes()))
        except ValidationError:
            raise SetupError(f"{file} holds no gate's weights. Remove it to use Hippo's own.") from None

    def odds(self, evidence: Evidence) -> float:
        """Log-odds. The gate opens above zero."""
        applying = (weights for reason, weights in self.reasons.items() if evidence.get(reason))
        each = (sum([weights[name] * evidence.get(name, 0) for name in weights]) for weights in applying)
        return max(each, default=NEVER)


def leaning(sensitivity: float) -> float:
    return (2 * sensitivity - 1) * SENSITIVITY_RANGE


def standing(memory: Memory, *, is_triggered: bool = True) -> float:
    """In log-odds: how far it goes before others that pass. It opens no gate."""
    is_rule = is_triggered and memory.kind == "rule"
    forbids = is_rule and bool(forbidden_clauses(memory.text))
    return RULE_STANDING * (is_rule + forbids) + math.log1p(memory.repeats)


def chance(odds: float) -> float:
    """Log-odds as a score from 0 to 1. The gate opens at a half."""
    return (1 + math.tanh(odds / 4)) / 2
