"""What only the transcript shows: where a branch came from, and which turns a rewind dropped."""

import posix

from ..common import peek

CHUNK_BYTES = 65_536
# A prompt is being waited for. What its look does not reach, the look at the end of its turn does.
BYTES_AT_A_PROMPT = 4 * CHUNK_BYTES
BYTES_OTHERWISE = 256 * CHUNK_BYTES
MOST_TURNS = 100


def changes_of_context(event: str, payload: "dict[str, object]") -> "dict[str, str]":
    """As the headers that tell the daemon."""
    try:
        with open(str(payload["transcript_path"]), "rb", buffering=0) as file:
            if event == "session_start" and payload.get("source") == "fork":
                origin = file.read(16 * CHUNK_BYTES).partition(b'"forkedFrom":')[2]
                return {"Forked-From": peek(origin, b"sessionId")}
            if event in ("prompt", "before_tool", "reply"):
                reach = BYTES_AT_A_PROMPT if event == "prompt" else BYTES_OTHERWISE
                return {"Rewound": ",".join(_dropped_turns(file.fileno(), reach)[:MOST_TURNS])}
    except (OSError, ValueError):
        pass
    return {}


def _dropped_turns(file: int, reach: int) -> "list[str]":
    """Each row names its parent. Follow them into the turn before the last, noting those passed by."""
    wanted, live, passed, dropped = "", set(), set(), set()
    for row in _rows_backwards(file, reach):
        if b'"parentUuid":' not in row or b'"isSidechain":true' in row:
            continue
        turn = {peek(row, b"promptId")} - {""}
        if wanted and wanted != peek(row[row.rfind(b'"uuid":') :], b"uuid"):
            passed |= turn
            continue
        # Only finding the parent proves that what lay between is off the line.
        live |= turn
        dropped |= passed
        wanted = peek(row, b"parentUuid")
        if len(live) > 1 or not (wanted or turn):
            break
        wanted = wanted or "the start"
    if wanted == "the start":
        dropped = passed
    return sorted(dropped - live)


def _rows_backwards(file: int, reach: int):  # type: ignore[no-untyped-def]  # Its type would cost an import.
    end, unfinished = posix.fstat(file).st_size, b""
    limit = max(end - reach, 0)
    while end > limit:
        start = max(end - max(CHUNK_BYTES, len(unfinished)), limit)
        unfinished, *rows = (posix.pread(file, end - start, start) + unfinished).split(b"\n")
        yield from reversed(rows)
        end = start
    if not limit:
        yield unfinished
