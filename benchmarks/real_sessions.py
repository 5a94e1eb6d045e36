"""Real sessions: how they are read, and how what was said in them is scored."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hippo.agents import AGENTS
from hippo.agents.payloads import tool_call
from hippo.recall.cue import ToolCall

PROJECTS = ("sessions-cli", "sessions-chkit")
# These strangers work on the first project, so they are fitted on with it and reported with it.
FIRST_PROJECTS_SOURCE = "entireio/cli"
WHEN = ("cues", "commands", "paths", "errors")

Turn = dict[str, Any]


@dataclass(frozen=True)
class Project:
    name: str
    notes: list[dict[str, Any]]
    """As `POST /api/memories` takes them."""
    sessions: list[list[Turn]]
    earlier: list[list[Turn]] = field(default_factory=list)

    def text_alone(self) -> "Project":
        notes = [{"text": it["text"], "created_at": it["created_at"]} for it in self.notes]
        return Project(f"{self.name}, text alone", notes, self.sessions, self.earlier)


@dataclass
class Tally:
    needed: int = 0
    in_time: int = 0
    said: int = 0
    apt: int = 0
    turns: int = 0
    wrong: int = 0

    def add(self, session: Sequence[Turn], briefed: Sequence[int], said: Sequence[Sequence[int]]) -> None:
        """`said` has, for each turn, the places of the notes that reached the model in it."""
        known, needed, before = set(briefed), set[int](), set[int]()
        for turn, places in zip(session, said, strict=True):
            known.update(places)
            newly, bearing = set(turn["needed"]) - needed, {*turn["needed"], *turn["related"]}
            apt = sum(place in bearing | before for place in places)
            self.needed += len(newly)
            self.in_time += len(newly & known)
            self.said += len(places)
            self.apt += apt
            self.turns += 1
            self.wrong += bool(places) and not apt
            needed, before = needed | newly, bearing

    @property
    def rates(self) -> tuple[float, float, float]:
        """In time, precision and wrong turns."""
        return self.in_time / self.needed, self.apt / max(self.said, 1), self.wrong / self.turns

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __str__(self) -> str:
        in_time, precision, wrong = self.rates
        return (
            f"in time {in_time:.3f} of {self.needed}, precision {precision:.3f} of {self.said}, "
            f"wrong turns {wrong:.3f} of {self.turns}, {self.said / self.turns:.2f} notes a turn"
        )


def load_project(file: Path) -> Project:
    data = json.loads(file.read_bytes())
    notes = [
        {name: it[name] for name in ("text", "created_at", "kind")}
        | {"when": {name: it.get(name, []) for name in WHEN}}
        for it in data["notes"]
    ]
    return Project(file.stem, notes, data["later"], data.get("earlier", []))


def strangers(folder: Path, project: str) -> list[list[Turn]]:
    """The half of the strangers' sessions that goes with this project."""
    sessions = json.loads((folder / "strangers.json").read_bytes())
    return [
        it["turns"] for it in sessions if (it["source"] == FIRST_PROJECTS_SOURCE) == (project == PROJECTS[0])
    ]


def payload_of(call: dict[str, Any]) -> dict[str, Any]:
    return {"tool_name": call["name"], "tool_input": call["input"], "tool_response": call.get("error", "")}


def calls_of(turn: Turn) -> list[ToolCall]:
    return [tool_call(AGENTS["claude-code"].shim, payload_of(call)) for call in turn.get("tools", ())]
