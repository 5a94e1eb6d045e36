"""The agents that Hippo serves, one folder each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from hippo import hook_shims
from hippo.errors import InvalidError
from hippo.hook_shims.common import Shim
from hippo.host.checks import Check

if TYPE_CHECKING:
    from hippo.learning.asking import Headless
    from hippo.settings import Settings


class Installer(Protocol):
    """What an agent's `installer.py` holds."""

    def config_dir(self) -> Path: ...

    def check_readable(self) -> None:
        """Raise SetupError, before anything is changed, if one of the agent's files cannot be parsed."""

    def is_installed(self) -> bool: ...

    def install(self, settings: "Settings", ask: Callable[[str], bool]) -> Iterator[str]:
        """Yields what to tell the user."""

    def uninstall(self) -> None: ...

    def checks(self, settings: "Settings") -> Iterator[Check]: ...


@dataclass(frozen=True)
class Agent:
    name: str
    label: str

    def part(self, module: str) -> Any:
        """A module of its folder. Each is loaded only by the command that needs it."""
        return import_module(f"hippo.agents.{hook_shims.folder_of(self.name)}.{module}")

    @cached_property
    def shim(self) -> Shim:
        return hook_shims.shim_of(self.name)

    @property
    def installer(self) -> Installer:
        return cast(Installer, self.part("installer"))

    @property
    def headless(self) -> "Headless":
        return cast("Headless", self.part("headless").HEADLESS)

    def is_present(self) -> bool:
        return self.installer.config_dir().is_dir()


AGENTS = {name: Agent(name, label) for name, label in hook_shims.AGENTS.items()}


def agent_named(name: str | None) -> Agent:
    """By its name or label, in any letter case. With no name, the usual one."""
    spelled = "-".join((name or hook_shims.USUAL_AGENT).lower().replace("_", " ").split())
    if spelled not in AGENTS:
        raise InvalidError(f"Hippo knows no agent {name!r}. It knows: {', '.join(AGENTS)}.")
    return AGENTS[spelled]
