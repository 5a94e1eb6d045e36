"""POST /hooks: an agent's payload in, its hook JSON out."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from hippo.agents import agent_named
from hippo.agents.payloads import background_of, parse_event, text_field
from hippo.errors import InvalidError
from hippo.http.parameters import services_of, told_by, zone_of
from hippo.http.services import Services
from hippo.loop.events import SessionStart
from hippo.loop.reflex import HOOK_SECONDS

router = APIRouter(tags=["hooks"])

FIELDS = ("session_id", "hook_event_name", "cwd", "prompt", "last_assistant_message", "source")
PROPERTIES = {name: {"type": "string"} for name in FIELDS}
PAYLOAD = {"type": "object", "required": FIELDS[:2], "properties": PROPERTIES}
# The shim's clock runs from before the request was sent until after the reply is read.
DAEMONS_SHARE = 0.85


@router.post(
    "/hooks",
    openapi_extra={"requestBody": {"required": True, "content": {"application/json": {"schema": PAYLOAD}}}},
)
async def hear_hook(request: Request) -> JSONResponse:
    """`{}` is silence. 503 means that nothing is certain to be stored: send the same hook id again."""
    # No dependencies and no model: this route is the user's wait.
    hippo, payload = await services_of(request), request.state.json
    if not isinstance(payload, dict):
        raise InvalidError("A hook payload is a JSON object.")
    told = told_by(request)
    answer = await _answer(request, hippo, payload, told)
    pauses = await hippo.reflex.pauses.unless_held(told["pauses"]) if "pauses" in told else None
    if pauses:
        answer = {"pauses": pauses, **answer}  # First, where the shim can cut it off without `json`.
    return JSONResponse(answer)


class Shortcut:
    """Takes a hook straight to its route. FastAPI's routing would be a fifth of a tool step's time here."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (scope["method"], scope["path"]) != ("POST", "/hooks"):
            return await self._app(scope, receive, send)
        response = await hear_hook(Request(scope, receive))
        return await response(scope, receive, send)


async def _answer(
    request: Request, hippo: Services, payload: dict[str, Any], told: dict[str, str]
) -> dict[str, Any]:
    zone, folder = await zone_of(request), text_field(payload, "cwd")
    project = await hippo.projects.arrive(told, folder, may_merge=not request.state.is_limited)
    above = hippo.projects.resolve(told.get("above"))
    first_sent = _number(told, "time", at_most=2**33)
    at = datetime.fromtimestamp(first_sent, zone) if first_sent else datetime.now(zone)
    shim = agent_named(told.get("client")).shim
    event = parse_event(shim, payload, project, above, at, told)
    if event is None or hippo.projects.is_off(project, folder) or hippo.projects.is_off(above):
        return {}
    seconds = _number(told, "deadline", at_most=HOOK_SECONDS) or hippo.settings.deadline
    background = background_of(shim, event, payload, told)

    async def has_gone() -> bool:
        await request.body()
        return await request.is_disconnected()

    hook_id = told.get("hook", "")[:64]
    reply = await hippo.reflex.hear(event, hook_id, seconds * DAEMONS_SHARE, background, has_gone)
    if project and isinstance(event, SessionStart):
        await hippo.projects.saw(project, folder)
    answer: dict[str, Any] = {}
    # Only a shim that names its agent knows to cut this off.
    if reply.record and "client" in told:
        answer["record"] = reply.record
    if reply.context:
        answer |= shim.saying(payload["hook_event_name"], reply.context)
    if reply.messages:
        answer["systemMessage"] = "\n".join(reply.messages)
        if event.replayed and reply.receipts.done:
            answer["done"] = True
    return answer


def _number(told: dict[str, str], name: str, at_most: float) -> float | None:
    if name not in told:
        return None
    with suppress(ValueError):
        if 0 < float(told[name]) <= at_most:
            return float(told[name])
    raise InvalidError(f"x-hippo-{name} must be a number of seconds, above 0 and at most {at_most}.")
