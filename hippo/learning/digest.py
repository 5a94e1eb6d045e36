"""What a study reads of a turn: the prompt, what was run and changed, what failed, and the last reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from hippo.frame import defuse
from hippo.hook_shims.common.redaction import warily
from hippo.hook_shims.common.shell import commands_in
from hippo.hook_shims.common.speakers import without_private
from hippo.phrases.forwarded import own_sentences
from hippo.recall.cue import ToolCall
from hippo.recall.triggers import only_looks
from hippo.text import clean, shorten
from hippo.transcripts import Turn

# Together these give about 900 characters a turn in benchmarks/learning.py.
PROMPT_CHARACTERS = 1_500
PASTE_CHARACTERS = 300
REPLY_CHARACTERS = 1_000
COMMAND_CHARACTERS = 130
ERROR_CHARACTERS = 220
FILES_CHARACTERS = 600
MOST_COMMANDS = 10
MOST_ERRORS = 4
MOST_PROMPTS = 20
# Redaction reads this far past a cut, so that it sees the whole of a secret that lies across it.
MARGIN_CHARACTERS = 1_000


@dataclass(frozen=True, slots=True)
class Digest:
    """Of one turn."""

    key: str
    session: str
    agent: str
    at: datetime
    text: str
    own_words: list[str]
    """Where a quote may come from."""


def digest_of(turn: Turn, root: str) -> str:
    """Each part is one labelled line, so that nothing in a part can pass for another."""
    lines, done = [], 0
    for message in turn.asked[-MOST_PROMPTS:]:
        lines += _step_lines(turn.steps[done : message.steps_before], root)
        done = message.steps_before
        words = message.speech.without_pastes(message.speech.own)
        lines.append(f"User: {safe_line(words, PROMPT_CHARACTERS)}")
        if message.speech.pasted:
            lines.append(f"Pasted: {safe_line(' '.join(message.speech.pasted), PASTE_CHARACTERS, root)}")
    lines += _step_lines(turn.steps[done:], root)
    if turn.reply:
        lines.append(f"Agent: {safe_line(turn.reply, REPLY_CHARACTERS, root)}")
    return "\n".join(lines)


def own_words_of(turn: Turn) -> list[str]:
    """What the user typed, but for code, quotations and forwarded text."""
    prompts = [message.speech.own for message in turn.asked[-MOST_PROMPTS:]]
    return [safe_line(" ".join(own_sentences(prompt)), PROMPT_CHARACTERS) for prompt in prompts]


def safe_line(text: str, limit: int, root: str = "") -> str:
    """With no secret or private span, and with paths as they are within the repository."""
    text = without_private(clean(text))
    if root:
        text = text.replace(f"{root}/", "")
    head = text[: limit + MARGIN_CHARACTERS]
    return defuse(shorten(" ".join(warily(head).split()), limit))


def _step_lines(steps: Sequence[ToolCall], root: str) -> list[str]:
    failed = [step for step in steps if step.result and (step.command or step.path)][:MOST_ERRORS]
    ran = _telling_commands([step.command for step in steps if step.command and not step.result])
    lines = []
    for step in steps:
        if step in failed:
            attempt = safe_line(step.command or step.path, COMMAND_CHARACTERS, root)
            lines.append(f"Failed: {attempt} => {safe_line(step.result, ERROR_CHARACTERS, root)}")
        elif step.command in ran and not step.result:
            lines.append(f"Ran: {safe_line(step.command, COMMAND_CHARACTERS, root)}")
    changed = dict.fromkeys(step.path for step in steps if step.action == "edit" and not step.result)
    if changed:
        lines.append(f"Changed: {safe_line(', '.join(changed), FILES_CHARACTERS, root)}")
    return list(dict.fromkeys(lines))


def _telling_commands(commands: Sequence[str]) -> list[str]:
    """How work begins, and how it is checked and shipped, tell more than its middle."""
    distinct = dict.fromkeys(commands)
    telling = [line for line in distinct if not all(map(only_looks, commands_in(line[:MARGIN_CHARACTERS])))]
    if len(telling) <= MOST_COMMANDS:
        return telling
    first = MOST_COMMANDS // 3
    return telling[:first] + telling[first - MOST_COMMANDS :]
