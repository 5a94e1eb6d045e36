"""Write sessions as Claude Code writes its transcripts."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from benchmarks.real_sessions import Turn


def write_transcript(folder: Path, session: str, turns: Sequence[Turn], cwd: Path | str) -> Path:
    """A turn has `at`, `prompt` and `reply`, and may have `tools` and its own `cwd`."""
    lines: list[str] = []
    for turn in turns:
        shared = {"sessionId": session, "cwd": str(turn.get("cwd", cwd)), "timestamp": turn["at"]}
        for kind, content in _messages(turn):
            row = {"type": kind, "uuid": str(uuid5(NAMESPACE_URL, f"{session} {len(lines)}")), **shared}
            lines.append(json.dumps({**row, "message": {"role": kind, "content": content}}))
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{session}.jsonl"
    file.write_text("\n".join(lines) + "\n")
    return file


def _messages(turn: Turn) -> Iterator[tuple[str, Any]]:
    yield "user", turn["prompt"]
    for number, tool in enumerate(turn.get("tools", ())):
        call = {"type": "tool_use", "id": f"toolu_{number}", "name": tool["name"], "input": tool["input"]}
        output = tool.get("error") or tool.get("output", "")
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        yield "assistant", [call]
        yield "user", [result | {"is_error": bool(tool.get("error"))}]
    if turn["reply"]:
        yield "assistant", [{"type": "text", "text": turn["reply"]}]
    else:
        yield "user", "[Request interrupted by user]"
