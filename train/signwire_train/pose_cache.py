"""Runs the product's own tracker over videos and keeps their poses. A run that is killed resumes."""

import fcntl
import functools
import json
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from signwire_train import program
from signwire_train.pose_table import table_path
from signwire_train.refusal import Refusal

# Pinning the whole picture follows its one person from the first frame.
WHOLE_PICTURE = "0,0,1,1"
_VIDEOS_A_CALL = 20
_BAR = "tracking {desc}: {percentage:3.0f}% |{bar}| {elapsed} gone, {remaining} left"


@functools.cache
def tracker_version(signwire: Path) -> str:
    return program.run(signwire, "tracker-version").strip()


@dataclass(frozen=True)
class PoseCache:
    signwire: Path
    folder: Path
    region: str = ""
    scene: bool = False
    jobs: int = 1

    @classmethod
    def shared(cls, signwire: Path, region: str = "", jobs: int = 1) -> "PoseCache":
        """The cache that training and the figures share. Each version of the tracker has a folder of its own."""
        folder = program.cache_root() / "poses" / tracker_version(signwire) / (region or "unpinned")
        return cls(signwire, folder, region, jobs=jobs)

    def tables(self, videos: Sequence[Path]) -> list[Path]:
        """Gives the path of each video's table, and refuses if any cannot be tracked."""
        resolved = [video.resolve() for video in videos]
        if faults := self.track(resolved):
            raise Refusal("\n".join(f"{video}: {fault}" for video, fault in faults.items()))
        return [table_path(self.folder, video) for video in resolved]

    def track(self, videos: Sequence[Path]) -> dict[Path, str]:
        """Tracks the videos that have no table yet, and returns why any could not be read."""
        if not self._missing(videos):
            return {}
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            return self._track(self._missing(videos))

    def _missing(self, videos: Sequence[Path]) -> list[Path]:
        return [video for video in dict.fromkeys(videos) if not table_path(self.folder, video).exists()]

    def _track(self, videos: list[Path]) -> dict[Path, str]:
        # A file's size stands for its length, which only opening every one would tell.
        sizes = {video: video.stat().st_size if video.exists() else 0 for video in videos}
        calls = min(len(videos), max(4 * self.jobs if self.jobs > 1 else 1, -(-len(videos) // _VIDEOS_A_CALL)))
        pause = 0.5 if sys.stderr.isatty() else 30
        faults: dict[Path, str] = {}
        pool = ThreadPoolExecutor(self.jobs)
        with tqdm(
            desc=f"{len(videos)} videos", total=sum(sizes.values()), bar_format=_BAR, smoothing=0, mininterval=pause
        ) as bar:
            try:
                for found in pool.map(lambda first: self._call(videos[first::calls], sizes, bar), range(calls)):
                    faults |= found
            finally:
                pool.shutdown(cancel_futures=True)
        return faults

    def _call(self, videos: list[Path], sizes: dict[Path, int], bar: tqdm) -> dict[Path, str]:
        flags = [f"--out={self.folder}", *[f"--region={self.region}"] * bool(self.region), *["--scene"] * self.scene]
        command = program.command(self.signwire, "poses", "--progress", *flags, *videos)
        faults, ended, counted = {}, 0, 0
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            for report in map(json.loads, process.stdout or ()):
                reached = int(report["share"] * sizes[videos[ended]])
                with bar.get_lock():
                    bar.update(reached - counted)
                counted = 0 if report["ended"] else reached
                if "fault" in report:
                    faults[videos[ended]] = report["fault"]
                ended += report["ended"]
        if process.returncode:
            raise Refusal(f"the tracker stopped at {videos[min(ended, len(videos) - 1)]}; what is done is kept")
        return faults
