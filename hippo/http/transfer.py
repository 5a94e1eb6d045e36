"""Import, export and backups."""

import asyncio
import os
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from tempfile import TemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Base64Bytes, Field

from hippo import limits
from hippo.agents.transcripts import formats
from hippo.errors import HippoError, InvalidError
from hippo.http.parameters import Body, Hippo, Id, Name, Paging, Zone
from hippo.store.imports import Import, ImportedEntry
from hippo.store.records import Page
from hippo.text import storable
from hippo.transfer.backups import BackupStatus
from hippo.transfer.batch import Run
from hippo.transfer.driver import drive
from hippo.transfer.files import File, Options
from hippo.transfer.formats.backup import write_backup
from hippo.transfer.formats.detection import file_source
from hippo.transfer.formats.elle import write_elle
from hippo.transfer.formats.write_markdown import write_markdown
from hippo.transfer.importer import take
from hippo.transfer.report import (
    Accepted,
    DateOrder,
    ExportFormat,
    Format,
    OnConflict,
    Parsed,
    Record,
    Report,
    Skipped,
)
from hippo.transfer.undo import Undone, undo

router = APIRouter(prefix="/api", tags=["transfer"])

EXPORTS: dict[ExportFormat, tuple[str, str]] = {
    "hippo": ("hippo-backup-{}.jsonl", "application/jsonl"),
    "elle": ("elles-journal-{}.json", "application/json"),
    "markdown": ("hippo-markdown-{}.zip", "application/zip"),
}
UPLOAD_COMPLAINTS = 5_000
CHUNK_BYTES = 256 * 1024


class Upload(Body):
    name: Name
    base64: Base64Bytes | None = None
    text: str | None = None
    dry_run: bool = False
    on_conflict: OnConflict = "newer"
    project: str | None = None
    dates: DateOrder | None = None


class RecordBatch(Body):
    source: Annotated[str, Field(max_length=4096)]
    format: Format
    on_conflict: OnConflict = "newer"
    dry_run: bool = False
    records: Annotated[list[Record], Field(max_length=limits.BATCH_ITEMS)]
    indexing: list[Annotated[int, Field(ge=1, lt=2**63)]] = Field(default_factory=list)
    """From the answer to the batch before. This answer waits until those memories can be recalled."""
    last: bool = False


@router.post("/imports")
async def import_file(upload: Upload, hippo: Hippo, zone: Zone) -> Report:
    """Import one file, in any format that is one file. Its memories are recallable on return."""
    if (upload.base64 is None) == (upload.text is None):
        raise InvalidError("Send the file as either `base64` or `text`.")
    file = File(upload.name, upload.base64 or (upload.text or "").encode())
    source = await asyncio.to_thread(file_source, file)
    run = Run(storable(upload.name), source.format, upload.on_conflict, upload.dry_run)
    options = Options(zone, upload.project, upload.dates, transcript_formats=formats())
    parsed = _within_reason(source.read(options), upload.name)
    loop = asyncio.get_running_loop()

    def deliver(records: list[Record], indexing: list[int]) -> Accepted:
        accepting = _take(hippo, run, records, indexing, last=not records)
        return asyncio.run_coroutine_threadsafe(accepting, loop).result()

    return await run_in_threadpool(drive, parsed, Report(run.format, run.dry_run), deliver)


@router.post("/imports/batches")
async def import_batch(batch: RecordBatch, hippo: Hippo) -> Accepted:
    """How `hippo import` sends what it reads. Batches of one `source` are one import, up to the `last`."""
    run = Run(storable(batch.source), batch.format, batch.on_conflict, batch.dry_run)
    return await _take(hippo, run, batch.records, batch.indexing, batch.last)


@router.get("/imports")
async def list_imports(hippo: Hippo, window: Paging) -> Page[Import]:
    """Those that changed something, the newest first."""
    return await hippo.store.imports.page(**asdict(window))


@router.get("/imports/entries")
async def list_imported_entries(source: str, hippo: Hippo) -> Page[ImportedEntry]:
    """Those that imports of one `source` added, and that are still there."""
    return Page.of(await hippo.store.imports.entries_from(storable(source)))


@router.delete("/imports/{id}")
async def undo_import(id: Id, hippo: Hippo) -> Undone:
    return await undo(hippo.core.writer, id)


@router.get("/export", response_class=StreamingResponse)
async def export(hippo: Hippo, zone: Zone, format: ExportFormat = "hippo") -> StreamingResponse:
    """All from one snapshot. It is written out first, so that a slow download holds no transaction open."""
    try:
        file = TemporaryFile(dir=hippo.settings.home)  # noqa: SIM115
        async with hippo.store.whole.snapshot() as store:
            if format == "markdown":
                await write_markdown(store, file, zone)
            else:
                await (write_elle if format == "elle" else write_backup)(store, file)
    except OSError as error:
        raise HippoError(f"Cannot write the export in {hippo.settings.home}: {error}") from None
    name, media_type = EXPORTS[format]
    headers = {
        "Content-Disposition": f'attachment; filename="{name.format(datetime.now(zone).date())}"',
        "Content-Length": str(file.seek(0, os.SEEK_END)),
    }
    return StreamingResponse(_chunks(file), headers=headers, media_type=media_type)


@router.post("/backups")
async def back_up_now(hippo: Hippo) -> BackupStatus:
    await hippo.backups.write("manual")
    return hippo.backups.status()


async def _take(hippo: Hippo, run: Run, records: list[Record], indexing: list[int], last: bool) -> Accepted:
    accepted = await take(hippo.core.writer, run, records, indexing, last)
    if last and run.is_restore:
        await hippo.backups.lost.review(after_restore=True)
    return accepted


def _within_reason(parsed: Iterator[Parsed], name: str) -> Iterator[Parsed]:
    """The daemon holds an upload's report in memory, so that has a limit."""
    complaints: set[Parsed] = set()
    for item in parsed:
        yield item
        if not isinstance(item, Record):
            complaints.add(item)
        if len(complaints) == UPLOAD_COMPLAINTS:
            why = f"The rest was not read, after {UPLOAD_COMPLAINTS:,} problems. `hippo import` has no limit."
            yield Skipped(name, why)
            return


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")
