"""Reads the tables that `signwire poses` writes."""

import bisect
import math
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from signwire_train.refusal import Refusal

Floats: TypeAlias = NDArray[np.float32]

LEFT_HAND = slice(25, 46)
RIGHT_HAND = slice(46, 67)
FACE = slice(67, 101)
# The tracker gives a hand that is hidden behind the other one less confidence than this.
SEEN = 0.25
_SAME_TIME = 0.001  # seconds


@dataclass(frozen=True)
class PoseTable:
    """A video's poses, one row each."""

    seconds: Floats
    size: Floats  # width and height
    signer: Floats  # 0 while nobody is chosen
    active: NDArray[np.bool_]
    points: Floats  # x and y in fractions of the picture, depth, confidence; zeros when missing
    released: Floats  # the second at which the tracker gave the pose out


def rows_between(path: Path, start: float = 0, end: float = math.inf) -> Floats:
    """Maps the rows of some seconds of a table, so that a long video is never read whole."""
    try:
        rows = np.load(path, mmap_mode="r")
    except (OSError, ValueError, EOFError) as error:
        raise Refusal(f"{path} is not a table of poses: {error}") from error
    if rows.shape[1:] != (6 + 4 * FACE.stop,) or rows.dtype != np.float32:
        raise Refusal(f"{path} is not a table of poses")
    first, last = (bisect.bisect_left(rows[:, 0], edge - _SAME_TIME) for edge in (start, end))
    return np.asarray(rows[first:last])


def read_table(path: Path, start: float = 0, end: float = math.inf) -> PoseTable:
    return _table(rows_between(path, start, end))


def read_poses(path: Path) -> PoseTable:
    """Reads a whole table into memory, since each mapped file stays open."""
    return _table(np.array(rows_between(path)))


def _table(rows: Floats) -> PoseTable:
    points = rows[:, 5:-1].reshape(len(rows), FACE.stop, 4)
    return PoseTable(rows[:, 0], rows[:, 1:3], rows[:, 3], rows[:, 4] > 0, points, rows[:, -1])


def table_path(out: Path, video: Path) -> Path:
    return out / f"{str(video).lstrip('/')}.npy"


def write_hands(path: Path, hands: Floats, frame_rate: int) -> None:
    """Writes a table for `signwire spell` from [frames, 2, 21, 3] hands, which are NaN when missing."""
    points = np.full((len(hands), FACE.stop, 3), np.nan, np.float32)
    points[:, LEFT_HAND.start : RIGHT_HAND.stop] = hands.reshape(len(hands), -1, 3)
    write_points(path, points, frame_rate)


def write_points(path: Path, points: Floats, frame_rate: float) -> None:
    """Writes a table of an active signer from [frames, points, 3] in square units, which are NaN when missing."""
    frames = len(points)
    seen = np.nan_to_num(np.concatenate([points, points[..., :1] * 0 + 1], axis=-1))
    seconds = np.arange(frames) / frame_rate
    np.save(path, np.column_stack([seconds, np.ones((frames, 4)), seen.reshape(frames, -1), seconds]).astype("<f4"))
