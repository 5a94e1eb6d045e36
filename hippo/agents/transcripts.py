"""The transcripts of every agent, on this machine's disk."""

from pathlib import Path

from hippo.agents import AGENTS
from hippo.transcripts import Format


def formats() -> list[Format]:
    return [agent.part("transcripts").FORMAT for agent in AGENTS.values()]


def transcript_files(folder: Path | None) -> list[Path]:
    """Those in this folder, or else all that the agents keep."""
    if folder and folder.is_file():
        return [folder]
    folders = [folder] if folder else [known.folder() for known in formats()]
    return sorted(file for top in folders for file in top.rglob("*.jsonl") if file.is_file())
