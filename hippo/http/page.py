"""Serve the page's files. They hold no data, so they need no token."""

import hashlib
import re
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from starlette.staticfiles import StaticFiles

import hippo.web

router = APIRouter(include_in_schema=False)

WEB = Path(hippo.web.__file__).parent
STATIC = WEB / "static"
POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy to make trusted HTML, the browser refuses every way of turning text into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
KEEP = {"Cache-Control": "max-age=31536000, immutable"}


@router.api_route("/", methods=["GET", "HEAD"])
def page() -> HTMLResponse:
    """Its links name an edition of the files, so the browser keeps them until any of them changes."""
    stamps = sorted((str(file), file.stat().st_mtime_ns, file.stat().st_size) for file in STATIC.rglob("*"))
    edition = hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]
    html = (WEB / "index.html").read_text("utf-8")
    return HTMLResponse(html.replace('"/static/', f'"/static/@{edition}/'), headers=HEADERS)


@router.api_route("/static/{name:path}", methods=["GET", "HEAD"])
async def static_file(name: str, request: Request) -> Response:
    path = re.sub(r"^@\w+/", "", name)
    response = await StaticFiles(directory=STATIC).get_response(path, request.scope)
    response.headers.update(HEADERS if path == name else HEADERS | KEEP)
    return response
