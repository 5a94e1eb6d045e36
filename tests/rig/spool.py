from hippo.hook_shims.claude_code import SHIM
from hippo.hook_shims.common.keeping import Contents


def contents(payload):
    """A payload of Claude Code's, as the spool reads it."""
    return Contents(SHIM, payload)
