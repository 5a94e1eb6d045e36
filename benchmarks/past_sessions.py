"""How well past sessions are found and told.

python -m benchmarks.past_sessions BENCH_FOLDER [--only PART] [--judged FOLDER]

What a model must judge is written to FOLDER as NAME.md. Its answer is read from NAME.json in a later run.
"""

import argparse
import hashlib
import json
import math
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import uuid4

import psycopg

from benchmarks import corpus, speed
from benchmarks.real_sessions import PROJECTS, Turn, load_project
from benchmarks.rig import PROJECT, Daemon, context_of, marks_in, scratch_daemon
from hippo import frame
from hippo.host.models import ensure_models
from hippo.recall.model.embedder import Embedder
from hippo.settings import Settings

PARTS = ("decisions", "turns", "strangers", "briefings", "speed")
BRIEFINGS = 30
PAST_SESSIONS = 10_000
SHOWN_CHARACTERS = 1_500

APT = """A coding agent was at work, and its memory showed it part of an earlier session, unasked.
For each item, say whether that was apt: it concerns the same matter as the turn (the same fault, feature,
decision or procedure), so that a colleague who remembered it would have brought it up. Shared words alone,
or the same routine chore, are not apt.
Answer with a JSON list, one {"item": N, "apt": true or false} for each."""
READ = """Each item is what a coding agent is told of its last session. The items have nothing to do with one
another. From each alone, say in a sentence or two what was last done and what is next. If you cannot tell,
say so. If the work was finished and nothing was left, say that.
Answer with a JSON list, one {"item": N, "done": "…", "next": "…"} for each."""
GRADE = """Each item has the real end of a coding session, and what a reader of a short briefing took to be
last done and next. Say whether the reader is right on both: in substance, with nothing untrue or out of date.
"Nothing is left" is right where the session left nothing. "Cannot tell" is wrong.
Answer with a JSON list, one {"item": N, "right": true or false} for each."""


def import_sessions(daemon: Daemon, project: str, sessions: Sequence[Sequence[Turn]]) -> None:
    folder = daemon.folder / uuid4().hex
    folder.mkdir()
    for turns in sessions:
        shared = {"sessionId": str(uuid4()), "cwd": project}
        rows = (
            {"type": role, "uuid": str(uuid4()), "timestamp": turn["at"], "message": {"content": text}}
            for turn in turns
            for role, text in (("user", turn["prompt"]), ("assistant", turn["reply"]))
            if text
        )
        (folder / f"{shared['sessionId']}.jsonl").write_text(
            "\n".join(json.dumps(shared | it) for it in rows)
        )
    daemon.cli("import", str(folder)).check_returncode()
    while daemon.get("/api/stats")["waiting"]:
        time.sleep(0.2)


def judged(folder: Path | None, name: str, task: str, items: Sequence[str]) -> list[dict[str, Any]]:
    """The answers, if they are there. The name holds a digest, so that none serves another request."""
    numbered = (f"# Item {number}\n{item}" for number, item in enumerate(items, 1))
    request = re.sub(r"\[m\d+\] [\d-]+", "[mark]", "\n\n".join([task, *numbered]))
    if folder is None or not items:
        return []
    file = folder / f"{name}-{hashlib.sha256(request.encode()).hexdigest()[:8]}.md"
    folder.mkdir(parents=True, exist_ok=True)
    file.write_text(request)
    if not file.with_suffix(".json").exists():
        print(f"To be judged: {file}")
        return []
    return sorted(json.loads(file.with_suffix(".json").read_text()), key=lambda answer: answer["item"])


def decisions(daemon: Daemon, folder: Path) -> None:
    data = json.loads((folder / "decisions.json").read_bytes())
    chats = [*(chat for task in data["tasks"] for chat in task["chats"]), *data["decoys"]]
    began = datetime.now(UTC) - timedelta(days=len(chats))
    sessions = [list(_turns_of(chat, began + timedelta(days=day))) for day, chat in enumerate(chats)]
    import_sessions(daemon, "/decisions", sessions)
    missed = []
    for task in data["tasks"]:
        read = {"name": "Read", "input": {"file_path": f"/decisions/{task['module']}"}}
        said = _play(daemon, "/decisions", uuid4().hex, {"prompt": task["report"], "tools": [read]})
        if not re.search(task["key"], said):
            missed.append(task["name"])
    print(f"Decisions: {len(data['tasks']) - len(missed)} of {len(data['tasks'])} pass. Missed: {missed}")


def real_turns(daemon: Daemon, folder: Path, answers: Path | None, names: Sequence[str]) -> None:
    """The later sessions are kept as they are played, except beside the other project's history."""
    for name in names:
        [other] = set(PROJECTS) - {name}
        project, stranger = (load_project(folder / f"{it}.json") for it in (name, other))
        count = sum(map(len, project.sessions))
        daemon.only()
        import_sessions(daemon, f"/{name}", project.earlier)
        drawn = list(_drawn(daemon, f"/{name}", project.sessions))
        daemon.call("PATCH", "/api/listeners/harvester", {"enabled": False})
        import_sessions(daemon, f"/beside-{name}", stranger.earlier)
        strays = list(_drawn(daemon, f"/beside-{name}", project.sessions))
        print(f"{name}: of {count} turns, {len(drawn)} draw a past session, and {len(strays)} the other's")
        if verdicts := judged(answers, f"apt-{name}", APT, drawn):
            print(f"{name}: {sum(it['apt'] for it in verdicts)} of {len(drawn)} are apt")
    daemon.only()


def strangers_turns(daemon: Daemon, folder: Path, answers: Path | None) -> None:
    """Each stranger's project has only its own sessions for a past. These turns are four times as many."""
    by_source: dict[str, list[list[Turn]]] = {}
    for session in json.loads((folder / "strangers.json").read_bytes()):
        by_source.setdefault(session["source"], []).append(session["turns"])
    drawn = [item for source, own in by_source.items() for item in _drawn(daemon, f"/{source}", own)]
    count = sum(len(turns) for own in by_source.values() for turns in own)
    print(f"Strangers: of {count} turns, {len(drawn)} draw a past session")
    if verdicts := judged(answers, "apt-strangers", APT, drawn):
        print(f"Strangers: {sum(it['apt'] for it in verdicts)} of {len(drawn)} are apt")


def briefings(daemon: Daemon, folder: Path, answers: Path | None) -> None:
    printed, endings = [], []
    for name in PROJECTS:
        sessions = [it for it in load_project(folder / f"{name}.json").sessions if it[-1]["reply"]]
        for turns in sessions[: BRIEFINGS // len(PROJECTS)]:
            session = uuid4().hex
            for turn in turns:
                daemon.prompt(turn["prompt"], session, project=f"/briefed-{name}")
                daemon.reply(turn["reply"], session, project=f"/briefed-{name}")
            briefing = context_of(daemon.hook("SessionStart", None, f"/briefed-{name}", source="startup"))
            printed.append(briefing.partition(frame.CLOSING)[0])
            endings.append(
                "\n".join(f"User: {_cut(it['prompt'])}\nAgent: {it['reply']}" for it in turns[-3:])
            )
    readings = judged(answers, "briefings", READ, printed)
    items = [
        f"## The session's end\n{ending}\n## The reader\nLast done: {it['done']}\nNext: {it['next']}"
        for ending, it in zip(endings, readings, strict=False)
    ]
    if grades := judged(answers, "grades", GRADE, items):
        print(
            f"Briefings: {sum(it['right'] for it in grades)} of {len(printed)} tell what was done and is next"
        )


def speed_beside_past_sessions(folder: Path) -> None:
    """Two stores of 10,000 memories take turns. One also holds copies of the real sessions."""
    sessions = [it for name in PROJECTS for it in load_project(folder / f"{name}.json").earlier]
    with ExitStack() as daemons:
        benches = [speed.Bench(daemons.enter_context(scratch_daemon()), 10_000, folder) for _ in range(2)]
        import_sessions(benches[1].daemon, PROJECT, sessions)
        _multiply_sessions(benches[1].daemon, math.ceil(PAST_SESSIONS / len(sessions)))
        speed.converse(benches, Embedder(ensure_models(Settings(home=Path())).embedding), 200)
        for label, bench in zip(("No", f"{PAST_SESSIONS:,}"), benches, strict=True):
            print(f"{label} past sessions:", json.dumps(bench.summary()))


def _multiply_sessions(daemon: Daemon, times: int) -> None:
    """With their vectors, which would take many minutes to make again."""
    with psycopg.connect(corpus.database_url(daemon), autocommit=True) as connection:
        connection.execute(
            """WITH copies AS (
                 INSERT INTO hippo.memories (text, created_at, project, source, session_id, extra)
                 SELECT text, created_at - copy * INTERVAL '1 hour', project, source, session_id || copy,
                        jsonb_build_object('of', id)
                 FROM hippo.memories, generate_series(2, %s) AS copy WHERE source = 'session'
                 RETURNING id, extra)
               INSERT INTO hippo.vectors (memory_id, model, vector, words)
               SELECT id, model, vector, words FROM copies
               JOIN hippo.vectors ON memory_id = (extra ->> 'of')::bigint""",
            [times],
        )
        connection.execute("VACUUM ANALYZE")
        [(count,)] = connection.execute("SELECT count(*) FROM hippo.memories")
    while daemon.get("/api/stats")["indexed"] < count:
        time.sleep(0.5)


def _turns_of(chat: Sequence[dict[str, str]], began: datetime) -> Iterator[Turn]:
    for minute, message in enumerate(chat):
        speaker = "prompt" if message["role"] == "user" else "reply"
        at = began + timedelta(minutes=minute)
        yield {"at": at.isoformat(), "prompt": "", "reply": "", speaker: message["text"]}


def _drawn(daemon: Daemon, project: str, sessions: Sequence[Sequence[Turn]]) -> Iterator[str]:
    for turns in sessions:
        session, before = uuid4().hex, "(none)"
        daemon.hook("SessionStart", session, project, source="startup")
        for turn in turns:
            said = _play(daemon, project, session, turn)
            daemon.reply(turn["reply"], session, project=project)
            if any(daemon.get(f"/api/memories/{mark}")["source"] == "session" for mark in marks_in(said)):
                yield (
                    f"## The prompt before\n{before}\n## The prompt\n{_cut(turn['prompt'])}\n"
                    f"## The agent's reply, without the memory\n{_cut(turn['reply'])}\n## Shown\n{said}"
                )
            before = _cut(turn["prompt"])


def _play(daemon: Daemon, project: str, session: str, turn: Turn) -> str:
    """The recollections that a turn's prompt and tool steps draw."""
    said = [daemon.prompt(turn["prompt"], session, project=project)]
    for it in turn.get("tools", ()):
        call = {"tool_name": it["name"], "tool_input": it["input"], "tool_response": it.get("error", "")}
        context = context_of(daemon.hook("PostToolBatch", session, project, tool_calls=[call]))
        if marks_in(context):
            said.append(f"(After a step that failed with: {_cut(call['tool_response'])})\n{context}")
    return "\n".join(text.partition(frame.CLOSING)[0] for text in said if marks_in(text))


def _cut(text: str) -> str:
    return text[:SHOWN_CHARACTERS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS[:-1])
    parser.add_argument("--projects", nargs="+", choices=PROJECTS, default=PROJECTS)
    parser.add_argument("--judged", type=Path, help="where requests are written and answers are read")
    given = parser.parse_args()
    if "speed" in given.only:
        speed_beside_past_sessions(given.folder)
    # The long deadline keeps a busy machine from passing for a silent Hippo.
    with scratch_daemon("deadline = 20\n") as daemon:
        if "decisions" in given.only:
            decisions(daemon, given.folder)
        if "turns" in given.only:
            real_turns(daemon, given.folder, given.judged, given.projects)
        if "strangers" in given.only:
            strangers_turns(daemon, given.folder, given.judged)
        if "briefings" in given.only:
            briefings(daemon, given.folder, given.judged)


if __name__ == "__main__":
    main()
