"""What runs beside a client and talks to the daemon."""

from .common import Shim, setting

AGENTS = {
    "claude-code": "Claude Code",
    "codex": "Codex",
}
"""Each agent's name and label."""
USUAL_AGENT = "claude-code"
"""Whose a hook is when it does not say."""


def folder_of(agent: str) -> str:
    """Its folder, here and in `hippo/agents`."""
    return agent.replace("-", "_")


def shim_of(agent: str) -> Shim:
    shim: Shim = __import__(f"{__name__}.{folder_of(agent)}", fromlist=["SHIM"]).SHIM
    return shim


def agent_around() -> "str | None":
    """The agent whose shell started this process."""
    return next((agent for agent in AGENTS if setting(shim_of(agent).VARIABLE)), None)
