"""The list of clips in the data folder."""

from dataclasses import dataclass
from pathlib import Path

from ..clip_list import read_rows


@dataclass(frozen=True)
class Clip:
    path: Path
    kind: str
    label: str
    signer: str
    split: str


def read_clips(data: Path) -> list[Clip]:
    """Returns the videos that clips.tsv lists, without the photos."""
    return [
        Clip(data / row["path"], row["kind"], row["label"], row["signer"], row["split"])
        for row in read_rows(data)
        if row["path"].endswith(".mp4")
    ]


def select(clips: list[Clip], **wanted: str) -> list[Clip]:
    """Returns the clips whose fields have the wanted values. There must be some."""
    found = [clip for clip in clips if all(getattr(clip, field) == value for field, value in wanted.items())]
    if not found:
        raise LookupError("clips.tsv lists no video with " + ", ".join(f"{k} {v}" for k, v in wanted.items()))
    return found
