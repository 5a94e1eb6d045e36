import tempfile
from pathlib import Path


def take_away(folder):
    """In one step. Deleting it file by file fails if a background process writes there meanwhile."""
    folder.rename(Path(tempfile.mkdtemp(prefix="gone-", dir=folder.parent)) / folder.name)
