"""What runs beside a client and talks to the daemon."""

AGENTS = {
    "claude-code": "Claude Code",
}
"""Each agent's name and label. Its folders, here and in `hippo/agents`, are the name with underscores."""
USUAL_AGENT = "claude-code"
"""Whose a hook is when it does not say."""
