"""What the core shares with the shim, whose folder the wheel maps beneath `hippo`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hook_shims.claude_code.project import normalise_remote, project_of
    from hook_shims.claude_code.redaction import redact
else:
    from hippo.hook_shims.claude_code.project import normalise_remote, project_of
    from hippo.hook_shims.claude_code.redaction import redact

__all__ = ["normalise_remote", "project_of", "redact"]
