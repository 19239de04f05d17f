"""Tracks the data folder's training video and photos, and filtered copies of them."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from signwire_train.pose_cache import WHOLE_PICTURE, PoseCache
from signwire_train.pose_table import PoseTable, read_poses

# Each photo is held for a few frames, so that the tracker settles. The next one comes after
# a gap long enough for the tracker to start afresh.
PHOTO_SECONDS = 4
_PHOTO_FRAMES = 3
_PHOTO_TIMES = f"settb=1/25,setpts='25*{PHOTO_SECONDS}*floor(N/{_PHOTO_FRAMES})+mod(N,{_PHOTO_FRAMES})'"


@dataclass(frozen=True)
class Extractor:
    signwire: Path
    cache: Path

    def tables(self, videos: Sequence[Path]) -> list[Path]:
        return PoseCache.shared(self.signwire, WHOLE_PICTURE).tables(videos)

    def poses(self, videos: Sequence[Path]) -> list[PoseTable]:
        return list(map(read_poses, self.tables(videos)))

    def altered(self, name: str, video: Path, filters: str) -> Path:
        """Makes a filtered copy of a video, on which the tracker errs in other ways."""
        return self._encode(name, ["-i", str(video)], filters)

    def reel(self, name: str, photos: Sequence[Path], filters: str) -> Path:
        """Joins photos into one video, which spares starting ffmpeg for each."""
        with tempfile.TemporaryDirectory() as folder:
            frames = (photo for photo in photos for _ in range(_PHOTO_FRAMES))
            for number, photo in enumerate(frames):
                Path(folder, f"{number}.jpg").symlink_to(photo)
            # A photo of another size must not restart the filters, which count the frames.
            source = ["-reinit_filter", "0", "-i", f"{folder}/%d.jpg"]
            return self._encode(name, source, f"{filters},setsar=1,{_PHOTO_TIMES}")

    def _encode(self, name: str, source: list[str], filters: str) -> Path:
        video = self.cache.resolve() / "video" / f"{name}.mkv"
        if not video.exists():
            video.parent.mkdir(parents=True, exist_ok=True)
            part = video.with_suffix(".part.mkv")
            command = ["ffmpeg", "-v", "error", "-y", *source, "-an", "-vf", filters]
            command += ["-fps_mode", "passthrough", "-pix_fmt", "yuv420p", "-preset", "ultrafast"]
            subprocess.run([*command, "-crf", "18", str(part)], check=True)
            part.rename(video)
        return video
