"""Ask Claude Code one thing, with no tools, hooks or transcript."""

import json
from pathlib import Path

from hippo.errors import HippoError
from hippo.learning.asking import SYSTEM_PROMPT, Headless, ModelReply, complaint_of, run_program
from hippo.text import one_line

COMMAND = (
    *("claude", "-p", "--tools", "", "--strict-mcp-config", "--no-session-persistence"),
    *("--output-format", "json", "--system-prompt", SYSTEM_PROMPT),
    *("--settings", '{"disableAllHooks":true}'),
)
ENVIRONMENT = {
    # Even with no tools, an "@path" in an old prompt would have that file read and sent.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    # Some versions refuse to start within another session, and a daily study is started from one.
    "CLAUDECODE": "",
}
TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def _ask(request: str, folder: Path, seconds: float) -> ModelReply:
    output = run_program(COMMAND, request, folder, seconds, **ENVIRONMENT)
    try:
        printed = json.loads(output.stdout)
        # With the setting `verbose`, every message is listed.
        result = printed[-1] if isinstance(printed, list) else printed
        text = str(result["result"])
    except (ValueError, LookupError, TypeError):
        raise HippoError(f"Claude Code failed: {complaint_of(output)}") from None
    if output.returncode or result.get("is_error"):
        raise HippoError(f"Claude Code failed: {one_line(text, 300)}")
    usage = result.get("usage") or {}
    return ModelReply(text, sum(usage.get(name) or 0 for name in TOKENS), result.get("total_cost_usd"))


HEADLESS = Headless("claude", "Claude, through your own Claude Code", _ask)
