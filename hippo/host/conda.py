"""Fetch packages from conda-forge. Run in a child process: py-rattler is too big to keep loaded."""

import asyncio
import sys
from pathlib import Path

from hippo.errors import SetupError
from hippo.host.cache import cache_dir


def fetch(specs: list[str], prefix: Path) -> None:
    try:
        asyncio.run(_install(specs, prefix))
    except Exception as error:
        raise SetupError(
            f"The download of {', '.join(specs)} from conda-forge did not finish: {error}. "
            "Check the network and the free disk space, then try again."
        ) from error


async def _install(specs: list[str], prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = cache_dir() / "downloads"
    gateway = Gateway(cache_dir=downloads / "index")
    records = await solve(["conda-forge"], specs, gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    try:
        fetch(sys.argv[2:], Path(sys.argv[1]))
    except SetupError as failure:
        print(failure)
        sys.exit(1)
