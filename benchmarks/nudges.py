"""Play sessions past the Nudger, with a model's answer to each nudge added to that turn's reply."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks.answers import UnansweredError
from benchmarks.real_sessions import Turn
from benchmarks.rig import Daemon, context_of
from hippo.journal.prompts import PRIMER

REQUEST_CHARACTERS = 230_000
TASK = f"""\
Below are separate sessions of a coding agent, each cut off at the end of a turn. In each, you are that \
agent, and know nothing of the other sessions: use nothing from one in another. Each began with this:

<hippo>
{PRIMER}
</hippo>

In each session's last turn a <hippo> message arrived. Write what you would add to the end of that turn's \
reply because of it, which may be nothing. Answer with one JSON object and nothing else. It has each \
session's name, with that text: {{"name-1": "first line\\nsecond line", "name-2": ""}}
"""


def play(daemon: Daemon, name: str, sessions: Sequence[Sequence[Turn]], checkout: Path, folder: Path) -> int:
    """Returns how many turns had a nudge."""
    answers: dict[str, str] = {}
    for file in folder.glob(f"{name}-nudges-round-*.answer.json"):
        answers |= json.loads(file.read_text())
    daemon.only("nudger", "scribe")
    # A session's nth nudge goes into the nth request, so that no answer is written with a later turn in view.
    waiting: dict[int, list[str]] = defaultdict(list)
    nudged = 0
    for number, session in enumerate(sessions):
        story, asked = "", 0
        for place, turn in enumerate(session):
            key = f"session-{number}-turn-{place}"
            nudge = _nudge_in(daemon, f"{name}-{number}", turn, checkout)
            nudged += bool(nudge)
            story += _told(turn).replace(f"{checkout}/", "")
            if not turn["reply"]:
                continue
            if nudge and key not in answers:
                waiting[asked].append(f'<session name="{key}">\n{story}{nudge}\n</session>\n')
            if nudge:
                asked += 1
                story += "(Here you were asked for notes, and wrote those that there were up to here.)\n\n"
            reply = f"{turn['reply']}\n\n{answers.get(key, '') if nudge else ''}"
            daemon.hook("Stop", f"{name}-{number}", str(checkout), last_assistant_message=reply)
    daemon.only()
    if waiting:
        raise UnansweredError(" ".join(_written(list(waiting.values()), name, folder)))
    return nudged


def _nudge_in(daemon: Daemon, session: str, turn: Turn, checkout: Path) -> str:
    said = [daemon.hook("UserPromptSubmit", session, str(checkout), prompt=turn["prompt"])]
    for tool in turn.get("tools", ()):
        call = {
            "tool_name": tool["name"],
            "tool_input": tool["input"],
            "tool_response": tool.get("error", ""),
        }
        said.append(daemon.hook("PostToolBatch", session, str(checkout), tool_calls=[call]))
    directives = re.findall(r"<hippo>.*?</hippo>", "".join(map(context_of, said)), re.DOTALL)
    return "".join(directive for directive in directives if "\nWhen: " in directive)


def _told(turn: Turn) -> str:
    lines = [f"USER: {turn['prompt']}"]
    for tool in turn.get("tools", ()):
        given = tool["input"].get("command") or tool["input"].get("file_path")
        lines.append(f"{tool['name']}: {given}" + (f"\nFAILED: {tool['error']}" if "error" in tool else ""))
    return "\n".join([*lines, f"YOU: {turn['reply'] or '(interrupted)'}\n\n"])


def _written(rounds: Sequence[Sequence[str]], name: str, folder: Path) -> list[str]:
    requests = []
    for stories in rounds:
        requests.append(TASK)
        for story in stories:
            if len(requests[-1]) + len(story) > REQUEST_CHARACTERS:
                requests.append(TASK)
            requests[-1] += f"\n{story}"
    answered = len(list(folder.glob(f"{name}-nudges-round-*.answer.json")))
    files = [folder / f"{name}-nudges-round-{answered + it + 1}.request.txt" for it in range(len(requests))]
    folder.mkdir(parents=True, exist_ok=True)
    for file, request in zip(files, requests, strict=True):
        file.write_text(request)
    return list(map(str, files))
