"""The list of clips in the data folder."""

from pathlib import Path

from ..clip_list import Clip, all_clips


def read_clips(data: Path) -> list[Clip]:
    """Returns the videos that clips.tsv lists, without the photos."""
    return [clip for clip in all_clips(data) if clip.path.suffix == ".mp4"]


def select(clips: list[Clip], **wanted: str) -> list[Clip]:
    """Returns the clips whose fields have the wanted values. There must be some."""
    found = [clip for clip in clips if all(getattr(clip, field) == value for field, value in wanted.items())]
    if not found:
        raise LookupError("clips.tsv lists no video with " + ", ".join(f"{k} {v}" for k, v in wanted.items()))
    return found
