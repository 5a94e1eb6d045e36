"""What the core shares with the shim, whose folder the wheel maps beneath `hippo`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hook_shims.claude_code import PAUSES, grammar, speakers
    from hook_shims.claude_code.commands import (
        begins,
        commands_in,
        is_paused_by,
        plain_words,
        prefixes_in,
        program_of,
        run_by,
        without_leads,
    )
    from hook_shims.claude_code.project import gone_to, names_of, normalise_remote, project_of
    from hook_shims.claude_code.redaction import REDACTED, redact, redact_field, was_redacted
    from hook_shims.claude_code.tool_steps import INPUTS, MOST_CALLS, result_of
else:
    from hippo.hook_shims.claude_code import PAUSES, grammar, speakers
    from hippo.hook_shims.claude_code.commands import (
        begins,
        commands_in,
        is_paused_by,
        plain_words,
        prefixes_in,
        program_of,
        run_by,
        without_leads,
    )
    from hippo.hook_shims.claude_code.project import gone_to, names_of, normalise_remote, project_of
    from hippo.hook_shims.claude_code.redaction import REDACTED, redact, redact_field, was_redacted
    from hippo.hook_shims.claude_code.tool_steps import INPUTS, MOST_CALLS, result_of

__all__ = [
    "INPUTS",
    "MOST_CALLS",
    "PAUSES",
    "REDACTED",
    "begins",
    "commands_in",
    "gone_to",
    "grammar",
    "is_paused_by",
    "names_of",
    "normalise_remote",
    "plain_words",
    "prefixes_in",
    "program_of",
    "project_of",
    "redact",
    "redact_field",
    "result_of",
    "run_by",
    "speakers",
    "was_redacted",
    "without_leads",
]
