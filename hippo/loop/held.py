"""Proposals that wait in the session's state for a later hook."""

import re
from dataclasses import fields
from typing import Any, Literal

from hippo.loop.events import Prompt
from hippo.loop.mind import Hook
from hippo.loop.proposals import Offer, Proposal
from hippo.loop.provenance import sources_of
from hippo.loop.session import HELD
from hippo.store import Store
from hippo.store.records import Entry

Until = Literal["prompt", "step", "rewind"]
"""The next prompt; the next step or prompt; or the next prompt, if it shows that there was a rewind."""

_ENTRY = re.compile(r"entry:(\d{1,18})")


def hold(hook: Hook, offer: Offer, until: Until) -> None:
    proposal = offer.proposal
    own = {it.name: getattr(proposal, it.name) for it in fields(proposal) if it.name != "memory"}
    held = {
        "listener": offer.listener,
        "proposal": own | {"score": float(proposal.score)},
        "memory": proposal.memory and proposal.memory.id,
        "about": sorted(sources_of(proposal)),
        "until": until,
    }
    hook.session.put(HELD + proposal.key, held)


async def release(hook: Hook, store: Store) -> list[Offer]:
    """Those whose time has come, unless their record has gone or changed meanwhile."""
    due: list[dict[str, Any]] = []
    for key, held in hook.session.under(HELD).items():
        if isinstance(hook.event, Prompt) or held.get("until") == "step":
            hook.session.remove(key)
            if not (held.get("until") == "rewind" and hook.session.has_said(held["proposal"]["key"])):
                due.append(held)
    ids = [held["memory"] for held in due if held["memory"]]
    found = await store.memories.get_many(ids) if ids else []
    memories = {it.id: it for it in found if it.live and hook.scope.sees(it.project)}
    offers = []
    for held in due:
        own = {**held["proposal"], "covers": tuple(held["proposal"]["covers"])}
        proposal = Proposal(**own, memory=memories.get(held["memory"]))
        of_entry = _ENTRY.fullmatch(proposal.key)
        if of_entry:
            entries = await store.entries.get_many([int(of_entry[1])])
            stands = any(hook.scope.sees(it.project) and _still_says(it, proposal.text) for it in entries)
        else:
            stands = held["memory"] is None or proposal.memory is not None
        if stands:
            offers.append(Offer(held["listener"], proposal))
    return offers


def _still_says(entry: Entry, quoted: str) -> bool:
    words = quoted.removeprefix(f"{entry.name}: ").strip("… ").split()
    return " ".join(words) in " ".join(entry.body.split())
