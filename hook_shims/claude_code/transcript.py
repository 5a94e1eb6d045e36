"""What only the transcript shows: where a branch came from, and which turns a rewind dropped."""

import posix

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
                return {"Forked-From": _field(origin, b"sessionId").decode()}
            if event in ("prompt", "before_tool", "reply"):
                reach = BYTES_AT_A_PROMPT if event == "prompt" else BYTES_OTHERWISE
                return {"Rewound": b",".join(_dropped_turns(file.fileno(), reach)[:MOST_TURNS]).decode()}
    except (OSError, ValueError):
        pass
    return {}


def _dropped_turns(file: int, reach: int) -> "list[bytes]":
    """Each row names its parent. Follow them into the turn before the last, noting those passed by."""
    wanted, live, passed, dropped = b"", set(), set(), set()
    for row in _rows_backwards(file, reach):
        if b'"parentUuid":' not in row or b'"isSidechain":true' in row:
            continue
        turn = {_field(row, b"promptId")} - {b""}
        if wanted and wanted != _field(row[row.rfind(b'"uuid":') :], b"uuid"):
            passed |= turn
            continue
        # Only finding the parent proves that what lay between is off the line.
        live |= turn
        dropped |= passed
        wanted = _field(row, b"parentUuid")
        if len(live) > 1 or not (wanted or turn):
            break
        wanted = wanted or b"the start"
    return sorted((passed if wanted == b"the start" else dropped) - live)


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


def _field(row: bytes, name: bytes) -> bytes:
    """A short string, without parsing. Within a string quotation marks are escaped, so only keys match."""
    key = b'"%b":' % name
    at = row.find(key)
    value = row[at + len(key) : at + len(key) + 210].lstrip() if at >= 0 else b""
    return value[1:].partition(b'"')[0] if value.startswith(b'"') else b""
