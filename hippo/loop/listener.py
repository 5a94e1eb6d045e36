"""The seam that built-in and users' listeners share."""

import inspect
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from pydantic import BaseModel, Field

from hippo.loop.events import Event
from hippo.loop.mind import Mind
from hippo.loop.proposals import Thought

Listen: TypeAlias = Callable[[Any, Mind], AsyncIterator[Thought]]


class Sensitivity(BaseModel):
    """The setting of a listener that recalls unasked."""

    sensitivity: float = Field(default=0.5, ge=0, le=1)


@dataclass(frozen=True, slots=True)
class Listener:
    name: str
    description: str
    hears: tuple[type[Event], ...]
    listen: Listen
    settings: type[BaseModel] | None
    stores: bool

    def can_hear(self, event: Event) -> bool:
        return type(event) in self.hears if event.must_be_named else isinstance(event, self.hears)


def listener(
    *hears: type[Event], settings: type[BaseModel] | None = None, stores: bool = False
) -> Callable[[Listen], Listener]:
    """Make a listener of an async generator that takes an event and a `Mind`.

    `settings` is the model that `[listeners.NAME]` is checked against at start. One that `stores`
    may outlast the deadline, and if it cannot finish, the shim is told to send the hook again.
    """
    if not hears or not all(isinstance(kind, type) and issubclass(kind, Event) for kind in hears):
        raise TypeError("Name the events to hear, as in @listener(Prompt, Stop).")

    def make(listen: Listen) -> Listener:
        if not inspect.isasyncgenfunction(listen):
            raise TypeError(f"{listen.__name__} must be an `async def` that yields proposals.")
        description = (inspect.getdoc(listen) or "").partition("\n")[0]
        return Listener(listen.__name__, description, hears, listen, settings, stores)

    return make
