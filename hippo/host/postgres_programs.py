"""Find Postgres's programs: the machine's own, else conda-forge's, fetched once."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from hippo.files import locked
from hippo.host.cache import cache_dir, fetch_in_child

OLDEST = 14
FETCHED = 18
USUAL_PLACES = (
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
)


def postgres_programs(major: int | None) -> Path:
    """The folder of programs for a data folder of this major version, or for a new one."""
    for folder in _candidates():
        version = _major_version(folder)
        if version and (version == major if major else version >= OLDEST):
            return folder
    return _fetch(major or FETCHED)


def _candidates() -> Iterator[Path]:
    on_path = shutil.which("postgres")
    if on_path:
        yield Path(on_path).resolve().parent
    for pattern in USUAL_PLACES:
        yield from map(Path, sorted(glob(pattern), reverse=True))
    for marker in sorted(cache_dir().glob("postgres-*/complete"), reverse=True):
        yield marker.parent / "bin"


def _major_version(folder: Path) -> int | None:
    if not (folder / "initdb").exists():
        return None
    try:
        answer = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True).stdout
    except OSError:
        return None
    number = re.search(r"\d+", answer)
    return int(number[0]) if number else None


def _fetch(major: int) -> Path:
    # conda programs have their prefix built in, so they are installed in place and marked when whole.
    prefix = cache_dir() / f"postgres-{major}"
    with locked(cache_dir() / "postgres.lock"):
        if not (prefix / "complete").exists():
            print(f"Fetching Postgres {major} from conda-forge (about 40 MB, once)", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            fetch_in_child("hippo.host.conda", prefix, f"postgresql {major}.*")
            (prefix / "complete").touch()
    return prefix / "bin"
