"""One diary from a remembrance folder: filed under sessions/, or still pending."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePath

from hippo.core.shapes import body_of, is_blank, unknown_keys
from hippo.errors import InvalidError
from hippo.hook_shims import USUAL_AGENT
from hippo.phrases.timestamps import moment_of
from hippo.transfer.files import File, Options
from hippo.transfer.formats.json_stream import json_document
from hippo.transfer.records import uid_of
from hippo.transfer.report import Parsed, Record, Remark

PENDING = "pending_summary.json"
FILED_NAME = re.compile(r"(\d{8})_(\d{6})")


def read_remembrance(file: File, options: Options) -> Iterator[Parsed]:
    with json_document(file) as stream:
        given = stream.value()
    body = body_of("diary", given)
    if is_blank("diary", body):
        raise InvalidError("It holds no diary.")
    for name in unknown_keys("diary", body):
        yield Remark(f"The unknown key {name!r} of a diary is kept.")
    session_id, folder = given.get("session_id"), given.get("project")
    named = FILED_NAME.match(PurePath(file.name).name)
    written = given.get("timestamp") or (named and named[1] + named[2])
    at = moment_of(written, UTC, options.dates) if written else file.modified or datetime.now(UTC)
    # A pending diary gets its session and its time when it is filed. Only its words stay the same.
    staged = uid_of("pending diary", body["diary"], body["tasks_completed"])
    filed = uid_of("diary", session_id or body["diary"], at.isoformat())
    fields = {
        "type": "episode",
        "kind": "diary",
        "uid": filed if written and PurePath(file.name).name != PENDING else staged,
        "staged_as": staged,
        "day": at.astimezone(options.zone).date().isoformat(),
        "source": USUAL_AGENT,
        "project": options.project_of(folder) if folder and isinstance(folder, str) else options.project,
        "session_id": str(session_id) if session_id else None,
        "body": body,
        "created_at": at.isoformat(),
        "updated_at": at.isoformat(),
    }
    yield Record(file.at(1), fields)
