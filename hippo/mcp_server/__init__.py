"""Hippo over MCP. Like the command line, the server is a client of the HTTP API."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from hippo.client import FROM_AN_AGENT, Client, agents_project, current_project
from hippo.errors import HippoError
from hippo.hook_shims import USUAL_AGENT, agent_around
from hippo.mcp_server.tools import Tools

INSTRUCTIONS = (
    "Hippo is your memory across sessions. Unless this session began with its briefing, call "
    "elle_get_wake_payload first. When the user says /hibernate or is leaving, call elle_hibernate."
)
READ_ONLY = ("elle_get_wake_payload", "elle_get_l1", "elle_get_anti_goals", "elle_stats", "recall")
# In MCP, any other tool counts as destructive, even if what it overwrites can be recovered.
ONLY_ADD = ("elle_update_l1", "elle_append_thread", "elle_hibernate", "remember", "write_diary")


def serve(project: str | None, *, everywhere: bool) -> None:
    agent = USUAL_AGENT if "CLAUDE_PROJECT_DIR" in os.environ else agent_around()
    agent = os.environ.get("HIPPO_AGENT") or agent

    def find_project() -> str | None:
        if everywhere:
            return None
        if project:
            return project
        if agent:
            return agents_project()
        # Claude Desktop starts a server in the root or the home folder, which says nothing about the work.
        if Path.cwd() in (Path("/"), Path.home().resolve()):
            return None
        return current_project()

    tools = Tools(Client(timeout=60, headers=FROM_AN_AGENT), find_project, agent or "claude-chat")
    server = MCPServer("hippo", instructions=INSTRUCTIONS, version=version("hippo"), log_level="WARNING")
    for name, tool in inspect.getmembers(tools, inspect.ismethod):
        if not name.startswith("_"):
            hints = ToolAnnotations(
                read_only_hint=name in READ_ONLY,
                destructive_hint=name not in (*READ_ONLY, *ONLY_ADD),
                open_world_hint=False,
            )
            server.add_tool(_explaining(tool), annotations=hints, structured_output=False)
    server.run()


def _explaining(tool: Callable[..., Any]) -> Callable[..., Any]:
    """The SDK shows the model a ToolError's message, and hides any other."""

    @wraps(tool)
    def explained(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except HippoError as error:
            raise ToolError(str(error)) from None

    return explained
