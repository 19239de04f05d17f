"""Reads the corrections that a channel has recorded. captioner/corrections writes them."""

import json
from pathlib import Path

import numpy as np

from signwire_train.archive.files import read_text
from signwire_train.archive.labels import SENTENCE, Label, checked, tidy
from signwire_train.pose_table import read_table
from signwire_train.refusal import Refusal

_FORMAT = 1
_MARGIN = 0.3  # seconds


def read_correction(path: Path) -> Label:
    try:
        stored = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise Refusal(f"it is not JSON: {error}") from error
    if not isinstance(stored, dict) or not isinstance(stored.get("text"), str):
        raise Refusal("it is not a correction, which has a format and a text")
    if stored.get("format") != _FORMAT:
        raise Refusal(f"it has format {stored.get('format')!r:.20}, and this release reads format {_FORMAT}")
    poses = path.with_suffix(".npy").resolve()
    table = read_table(poses)
    if not len(signing := table.seconds[np.flatnonzero(table.active)]):
        raise Refusal("nobody signs in its poses")
    start, end = max(0, float(signing[0]) - _MARGIN), float(signing[-1]) + _MARGIN
    return checked(Label(SENTENCE, poses, tidy(stored["text"]), round(start, 3), round(end, 3)))
