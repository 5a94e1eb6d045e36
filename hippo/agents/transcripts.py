"""The transcripts of every agent, on this machine's disk."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hippo.agents import AGENTS
from hippo.errors import InvalidError
from hippo.transcripts import Format, Session
from hippo.transfer.files import File
from hippo.transfer.formats import read_transcripts


def formats() -> list[Format]:
    return [agent.part("transcripts").FORMAT for agent in AGENTS.values()]


def transcript_files(folder: Path | None) -> list[Path]:
    """Those in this folder, or else all that the agents keep."""
    if folder and folder.is_file():
        return [folder]
    folders = [folder] if folder else [known.folder() for known in formats()]
    return sorted(file for top in folders for file in top.rglob("*.jsonl") if file.is_file())


def sessions_in(file: Path, known: Sequence[Format]) -> Iterator[Session]:
    try:
        yield from read_transcripts.sessions_in(File(file.name, file, "utf-8-sig"), known)
    except InvalidError as error:
        raise OSError(0, str(error)) from None
