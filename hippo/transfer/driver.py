"""Run an import, for the command line and for an upload: cut what is read into batches, and deliver each."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, TypeAlias

from hippo import limits
from hippo.errors import HippoError
from hippo.hook_shims.common.redaction import REDACTED
from hippo.text import clean, loses_a_secret, storable_json
from hippo.transfer.report import Accepted, Parsed, Record, Remark, Report, Skipped

# A value takes at least two characters, so this also keeps a request under its limit of values.
BATCH_CHARACTERS = 400_000
BATCH_MEMORIES = 500
# Other records are written one at a time, holding locks that a hook may want.
OTHER_RECORD_WEIGHT = 10
# A request wraps a record in three more levels.
RECORD_DEPTH = limits.JSON_DEPTH - 3
TOO_LARGE = 413
GARBLED = "A record holds �, which stands for a byte that did not fit. Does its file mix two encodings?"
HAD_A_SECRET = "A record held something that looked like a secret, and that was redacted."

Deliver: TypeAlias = Callable[[list[Record], list[int]], Accepted]
"""Takes a batch, and `indexing` from the answer to the one before. An empty batch ends the import."""


def drive(
    parsed: Iterable[Parsed], report: Report, deliver: Deliver, progress: Callable[[Report], object] = id
) -> Report:
    indexing: list[int] = []
    for records in chain(_batches(parsed, report), [[]]):
        try:
            accepted = deliver(records, indexing)
        except HippoError as error:
            # A record too large to share a batch is sent alone.
            if error.status != TOO_LARGE or len(records) != 1:
                raise
            report.skipped.append(Skipped(records[0].where, str(error)))
        else:
            indexing = accepted.indexing
            report.absorb(accepted.report)
        progress(report)
    report.close()
    return report


def _batches(parsed: Iterable[Parsed], report: Report) -> Iterator[list[Record]]:
    """Each is small enough for one short transaction. What is no record goes to `report`."""
    batch: list[Record] = []
    characters = weight = 0
    # A dry run stores nothing, so the daemon cannot see that a record came in an earlier batch.
    rehearsed: set[int] = set()
    for item in parsed:
        if isinstance(item, Remark):
            report.notes.append(sys.intern(clean(item.text)))  # One may recur for every record.
            continue
        found = replace(item, where=clean(item.where))
        if isinstance(found, Record):
            # Secrets are redacted here too, so that they do not even cross the network.
            why = _fault(found.fields)
            given = found.fields
            found = Skipped(found.where, why) if why else Record(found.where, storable_json(given))
        if isinstance(found, Skipped):
            report.skipped.append(replace(found, why=clean(found.why)))
            continue
        text = json.dumps(found.fields)
        if "\\ufffd" in text and report.format != "hippo":
            report.notes.append(GARBLED)
        if REDACTED in text and loses_a_secret(given):
            report.notes.append(HAD_A_SECRET)
        if report.dry_run:
            identity = hash(str(found.fields.get("uid") or text))
            if identity in rehearsed:
                report.unchanged += 1
                continue
            rehearsed.add(identity)
        if batch and (weight >= BATCH_MEMORIES or characters + len(text) > BATCH_CHARACTERS):
            yield batch
            batch, characters, weight = [], 0, 0
        batch.append(found)
        characters += len(text)
        weight += 1 if found.fields.get("type") == "memory" else OTHER_RECORD_WEIGHT
    if batch:
        yield batch


def _fault(fields: dict[str, Any]) -> str | None:
    level: list[Any] = [fields]
    for _ in range(RECORD_DEPTH):
        level = [item for held in level for item in (held.values() if isinstance(held, dict) else held)]
        if any(isinstance(item, float) and not math.isfinite(item) for item in level):
            return "It holds NaN or an infinite number, which JSON does not allow."
        level = [item for item in level if isinstance(item, dict | list)]
        if not level:
            return None
    return f"It is nested deeper than the limit of {RECORD_DEPTH}."
