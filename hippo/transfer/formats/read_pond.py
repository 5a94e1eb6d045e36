"""A Pond or Cortex database."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from hippo.errors import InvalidError
from hippo.phrases.timestamps import moment_of
from hippo.store.foreign_pond import memories_in, open_pond, tenants_in
from hippo.text import storable
from hippo.transfer.files import Options
from hippo.transfer.formats.read_memories import names_in
from hippo.transfer.records import uid_of
from hippo.transfer.report import Parsed, Record, Remark, or_skipped


def read_pond(url: str, options: Options) -> Iterator[Parsed]:
    with open_pond(url) as pond:
        tenants = tenants_in(pond)
        if not tenants:
            raise InvalidError("That database has no table `memories` with `id`, `content` and `metadata`.")
        if options.schema and options.schema not in tenants:
            raise InvalidError(f"There is no Pond in the schema {options.schema}. Try: {', '.join(tenants)}.")
        if len(tenants) > 1 and not options.schema:
            yield Remark(f"All of the schemas {', '.join(tenants)} were read. --schema picks one.")
        for tenant in [options.schema] if options.schema else tenants:
            for row in memories_in(pond, tenant):
                where = f"{tenant}.memories, id {row['id']}"
                yield from or_skipped(where, _memory(where, tenant, row, options))


def _memory(where: str, tenant: str, row: dict[str, Any], options: Options) -> Iterator[Parsed]:
    text, is_forgotten = row.pop("content"), row.pop("forgotten", False)
    metadata = _object(row.pop("metadata"))
    if not isinstance(text, str) or not text.strip():
        raise InvalidError("Its content is empty.")
    written = metadata.pop("created_at", None) or row.pop("created_at", None)
    if not written:
        yield Remark("A memory with no time of its own is dated today.")
    fields = {
        "type": "memory",
        # Not from the URL: the same Pond may be reached by another.
        "uid": uid_of("pond", tenant, row["id"], storable(text)),
        "text": text,
        "created_at": moment_of(written, UTC, options.dates).isoformat() if written else None,
        "project": options.project,
        "tags": names_in(metadata.pop("tags", None)),
        "source": "pond",
        "forgotten_at": datetime.now(UTC).isoformat() if is_forgotten else None,
        "extra": metadata | {"pond": row | {"schema": tenant}},
    }
    yield Record(where, fields)


def _object(metadata: Any) -> dict[str, Any]:
    """Some clients encode the JSON twice."""
    if isinstance(metadata, str):
        with suppress(ValueError):
            metadata = json.loads(metadata)
    if isinstance(metadata, dict):
        return metadata
    return {} if metadata is None else {"metadata": metadata}
