"""Proposals that wait in the session's state for a later hook."""

import re
from typing import Any, Literal

from hippo.loop.events import Prompt
from hippo.loop.mind import Hook
from hippo.loop.proposals import Proposal
from hippo.loop.provenance import sources_of
from hippo.loop.session import HELD
from hippo.store import Store
from hippo.store.records import Entry, fields_of

Until = Literal["prompt", "step", "rewind"]
"""The next prompt; the next step or prompt; or the next prompt, if it shows that there was a rewind."""

_ENTRY = re.compile(r"entry:(\d{1,18})")


def hold(hook: Hook, proposal: Proposal, until: Until) -> None:
    own = fields_of(proposal)
    listener, memory = own.pop("listener"), own.pop("memory")
    held = {
        "listener": listener,
        "memory": memory and memory.id,
        "proposal": own | {"score": float(proposal.score)},
        "about": sorted(sources_of(proposal)),
        "until": until,
    }
    hook.session.put(HELD + proposal.key, held)


async def release(hook: Hook, store: Store, fresh: list[Proposal]) -> list[Proposal]:
    """Those whose time has come, unless their record has gone or changed meanwhile."""
    session, is_prompt = hook.session, isinstance(hook.event, Prompt)
    due: list[dict[str, Any]] = []
    for key, held in session.under(HELD).items():
        if is_prompt or held.get("until") == "step":
            session.remove(key)
            if not (held.get("until") == "rewind" and session.has_said(held["proposal"]["key"])):
                due.append(held)
    # The prompt after a rewind looks like any other. If this proves to be one, its repeats come next.
    if is_prompt and hook.prompt_id:
        for proposal in fresh:
            if proposal.once and session.has_said(proposal.key):
                hold(hook, proposal, "rewind")
    ids = [held["memory"] for held in due if held["memory"]]
    found = await store.memories.get_many(ids)
    memories = {memory.id: memory for memory in found if memory.live and hook.scope.sees(memory.project)}
    released = []
    for held in due:
        own = {**held["proposal"], "covers": tuple(held["proposal"]["covers"])}
        proposal = Proposal(**own, listener=held["listener"], memory=memories.get(held["memory"]))
        stands = held["memory"] is None or proposal.memory is not None
        of_entry = _ENTRY.fullmatch(proposal.key)
        if of_entry:
            entries = await store.entries.get_many([int(of_entry[1])])
            stands = any(hook.scope.sees(one.project) and _still_says(one, proposal.text) for one in entries)
        if stands:
            released.append(proposal)
    return released


def _still_says(entry: Entry, quoted: str) -> bool:
    words = quoted.removeprefix(f"{entry.name}: ").strip("… ").split()
    return " ".join(words) in " ".join(entry.body.split())
