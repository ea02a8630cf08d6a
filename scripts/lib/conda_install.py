"""Installs packages of conda-forge into a folder: conda_install.py DIR SPEC..."""

import asyncio
import sys
import tempfile
from pathlib import Path

import rattler


async def install(prefix: Path, specs: list[str], cache: Path) -> None:
    gateway = rattler.Gateway(cache_dir=cache)
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, gateway=gateway, virtual_packages=system)
    await rattler.install(records, prefix, cache_dir=cache, show_progress=False)


if __name__ == "__main__":
    # The channel's index is several times the size of what is installed, so it is not kept.
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(install(Path(sys.argv[1]), sys.argv[2:], Path(folder)))
