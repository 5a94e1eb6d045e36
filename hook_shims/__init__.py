"""What runs beside a client and talks to the daemon."""

import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .common import Shim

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


def shim_of(agent: str) -> "Shim":
    shim: Shim = __import__(f"{__name__}.{folder_of(agent)}", fromlist=["SHIM"]).SHIM
    return shim


def agent_around() -> "str | None":
    """The agent whose shell started this process."""
    return next((agent for agent in AGENTS if posix.environ.get(shim_of(agent).VARIABLE.encode())), None)


def run(folder: str) -> None:
    """Serve one hook. It exits 0, unless this Python cannot load the shim: then the command tries another."""
    preload("common/__init__", f"{folder}/__init__")
    shim = shim_of(folder)
    try:
        shim.main(sys.argv[1:])
    finally:
        posix._exit(0)


def preload(*files: str) -> None:
    """Import these, each after those that it imports, without the search that is a third of their cost."""
    for file in files:
        folder, _, stem = file.partition("/")
        package, path = f"{__name__}.{folder}", f"{__path__[0]}/{file}.py"
        name = package if stem == "__init__" else f"{package}.{stem}"
        if name in sys.modules:
            continue
        module = sys.modules[name] = type(sys)(name)
        vars(module).update(__package__=package, __file__=path)
        if name == package:
            module.__path__ = [f"{__path__[0]}/{folder}"]
        exec(type(__spec__.loader)(name, path).get_code(name), vars(module))  # type: ignore[call-arg, union-attr]
