"""The tools' arguments that have parts. The descriptions are what the model reads."""

from pydantic import BaseModel, ConfigDict, Field


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Triggers(Part):
    """When the memory should come back."""

    cues: list[str] = Field([], description="Things that the user might say, in other words than the text's.")
    commands: list[str] = Field([], description="How commands begin, as in `make test`.")
    paths: list[str] = Field([], description="Globs from the repository's root.")
    errors: list[str] = Field([], description="Exact parts of error text.")
    before: list[str] = Field([], description="Commands to pause before. Only where after is too late.")


class Entry(Part):
    highlights: str = ""
    builds: str = ""
    decisions: str = Field("", description="One a line: what, because of what, over which alternative.")
    openThreads: str = Field("", description="One a line.")
    momentum: str = ""
    personal: str = ""
    vibe: str = ""
    tags: list[str] = []


class Vibe(Part):
    state: str = ""
    directive: str = Field("", description="How the next session should behave.")


class Tension(Part):
    primary: str = Field("", description="The one unfinished thing that pulls hardest.")
    secondary: str = ""


class Decision(Part):
    decision: str
    rationale: str = ""
    alternatives: list[str] = []
    reversibility: str = Field("", description="easy, hard or irreversible")
    confidence: str = Field("", description="high, medium or low")
    date: str = ""
    workstream: str = ""


class Truth(Part):
    knownTrue: str = ""
    inferred: str = ""
    unknown: str = ""


class WakeLines(Part):
    primary: str = Field("", description="The sentence that the next session opens with.")
    fallback: str = Field("", description="The opening after more than 72 hours.")


class Metrics(Part):
    tokenEstimate: int | None = None
    workstreamCount: int | None = None
    shockScore: int | float | None = Field(None, description="0 to 10: how jarring this session's start was.")
    priorShockScore: int | float | None = None
    delta: int | float | None = None


class SaveState(Part):
    vibe: Vibe | str = ""
    hotCache: str = Field("", description="Lines marked 🔴 urgent, 🟡 active or 🟢 background.")
    zeigarnikTension: Tension | str = ""
    decisions: list[Decision] = []
    guardrails: str = ""
    antiGoals: str = Field("", description="Particular temptations that the next session must refuse.")
    truthStatus: Truth | str = ""
    wakeUpInjection: WakeLines | str = ""
    metrics: Metrics | None = None
    tags: list[str] = []
