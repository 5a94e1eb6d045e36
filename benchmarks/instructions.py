"""Type instructions and pairs of rules through the hooks, and count those that get the right limit.

python -m benchmarks.instructions LIST.json [--day 2026-12-31] [--branch feature/checkout]

The list is `{"instructions": [{text, limit, until, folder}], "pairs": [{older, newer, compatible}]}`, where
`limit` is none, until, session, branch or folder. Words that store nothing alone are typed again as a note.
"""

import argparse
import json
from collections import Counter
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.rig import Daemon, scratch_daemon

TRAITS = {"until": "until", "session": "for_session", "branch": "branch", "folder": "folder"}


class Typist:
    def __init__(self, daemon: Daemon, day: str, branch: str) -> None:
        noon = datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC)
        self._daemon = daemon
        self._headers = {
            "X-Hippo-Time": str(noon.timestamp()),
            "X-Hippo-Timezone": "UTC",
            "X-Hippo-Branch": branch,
        }
        self.stored_as_typed = 0

    def teach(self, words: str, project: str) -> list[dict[str, Any]]:
        """The project's live notes afterwards."""
        for prompt in (words, f"Note to self (rule): {words}"):
            answer = self._daemon.hook("UserPromptSubmit", None, project, self._headers, prompt=prompt)
            if "Noted" in answer.get("systemMessage", ""):
                self.stored_as_typed += prompt == words
                break
        notes = self._daemon.get("/api/memories", project=project)["items"]
        for note in notes:
            if note["project"] is None:
                self._daemon.call("PATCH", f"/api/memories/{note['id']}", {"project": project})
        return list(notes)


def has_its_limit(case: dict[str, Any], notes: list[dict[str, Any]], branch: str) -> bool:
    limits = {name: note[trait] for note in notes for name, trait in TRAITS.items() if note[trait]}
    if case["limit"] == "none":
        return not limits
    wanted = {"until": case.get("until"), "branch": branch, "folder": (case.get("folder") or "").strip("/")}
    return case["limit"] in limits and wanted.get(case["limit"]) in (None, limits[case["limit"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("--day", default="2026-12-31")
    parser.add_argument("--branch", default="feature/checkout")
    arguments = parser.parse_args()
    cases, projects = json.loads(arguments.list.read_text()), (f"/project/{it}" for it in count())
    right, asked = Counter[str](), Counter[str]()

    def score(name: str, is_right: bool, case: object) -> None:
        right[name] += is_right
        asked[name] += 1
        if not is_right:
            print(f"missed, {name}: {case}")

    with scratch_daemon("deadline = 20\n") as daemon:
        daemon.only("scribe")
        typist = Typist(daemon, arguments.day, arguments.branch)
        for case in cases["instructions"]:
            is_right = has_its_limit(case, typist.teach(case["text"], next(projects)), arguments.branch)
            score(
                "lasting, with no limit" if case["limit"] == "none" else "limited, with that limit",
                is_right,
                case,
            )
        print(f"{typist.stored_as_typed} of {len(cases['instructions'])} instructions were stored as typed")
        for pair in cases["pairs"]:
            project = next(projects)
            older = {note["id"] for note in typist.teach(pair["older"], project)}
            stands = older <= {note["id"] for note in typist.teach(pair["newer"], project)}
            score(
                "compatible, older kept" if pair["compatible"] else "reversed, older replaced",
                stands == pair["compatible"],
                pair,
            )
    for name, total in asked.items():
        print(f"{name}: {right[name]} of {total}")


if __name__ == "__main__":
    main()
