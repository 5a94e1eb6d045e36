"""What an agent or a limited token does to a note: whether the user said so, and that they are told."""

from contextlib import suppress
from datetime import date
from typing import Any

from fastapi import Request

from hippo.core.users_words import bears_out, instructions_in, quote_for
from hippo.errors import InvalidError
from hippo.http.parameters import By, Hippo
from hippo.http.services import Services
from hippo.loop.contexts import is_off_the_record
from hippo.loop.session import Session
from hippo.phrases.reach import reach_in
from hippo.store.records import CLAUDE, USER, Author, Memory, NewMemory
from hippo.text import one_line

PROMPTS_READ = 3
NOTICE_CHARACTERS = 120
OFF_THE_RECORD = (
    "Nothing was stored: the user has put this turn off the record. "
    "If that was in another session, end your reply with a “Note to self:” instead."
)


async def users_words(
    hippo: Services, note: NewMemory | Memory, quote: str | None, today: date
) -> dict[str, Any]:
    """A quote makes a note an order, so it is the sentence that Hippo heard, with any limits that it set."""
    await hippo.reflex.settled()
    text, project = note.text, hippo.projects.resolve(note.project)
    prompts = await hippo.store.sessions.prompts_holding((quote or "").strip('"“”.… '), project, PROMPTS_READ)
    heard = quote_for(text, [said for prompt in prompts for said in instructions_in(prompt)])
    if not heard or not (project or bears_out(text, prompts)):
        return {}
    reach = reach_in(heard, today, note.written_on)
    until = today if reach.is_for_session else reach.until
    found = {"quote": heard, "until": until, "branch": reach.branch, "folder": reach.folder}
    return {name: value for name, value in found.items() if value}


async def refuse_off_the_record(request: Request, hippo: Hippo, by: By) -> None:
    """An agent's tool call names no session, so it is taken to be of the one that was heard last."""
    if by != CLAUDE or request.method in ("GET", "DELETE"):
        return
    project = request.query_params.get("project")
    with suppress(ValueError, AttributeError):  # The route says what is wrong with a body.
        project = project or (await request.json()).get("project")
    await hippo.reflex.settled()
    session_id = await hippo.store.sessions.at_work_in(hippo.projects.resolve(str(project or "") or None))
    if session_id and is_off_the_record(Session(await hippo.store.sessions.state(session_id))):
        raise InvalidError(OFF_THE_RECORD)


async def tell_user(hippo: Services, by: Author, deed: str, memory: Memory, advice: str = "") -> None:
    """What the user did not do themselves has no receipt, so their next prompt shows it."""
    if by != USER:
        owner = "your" if memory.is_users else "a"
        reach = "in this project" if memory.project else "everywhere"
        words = one_line(memory.text, NOTICE_CHARACTERS)
        line = f"{name_of(by)} {deed} {owner} {memory.kind} {reach} [m{memory.id}]: “{words}”{advice}"
        await hippo.store.notices.leave(memory.project, line, [memory.key])


def name_of(by: Author) -> str:
    name = by.origin or "Claude"
    return name[0].upper() + name[1:]
