"""Unpacks one package from conda-forge, checking its SHA-256: fetch_conda.py SPEC PLATFORM OUT_DIR."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Client, Gateway
from rattler.package_streaming import download_and_extract


async def fetch(spec: str, platform: str, out: Path) -> None:
    (records,) = await Gateway(cache_dir=out / "index").query(["conda-forge"], [platform], [spec], recursive=False)
    if not records:
        sys.exit(f"conda-forge has no {spec} for {platform}")
    record = max(records, key=lambda candidate: candidate.build_number)
    sha256, _ = await download_and_extract(Client(), record.url, out, record.sha256)
    if sha256 != record.sha256:
        sys.exit(f"{record.file_name} does not match its checksum")


if __name__ == "__main__":
    asyncio.run(fetch(sys.argv[1], sys.argv[2], Path(sys.argv[3])))
    # Rattler's threads may still hold Python objects, and can crash an interpreter that is shutting down.
    os._exit(0)
