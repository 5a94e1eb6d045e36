"""The listeners' switches, and dry runs."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from fastapi import APIRouter

from hippo.agents import agent_named
from hippo.agents.payloads import prompt_of
from hippo.errors import InvalidError
from hippo.frame import without_injections
from hippo.http.parameters import Body, Hippo, Name, Text, Zone
from hippo.loop.events import BeforeTool, Event, Prompt, SessionStart, ToolStep
from hippo.loop.registry import ListenerStatus
from hippo.recall.cue import ToolCall
from hippo.store.records import Page, Scope
from hippo.store.sessions import Verdict

router = APIRouter(prefix="/api", tags=["reflexes"])


class Switch(Body):
    enabled: bool


class Trial(Body):
    text: Text | None = None
    occasion: Literal["prompt", "command", "file", "start"] = "prompt"
    """What `text` is. The start of a session takes none."""
    project: str | None = None
    session_id: Name | None = None


@dataclass(frozen=True, slots=True)
class DryRun:
    context: str
    items: list[Verdict]
    total: int
    remarks: list[str] = field(default_factory=list)
    """What the listeners could not know: why a real session might hear more."""
    would_store: list[str] = field(default_factory=list)
    """What a real prompt would store, change or forget."""


@router.get("/listeners")
async def list_listeners(hippo: Hippo) -> Page[ListenerStatus]:
    return Page.of(hippo.registry.statuses())


@router.patch("/listeners/{name}")
async def switch_listener(name: str, switch: Switch, hippo: Hippo) -> ListenerStatus:
    """Takes effect at once, and is written to hippo.toml."""
    return hippo.registry.switch(name, enabled=switch.enabled)


@router.post("/why")
async def dry_run(trial: Trial, hippo: Hippo, zone: Zone) -> DryRun:
    """What this would bring to mind, in a new session unless one is named. Nothing changes."""
    project = hippo.projects.resolve(trial.project)
    if hippo.projects.is_off(project):
        off = Verdict("arbiter", "silent", "this project is switched off")
        return DryRun("", [off], 1, ["This project is switched off."])
    events = _events_of(trial, session_id=trial.session_id or "", project=project, at=datetime.now(zone))
    if not events:
        return DryRun("", [Verdict("arbiter", "silent", "that is a machine's message")], 1)
    replies = [await hippo.reflex.rehearse(event) for event in events]
    verdicts = _without_repeats([verdict for reply in replies for verdict in reply.verdicts])
    context = next((reply.context for reply in replies if reply.context), "")
    remarks = [remark async for remark in _remarks(hippo, events, is_silent=not context)]
    receipts = [receipt for reply in replies for receipt in reply.receipts.lines]
    return DryRun(context, verdicts, len(verdicts), remarks, receipts if trial.occasion == "prompt" else [])


def _events_of(trial: Trial, **shared: Any) -> list[Event]:
    if trial.occasion == "start":
        return [SessionStart(source="startup", **shared)]
    if trial.text is None:
        raise InvalidError(f"Give the {trial.occasion} to try as `text`.")
    text = without_injections(trial.text)
    if trial.occasion == "file":
        return [ToolStep(calls=(ToolCall("edit", path=text.strip(), action="edit"),), **shared)]
    if trial.occasion == "command":
        call = ToolCall("run", command=text, action="run")
        return [BeforeTool(call=call, **shared), ToolStep(calls=(call,), **shared)]
    prompt = prompt_of(agent_named(None).shim, text, **shared)
    return [prompt] if prompt else []


def _without_repeats(verdicts: list[Verdict]) -> list[Verdict]:
    """What a pause has said is not said again once the command has run."""
    first = {verdict.key: verdict for verdict in reversed(verdicts) if verdict.outcome == "said"}
    return [verdict for verdict in verdicts if verdict.outcome != "said" or first[verdict.key] is verdict]


async def _remarks(hippo: Hippo, events: list[Event], *, is_silent: bool) -> AsyncIterator[str]:
    event, kinds = events[0], {kind.__name__ for one in events for kind in type(one).__mro__}
    for listener in hippo.registry.statuses():
        if not listener.enabled and kinds & set(listener.hears):
            yield f"The listener {listener.name} would hear this, but it is switched off in Settings."
    if is_silent and event.project is None and hippo.settings.scope != "all":
        yield "This was tried in no project, so only global memories could come to mind. Choose a project."
    if is_silent and isinstance(event, Prompt):
        for entry in await hippo.store.entries.all(Scope(event.project), only_pinned=True):
            names = "|".join(map(re.escape, [entry.name, *entry.aliases]))
            if re.search(rf"(?<!\w)(?:{names})(?!\w)", event.text, re.IGNORECASE):
                yield f"{entry.name} is pinned, so Claude has it from the briefing."
