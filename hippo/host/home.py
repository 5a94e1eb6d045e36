"""The files in HIPPO_HOME that the daemon, the CLI and the shim must agree on."""

import os
import sys
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from hippo.files import locked, private_folder, write_atomically
from hippo.hook_shims import USUAL_AGENT, folder_of
from hippo.settings_file import stored_token, told_to_shim
from hippo.text import new_token

if TYPE_CHECKING:
    from hippo.settings import Settings

PROGRAM = [sys.executable, "-P", "-m", "hippo"]
USUAL_PYTHONS = ("/opt/homebrew/bin/python3", "/usr/local/bin/python3")


def ensure_token(settings: "Settings") -> str:
    """The daemon's own token. HIPPO_TOKEN is a client's setting, and plays no part here."""
    token = stored_token(settings.home) or new_token()
    write_atomically(settings.home / "token", f"{token}\n")
    return token


def tell_shim(home: Path, **values: str | None) -> None:
    """Update shim.conf, whose `name=value` lines the shim can read without importing a parser."""
    with locked(private_folder(home) / "shim.lock"):
        told = {**told_to_shim(home), **values}
        write_atomically(home / "shim.conf", "".join(f"{k}={v}\n" for k, v in told.items() if v))


def point_shim_at(settings: "Settings", url: str) -> None:
    trusted = settings.ca_certificate or settings.tls_certificate
    tell_shim(
        settings.home,
        url=url,
        deadline=str(settings.deadline),
        ca_certificate=str(trusted.expanduser().absolute()) if trusted else None,
    )


def keep_shim_out_of(home: Path, projects: list[str]) -> None:
    """The daemon ignores these projects. The shim must know too, or it would spool their notes."""
    tell_shim(home, off="\t".join(sorted(name for name in projects if name.isprintable())))


def copy_shim(home: Path) -> None:
    """The hooks run a copy, so they keep working while Hippo is being upgraded or after it is removed."""
    copy, shipped = home / "shim", _shim_code(shipped_shims())
    for name, code in shipped.items():
        write_atomically(copy / name, code)
    for name in _shim_code(copy).keys() - shipped.keys():
        (copy / name).unlink()
    # Links that a package manager keeps pointing at its current Python, for find_python.sh.
    links = (sys.executable, getattr(sys, "_base_executable", ""), *USUAL_PYTHONS)
    write_atomically(copy / "pythons", "".join(f"{link}\n" for link in dict.fromkeys(links) if link))
    python_link(home).unlink(missing_ok=True)
    python_link(home).symlink_to(os.path.realpath(sys.executable))


def python_link(home: Path) -> Path:
    """A name for the shim's Python that outlasts an upgrade of either."""
    return home / "shim" / "python"


def shipped_shims() -> Path:
    return Path(str(files("hippo.hook_shims")))


def shim_is_current(home: Path) -> bool:
    return _shim_code(shipped_shims()) == _shim_code(home / "shim")


def _shim_code(folder: Path) -> dict[str, str]:
    sources = (*folder.rglob("*.py"), *folder.rglob("*.sh"))
    return {str(source.relative_to(folder)): source.read_text() for source in sources}


def shim_command(home: Path, *, installed: bool = True, agent: str = USUAL_AGENT) -> list[str]:
    shims = home / "shim" if installed else shipped_shims()
    script = shims / folder_of(agent) / "hippo_hook.py"
    # The interpreter itself, not the virtual environment's link to it, which an upgrade may remove.
    return [os.path.realpath(sys.executable), "-I", "-S", str(script), str(home)]
