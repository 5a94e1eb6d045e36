"""Which project a past turn happened in, and whether it touched one that is switched off."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from hippo.hook_shims.common.project import Repository, locate
from hippo.hook_shims.common.shell import commands_in
from hippo.recall.cue import ToolCall
from hippo.store.projects import Project
from hippo.transcripts import Session, Turn

COMMAND_CHARACTERS = 1_000


@dataclass(frozen=True, slots=True)
class Whereabouts:
    project: str
    root: str
    """The top of the checkout, or outside git the folder that the session stood in."""
    is_repository: bool
    is_off: bool


class Places:
    def __init__(self, known: Sequence[Project], project_of_gone: Callable[[str], str]) -> None:
        self._known = {project.name: project for project in known}
        off = [project for project in known if project.off and not project.merged_into]
        self._off_folders = tuple(f"{place}/" for it in off for place in (it.name, *it.folders))
        self._off_checkouts = {checkout for project in off for checkout in project.checkouts}
        self._seen_in = {folder: project.name for project in known for folder in project.folders}
        self._project_of_gone = project_of_gone
        self.of_folder = lru_cache(maxsize=10_000)(self._of_folder)

    def turns_of(self, session: Session) -> Iterator[tuple[Whereabouts, Turn]]:
        """Where each turn's work was done, and the turn without its steps in any other repository."""
        previous = None
        for turn in session.turns:
            start = self.of_folder(turn.folder or session.folder, session.folder)
            placed = [(step, self._of_step(step, session.folder) or start) for step in turn.steps]
            home = _worked_in(start, placed, previous)
            named = (place for step in turn.steps for place in self._named_by(step, session.folder))
            touched = (start, home, *(place for _, place in placed), *named)
            previous = home
            if not any(place.is_off for place in touched):
                own = [step for step, it in placed if it.project == home.project or not it.is_repository]
                yield home, replace(turn, steps=[replace(step, root=home.root) for step in own])

    def _of_step(self, step: ToolCall, began_in: str) -> Whereabouts | None:
        folder = os.path.dirname(os.path.join(step.cwd, step.path)) if step.path else step.cwd
        return self.of_folder(os.path.normpath(folder), began_in) if folder else None

    def _named_by(self, step: ToolCall, began_in: str) -> Iterator[Whereabouts]:
        """A command may reach into a project that is off with any of its arguments."""
        for command in commands_in(step.command[:COMMAND_CHARACTERS]) if self._off_folders else ():
            for word in command[1:]:
                path = os.path.normpath(os.path.join(step.cwd, os.path.expanduser(word)))
                if f"{path}/".startswith(self._off_folders) or os.path.exists(path):
                    yield self.of_folder(path, began_in)

    def _of_folder(self, folder: str, began_in: str) -> Whereabouts:
        name, headers = locate("", folder, began_in)
        root = headers.get("Root", folder)
        is_repository = bool(Repository(root).name)
        if not is_repository and not os.path.exists(root) and root == began_in:
            name = self._seen_in.get(root) or self._project_of_gone(root)
        if name in self._known:
            name = self._known[name].merged_into or name
        if name in self._known:
            is_off = self._known[name].off
        else:
            others = (folder, headers.get("Former-Project", folder))
            is_off = any(f"{other}/".startswith(self._off_folders) for other in others)
            is_off = is_off or headers.get("Checkout", "").partition(" ")[0] in self._off_checkouts
        return Whereabouts(name, root, is_repository, is_off)


def _worked_in(
    start: Whereabouts, placed: Sequence[tuple[ToolCall, Whereabouts]], previous: Whereabouts | None
) -> Whereabouts:
    """In a repository only edits move a turn elsewhere. Above some, it is in the one last worked in."""
    if start.is_repository:
        places = [place for step, place in placed if place.is_repository and step.action == "edit"]
    else:
        below = f"{start.root}/"
        places = [place for _, place in placed if place.is_repository and place.root.startswith(below)]
        if not places and previous and previous.root.startswith(below):
            return previous
    if not places or any(place.project == start.project for place in places):
        return start
    return Counter(places).most_common(1)[0][0]
