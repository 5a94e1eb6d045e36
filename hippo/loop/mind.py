"""A listener's way to the Pond, recall and its own session state."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypeVar, cast
from uuid import NAMESPACE_OID, UUID, uuid5

from pydantic import BaseModel

from hippo import limits
from hippo.core import Core
from hippo.core.episode_saving import Capture, Slot
from hippo.core.users_words import bears_out
from hippo.core.validity import side_branch
from hippo.errors import DryRunError, InvalidError
from hippo.hook_shims.common.shell import is_paused_by
from hippo.loop.events import Event, PostCompact, Prompt, Stop, Utterance
from hippo.loop.proposals import Receipt
from hippo.loop.session import CONVERSATION, DONE, LISTENER, Session, context_of
from hippo.recall import Cue
from hippo.store.episodes import Episode, Fields
from hippo.store.records import Kind, Memory, NewMemory, Scope, Todo
from hippo.text import storable

Options = TypeVar("Options", bound=BaseModel)
Found = TypeVar("Found")
Outcome = TypeVar("Outcome", bound=Receipt | None)

LONG_TEXT = 20_000
RECENT_TRACE, RECENT_PROMPTS = 500, 3
# "In an hour" is a little later when it is said again.
SAID_AGAIN = timedelta(minutes=15)


@dataclass(frozen=True, slots=True)
class Hook:
    """One event, and what all its listeners share."""

    id: str
    event: Event
    scope: Scope
    deadline: float
    session: Session = field(repr=False)
    dry_run: bool = False
    prompt_id: str = ""
    is_on: Callable[[str], bool] = field(default=lambda name: True, repr=False)

    @property
    def context(self) -> str:
        return context_of(self.event)

    def cue(self, text: str) -> Cue:
        event, text, conversation = self.event, self.with_pastes(text), self.session.get(CONVERSATION, {})
        speaker = event.speaker if isinstance(event, Utterance) else "user"
        return Cue(text, self.scope, event.at, self.deadline, conversation, speaker, event.session_id)

    def with_pastes(self, text: str) -> str:
        return self.event.with_pastes(text) if isinstance(self.event, Utterance) else text


class Mind:
    def __init__(self, name: str, hook: Hook, core: Core, options: dict[str, Any]) -> None:
        self.core, self.store, self.recall = core, core.store, core.recall
        self.scope = hook.scope
        self.turn = hook.session.turn
        """How many prompts this session has had, this one included."""
        self.state: dict[str, Any] = deepcopy(hook.session.get(LISTENER + name) or {})
        """This listener's own JSON state in this session. It is saved unless the listener fails."""
        self.is_on = hook.is_on
        """Whether the listener of that name is switched on."""
        self.cue, self.has_said = hook.cue, hook.session.has_said
        self.dry_run = hook.dry_run
        self._name = name
        self._hook = hook
        self._options = options
        self._deeds = 0
        self._changes = 0

    @property
    def met(self) -> list[str]:
        """The keys of the entries and todos that this session wrote or was told, and its subagents' too."""
        return self._hook.session.met

    def settings(self, model: type[Options]) -> Options:
        """This listener's table in hippo.toml."""
        return model.model_validate(self._options)

    async def parse(self, parser: Callable[[str], Iterable[Found]], text: str) -> list[Found]:
        """A long text is parsed on a thread, so that other sessions do not wait for it."""
        if len(text) < LONG_TEXT:
            return list(parser(text))
        return await asyncio.to_thread(lambda: list(parser(text)))

    async def notes_before(self, command: str) -> list[tuple[Memory, str]]:
        """The notes that ask for a pause before this shell line, each with the `before` that fits."""
        if not command:
            return []
        pauses = [pause for pause in await self.store.pauses.all() if self.scope.sees(pause.project)]
        befores = list({before for pause in pauses for before in pause.before})
        fitting = set(await self.parse(partial(is_paused_by, befores=befores), command))
        found = {pause.memory_id: one for pause in pauses for one in pause.before[::-1] if one in fitting}
        notes = await self.store.memories.get_many(list(found))
        return [(note, found[note.id]) for note in sorted(notes, key=lambda note: -note.id)]

    def next_uid(self, deed: str) -> UUID:
        """The identity for something about to be stored. It is the same when the hook is replayed."""
        self._about_to(deed)
        self._deeds += 1
        hook = self._hook
        return uuid5(NAMESPACE_OID, f"{hook.event.session_id} {hook.id} {self._name} {self._deeds}")

    async def once(self, change: Callable[[], Awaitable[Outcome]]) -> Outcome:
        """For a change that no uid makes safe to repeat. A replayed hook gets the first receipt instead."""
        self._changes += 1
        session, key = self._hook.session, f"{DONE}{self._hook.id} {self._name} {self._changes}"
        done = session.get(key)
        if done:
            self.state.update(done["state"])
            receipt = cast(Outcome, Receipt(done["text"], done["key"]))
        else:
            before = deepcopy(self.state)
            async with self.core.writer.change():
                receipt = await change()
                if isinstance(receipt, Receipt) and receipt.key:
                    state = {name: value for name, value in self.state.items() if value != before.get(name)}
                    done = {**asdict(receipt), "state": state, "about": [receipt.key.partition("@")[0]]}
                    await self.store.sessions.put(self._hook.context, key, done)
        if done:
            session.remove(key)  # It goes in the statement that records the hook as served.
        return receipt

    async def remember(self, text: str, **details: Any) -> Memory:
        """It takes what `new_note` does."""
        uid = self.next_uid("store a memory")
        [memory] = await self.core.memories.add([replace(await self.new_note(text, **details), uid=uid)])
        return memory

    async def new_note(
        self,
        text: str,
        *,
        everywhere: bool = False,
        tags: Sequence[str] = (),
        kind: Kind | None = None,
        **traits: Any,
    ) -> NewMemory:
        """A note of this event's speaker, not yet stored. `traits` are fields of `records.Traits`.

        Only the user's own words make a note global. A summary or a subagent makes no rule and no pause.
        """
        event = self._hook.event
        if isinstance(event, Utterance | PostCompact) and event.off_the_record:
            raise InvalidError("This turn is off the record, so nothing of it is stored.")
        new = NewMemory(
            self._hook.with_pastes(text),
            created_at=event.at,
            project=event.project,
            tags=list(tags),
            speaker="user" if _is_typed(event) else "claude",
            source=self._name,
            session_id=event.session_id,
            kind=kind,
            written_on=side_branch(event.branch),
        )
        new = replace(new, **{name: value for name, value in traits.items() if value})
        if not (_is_typed(event) or isinstance(event, Stop)):
            return _as_hearsay(new)
        is_order = not new.quiet and (new.settled_kind == "rule" or "before" in new.when)
        if everywhere and (new.quote or await self.may_be_global(text, is_order=is_order)):
            return replace(new, project=None, written_on=None)
        return new

    async def may_be_global(self, text: str, *, is_order: bool = False) -> bool:
        """The user said it. Claude may also note everywhere what they have just told it of themselves."""
        event = self._hook.event
        if is_order or not isinstance(event, Stop):
            return _is_typed(event)
        trace = await self.store.sessions.trace(event.session_id, limit=RECENT_TRACE, offset=0)
        prompts = {row.hook: row.heard for row in trace.items if row.event == Prompt.name}
        return bears_out(text, list(prompts.values())[:RECENT_PROMPTS])

    async def forget(self, memory_id: int) -> Memory:
        self._about_to(f"forget m{memory_id}")
        return await self.core.memories.forget(memory_id, self.scope, self._hook.event.at)

    async def remind(self, text: str, due: datetime | None = None, repeat: str | None = None) -> Todo:
        """One that is open is not made again, as when the user could not be told of it and says it anew."""
        event, uid = self._hook.event, self.next_uid("make a todo")
        text = self._hook.with_pastes(text)
        todos = await self.store.todos.page(Scope(event.project), False, limit=limits.PAGE_ITEMS, offset=0)
        same = storable(text), repeat, event.project
        for todo in todos.items:
            is_due_alike = abs(todo.due - due) <= SAID_AGAIN if todo.due and due else todo.due == due
            if is_due_alike and (todo.text, todo.repeat, todo.project) == same:
                return todo
        return await self.core.todos.add(text, event.project, due, repeat, created_at=event.at, uid=uid)

    async def drop_todo(self, todo_id: int) -> Todo:
        self._about_to(f"drop todo {todo_id}")
        return await self.core.todos.delete(todo_id)

    async def keep_diary(self, fields: Fields, uid: UUID) -> Episode:
        """A diary of this session. The same `uid` again brings it up to date."""
        new = self._slot().episode("diary", fields, self._hook.event.at, self._hook.event.session_id)
        return await self.core.episodes.put_diary(replace(new, uid=uid), "resumed")

    async def keep_capture(self, capture: Capture) -> list[Episode]:
        event = self._hook.event
        return await self.core.episodes.save_capture(capture, self._slot(), event.at, event.session_id)

    def _slot(self) -> Slot:
        return Slot(self._hook.event.at.date(), self._hook.event.agent, self._hook.event.project)

    def _about_to(self, deed: str) -> None:
        if self._hook.dry_run:
            raise DryRunError(f"a dry run: it would {deed}")


def _is_typed(event: Event) -> bool:
    return isinstance(event, Prompt) and not event.scheduled


def _as_hearsay(new: NewMemory) -> NewMemory:
    """What would have paused a command comes to mind at it instead."""
    when = new.when.copy()
    if "before" in when:
        when["commands"] = [*when.get("commands", []), *when.pop("before")][: limits.TRIGGERS]
    return replace(new, kind="fix" if new.kind == "fix" else "fact", when=when, quote=None)
