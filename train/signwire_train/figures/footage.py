"""Reads and writes frames through ffmpeg, and keeps built videos in a cache."""

import hashlib
import itertools
import os
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Frame: TypeAlias = NDArray[np.uint8]  # height, width, RGB
Size = tuple[int, int]  # width, height

FPS = 25
FFMPEG = ("ffmpeg", "-nostdin", "-v", "error", "-threads", "1")
# The modules that decide what a built video shows. A change to one starts a new cache.
BUILDERS = ("cast.py", "footage.py", "joined.py", "layouts.py", "motion.py")


def decode(path: Path, size: Size, top: float = 1.0) -> list[Frame]:
    """Returns a clip's frames, cropped about the middle to fill the size. top keeps that share of its height."""
    width, height = size
    filters = (
        f"crop=iw:ih*{top}:0:0,scale={width}:{height}:force_original_aspect_ratio=increase:flags=bilinear,"
        f"format=rgb24,crop={width}:{height}"
    )
    command = [*FFMPEG, "-i", f"file:{path}", "-vf", filters, "-fps_mode", "passthrough", "-f", "rawvideo", "-"]
    pixels = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return list(np.frombuffer(pixels, np.uint8).reshape(-1, height, width, 3))


def encode(path: Path, frames: Iterable[Frame], fps: int = FPS, filters: str = "null") -> None:
    stream = iter(frames)
    first = next(stream)
    height, width, _ = first.shape
    command = [
        *FFMPEG,
        *f"-f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {fps} -i -".split(),
        *f"-vf {filters} -c:v libx264 -preset ultrafast -crf 20 -pix_fmt yuv420p -threads 1 -f mp4 -y".split(),
        f"file:{path}",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin is not None
        for frame in itertools.chain([first], stream):
            ffmpeg.stdin.write(np.ascontiguousarray(frame).data)
    if ffmpeg.returncode != 0:
        raise subprocess.CalledProcessError(ffmpeg.returncode, command)


def to_and_fro(frames: Sequence[Frame], count: int) -> list[Frame]:
    """Stretches a few frames to any length without a jump, by playing them forwards and backwards."""
    return list(itertools.islice(itertools.cycle([*frames, *frames[-2:0:-1]]), count))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


class Cache:
    """A folder of files that take long to make. A file appears whole or not at all, so a stopped run resumes."""

    def __init__(self, root: Path) -> None:
        self.folder = root / digest(*((Path(__file__).parent / name).read_bytes() for name in BUILDERS))

    def file(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / name
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f"draft-{os.getpid()}-{name}")
            try:
                make(draft)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        return path
