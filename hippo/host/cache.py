"""Where models and programs live: outside HIPPO_HOME, so a new home starts at once.

A child process fetches them, because the libraries that download are too big to keep loaded.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from hippo.errors import SetupError


def cache_dir() -> Path:
    return Path(os.environ.get("HIPPO_CACHE") or user_cache_path("hippo")).expanduser().absolute()


def fetch_in_child(module: str, folder: Path, name: str) -> None:
    command = [sys.executable, "-P", "-m", module, str(folder), name]
    child = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if child.returncode:
        interrupted = f"The download of {name} was interrupted (exit status {child.returncode}). Try again."
        raise SetupError(child.stdout.strip() or interrupted)


@contextmanager
def reporting_to_parent(name: str) -> Iterator[None]:
    """In the child. The cause of a failure goes to standard output."""
    try:
        yield
    except SetupError as error:
        print(error)
        sys.exit(1)
    except Exception as error:
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        print(f"The download of {name} did not finish: {cause}. Check its name, the network and the disk.")
        sys.exit(1)
