"""Finds the parts of a clip from its pixels alone, so that no model under test has a say in its own test."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .footage import Frame

Thumbnails: TypeAlias = NDArray[np.float32]

# Grey levels by which a pixel must change to count, which is above the clips' noise.
NOISE = 8
LONGEST_APPROACH = 8


def thumbnails(frames: Sequence[Frame]) -> Thumbnails:
    step = max(1, frames[0].shape[0] // 120)
    return np.stack([frame[::step, ::step].mean(axis=2, dtype=np.float32) for frame in frames])


def difference(a: Thumbnails, b: Thumbnails) -> NDArray[np.float32]:
    changed: NDArray[np.float32] = np.maximum(np.abs(a - b) - NOISE, 0).mean(axis=(-2, -1))
    return changed


def before_fade(frames: list[Frame]) -> list[Frame]:
    """Cuts off the fade to black that ends some clips."""
    brightness = thumbnails(frames).mean(axis=(1, 2))
    return frames[: np.flatnonzero(brightness >= 0.85 * np.median(brightness))[-1] + 1]


def away_from_rest(frames: Sequence[Frame], share: float) -> range:
    """Returns the frames from the first to the last that differ from the opening frame by a share of the most."""
    small = thumbnails(frames)
    distance = difference(small, small[0])
    away = np.flatnonzero(distance >= share * distance.max())
    return range(away[0], away[-1] + 1)


def starts_at_rest(frames: Sequence[Frame]) -> bool:
    """Tells a clip whose hands rise and fall again from one that is cut out of running spelling."""
    small = thumbnails(frames)
    distance = difference(small, small[0])
    return bool(distance[-1] < 0.6 * distance.max())


def stroke(frames: Sequence[Frame]) -> range:
    """Returns the frames of a moving letter: all in which the hands are up."""
    return away_from_rest(frames, 0.75) if starts_at_rest(frames) else range(len(frames))


def approach_and_hold(frames: Sequence[Frame]) -> tuple[range, range]:
    """Returns the frames in which a still letter is formed, and those in which it is then held."""
    small = thumbnails(frames)
    speed = np.convolve(np.append(difference(small[1:], small[:-1]), 0), np.ones(5), "same")
    from_start = difference(small, small[0])
    speed[from_start < (0.6 if starts_at_rest(frames) else 0.8) * from_start.max()] = np.inf
    stillest = int(speed.argmin())

    unlike = difference(small, small[stillest])
    farthest = unlike[: stillest + 1].max()
    formed = stillest
    while formed > 0 and unlike[formed - 1] < 0.22 * farthest:
        formed -= 1
    first = formed
    while first > max(0, formed - LONGEST_APPROACH) and (first == formed or unlike[first - 1] < 0.7 * farthest):
        first -= 1
    end = stillest + 1
    while end < len(frames) and unlike[end] < 0.22 * farthest:
        end += 1
    return range(first, formed), range(formed, end)
