"""Codex's names and shapes."""

import posix

from ..common import Shim, peek, read, setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..common.speakers import Speech

_FILE_LINES = ("*** Update File:", "*** Add File:", "*** Delete File:", "*** Move to:")
# An editor puts the open files and the selection before this.
_REQUEST = "## My request for Codex:"
_MACHINE = (
    *("<subagent_notification", "<hook_prompt", "<heartbeat", "<turn_aborted", "<user_shell_command"),
    *("<codex_delegation", "<agent_message_board_notification", "<environment_context"),
)


class Codex(Shim):
    NAME = "codex"
    # Its compaction hooks neither reach the summariser nor carry the summary.
    EVENTS = {  # noqa: RUF012
        "SessionStart": "session_start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before_tool",
        "PostToolUse": "tool_step",
        "SubagentStart": "subagent_start",
        "SubagentStop": "subagent_stop",
        "Stop": "reply",
        "SessionEnd": "session_end",
    }
    ACTIONS = {"Bash": "run", "apply_patch": "edit", "collaborationspawn_agent": "delegate"}  # noqa: RUF012
    VARIABLE = "CODEX_THREAD_ID"
    TURN_ID = "turn_id"

    def launched_in(self) -> str:
        """A tool's hook names the call's own folder, but runs in the session's."""
        return posix.getcwd().rstrip("/")

    def translated(self, event: str, payload: "dict[str, object]") -> "dict[str, object] | None":
        folder = str(payload.get("cwd"))
        if not payload.get("transcript_path") and "/memories" in folder and _is_in_its_memories(folder):
            return None  # The background consolidator of Codex's own memory.
        given = payload.get("tool_input")
        if event == "tool_step":
            return {**payload, "tool_calls": self.calls_of(payload)}
        if self.ACTIONS.get(str(payload.get("tool_name"))) == "delegate" and isinstance(given, dict):
            agent_type = "" if given.get("fork_turns") == "none" else "fork"
            return {**payload, "tool_input": {"prompt": given.get("message"), "subagent_type": agent_type}}
        return payload

    def calls_of(self, call: "dict[str, object]") -> "list[dict[str, object]]":
        """A patch is one edit for each of its files. Their paths begin at the call's `cwd`."""
        given = call.get("tool_input")
        if call.get("tool_name") != "apply_patch" or not isinstance(given, dict):
            return [call]
        edits: list[dict[str, object]] = []
        for line in str(given.get("command")).split("\n"):
            if line.startswith(_FILE_LINES):
                path = line.partition(":")[2].strip()
                if call.get("cwd") and not path.startswith("/"):
                    path = f"{call['cwd']}/{path}"
                edits.append({"tool_name": "apply_patch", "tool_input": {"file_path": path}})
        return edits

    def changes_of_context(self, event: str, payload: "dict[str, object]") -> "dict[str, str]":
        if event != "session_start" or payload.get("source") != "fork":
            return {}
        first_row = read(str(payload.get("transcript_path"))).partition("\n")[0]
        return {"Forked-From": peek(first_row.encode(), b"forked_from_id")}

    def speech_in(self, prompt: str) -> "Speech":
        """Codex marks no paste, so all else counts as typed."""
        from ..common.speakers import STAND_IN, Speech, without_private

        if prompt.lstrip().startswith(_MACHINE):
            return Speech(is_machine=True)
        typed = prompt.rpartition(_REQUEST)[2].replace(STAND_IN, "[paste")
        return Speech(without_private(typed).strip())

    def saying(self, hook_name: str, text: str) -> "dict[str, object]":
        if hook_name == "Stop":
            return {"decision": "block", "reason": text}  # Context here would count as a failed hook.
        return super().saying(hook_name, text)


def _is_in_its_memories(folder: str) -> bool:
    from os.path import realpath

    home = setting("CODEX_HOME") or f"{setting('HOME')}/.codex"
    return f"{realpath(folder)}/".startswith(f"{realpath(home)}/memories/")


SHIM = Codex()
