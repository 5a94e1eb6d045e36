"""Studies, and what each changed."""

from hippo.store.database import Database


class Studies:
    def __init__(self, db: Database) -> None:
        self._db = db
