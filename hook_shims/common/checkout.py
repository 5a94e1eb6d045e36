"""Check a project's notes against its checkout, and write those that the user has asked to share."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import Any

from .git import Branches, git, removals
from .link import Hook, Link
from .listings import machine_of, post
from .project import Repository

# A commit that moved a file may be older than the note, and have been pulled since.
LOOK_BACK_SECONDS = 30 * 86_400


def report_on_checkout(link: Link, hook: Hook, root: str, until: float) -> None:
    survey = post(link, hook, "/api/checkouts/survey", {}, until)
    shared = {share["id"]: write_shared(root, share["file"], share["content"]) for share in survey["shares"]}
    findings = []
    if survey["notes"] and os.path.isdir(root):
        checkout = _Checkout(root, machine_of(link), min(note["written_at"] for note in survey["notes"]))
        findings = [checkout.finding_for(note) for note in survey["notes"]]
    if findings or shared:
        post(link, hook, "/api/checkouts/findings", {"notes": findings, "shared": shared}, until)


def write_shared(root: str, file: str, content: str) -> str:
    """Returns why it could not be written, or ""."""
    path = Path(root).resolve() / file
    if path.resolve() != path or path.suffix != ".md" or not file.startswith("."):
        return f"{file} leads through a link"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
    except OSError as error:
        return f"{file}: {error.strerror}"
    return ""


class _Checkout:
    def __init__(self, root: str, machine: str, oldest: float) -> None:
        repository = Repository(root)
        self._root, self._oldest, self._is_in_git = root, oldest, bool(repository.root)
        self._repository = f"{machine}:{repository.main_root}"
        self._here = f"{machine}:{root}:{repository.branch()}"
        self._fates: dict[tuple[str, str, bool], dict[str, str]] = {}

    def finding_for(self, note: dict[str, Any]) -> dict[str, Any]:
        """`seen` says where each of its files was first found, and `missing` where it has gone, or ""."""
        seen, missing = dict(note["seen"]), {}
        for path in note["paths"]:
            within = os.path.normpath(path.removeprefix(f"{self._root}/"))
            if within.startswith(("/", "~", "..")):
                continue
            if self._has(within):
                seen.setdefault(path, self._here)
                continue
            went_to = self._trace(within, 0 if path in seen else note["written_at"] - 1)
            # Without git's word it may only be that this checkout never had the file.
            if went_to is not None or seen.get(path) == self._here or f"/{within}\0" in self._tracked:
                missing[path] = went_to or ""
        return {"id": note["id"], "seen": seen, "missing": missing, **self._branch_finding(note)}

    def _branch_finding(self, note: dict[str, Any]) -> dict[str, str]:
        if not (note["branch"] and self._is_in_git):
            return {}
        # Only the repository that had the branch can tell that it was deleted.
        is_local = note["branch"] in self._branches.local
        was_local = note["repository"] == self._repository or not note["repository"]
        question = note["branch"], note["tip"], was_local
        if question not in self._fates:
            self._fates[question] = self._branches.fate_of(note["branch"], note["tip"], was_local=was_local)
        if is_local or was_local or self._fates[question]["state"] == "merged":
            return self._fates[question] | ({"repository": self._repository} if is_local else {})
        return {}

    def _has(self, path: str) -> bool:
        """A note often names a file by the end of its path."""
        places = [path]
        for ending in (f"/{path}\0", f"/{path}/"):
            at = self._tracked.find(ending)
            if at >= 0:
                places.append(self._tracked[self._tracked.rfind("\0", 0, at) + 2 : at + len(ending) - 1])
        return any(os.path.lexists(f"{self._root}/{place}") for place in places)

    def _trace(self, path: str, since: float) -> str | None:
        """Where git moved it, "" if it was deleted, or None if git knows of neither."""
        went_to = None
        for moment, old, new in self._removals:
            _, is_within, rest = f"/{old}/".partition(f"/{went_to or path}/")
            if is_within and moment >= since and not os.path.lexists(f"{self._root}/{old}"):
                below = f"/{rest.rstrip('/')}" if rest else ""
                went_to = new.removesuffix(below) if new.endswith(below) else went_to or ""
        return went_to if not went_to or self._has(went_to) else ""

    @cached_property
    def _tracked(self) -> str:
        """Each path between "\\0/" and "\\0", so that one search finds a name in any folder."""
        return "\0/" + git(self._root, "ls-files", "-z").replace("\0", "\0/") if self._is_in_git else ""

    @cached_property
    def _removals(self) -> list[tuple[float, str, str]]:
        return removals(self._root, self._oldest - LOOK_BACK_SECONDS) if self._is_in_git else []

    @cached_property
    def _branches(self) -> Branches:
        return Branches(self._root)
