"""Runs the shipped signwire on a video, and keeps its poses until the program changes."""

import functools
import hashlib
import subprocess
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from .. import program
from ..archive.reading import as_span
from ..pose_table import LEFT_HAND, RIGHT_HAND, SEEN, read_poses, table_path
from .footage import Cache
from .metrics import Span

SHOULDERS = [11, 12]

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
    tracker: Path  # the signwire that makes the poses
    pack: Path
    cache: Cache
    jobs: int = 1
    kept_poses: Path | None = None  # a folder to use in place of the cache's

    @functools.cached_property
    def poses(self) -> Path:
        """The folder of this tracker's poses. Tracking is nearly all of the cost, so every pack reads the same ones."""
        if self.kept_poses:
            return self.kept_poses
        return self.cache.folder / f"poses-{hashlib.sha256(self.tracker.read_bytes()).hexdigest()[:12]}"

    def each(self, work: Callable[[In], Out], items: Iterable[In]) -> Iterator[Out]:
        """Maps work over the items, jobs at a time, in order."""
        pool = ThreadPoolExecutor(self.jobs)
        try:
            yield from pool.map(work, items)
        finally:
            pool.shutdown(cancel_futures=True)

    def track(self, video: Path) -> Track:
        self._table(video)
        return read_track(self.poses, video)

    def spellings(self, video: Path) -> list[Span]:
        [reading] = program.answers(self.signwire, "spell", "--pack", self.pack, self._table(video))
        return list(map(as_span, reading["spellings"]))

    def cues(self, video: Path) -> int:
        objects = program.answers(self.signwire, "caption", video.resolve(), "--format", "jsonl")
        return sum(each["type"] == "cue" for each in objects)

    def _table(self, video: Path) -> Path:
        table = table_path(self.poses, video.resolve())
        if not table.exists():
            subprocess.run(poses_command(self.tracker, video, self.poses), check=True)
        return table
