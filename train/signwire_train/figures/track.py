"""Where the signer was in each frame of a table of poses, and how many hands were found."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..pose_table import LEFT_HAND, RIGHT_HAND, SEEN, read_poses

SHOULDERS = [11, 12]


@dataclass(frozen=True)
class Track:
    """What the tracker gave for each frame."""

    time: np.ndarray
    released: np.ndarray  # the time of the newest frame when the tracker let go of this pose
    signer: np.ndarray  # x and y in fractions of the picture, or NaN
    hands: np.ndarray  # how many were found
    kept_hands: np.ndarray  # how many were found, or carried on while hidden


def read_track(table: Path) -> Track:
    poses = read_poses(table)
    shoulders = poses.points[:, SHOULDERS, :2].mean(axis=1)
    confidence = np.stack([poses.points[:, hand, 3].mean(axis=1) for hand in (LEFT_HAND, RIGHT_HAND)], axis=1)
    signer = np.where(poses.signer[:, None] > 0, shoulders, np.nan)
    return Track(poses.seconds, poses.released, signer, (confidence > SEEN).sum(axis=1), (confidence > 0).sum(axis=1))
