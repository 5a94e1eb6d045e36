"""Claude Code's names and shapes."""

from .. import preload
from ..common import Shim, setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..common.speakers import Speech


class ClaudeCode(Shim):
    NAME = "claude-code"
    EVENTS = {  # noqa: RUF012
        "SessionStart": "session_start",
        "UserPromptSubmit": "prompt",
        "PreToolUse": "before_tool",
        "PostToolBatch": "tool_step",
        "SubagentStart": "subagent_start",
        "SubagentStop": "subagent_stop",
        "Stop": "reply",
        "PreCompact": "before_compaction",
        "PostCompact": "after_compaction",
        "SessionEnd": "session_end",
    }
    ACTIONS = {  # noqa: RUF012
        **dict.fromkeys(("Bash", "Monitor", "PowerShell"), "run"),
        **dict.fromkeys(("Edit", "Write", "MultiEdit", "NotebookEdit"), "edit"),
        **dict.fromkeys(("Grep", "Glob", "WebFetch", "WebSearch"), "search"),
        **dict.fromkeys(("Agent", "Task"), "delegate"),
        "Read": "read",
    }
    VARIABLE = "CLAUDECODE"
    USUAL_SUBAGENT = "general-purpose"

    def launched_in(self) -> str:
        return setting("CLAUDE_PROJECT_DIR").rstrip("/")

    def changes_of_context(self, event: str, payload: "dict[str, object]") -> "dict[str, str]":
        if event == "tool_step" or "agent_id" in payload or not payload.get("transcript_path"):
            return {}
        preload("claude_code/transcript")
        from .transcript import changes_of_context

        return changes_of_context(event, payload)

    def speech_in(self, prompt: str) -> "Speech":
        from .wrappers import speech_in

        return speech_in(prompt)

    def prompt_of(self, speech: "Speech") -> str:
        from .wrappers import prompt_of

        return prompt_of(speech)


SHIM = ClaudeCode()
