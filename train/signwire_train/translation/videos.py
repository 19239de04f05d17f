"""Signed sentences with their English, as the product's own tracker and sign encoder see them."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from signwire_train.clip_list import read_rows
from signwire_train.extract import Extractor
from signwire_train.pose_table import table_path


@dataclass(frozen=True)
class Video:
    english: str
    signer: str
    features: list[list[float]]


def read_videos(data: Path, split: str, extractor: Extractor, hold_out: str = "") -> list[Video]:
    """Of the `train` clips it takes every second one, which the other models have tracked already,
    and all of those by a signer who is held out."""
    clips = [row for row in read_rows(data) if (row["kind"], row["split"]) == ("sentence", split)]
    clips = [row for at, row in enumerate(clips) if split != "train" or at % 2 or row["signer"] == hold_out]
    if not clips:
        return []
    paths = [data.resolve() / row["path"] for row in clips]
    extractor.poses(paths)
    tables = (str(table_path(extractor.cache / "poses", path)) for path in paths)
    command = [str(extractor.signwire), "--log-level=warn", "spot", "--features", *tables]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    pairs = ((row, json.loads(line).get("features")) for row, line in zip(clips, lines, strict=True))
    return [Video(row["english"], row["signer"], features) for row, features in pairs if features]


def mismatched(videos: list[Video]) -> list[Video]:
    """Gives each sentence the video of one far from it. A model that reads the video must do worse on these."""
    half = len(videos) // 2
    return [
        Video(v.english, v.signer, other.features)
        for v, other in zip(videos, videos[half:] + videos[:half], strict=True)
    ]
