"""Find the listeners, and know which are on."""

import importlib.util
import logging
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hippo.errors import NotFoundError, SetupError
from hippo.loop.events import Event
from hippo.loop.isolation import on_own_thread
from hippo.loop.listener import Listener
from hippo.loop.watchdog import Watchdog
from hippo.settings import Settings, describe, save_setting

log = logging.getLogger(__name__)

LOADING_SECONDS = 15
OVERRAN = "it ran out of time to store"
FROZE = "it froze the daemon, perhaps in a regular expression, and is off until `hippo listener on`"


@dataclass(frozen=True, slots=True)
class ListenerStatus:
    name: str
    description: str
    hears: list[str]
    enabled: bool
    error: str | None = None


class Registry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._listeners: dict[str, Listener] = {}
        self._guests: set[str] = set()
        self._faults: dict[str, str] = {}
        self._watchdog = Watchdog(settings.home / "frozen.txt")
        self._options = {name: dict(table) for name, table in settings.listeners.items()}
        for point in entry_points(group="hippo.listeners"):
            self._load(point.name, point.load, trusted=point.module.startswith("hippo."))
        for file in sorted((settings.home / "listeners").glob("[!_.]*.py")):
            self._load(file.stem, partial(_import_file, file), trusted=False)
        self._check_settings()

    def hearing(self, event: Event) -> list[Listener]:
        return [one for name, one in self._listeners.items() if one.can_hear(event) and self.is_on(name)]

    def is_on(self, name: str) -> bool:
        return name in self._listeners and self._options.get(name.lower(), {}).get("enabled", True)

    def is_guest(self, name: str) -> bool:
        return name in self._guests

    def options(self, name: str) -> dict[str, Any]:
        return {key: value for key, value in self._options.get(name.lower(), {}).items() if key != "enabled"}

    def switch(self, name: str, *, enabled: bool) -> ListenerStatus:
        if name not in self._listeners:
            raise NotFoundError(f"There is no listener {name!r}. There are: {', '.join(self._listeners)}.")
        save_setting(self._settings, ("listeners", name, "enabled"), enabled)
        self._options.setdefault(name.lower(), {})["enabled"] = enabled
        self._faults.pop(name, None)
        return next(status for status in self.statuses() if status.name == name)

    def note_fault(self, name: str, fault: str) -> None:
        """For `hippo doctor`. A user's listener that overruns twice is off until a restart."""
        if name in self._guests and fault == self._faults.get(name) == OVERRAN:
            self._options.setdefault(name.lower(), {})["enabled"] = False
        self._faults[name] = fault
        log.warning("The listener %s is faulty: %s", name, fault)

    def statuses(self) -> list[ListenerStatus]:
        statuses = []
        for name in self._listeners | self._faults:
            loaded = self._listeners.get(name)
            description = loaded.description if loaded else ""
            hears = [kind.__name__ for kind in loaded.hears] if loaded else []
            statuses.append(
                ListenerStatus(name, description, hears, self.is_on(name), self._faults.get(name))
            )
        return statuses

    def _load(self, name: str, load: Callable[[], object], *, trusted: bool) -> None:
        try:
            loaded = load() if trusted else _in_time(load)
            members = [loaded] if isinstance(loaded, Listener) else vars(loaded).values()
            found = [member for member in members if isinstance(member, Listener)]
            if not found:
                raise LookupError("it holds no @listener")
        except (Exception, SystemExit) as error:
            self.note_fault(name, f"{type(error).__name__}: {error}")
            return
        for one in found:
            self._listeners[one.name] = one if trusted else on_own_thread(one, self._watchdog)
            if not trusted:
                self._guests.add(one.name)
            if not trusted and self._watchdog.blames(one):
                self.switch(one.name, enabled=False)
                self.note_fault(one.name, FROZE)

    def _check_settings(self) -> None:
        known = {name.lower(): listener for name, listener in self._listeners.items()}
        for name, table in self._options.items():
            where = f"Bad setting in {self._settings.file}, [listeners.{name}]"
            if not isinstance(table.get("enabled", True), bool):
                raise SetupError(f"{where}: enabled must be true or false")
            if name not in known:
                self._faults.setdefault(name, "hippo.toml has settings for it, but no such listener exists")
                continue
            model = known[name].settings
            if model:
                try:
                    model.model_validate(self.options(name), extra="forbid")
                except ValidationError as error:
                    raise SetupError(f"{where}: {describe(error)}") from None


def _in_time(load: Callable[[], object]) -> object:
    """A signal ends a sleep, a loop and a regular expression alike, but only on the main thread."""
    complaint = f"it did not load in {LOADING_SECONDS} seconds"
    before = signal.signal(signal.SIGALRM, lambda *_: sys.exit(complaint))
    signal.setitimer(signal.ITIMER_REAL, LOADING_SECONDS, 1)
    try:
        return load()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def _import_file(file: Path) -> object:
    spec = importlib.util.spec_from_file_location(f"hippo_listener_{file.stem}", file)
    if spec is None or spec.loader is None:
        raise ImportError(f"{file} is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
