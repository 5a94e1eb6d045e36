"""Install a package from conda-forge: `python -m hippo.host.conda FOLDER SPEC`."""

import asyncio
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve

from hippo.host.cache import cache_dir, reporting_to_parent


async def fetch(prefix: Path, spec: str) -> None:
    downloads = cache_dir() / "downloads"
    gateway = Gateway(cache_dir=downloads / "index")
    records = await solve(["conda-forge"], [spec], gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    with reporting_to_parent(sys.argv[2]):
        asyncio.run(fetch(Path(sys.argv[1]), sys.argv[2]))
