"""The model-written, model-labelled prompts that Hippo learns from, in the folder `prompts`."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "prompts"


@dataclass(frozen=True, slots=True)
class Example:
    prompt: str
    weighty: bool
    note: str | None = None
    """A note that bears on it."""


def loose_examples() -> list[Example]:
    return [
        Example(prompt, kind == "weighty")
        for kind in ("routine", "weighty")
        for prompt in (FOLDER / f"{kind}.txt").read_text(encoding="utf-8").splitlines()
    ]


def developers() -> list[Path]:
    """A file for each invented developer, with their notes and their prompts."""
    return sorted(FOLDER.glob("*.json"))


def examples_of(developer: Path) -> list[Example]:
    written = json.loads(developer.read_text(encoding="utf-8"))
    notes = [memory["text"] for memory in written["memories"]]
    return [
        Example(cue["prompt"], bool(cue["relevant"]), next((notes[at] for at in cue["relevant"]), None))
        for cue in written["cues"]
    ]


def edition() -> str:
    """It changes whenever an example does."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(FOLDER.iterdir()))).hexdigest()[:8]
