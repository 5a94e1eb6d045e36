"""Which project a past turn happened in, and whether it touched one that is switched off."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from hippo.hook_shims.common.project import Repository, absolute, locate
from hippo.recall.cue import ToolCall
from hippo.store.projects import Project
from hippo.transcripts import Session, Turn

SEARCHED_CHARACTERS = 2_000
# A quoted path may hold spaces.
_WORD = re.compile(r"""(?<=["'`])[/~$.][^"'`\n]+|[^\s"'`=:,;&|()<>@]+""")


@dataclass(frozen=True, slots=True)
class Place:
    project: str
    root: str
    """The top of the checkout, or outside git the folder that the session stood in."""
    is_repository: bool
    is_off: bool


class Places:
    def __init__(self, known: Sequence[Project], project_of_gone: Callable[[str], str]) -> None:
        self._known = {project.name: project for project in known}
        off = [project for project in known if project.off and not project.merged_into]
        self._off_folders = tuple(f"{place}/" for each in off for place in (each.name, *each.folders))
        self._off_checkouts = {checkout for project in off for checkout in project.checkouts}
        self._off_clones = {os.path.basename(each.name) for each in off if not os.path.isabs(each.name)}
        self._seen_in = {folder: project.name for project in known for folder in project.folders}
        self._project_of_gone = project_of_gone
        self.of_folder = lru_cache(maxsize=10_000)(self._of_folder)

    def turns_of(self, session: Session) -> Iterator[tuple[Place, Turn]]:
        """Where each turn's work was done, and the turn without its steps in any other repository."""
        previous = None
        for turn in session.turns:
            start = self.of_folder(turn.folder or session.folder, session.folder)
            placed = [(step, self._of_step(step, session.folder) or start) for step in turn.steps]
            home = previous = _worked_in(start, placed, previous)
            touched = [start, home, *(place for _, place in placed), *self._named_in(turn, session.folder)]
            is_private = turn.off_the_record or any(place.is_off for place in touched)
            own = [step for step, place in placed if place.project == home.project or not place.is_repository]
            steps = [replace(step, root=home.root) for step in own]
            yield home, replace(turn, steps=steps, off_the_record=is_private)

    def _of_step(self, step: ToolCall, began_in: str) -> Place | None:
        path = os.path.join(step.cwd, step.path)
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        return self.of_folder(os.path.normpath(folder), began_in) if folder else None

    def _named_in(self, turn: Turn, began_in: str) -> Iterator[Place]:
        """Any word of a prompt, a tool call or a reply may be a path into a project that is off."""
        if not self._off_folders:
            return
        texts = [(message.speech.own, turn.folder, False) for message in turn.said]
        texts += [(argument, turn.folder, False) for argument in turn.arguments]
        texts += [(step.command, step.cwd, True) for step in turn.steps]
        for text, folder, is_command in texts:
            words = _WORD.findall(re.sub(r"\$\{?HOME\}?", "~", text[:SEARCHED_CHARACTERS]))
            for before, word in pairwise(["", *words]):
                if "/" in word or (is_command and os.path.isdir(absolute(word, folder))):
                    path = os.path.normpath(absolute(word, folder))
                    yield self.of_folder(path, began_in)
                    if before == "cd":
                        folder = path

    def _of_folder(self, folder: str, began_in: str) -> Place:
        name, headers = locate("", folder, began_in)
        root = headers.get("Root", folder)
        is_repository = bool(Repository(root).name)
        is_gone = root == began_in and not is_repository and not os.path.exists(root)
        if is_gone:
            name = self._seen_in.get(root) or self._project_of_gone(root)
        if name in self._known:
            name = self._known[name].merged_into or name
        if name in self._known:
            return Place(name, root, is_repository, self._known[name].off)
        is_off = (
            f"{folder}/".startswith(self._off_folders)
            or f"{headers.get('Former-Project')}/".startswith(self._off_folders)
            or headers.get("Checkout", "").partition(" ")[0] in self._off_checkouts
            # Only its folder's name still tells which remote a deleted clone had.
            or (is_gone and not self._off_clones.isdisjoint(root.split("/")))
        )
        return Place(name, root, is_repository, is_off)


def _worked_in(start: Place, placed: Sequence[tuple[ToolCall, Place]], previous: Place | None) -> Place:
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
