"""Turns a hand's points into the angles by which services/bulletin/hand.go poses a hand."""

import numpy as np
from scipy.spatial.transform import Rotation

WRIST, INDEX_KNUCKLE, MIDDLE_KNUCKLE, LITTLE_KNUCKLE = 0, 5, 9, 17
# Twist, pitch and lean of a hand held before the chest. Of the angles that give one turn, the nearest are used.
EASY_TURN = np.array([90.0, 20.0, 40.0])
WIDEST_SPREAD = 30


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def palm_axes(points: np.ndarray) -> np.ndarray:
    """Gives a right hand's axes as columns: to the thumb, to the fingers, and out of the palm."""
    along = unit(points[..., MIDDLE_KNUCKLE, :] - points[..., WRIST, :])
    out = unit(np.cross(points[..., INDEX_KNUCKLE, :] - points[..., LITTLE_KNUCKLE, :], along))
    return np.stack([np.cross(along, out), along, out], axis=-1)


def bones(points: np.ndarray) -> np.ndarray:
    """Gives the direction of each digit's three bones, in the hand's own axes."""
    digits = points[..., 1:, :].reshape(*points.shape[:-2], 5, 4, 3)
    return unit(np.diff(digits, axis=-2)) @ palm_axes(points)[..., None, :, :]


def bearings(directions: np.ndarray) -> np.ndarray:
    """Gives the out and bend of each bone of one hand, in degrees. A finger bends in one plane, and only inwards."""
    x, y, z = np.moveaxis(directions, -1, 0)
    out, bend = np.degrees(np.arctan2(x, y)), np.degrees(np.arctan2(z, np.hypot(x, y)))
    bend[1:] = np.maximum.accumulate((np.degrees(np.arctan2(z[1:], y[1:])) + 60) % 360 - 60, axis=1)
    # The bones of a curled finger say little about its spread.
    straight = np.maximum(y[1:], 0)
    spread = np.arctan2((x[1:] * straight).sum(axis=1), 0.2 + (y[1:] * straight).sum(axis=1))
    out[1:] = np.clip(np.degrees(spread), -WIDEST_SPREAD, WIDEST_SPREAD)[:, None]
    return np.stack([out, bend], axis=-1)


def turns(palms: Rotation) -> np.ndarray:
    """Gives twist, pitch and lean for each frame, without a jump from one frame to the next."""
    found, last = [], EASY_TURN
    for lean, pitch, twist in palms.as_euler("ZXY", degrees=True):
        ways = np.array([[twist, pitch, -lean], [twist + 180, 180 - pitch, 180 - lean]])
        steps = (ways - last + 180) % 360 - 180
        last = last + steps[np.argmin(np.abs(steps).sum(axis=1))]
        found.append(last)
    return np.array(found)
