"""Read Claude Code's transcripts."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from itertools import groupby

from hippo.agents.claude_code.installer import config_dir
from hippo.agents.payloads import tool_call
from hippo.errors import InvalidError
from hippo.hook_shims.claude_code import SHIM
from hippo.phrases.timestamps import moment_of
from hippo.transcripts import Format, Row, Rows, Session, blocks_in, error_of, joined, text_in

NOT_SPEECH = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage", "isVisibleInTranscriptOnly")
ROW_TYPES = ("user", "assistant", "attachment", "system")
HOOK = "hippo_hook"
REFUSED = "The user doesn't want to proceed with this tool use."


def read(rows: Rows) -> Iterator[Session]:
    telling = ((line, _unqueued(row)) for line, row in rows if row.get("type") in ROW_TYPES)
    record = ""
    for session_id, own in groupby(telling, lambda numbered: text_in(numbered[1], "sessionId")):
        # A conversation that goes on in the same file under a new id is still off the record.
        session = Session(session_id, SHIM.NAME, record=record)
        places: dict[str, int] = {}
        hippo_ran = hippo_spoke = False
        for line, row in own:
            if not _is_spoken(row):
                hippo_ran = hippo_ran or HOOK in str(row.get("hookInfos"))
                hippo_spoke = hippo_spoke or "<hippo" in str(row.get("attachment"))
                continue
            try:
                _hear(session, line, row, places)
            except InvalidError as error:
                session.unread.append((line, str(error)))
        session.hippo_was_off = hippo_ran and not hippo_spoke
        record = session.record
        session.drop_idle_turn()
        yield session


def _hear(session: Session, line: int, row: Row, places: dict[str, int]) -> None:
    """`places` has the place of each tool call among the steps of its turn."""
    blocks = blocks_in(row["message"].get("content"))
    results = [block for block in blocks if block.get("type") == "tool_result"]
    if results:
        _hear_failures(session, results, places)
        return
    if not row.get("timestamp"):
        raise InvalidError("This message has no timestamp.")
    at = moment_of(row["timestamp"], UTC)
    text, folder = joined(blocks), text_in(row, "cwd")
    if row["type"] == "assistant":
        session.hear_agent(text_in(row, "uuid"), line, at, text)
        for block in blocks:
            if block.get("type") == "tool_use":
                call = {"tool_name": text_in(block, "name"), "tool_input": block.get("input")}
                step = tool_call(SHIM, call, cwd=folder)
                session.hear_step(step, at)
                if step.action not in ("run", "read", "edit"):
                    session.hear_arguments(block.get("input"), at)
                places[text_in(block, "id")] = len(session.turns[-1].steps) - 1
    elif text.strip():
        # Other origins are a background task, another agent and an outside channel.
        is_typed = text_in(row.get("origin"), "kind") in ("", "human") and not row.get("scheduledTaskId")
        prompt = text if is_typed else ""
        turn = session.hear_user(text_in(row, "uuid"), line, at, prompt, SHIM.speech_in, folder)
        turn.entrypoint = turn.entrypoint or text_in(row, "entrypoint")
        if text_in(row, "gitBranch") not in ("", "HEAD"):
            turn.branch = row["gitBranch"]


def _hear_failures(session: Session, results: list[Row], places: dict[str, int]) -> None:
    steps = session.turns[-1].steps if session.turns else []
    for result in results:
        place = places.pop(text_in(result, "tool_use_id"), len(steps))
        if result.get("is_error") and place < len(steps):
            output = joined(result.get("content"))
            if output.startswith(REFUSED):
                output = f"The user refused it. {output.partition('the user said:')[2]}"
            steps[place] = replace(steps[place], result=error_of(output))


def _unqueued(row: Row) -> Row:
    """What the user types while Claude works is kept as an attachment."""
    queued = row.get("attachment")
    if not isinstance(queued, dict) or queued.get("type") != "queued_command":
        return row
    if queued.get("commandMode", "prompt") != "prompt" or queued.get("isMeta"):
        return row
    message = {"content": queued.get("prompt")}
    return row | {"type": "user", "message": message, "origin": queued.get("origin")}


def _is_message(row: Row) -> bool:
    return row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict)


def _is_spoken(row: Row) -> bool:
    if not _is_message(row) or row["message"].get("model") == "<synthetic>":
        return False
    return not any(row.get(flag) for flag in NOT_SPEECH)


FORMAT = Format(SHIM.NAME, lambda: config_dir() / "projects", _is_message, read)
