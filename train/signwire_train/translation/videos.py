"""Signed sentences with their English, as the product's own tracker and sign encoder see them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from signwire_train import program
from signwire_train.clip_list import read_rows
from signwire_train.extract import Extractor
from signwire_train.pose_table import Floats


@dataclass(frozen=True)
class Video:
    english: str
    signer: str
    features: Floats
    # The prompt's other parts.
    parts: str = ""


def read_videos(data: Path, extractor: Extractor, signs: Path, hold_out: str) -> list[Video]:
    """Reads the ASL sentences, the only ones with a `train` split. Of those it takes every second one, which the
    other models have tracked already, and all of those by a signer who is held out."""
    wanted = ("sentence", "asl", "train")
    clips = [row for row in read_rows(data) if (row["kind"], row["language"], row["split"]) == wanted]
    clips = [row for at, row in enumerate(clips) if at % 2 or row["signer"] == hold_out]
    if not clips:
        return []
    tables = extractor.tables([data / row["path"] for row in clips])
    spotted = program.answers(extractor.signwire, "spot", "--features", f"--pack={signs}", *tables)
    pairs = ((row, each.get("features")) for row, each in zip(clips, spotted, strict=True))
    return [Video(row["english"], row["signer"], np.array(features, np.float32)) for row, features in pairs if features]


def mismatched(videos: list[Video]) -> list[Video]:
    """Gives each sentence the video of one far from it. A model that reads the video must do worse on these."""
    half = len(videos) // 2
    return [replace(v, features=other.features) for v, other in zip(videos, videos[half:] + videos[:half], strict=True)]
