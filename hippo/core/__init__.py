"""The owner of every change to a memory, entry, todo, episode or project."""

from hippo.core.checkouts import Checkouts
from hippo.core.entries import Entries
from hippo.core.episodes import Episodes
from hippo.core.followed import FollowedFiles
from hippo.core.memories import Memories
from hippo.core.overheard import Overheard
from hippo.core.revisions import Revisions
from hippo.core.studies import Studies
from hippo.core.todos import Todos
from hippo.core.writer import Writer


class Core:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.store, self.recall, self.projects = writer.store, writer.recall, writer.projects
        self.memories = Memories(writer)
        self.entries = Entries(writer)
        self.todos = Todos(writer)
        self.episodes = Episodes(writer)
        self.revisions = Revisions(writer)
        self.studies = Studies(writer)
        self.overheard = Overheard(writer)
        self.followed = FollowedFiles(writer)
        self.checkouts = Checkouts(writer)

    def for_hook(self, deadline: float, *, dry_run: bool) -> "Core":
        """In a dry run Postgres itself refuses each change, so none slips by through `store`."""
        store = self.store.read_only() if dry_run else self.store
        return Core(Writer(store, self.recall, self.projects.over(store), deadline))
