"""Changes the camera, the signer's build, and adds the errors that the tracker makes."""

import numpy as np
from scipy.signal import lfilter

from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling.segment import rotation
from signwire_train.pose_table import Floats

_FINGERS = np.arange(1, 21).reshape(5, 4)
_LOOSENESS = np.concatenate([[0.7], np.tile([0.5, 0.8, 1.1, 1.5], 5)]).astype(np.float32)[:, None]


def viewed(rng: np.random.Generator, hands: Floats) -> Floats:
    """Turns and re-proportions a pair of hands as a whole, so that contact is kept."""
    stretch = np.diag(rng.lognormal(0, [0.08, 0.08, 0.2])).astype(np.float32)
    return np.asarray(hands @ (rotation(rng, 14, 17, 12) @ stretch))


def tracked(rng: np.random.Generator, hands: Floats) -> Floats:
    frames = len(hands)
    hands = hands + _wander(rng, hands.shape, rng.uniform(0, 0.035)) * _LOOSENESS
    hands += _wander(rng, (frames, 2, 1, 3), rng.uniform(0, 0.05))
    hands[..., 2] += _wander(rng, (frames, 2, 21), rng.uniform(0, 0.08))
    # All that a signer's hands do in common, such as swaying, says nothing of the letter.
    hands += np.cumsum(_wander(rng, (frames, 1, 1, 3), rng.uniform(0, 0.05)), axis=0)

    faults = rng.exponential(1) * frames / 100
    for span, side in _faults(rng, frames, 4 * faults, 12):
        finger = _FINGERS[rng.integers(5)]
        knuckle = hands[span, side, finger[:1]]
        hands[span, side, finger] = knuckle + (hands[span, side, finger] - knuckle) * rng.uniform(0.65, 1.2)
    for span, side in _faults(rng, frames, 1.5 * faults, 2):
        centre = hands[span, side].mean(axis=1, keepdims=True)
        garbled = (hands[span, side] - centre) @ rotation(rng, 30, 30, 30) * rng.uniform(0.7, 1.2)
        hands[span, side] = centre + garbled + rng.normal(0, 0.15, (21, 3))
    for span, side in _faults(rng, frames, 2 * faults, 4):
        hands[span, side] = np.nan
    for span, _ in _faults(rng, frames, 0.2 * faults, 3):
        hands[span] = hands[span, ::-1].copy()
    if rng.random() < 0.2:
        kept = np.linspace(0, frames - 1, round(frames * rng.uniform(0.55, 0.85))).round().astype(int)
        hands = geometry.resampled(hands[kept], frames)
    return hands


def _wander(rng: np.random.Generator, shape: tuple[int, ...], size: float) -> Floats:
    """Noise that drifts from frame to frame."""
    memory = rng.uniform(0.3, 0.9)
    steps = rng.standard_normal(shape, np.float32)
    return np.asarray(lfilter([size * np.sqrt(1 - memory**2)], [1, -memory], steps, axis=0), np.float32)


def _faults(rng: np.random.Generator, frames: int, expected: float, longest: int) -> list[tuple[slice, int]]:
    starts = rng.integers(frames, size=rng.poisson(expected)).tolist()
    return [(slice(start, start + 1 + int(rng.integers(longest))), int(rng.integers(2))) for start in starts]
