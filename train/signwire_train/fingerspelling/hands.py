"""Pairs of hands over time, and the geometry that training does on them.

An array of hands has the shape [frames, 2, 21, 3]: left then right, with x, y and depth in
one unit. A missing hand is NaN.
"""

import numpy as np
from numpy.typing import NDArray

from signwire_train.pose_table import LEFT_HAND, RIGHT_HAND, SEEN, Floats, PoseTable

LEFT, RIGHT = 0, 1
WRIST, INDEX_KNUCKLE, MIDDLE_KNUCKLE, PINKY_KNUCKLE = 0, 5, 9, 17
TIPS = [4, 8, 12, 16, 20]
FRAME_RATE = 25


def from_table(table: PoseTable) -> Floats:
    points = np.stack([table.points[:, LEFT_HAND], table.points[:, RIGHT_HAND]], axis=1)
    hands = points[..., :3] * table.size[:, None, None, [0, 1, 0]]
    hands[points[..., 3].max(axis=2) <= SEEN] = np.nan
    return hands


def present(hands: Floats) -> NDArray[np.bool_]:
    return ~np.isnan(hands[..., 0, 0])


def length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt((vectors * vectors).sum(axis=-1)))


def palm(hands: Floats) -> Floats:
    """The length from wrist to middle knuckle. Its width stands in when it is foreshortened."""
    along = length(hands[..., MIDDLE_KNUCKLE, :] - hands[..., WRIST, :])
    across = length(hands[..., INDEX_KNUCKLE, :] - hands[..., PINKY_KNUCKLE, :])
    return np.asarray(np.maximum(along, 1.4 * across))


def in_palms(hands: Floats) -> Floats:
    """Centres a clip, and scales it so that its usual palm is 1 long."""
    centre = np.nanmedian(hands[:, :, MIDDLE_KNUCKLE].reshape(-1, 3), axis=0) * [1, 1, 0]
    return np.asarray((hands - centre) / np.nanmedian(palm(hands)), np.float32)


def mirrored(hands: Floats) -> Floats:
    return hands[..., ::-1, :, :] * np.array([-1, 1, 1], np.float32)


def gaps(hands: Floats) -> Floats:
    """Distances in the picture from each point of the left hand to each of the right."""
    return length(hands[..., LEFT, :, None, :2] - hands[..., RIGHT, None, :, :2])


def touching(hands: Floats) -> NDArray[np.bool_]:
    """Takes hands in palms."""
    return np.asarray(gaps(hands).min(axis=(1, 2)) < 0.5)


def straightness(hands: Floats) -> Floats:
    """How far each fingertip is from the wrist, in palms."""
    return length(hands[..., TIPS, :] - hands[..., :1, :]) / palm(hands)[..., None]


def resampled(hands: Floats, frames: int) -> Floats:
    """Stretches a clip. A frame next to a missing hand is copied from the nearest one."""
    at = np.linspace(0, len(hands) - 1, frames, dtype=np.float32)
    before = at.astype(int)
    share = (at - before).astype(np.float32)[:, None, None, None]
    blend = hands[before] * (1 - share) + hands[np.minimum(before + 1, len(hands) - 1)] * share
    return np.where(np.isnan(blend), hands[at.round().astype(int)], blend)
