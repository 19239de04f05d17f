"""Finds the takes of a sign that agree, aligns them in time and averages them."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from .angles import bearings, bones, palm_axes, turns, unit
from .takes import Take

# One label can name different signs, so only the closest takes are averaged. They come from different sources.
SIGNERS = 3
# What it costs a take to advance 0, 1, 2 or 3 frames for one frame of another.
STEP_TOLLS = (0.4, 0, 0.1, 0.3)
LARGEST_GAIN = 2


def right_handed(take: Take) -> np.ndarray:
    """Mirrors the left hand, as the figure does."""
    return take.hands * np.array([[1, 1, 1], [-1, 1, 1]])[: take.hands.shape[1], None]


def features(take: Take) -> np.ndarray:
    points = right_handed(take)
    centres = points.mean(axis=2)[..., :2]
    # Velocity keeps a tap or a wave in step, which would otherwise average out.
    parts = (0.6 * centres, 6 * np.gradient(centres, axis=0), 0.7 * palm_axes(points), 0.35 * bones(points))
    return np.hstack([part.reshape(len(points), -1) for part in parts]) / np.sqrt(points.shape[1])


def warp(reference: Take, other: Take) -> tuple[float, np.ndarray]:
    """Gives the mean distance under dynamic time warping, and the other's frame for each frame of the reference.

    The other may begin and end a little inside its stroke.
    """
    distance = cdist(features(reference), features(other))
    count = distance.shape[1]
    inner = np.where(np.arange(count) > count // 4, np.inf, 0)
    cost, steps = inner + distance[0], []
    for row in distance[1:]:
        ways = np.array([np.r_[np.full(step, np.inf), cost][:count] + toll for step, toll in enumerate(STEP_TOLLS)])
        cost = row + ways.min(axis=0)
        steps.append(ways.argmin(axis=0))
    path = [int(np.argmin(cost + inner[::-1]))]
    for step in reversed(steps):
        path.append(path[-1] - int(step[path[-1]]))
    return float(np.min(cost + inner[::-1])) / len(distance), np.array(path[::-1])


def agreeing(takes: Sequence[Take]) -> tuple[float, list[Take]]:
    """Gives the closest takes from different sources, the most central one first, and how far apart they are."""
    apart = {
        (i, j): warp(a, b)[0] if a.source != b.source and a.hands.shape[1] == b.hands.shape[1] else np.inf
        for (i, a), (j, b) in itertools.permutations(enumerate(takes), 2)
    }
    spread, group = min(
        (
            (np.mean([apart[pair] for pair in itertools.permutations(group, 2)]), group)
            for group in itertools.combinations(range(len(takes)), SIGNERS)
        ),
        default=(np.inf, ()),
    )
    if np.isinf(spread):
        raise LookupError(f"no {SIGNERS} sources make it with the same number of hands")
    central = sorted(group, key=lambda i: sum(apart[i, j] for j in group if j != i))
    return float(spread), [takes[i] for i in central]


def average(takes: Sequence[Take], frames: int) -> np.ndarray:
    """Gives each hand in each frame: the x and y of its centre, its three turns, and the bearings of 15 bones."""
    aligned = np.stack([right_handed(take)[warp(takes[0], take)[1]] for take in takes])
    clock = np.linspace(0, aligned.shape[1] - 1, frames)
    aligned = make_interp_spline(np.arange(aligned.shape[1]), aligned, k=1, axis=1)(clock)

    def mean(values: np.ndarray) -> np.ndarray:
        return gaussian_filter1d(values.mean(axis=0), 1, axis=0, mode="nearest")

    hands = []
    for points in np.moveaxis(aligned, 2, 0):
        # The rotation nearest to the mean of the matrices.
        u, _, v = np.linalg.svd(mean(palm_axes(points)))
        u[..., 2] *= np.linalg.det(u @ v)[:, None]
        shapes = [bearings(directions).ravel() for directions in unit(mean(bones(points)))]
        centres = points.mean(axis=2)[..., :2]
        path = mean(centres)
        # Movements that differ in direction partly cancel, so the mean is brought back to their usual size.
        gain = min(np.linalg.norm(centres.std(axis=1), axis=1).mean() / np.linalg.norm(path.std(axis=0)), LARGEST_GAIN)
        path = path.mean(axis=0) + gain * (path - path.mean(axis=0))
        hands.append(np.hstack([path, turns(Rotation.from_matrix(u @ v)), shapes]))
    return np.stack(hands, axis=1)
