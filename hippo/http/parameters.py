"""The parameters that many routes take."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from typing import Annotated
from urllib.parse import unquote
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from fastapi import Depends, Path, Query, Request
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from hippo import limits
from hippo.http.services import Services
from hippo.store.records import CLAUDE, USER, Author, Item, Page, Scope
from hippo.text import loses_a_secret


@dataclass(frozen=True, slots=True)
class Window:
    limit: Annotated[int, Query(ge=0, le=limits.PAGE_ITEMS)] = 100
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0

    def of(self, items: list[Item]) -> Page[Item]:
        return Page(items[self.offset : self.offset + self.limit], len(items))


class Body(BaseModel):
    """A misspelt field is an error, not something to drop in silence."""

    model_config = ConfigDict(extra="forbid")

    def has_secret(self, *also: str) -> bool:
        """Whether the reply must say that part of what was sent was not stored."""
        return loses_a_secret([self.model_dump(exclude={"project", "based_on"}), *also])


async def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def zone_of(request: Request) -> tzinfo:
    """The user's time zone from X-Hippo-Timezone, by name or as an offset. Else the daemon's."""
    name = request.headers.get("x-hippo-timezone", "")
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        if name.startswith(("+", "-")):
            return datetime.strptime(name, "%z").tzinfo or UTC
        if name:
            return ZoneInfo(name)
    return (await services_of(request)).zone


def told_by(request: Request) -> dict[str, str]:
    """The `X-Hippo-` headers, by the rest of their names."""
    own = (header for header in request.headers.items() if header[0].startswith("x-hippo-"))
    return {name.removeprefix("x-hippo-"): unquote(value) for name, value in own}


async def _author(request: Request) -> Author:
    """Hippo's clients say when an agent is calling. A limited token cannot speak for the user."""
    if request.headers.get("x-hippo-speaker", USER.speaker) != USER.speaker:
        return CLAUDE
    if request.state.is_limited:
        return Author("file", f"the device {request.state.device.name}")
    return USER


By = Annotated[Author, Depends(_author)]
Hippo = Annotated[Services, Depends(services_of)]
Zone = Annotated[tzinfo, Depends(zone_of)]


async def _project(hippo: Hippo, project: str | None = None) -> str | None:
    return hippo.projects.resolve(project)


async def _writable_project(hippo: Hippo, project: str | None = None) -> str | None:
    return hippo.projects.writable(project)


async def _scope(hippo: Hippo, project: str | None = None, to_say: bool = False) -> Scope:
    filed = hippo.projects.writable if to_say else hippo.projects.resolve
    return Scope(filed(project), everywhere=project is None)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank")
    return text


def _spelled_out(moment: object) -> object:
    # pydantic would take "20251216" for a count of seconds since 1970.
    return datetime.fromisoformat(moment) if isinstance(moment, str) and moment.isdecimal() else moment


def _plausible(moment: date) -> date:
    if not 1000 <= moment.year < 9999:
        raise ValueError("the year must be from 1000 to 9998")
    return moment


def in_zone(moment: datetime | None, zone: tzinfo) -> datetime | None:
    """A time given without a zone is the user's own."""
    return moment if moment is None or moment.tzinfo else moment.replace(tzinfo=zone)


Paging = Annotated[Window, Depends()]
InProject = Annotated[str | None, Depends(_project)]
"""`?project=`, with merges followed. None is global."""
IntoProject = Annotated[str | None, Depends(_writable_project)]
"""The same for a route that stores or briefs: a project that is switched off is refused."""
Seeing = Annotated[Scope, Depends(_scope)]
"""For lists: all projects, or with `?project=` that one and what is global.

A list that is `to_say` to a model is refused in a project that is switched off.
"""

Id = Annotated[int, Path(ge=1, lt=2**63)]
Text = Annotated[str, StringConstraints(max_length=limits.MEMORY_CHARACTERS), AfterValidator(_not_blank)]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.NAME_CHARACTERS)
]
Names = Annotated[list[Name], Field(max_length=limits.TAGS)]
Moment = Annotated[datetime, BeforeValidator(_spelled_out), AfterValidator(_plausible)]
Day = Annotated[date, BeforeValidator(_spelled_out), BeforeValidator(str), AfterValidator(_plausible)]
Words = Annotated[str, Query(max_length=limits.NAME_CHARACTERS * 5)]
