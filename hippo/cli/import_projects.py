"""Which project an imported record belongs to, by the folder that it names on this machine."""

import os
import shlex
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from hippo.client import Client, current_project
from hippo.hook_shims.common.project import project_of


class ProjectFinder:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._of_folder: dict[str, str] = {}
        self.remarks: list[str] = []

    def of_folder(self, folder: str) -> str:
        if folder not in self._of_folder:
            project = project_of(folder)
            is_gone = project == folder and not os.path.isdir(folder)
            self._of_folder[folder] = self._of_gone_folder(folder) if is_gone else project
        return self._of_folder[folder]

    def named(self, name: str) -> str:
        """The one known project whose name ends so, else the name itself."""
        fitting = [known for known in self._known if known.lower().endswith(f"/{name.lower()}")]
        return fitting[0] if len(fitting) == 1 else name

    @cached_property
    def _known(self) -> set[str]:
        projects = self._client.get("/api/projects")["items"]
        return {current_project(), *(project["name"] for project in projects if not project["merged_into"])}

    def _of_gone_folder(self, folder: str) -> str:
        """Apps that make a worktree for each task keep a project's side by side, and remove the finished."""
        with suppress(OSError, ValueError):
            others = [other for other in Path(folder).parent.glob("[!.]*") if other.is_dir()]
            is_among_worktrees = os.path.isabs(folder) and all((path / ".git").is_file() for path in others)
            projects = {project_of(str(other)) for other in others} if is_among_worktrees else set()
            if len(projects) == 1:
                self.remarks.append(f"{folder} is gone. It was taken for a worktree of {min(projects)}.")
                return projects.pop()
        self.remarks.append(
            f"{folder} is not on this machine, so it is a project of its own. "
            f"If it belongs to another, run there: hippo project merge {shlex.quote(folder)}"
        )
        return folder
