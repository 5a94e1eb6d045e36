"""The one store. All SQL lives in this package."""

from hippo.store.database import Database
from hippo.store.devices import DeviceTable
from hippo.store.entries import EntryTable
from hippo.store.episodes import EpisodeTable
from hippo.store.erasing import Purges
from hippo.store.followed import Followed
from hippo.store.imports import Imports
from hippo.store.memories import MemoryTable
from hippo.store.notices import Notices
from hippo.store.overheard import PastSessions
from hippo.store.overviews import Overviews
from hippo.store.pauses import Pauses
from hippo.store.preferences import Preferences
from hippo.store.projects import Projects
from hippo.store.revisions import RevisionTable
from hippo.store.rows import Rows
from hippo.store.sessions import Sessions
from hippo.store.stories import Stories
from hippo.store.studies import StudyTable
from hippo.store.todos import TodoTable
from hippo.store.vectors import Vectors
from hippo.store.whole import Whole


class Store:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.devices = DeviceTable(db)
        self.entries = EntryTable(db)
        self.episodes = EpisodeTable(db)
        self.followed = Followed(db)
        self.past = PastSessions(db)
        self.imports = Imports(db)
        self.rows = Rows(db)
        self.overviews = Overviews(db)
        self.stories = Stories(db)
        self.notices = Notices(db)
        self.memories = MemoryTable(db)
        self.pauses = Pauses(db)
        self.preferences = Preferences(db)
        self.projects = Projects(db)
        self.purges = Purges(db)
        self.revisions = RevisionTable(db)
        self.sessions = Sessions(db)
        self.studies = StudyTable(db)
        self.todos = TodoTable(db)
        self.vectors = Vectors(db)
        self.whole = Whole(db)

    def read_only(self) -> "Store":
        """The same store, on which Postgres itself refuses each change."""
        return Store(self.db.read_only())
