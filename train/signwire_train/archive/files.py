"""Reads label files' text, and finds the videos that they name."""

import functools
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

import webencodings

from signwire_train.archive.labels import tidy
from signwire_train.refusal import Refusal

VIDEO_ENDINGS = frozenset(".avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .webm .wmv".split())  # noqa: SIM905
_PHOTO_ENDINGS = (".jpg", ".jpeg", ".png")
_LARGEST_FILE = 256 << 20
# Auslan-Daily's clips that are cut down to the signer.
_CROPPED = "_signer"


def check_size(size: int) -> None:
    if size > _LARGEST_FILE:
        raise Refusal(f"it holds more than {_LARGEST_FILE >> 20} MiB: split it into several files")


def read_text(path: Path) -> str:
    check_size(path.stat().st_size)
    try:
        text: str = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise Refusal(f"line {line} is not UTF-8 text: save the file as UTF-8") from error
    if "\0" in text:
        raise Refusal("it is not UTF-8 text: save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def walk(folder: Path) -> Iterator[Path]:
    """Lists the files under a folder in order, without hidden ones and the lock files of open spreadsheets."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))


def stem_of(name: str) -> str:
    """A video's name without its folder, ending or case."""
    path = PureWindowsPath(name)
    return tidy(path.stem if path.suffix.lower() in VIDEO_ENDINGS else path.name).casefold()


class Videos:
    """Those under one folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()

    @functools.cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in walk(self._folder):
            if path.suffix.lower() in VIDEO_ENDINGS:
                found[stem_of(path.name)].append(path)
        return found

    def find(self, name: str, beside: Path, *other_names: str) -> Path:
        """Takes a path, or a name with or without its ending. Of several, it takes one in the folder `beside`."""
        if not name:
            raise Refusal("it names no video")
        if name.lower().endswith(_PHOTO_ENDINGS):
            raise Refusal("it names a photo, not a video")
        for folder in (self._folder, beside):
            if os.path.isfile(path := folder / name.replace("\\", "/")):  # noqa: PTH113 (a name may be too long)
                return path.resolve()
        parents = [part.casefold() for part in PureWindowsPath(name).parts[-2:-1] if part not in ("..", "\\")]
        stems = [stem_of(each) for each in (name, *other_names)]
        if not name.lower().endswith(tuple(VIDEO_ENDINGS)):
            stems.insert(0, stems[0] + _CROPPED)
        for stem in stems:
            # A path's last folder must agree too, lest one signer's A.mp4 stand in for another's.
            found = [path for path in self._by_stem.get(stem, ()) if parents in ([], [path.parent.name.casefold()])]
            found = [path for path in found if path.parent == beside.resolve()] or found
            if len(found) > 1:
                raise Refusal(f"{name!r:.80} could be {found[0]} or {found[1]}: give its path, or narrow --videos")
            if found:
                return found[0].resolve()
        raise Refusal(f"there is no video {name!r:.80} under {self._folder}: unpack it there, or give --videos")


@functools.lru_cache(maxsize=1024)
def frame_rate(video: Path) -> float:
    entries = ["-select_streams", "v:0", "-show_entries", "stream=avg_frame_rate", "-of", "default=nw=1:nk=1"]
    done = subprocess.run(["ffprobe", "-v", "error", *entries, f"file:{video}"], capture_output=True, text=True)
    if not (found := re.match(r"([1-9]\d*)/([1-9]\d*)", done.stdout)):
        raise Refusal(f"{video} has no frame rate that ffprobe can read")
    return int(found[1]) / int(found[2])
