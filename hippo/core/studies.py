"""Store and undo studies."""

from hippo.core.writer import Owner


class Studies(Owner):
    pass
