"""Read a request's JSON within the limits, and replace what Postgres could not hold."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Message, Receive, Scope, Send

from hippo import limits
from hippo.text import clean

TOO_LARGE = f"The body is larger than the limit of {limits.BODY_BYTES // 2**20} MB."
TOO_DEEP = f"The JSON is nested deeper than the limit of {limits.JSON_DEPTH}."
# These carry other programs' documents. Elsewhere each unknown key is an error, and costs time to report.
FREE_FORM = ("/hooks", "/api/imports/batches")
DISCARD_SECONDS = 10


class TooLargeError(Exception):
    """The rest of the body is unread."""


async def refuse_too_large(receive: Receive, send: Send) -> None:
    """Answer at once, but let the client finish: closing on unread data resets it before it reads."""
    answer = JSONResponse({"detail": TOO_LARGE}, 413, {"Connection": "close"})
    await send({"type": "http.response.start", "status": 413, "headers": answer.raw_headers})
    await send({"type": "http.response.body", "body": answer.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(DISCARD_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})


async def vetted(scope: Scope, headers: Headers, receive: Receive) -> Receive:
    """Leaves the parsed JSON in `request.state.json`, and returns a channel that gives the clean body."""
    if "\x00" in scope["path"] or b"%00" in scope["query_string"]:
        raise HTTPException(400, "The URL holds a NUL character.")
    if int(headers.get("content-length", 0)) > limits.BODY_BYTES:
        raise TooLargeError
    body = await _read(Request(scope, receive))
    if len(body) > 4 * limits.JSON_KEYS:  # No shorter body can hold too much.
        _check_counts(body, scope["path"])
    document = scope["state"]["json"] = _parse(body) if body else None
    if body and scope["path"] != "/hooks":
        body = json.dumps(document).encode()
        # There is no other kind of body, and curl calls its own a form unless told otherwise.
        others = [header for header in scope["headers"] if header[0] != b"content-type"]
        scope["headers"] = [*others, (b"content-type", b"application/json")]
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


async def _read(request: Request) -> bytes:
    """Starlette's own limit would answer in plain text, without saying what the limit is."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.BODY_BYTES:
                raise TooLargeError
    except ClientDisconnect:
        raise HTTPException(400, "The connection closed before the body ended.") from None
    return bytes(body)


def _check_counts(body: bytes, path: str) -> None:
    """Before parsing, which takes 25 times a body's size if that is all `{},`."""
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    # A value and its key have four quotes at most, so what is left unsplit is past the limit anyway.
    bare = b"s".join(unescaped.split(b'"', 4 * limits.JSON_VALUES)[::2]).translate(None, b" \t\r\n")
    if sum(map(bare.count, (b",", b"[", b"{"))) - bare.count(b"[]") - bare.count(b"{}") > limits.JSON_VALUES:
        raise HTTPException(413, f"The JSON holds more than the limit of {limits.JSON_VALUES:,} values.")
    if path not in FREE_FORM and bare.count(b":") > limits.JSON_KEYS:
        raise HTTPException(413, f"The JSON holds more than the limit of {limits.JSON_KEYS:,} keys.")


def _parse(body: bytes) -> Any:
    try:
        document = json.loads(body.decode("utf-8-sig", "replace"), strict=False, parse_constant=_refuse)
    except RecursionError:
        raise HTTPException(400, TOO_DEEP) from None
    except ValueError as error:
        raise HTTPException(400, f"The body is not JSON: {error}") from None
    return _cleaned(document, depth=1)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


def _cleaned(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float) and abs(value) == float("inf"):
        raise HTTPException(400, "A number in the JSON is too large.")
    if not isinstance(value, dict | list):
        return value
    if depth > limits.JSON_DEPTH:
        raise HTTPException(400, TOO_DEEP)
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    return {clean(key): _cleaned(item, depth + 1) for key, item in value.items()}
