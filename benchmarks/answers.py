"""Stand in for a model: keep each request in a folder, and give the answer that was put beside it.

As a `learn_command`: python benchmarks/answers.py FOLDER NAME
"""

import json
import re
import sys
from hashlib import sha256
from pathlib import Path
from typing import Any

_NOTE_LINE = re.compile(r"^- \(id (\d+)[^)]*\) (.*)", re.MULTILINE)
_VARYING = re.compile(r"\(id \d+|/\S+/checkout.*")


class UnansweredError(Exception):
    """The names of requests that wait for a model."""


def answer_to(folder: Path, name: str, request: str) -> tuple[Any, dict[int, int]]:
    """The answer's JSON, and for each note that it may name, the id which that note has now."""
    asked, answered = folder / f"{name}.request.txt", folder / f"{name}.answer.json"
    if not answered.exists():
        folder.mkdir(parents=True, exist_ok=True)
        asked.write_text(request)
        raise UnansweredError(str(asked))
    now = {text: int(number) for number, text in _NOTE_LINE.findall(request)}
    then = _NOTE_LINE.findall(asked.read_text())
    if _VARYING.sub("", asked.read_text()) != _VARYING.sub("", request):
        with (folder / "changed.txt").open("a") as changed:
            changed.write(f"{name}\n")
    return json.loads(answered.read_text()), {int(number): now[text] for number, text in then if text in now}


def study(folder: Path, name: str, request: str) -> str:
    """A study has a request for each batch, which its first session's date and its length tell apart."""
    batch = re.findall(r'^<session date="(.*)">|^That was the last of (\d+) turns', request, re.MULTILINE)
    part = sha256(f"{batch[0]}{batch[-1]}".encode()).hexdigest()[:4]
    answer, ids = answer_to(folder, f"{name}-{part}", request)
    for note in answer["notes"]:
        note["replaces"] = [ids[old] for old in note.get("replaces") or () if old in ids]
    answer["retire"] = [it | {"id": ids[it["id"]]} for it in answer.get("retire", ()) if it["id"] in ids]
    return json.dumps(answer)


if __name__ == "__main__":
    try:
        print(study(Path(sys.argv[1]), sys.argv[2], sys.stdin.read()))
    except UnansweredError as unanswered:
        sys.exit(str(unanswered))
