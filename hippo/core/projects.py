"""Switch and merge projects. What each hook must know of them is kept in memory."""

import asyncio
import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING

from hippo import limits
from hippo.errors import ConflictError, InvalidError
from hippo.store import Store
from hippo.store.projects import Project
from hippo.text import storable

if TYPE_CHECKING:
    from hippo.recall import Recall


class ProjectBook:
    def __init__(self, store: Store, recall: "Recall") -> None:
        self._store = store
        self._recall = recall
        self._known: dict[str, Project] = {}
        self._arriving = asyncio.Lock()

    def over(self, store: Store) -> "ProjectBook":
        """What it knows now, with its changes going to another store."""
        book = ProjectBook(store, self._recall)
        book._known = self._known
        return book

    async def refresh(self) -> None:
        self._known = {project.name: project for project in await self._store.projects.known()}

    def resolve(self, name: str | None) -> str | None:
        """The name that a project's records are filed under. None is global."""
        if not name:
            return None
        if len(name) > limits.PROJECT_CHARACTERS:
            raise InvalidError(f"A project's name has at most {limits.PROJECT_CHARACTERS} characters.")
        name = storable(name)
        return self._project(name).merged_into or name

    def names_of(self, name: str) -> list[str]:
        """Every name that a hook may give this project."""
        return [name, *sorted(old.name for old in self._known.values() if old.merged_into == name)]

    def is_off(self, name: str | None, folder: str = "") -> bool:
        """A new name in the folder of a project that is off is that project, with its remote changed."""
        if name in self._known:
            return self._known[name].off
        off = (project for project in self._known.values() if project.off and not project.merged_into)
        return any(_is_within(folder, place) for project in off for place in (project.name, *project.folders))

    def switched_off(self) -> list[str]:
        return [name for name in self._known if self.is_off(self.resolve(name))]

    def writable(self, name: str | None) -> str | None:
        """Like `resolve`, but refuses a project that is switched off."""
        project = self.resolve(name)
        if self.is_off(project):
            raise ConflictError(f"Hippo is switched off in {project}. `hippo project on` switches it on.")
        return project

    async def saw(self, name: str, folder: str) -> None:
        """Two projects seen in one folder are how `doctor` notices a remote that was added or renamed."""
        if 0 < len(folder) <= limits.PROJECT_CHARACTERS and folder not in self._project(name).folders:
            await self._store.projects.saw(name, folder)

    async def arrive(self, told: Mapping[str, str], folder: str, *, may_merge: bool) -> str | None:
        """The project that a shim's headers name. The first time, what its earlier names hold follows."""
        name = self.resolve(told.get("project") or folder)
        former = storable(told.get("former-project", ""))
        identity, _, own_folder = storable(told.get("checkout", "")).partition(" ")
        checkout = (identity or f"{name} was {former}")[: limits.PROJECT_CHARACTERS]
        if name and (identity or former) and checkout not in self._project(name).checkouts:
            async with self._arriving:
                await self.refresh()
                if checkout not in self._project(name).checkouts:
                    earlier = self._earlier_names(name, checkout, former, own_folder, folder)
                    await self._follow(earlier, name, checkout, folder, may_merge=may_merge)
        return name

    def _project(self, name: str) -> Project:
        return self._known.get(name) or Project(name, [], False, None, [])

    def _earlier_names(
        self, name: str, checkout: str, former: str, own_folder: str, folder: str
    ) -> dict[str, bool]:
        """For each, whether it is certain that all that it holds belongs here."""
        earlier = {}
        if former:
            earlier[former] = _is_only_respelled(self._project(former), name, folder)
        # Before there was a remote, or a repository. Another repository may have had the folder since.
        for place in (own_folder, folder):
            if own_folder and _is_within(place, own_folder) and not self._project(place).checkouts:
                earlier[place] = True
        for old in (project for project in self._known.values() if checkout in project.checkouts):
            is_new_name_free = _is_folder(old.name) or not self._project(name).checkouts
            has_no_other_clone = old.checkouts == [checkout] and is_new_name_free
            earlier[old.name] = has_no_other_clone or old.name == own_folder or _is_rehomed(old.name, name)
        return {old: is_certain for old, is_certain in earlier.items() if self.resolve(old) == old != name}

    async def _follow(
        self, earlier: dict[str, bool], name: str, checkout: str, folder: str, *, may_merge: bool
    ) -> None:
        projects, has_merged = self._store.projects, False
        async with projects.together():
            if self.is_off(name, folder):
                await projects.switch(name, off=True)
            for old, is_certain in earlier.items():
                will_merge = is_certain and may_merge
                if self.is_off(old) and (will_merge or name not in self._known):
                    await projects.switch(name, off=True)
                if not await projects.holds_anything(old):
                    continue
                if will_merge:
                    await projects.merge(old, name, redirect=_is_rehomed(old, name))
                    has_merged = True
                    news = f"This project is now called {name}. What Hippo held for {old} has followed."
                else:
                    news = (
                        f"Hippo now keeps {name} apart from {old}, where its earlier notes are. "
                        f"If they all belong here, run `hippo project merge {shlex.quote(old)}`."
                    )
                await self._store.notices.leave(name, news)
            await projects.move_checkout(checkout, name, list(earlier))
        await self.refresh()
        if has_merged:
            await self._recall.catch_up()

    async def switch(self, name: str, *, off: bool) -> str:
        name = self.resolve(name) or name
        await self._store.projects.switch(name, off=off)
        await self.refresh()
        return name

    async def merge(self, old: str, new: str) -> str:
        """Returns the name that both now go by. Merging back the way it came undoes the redirection."""
        resolved = self.resolve(new)
        if resolved and resolved != old:
            new = resolved
        await self._store.projects.merge(old, new)
        await self.refresh()
        await self._recall.catch_up()
        return new


def _is_within(inner: str, outer: str) -> bool:
    return f"{inner}/".startswith(f"{outer}/")


def _is_folder(name: str) -> bool:
    return name.startswith("/")


def _is_rehomed(old: str, new: str) -> bool:
    """The same repository under another owner or host, which other clones may still call by the old name."""
    return not (_is_folder(old) or _is_folder(new)) and old.rpartition("/")[2] == new.rpartition("/")[2]


def _is_only_respelled(former: Project, name: str, folder: str) -> bool:
    """A name of the first release may have covered several projects. Its sessions must all have been here."""
    if _is_folder(name):
        nested = [(seen, name) for seen in former.folders]
    elif ":" in name.partition("/")[0]:
        nested = [(max(seen, folder), min(seen, folder)) for seen in former.folders]
    else:
        return True
    return bool(nested) and all(_is_within(inner, outer) for inner, outer in nested)
