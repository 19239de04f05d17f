"""Runs the shipped signwire on videos."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .. import program
from ..archive.reader import as_span
from ..pose_cache import PoseCache
from .footage import Cache
from .metrics import Span

In = TypeVar("In")
Out = TypeVar("Out")


@dataclass
class Product:
    signwire: Path
    poses: PoseCache
    pack: Path
    cache: Cache

    def each(self, work: Callable[[In], Out], items: Iterable[In]) -> Iterator[Out]:
        """Maps work over the items, jobs at a time, in order."""
        pool = ThreadPoolExecutor(self.poses.jobs)
        try:
            yield from pool.map(work, items)
        finally:
            pool.shutdown(cancel_futures=True)

    def spellings(self, videos: Sequence[Path]) -> list[list[Span]]:
        readings = program.answers(self.signwire, "spell", "--pack", self.pack, *self.poses.tables(videos))
        return [list(map(as_span, reading["spellings"])) for reading in readings]

    def cues(self, video: Path) -> int:
        objects = program.answers(self.signwire, "caption", video.resolve(), "--format", "jsonl")
        return sum(each["type"] == "cue" for each in objects)
