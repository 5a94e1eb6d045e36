"""Put the routes together, and turn errors into JSON that names the cause."""

from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from hippo.http import (
    admin,
    checkouts,
    entries,
    followed,
    hooks,
    journal,
    memories,
    page,
    reflexes,
    sessions,
    studies,
    todos,
    transfer,
)
from hippo.http.authors import refuse_off_the_record
from hippo.http.guard import Guard, refusal
from hippo.http.services import Services

FAULTS_SHOWN = 10


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The guard checks the token before any route is chosen, so no route declares it."""
        schema = super().openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
        return schema


def build_app(services: Services) -> FastAPI:
    # The interactive docs are off because they load scripts from other sites.
    app = _Api(title="Hippo", version=admin.VERSION, docs_url=None, redoc_url=None)
    app.state.services = services
    for routes in (hooks, followed, admin, checkouts, studies, reflexes, sessions, transfer):
        app.include_router(routes.router)
    for routes in (memories, entries, todos, journal):
        app.include_router(routes.router, dependencies=[Depends(refuse_off_the_record)])
    app.include_router(page.router)
    app.add_middleware(hooks.Shortcut)
    app.add_middleware(Guard, settings=services.settings, tokens=services.tokens)
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(Exception)(_unexpected)
    return app


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    return refusal(422, " ".join(map(_in_plain_words, error.errors()[:FAULTS_SHOWN])))


def _in_plain_words(fault: dict[str, Any]) -> str:
    """The field by the name that the caller gave it, and what is wrong with it."""
    where, *inner = fault["loc"]
    # A route that takes one item or a list names the branch that it tried.
    name = ".".join(str(part) for part in inner if part not in ("one", "list")) or where
    cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if cause.startswith("it is "):
        return f"The {name} {cause.removeprefix('it ')}."
    return f"{name}: {cause}."


async def _unexpected(request: Request, error: Exception) -> JSONResponse:
    return refusal(500, f"Hippo failed on this request ({type(error).__name__}). Its log says where.")
