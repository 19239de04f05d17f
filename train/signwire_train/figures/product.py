"""Runs the shipped signwire on a video, and keeps its answer until the program changes."""

import functools
import hashlib
import json
import subprocess
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..pose_table import LEFT_HAND, RIGHT_HAND, read_poses, table_path
from .footage import Cache, digest
from .metrics import Span

SHOULDERS = [11, 12]
# The tracker carries a hidden hand on at a confidence below this.
SEEN = 0.25

In = TypeVar("In")
Out = TypeVar("Out")


@dataclass(frozen=True)
class Track:
    """What the tracker gave for each frame."""

    time: np.ndarray
    released: np.ndarray  # the time of the newest frame when the tracker let go of this pose
    signer: np.ndarray  # x and y in fractions of the picture, or NaN
    hands: np.ndarray  # how many were found
    kept_hands: np.ndarray  # how many were found, or carried on while hidden


def poses_command(signwire: Path, video: Path, folder: Path) -> list[str | Path]:
    return [signwire, "--log-level", "warn", "poses", video.resolve(), "--out", folder]


def read_track(folder: Path, video: Path) -> Track:
    poses = read_poses(folder, video.resolve())
    shoulders = poses.points[:, SHOULDERS, :2].mean(axis=1)
    confidence = np.stack([poses.points[:, hand, 3].mean(axis=1) for hand in (LEFT_HAND, RIGHT_HAND)], axis=1)
    signer = np.where(poses.signer[:, None] > 0, shoulders, np.nan)
    return Track(poses.seconds, poses.released, signer, (confidence > SEEN).sum(axis=1), (confidence > 0).sum(axis=1))


@dataclass
class Product:
    signwire: Path
    cache: Cache
    jobs: int = 1

    @functools.cached_property
    def version(self) -> str:
        """Changes with the program, which holds the recogniser's weights too."""
        return hashlib.sha256(self.signwire.read_bytes()).hexdigest()

    def each(self, work: Callable[[In], Out], items: Iterable[In]) -> Iterator[Out]:
        """Maps work over the items, jobs at a time, in order."""
        with ThreadPoolExecutor(self.jobs) as pool:
            yield from pool.map(work, items)

    def track(self, video: Path) -> Track:
        folder = self.cache.folder / f"poses-{digest(self.version, video.stat().st_mtime_ns)}"
        if not table_path(folder, video.resolve()).exists():
            subprocess.run(poses_command(self.signwire, video, folder), check=True)
        return read_track(folder, video)

    def caption(self, video: Path) -> list[dict[str, Any]]:
        def make(path: Path) -> None:
            command = [str(self.signwire), "--log-level", "warn", "caption", str(video.resolve()), "--format", "jsonl"]
            with path.open("wb") as output:
                subprocess.run(command, check=True, stdout=output)

        name = f"{video.stem}.{digest(self.version, video.resolve(), video.stat().st_mtime_ns)}.jsonl"
        return [json.loads(line) for line in self.cache.file(name, make).read_bytes().splitlines()]

    def spellings(self, video: Path) -> list[Span]:
        lines = [line for line in self.caption(video) if line["type"] == "spelling"]
        return [Span(line["start"], line["end"], line["letters"], line["confidence"]) for line in lines]
