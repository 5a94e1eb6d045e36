"""The recall sets, which of their cues may be used for fitting, and how an answer is scored."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

OWN_SETS = Path(__file__).parent / "sets"
HELD_OUT = ("work-mobile", "life-47", "life-49")


@dataclass(frozen=True)
class Case:
    kind: str
    prompt: str
    relevant: Sequence[int]


@dataclass(frozen=True)
class RecallSet:
    name: str
    memories: list[dict[str, Any]]
    cases: list[Case]

    @property
    def family(self) -> str:
        return self.name.partition("-")[0]

    @property
    def texts(self) -> list[str]:
        return [memory["text"] for memory in self.memories]

    def mixed_with(self, other: "RecallSet") -> "RecallSet":
        return replace(self, memories=[*self.memories, *other.memories])


@dataclass(frozen=True)
class Rates:
    hit: float | None
    false_alarm: float | None
    noise: float | None
    precision: float | None

    def __str__(self) -> str:
        rates = (self.hit, self.false_alarm, self.noise, self.precision)
        return " | ".join("–" if rate is None else f"{rate:.3f}" for rate in rates)


def load(file: Path) -> RecallSet:
    data = json.loads(file.read_text(encoding="utf-8-sig"))
    cases = [Case(cue["kind"], cue["prompt"], cue["relevant"]) for cue in data["cues"]]
    return RecallSet(file.stem, data["memories"], cases)


def split(folder: Path | None) -> tuple[list[RecallSet], list[RecallSet]]:
    """The sets to fit on, and those to report on. A `-dev` set gives every other cue to each."""
    fitting, held_out = [], []
    files = [file for place in filter(None, (folder, OWN_SETS)) for file in sorted(place.glob("*-*.json"))]
    for one in (load(file) for file in files if file.stem.startswith(("work", "life", "shell"))):
        if one.name.endswith("-dev"):
            fitting.append(replace(one, cases=one.cases[::2]))
            held_out.append(replace(one, cases=one.cases[1::2]))
        elif one.name in HELD_OUT:
            held_out.append(one)
        else:
            fitting.append(one)
    return fitting, held_out


def rates(answers: Iterable[tuple[Case, Sequence[int]]]) -> Rates:
    """Each case comes with the places, in its set, of the memories that were injected."""
    scored = [(case.kind, bool(said), bool(set(said) & set(case.relevant))) for case, said in answers]
    return Rates(
        _share([hit for kind, _, hit in scored if kind == "answerable"]),
        _share([spoke for kind, spoke, _ in scored if kind == "absent"]),
        _share([spoke for kind, spoke, _ in scored if kind == "unrelated"]),
        _share([hit for _, spoke, hit in scored if spoke]),
    )


def _share(flags: list[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
