"""The graph of the MCP reference memory server: each entity is an entry, which also tells its relations."""

from collections.abc import Iterator
from typing import Any

from hippo.errors import InvalidError
from hippo.store.entries import name_key
from hippo.transfer.files import File, Options
from hippo.transfer.formats.read_memories import names_in, rows_in
from hippo.transfer.report import Parsed, Record, Skipped


def read_mcp_memory(file: File, options: Options) -> Iterator[Parsed]:
    entries: dict[str, tuple[str, str, list[str], list[str]]] = {}
    for row in rows_in(file, lists=("entities", "relations")):
        if not isinstance(row, tuple):
            yield row
            continue
        try:
            name, tags, facts = _said(row[1])
        except InvalidError as error:
            yield Skipped(file.at(row[0]), str(error))
            continue
        _, _, all_tags, all_facts = entries.setdefault(name_key(name), (file.at(row[0]), name, [], []))
        all_tags += tags
        all_facts += facts
    for where, name, tags, facts in entries.values():
        # Models join the words of these names with underscores, which nobody says.
        spoken = name.replace("_", " ").strip()
        fields = {
            "type": "entry",
            "name": name,
            "project": options.project,
            "aliases": [spoken] if spoken not in (name, "") else [],
            "tags": names_in(tags),
            "body": "\n".join(names_in(facts)) or ", ".join(tags) or name,
            "updated_at": file.modified and file.modified.isoformat(),
        }
        yield Record(where, fields)


def _said(given: Any) -> tuple[str, list[str], list[str]]:
    """Whom an item is about, their type, and the facts."""
    match given:
        case {"from": str(name), "relationType": str(relation), "to": str(other)} if name.strip():
            return name.strip(), [], [f"{name} {relation.replace('_', ' ')} {other}"]
        case {"name": str(name)} if name.strip():
            facts = names_in(given.get("observations"), "\n")
            return name.strip(), names_in([given.get("entityType")]), facts
    raise InvalidError(
        "It is neither an entity with a `name`, nor a relation with `from`, `relationType` and `to`."
    )
