"""Read a request's JSON within the limits, and replace what Postgres could not hold."""

import json
from typing import Any

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope

from hippo import limits
from hippo.text import clean

TOO_LARGE = f"The body is larger than the limit of {limits.BODY_BYTES // 2**20} MB."
TOO_DEEP = f"The JSON is nested deeper than the limit of {limits.JSON_DEPTH}."


async def vetted(scope: Scope, headers: Headers, receive: Receive) -> Receive:
    """Leaves the parsed JSON in `request.state.json`, and returns a channel that gives the clean body."""
    if "\x00" in scope["path"] or b"%00" in scope["query_string"]:
        raise HTTPException(400, "The URL holds a NUL character.")
    if int(headers.get("content-length", 0)) > limits.BODY_BYTES:
        raise HTTPException(413, TOO_LARGE, {"Connection": "close"})
    body = await _read(receive)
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


async def _read(receive: Receive) -> bytes:
    body = bytearray()
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise HTTPException(400, "The connection closed before the body ended.")
        body += message.get("body", b"")
        if len(body) > limits.BODY_BYTES:
            raise HTTPException(413, TOO_LARGE, {"Connection": "close"})
        if not message.get("more_body"):
            return bytes(body)


def _parse(body: bytes) -> Any:
    try:
        document = json.loads(body.decode("utf-8-sig", "replace"), strict=False, parse_constant=_refuse)
    except RecursionError:
        raise HTTPException(400, TOO_DEEP) from None
    except ValueError as error:
        raise HTTPException(400, f"The body is not JSON: {error}") from None
    return _cleaned(document, depth=1, room=[limits.JSON_VALUES])


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


def _cleaned(value: Any, depth: int, room: list[int]) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float) and abs(value) == float("inf"):
        raise HTTPException(400, "A number in the JSON is too large.")
    if not isinstance(value, dict | list):
        return value
    room[0] -= len(value)
    if room[0] < 0:
        raise HTTPException(413, f"The JSON holds more than the limit of {limits.JSON_VALUES:,} values.")
    if depth > limits.JSON_DEPTH:
        raise HTTPException(400, TOO_DEEP)
    if isinstance(value, list):
        return [_cleaned(item, depth + 1, room) for item in value]
    return {clean(key): _cleaned(item, depth + 1, room) for key, item in value.items()}
