"""Lines for the user: kept until a hook can show them, and kept again in case its reply is lost."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from hippo.loop.events import Event, Prompt, SessionStart
from hippo.loop.session import Session
from hippo.store.notices import Notices

SERVED = "hooks"
RECEIPTS = "receipts:"
RECENT_HOOKS = 8


@dataclass(frozen=True, slots=True)
class Receipts:
    lines: list[str] = field(default_factory=list)
    about: Sequence[str] = ()
    """The keys of the records that the lines quote."""
    done: bool = False
    """Each line tells of a deed done, and none of a refusal."""


def receipts_of(session: Session, hook_id: str) -> Receipts | None:
    """None unless this hook was already served. A shim sends one again when the reply was lost."""
    if hook_id not in session.get(SERVED, []):
        return None
    return Receipts(**session.get(RECEIPTS + hook_id, {}))


def note_served(session: Session, hook_id: str, receipts: Receipts) -> None:
    hooks = [*session.get(SERVED, []), hook_id]
    session.put(SERVED, hooks[-RECENT_HOOKS:])
    for old in hooks[:-RECENT_HOOKS]:
        session.remove(RECEIPTS + old)
    if receipts.lines:
        session.put(RECEIPTS + hook_id, asdict(receipts))


class WaitingNotices:
    """The store's notices. A prompt asks for them only if one may have been left since the last look."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._projects_with_none: set[str | None] = set()

    def changed(self) -> None:
        self._projects_with_none = set()

    async def leave(self, project: str | None, receipts: Receipts) -> None:
        await self._notices.leave(project, "\n".join(receipts.lines), receipts.about)
        self.changed()

    async def added_to(self, receipts: Receipts, event: Event) -> Receipts:
        """Takes them out of the store."""
        with_none = self._projects_with_none  # A change during the query replaces it.
        is_worth_a_look = isinstance(event, SessionStart) or event.project not in with_none
        if event.replayed or not (isinstance(event, Prompt | SessionStart) and is_worth_a_look):
            return receipts
        notices = await self._notices.take(event.project, with_standing=isinstance(event, SessionStart))
        with_none.add(event.project)
        lines = [*(notice.text for notice in notices), *receipts.lines]
        about = [*(key for notice in notices for key in notice.about), *receipts.about]
        return Receipts(lines, about, receipts.done and not notices)
