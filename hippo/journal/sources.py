"""Where a session took place: the built-in sources, and the user's own."""

import re
from collections.abc import Mapping
from typing import Any

from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.hook_shims import AGENTS
from hippo.store import Store
from hippo.store.episodes import Fields

CUSTOM_SOURCES = "custom_sources"
PLAIN_ICON = "◇"
BUILT_IN = (
    {"id": "default", "label": "General", "icon": "◈"},
    {"id": "claude-chat", "label": "Claude Chat", "icon": "❝"},
    *({"id": name, "label": label, "icon": "⌘"} for name, label in AGENTS.items()),
    {"id": "cowork", "label": "Cowork", "icon": "❖"},
)


async def known_sources(store: Store) -> dict[str, Fields]:
    """By id. One that the user named after an agent, before Hippo knew that agent, is the built-in one."""
    known: dict[str, Fields] = {source["id"]: {**source, "custom": False} for source in BUILT_IN}
    for source in await store.preferences.get(CUSTOM_SOURCES, []):
        known.setdefault(source["id"], source | {"custom": True})
    return known


async def labels(store: Store) -> dict[str, str]:
    return {id: source.get("label") or id for id, source in (await known_sources(store)).items()}


async def source_named(store: Store, name: str) -> str:
    """The id of the source with this id or label, in any letter case. Any other name is its own id."""
    known = await labels(store)
    name = name.strip()
    if name in known:
        return name
    if not _slug(name):
        raise InvalidError(f"{name!r} cannot name a source. Try one of: {', '.join(known)}.")
    twins = (id for id, label in known.items() if _slug(name) in (_slug(id), _slug(label)))
    return next(twins, None) or (_slug(name) if re.search(r"[,/]", name) else name)


async def sources_named(store: Store, names: str) -> list[str]:
    """The ids for a list with commas between."""
    return [await source_named(store, name) for name in names.split(",") if name.strip()]


async def add_source(store: Store, given: Mapping[str, Any]) -> Fields:
    """Call it inside a change. Adding an id again changes its label and icon."""
    label = str(given.get("label") or given.get("id") or "").strip()
    source = {**given, "id": str(given.get("id") or _slug(label)), "label": label}
    source["icon"] = given.get("icon") or PLAIN_ICON
    if not source["id"]:
        raise InvalidError("A source's name needs a letter or a digit.")
    if any(built_in["id"] == source["id"] for built_in in BUILT_IN):
        raise ConflictError(f"{source['id']} is a built-in source. Choose another name.")
    by_id = await _custom_sources(store) | {source["id"]: source}
    await store.preferences.put(CUSTOM_SOURCES, list(by_id.values()))
    return source


async def remove_source(store: Store, source_id: str) -> Fields:
    """Call it inside a change. What was filed under the source stays."""
    by_id = await _custom_sources(store)
    removed = by_id.pop(source_id, None)
    if removed is None:
        raise NotFoundError(f"There is no custom source {source_id!r}.")
    await store.preferences.put(CUSTOM_SOURCES, list(by_id.values()) or None)
    return removed


async def _custom_sources(store: Store) -> dict[str, Fields]:
    await store.episodes.lock()
    return {source["id"]: source for source in await store.preferences.get(CUSTOM_SOURCES, [])}


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.casefold()))
