"""Pins and installs packages from conda-forge.

conda.py lock SPEC                      prints a pin for each package that SPEC needs on x86-64 Linux
conda.py install PLATFORM DIR PIN...    installs exactly those packages; rattler checks each one's SHA-256
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

import rattler

_CHANNELS = ["conda-forge"]
# The oldest system that signwire supports.
_SYSTEM = {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}


async def lock(cache: Path, spec: str) -> None:
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in _SYSTEM.items()
    ]
    gateway = rattler.Gateway(cache_dir=cache)
    records = await rattler.solve(_CHANNELS, [spec], gateway, ["linux-64", "noarch"], virtual_packages=system)
    for record in sorted(records, key=lambda record: record.file_name):
        print(f"{record.name.normalized} =={record.version}[sha256={record.sha256.hex()}]", flush=True)


async def install(cache: Path, platform: str, prefix: str, *pins: str) -> None:
    listings = await rattler.Gateway(cache_dir=cache).query(_CHANNELS, [platform, "noarch"], pins, recursive=False)
    records = []
    for pin in pins:
        builds = [record for listing in listings for record in listing if rattler.MatchSpec(pin).matches(record)]
        if not builds:
            raise LookupError(f"conda-forge has no {pin} for {platform}")
        records.append(max(builds, key=lambda record: record.build_number))
    await rattler.install(records, prefix, cache_dir=cache, execute_link_scripts=False, show_progress=False)


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(lock(Path(folder), *arguments) if command == "lock" else install(Path(folder), *arguments))
    # Rattler's threads may still hold Python objects, and can crash an interpreter that is shutting down.
    os._exit(0)
