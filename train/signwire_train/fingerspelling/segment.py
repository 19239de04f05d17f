"""Stretches of labelled hands, and the moves that join them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from signwire_train.fingerspelling import hands as geometry
from signwire_train.pose_table import Floats

BLANK = 0  # a frame's letter is 1 and up
UNKNOWN = -100  # PyTorch's losses skip this label
OUTSIDE, BEGIN, INSIDE = 0, 1, 2
BEGIN_FRAMES = 3
_LOWERED = np.array([[0.7, 3.5, 0], [-0.7, 3.5, 0]], np.float32)[:, None]


@dataclass(frozen=True)
class Word:
    start: int
    stop: int
    letters: list[int]


@dataclass(frozen=True)
class Segment:
    hands: Floats
    letters: NDArray[np.int64]  # one for each frame
    words: list[Word]

    def __len__(self) -> int:
        return len(self.hands)

    def tags(self) -> NDArray[np.int64]:
        tags = np.full(len(self), OUTSIDE)
        for word in self.words:
            tags[max(word.start - 2, 0) : word.stop + 2] = UNKNOWN
        for word in self.words:
            tags[word.start : word.stop] = INSIDE
            tags[word.start : min(word.start + BEGIN_FRAMES, word.stop)] = BEGIN
        return tags


def plain(hands: Floats, letter: int = BLANK) -> Segment:
    return Segment(hands, np.full(len(hands), letter), [])


def joined(segments: list[Segment]) -> Segment:
    starts = np.cumsum([0] + [len(segment) for segment in segments]).tolist()
    words = [
        Word(word.start + start, word.stop + start, word.letters)
        for segment, start in zip(segments, starts, strict=False)
        for word in segment.words
    ]
    hands = np.concatenate([segment.hands for segment in segments])
    return Segment(hands, np.concatenate([segment.letters for segment in segments]), words)


def move(rng: np.random.Generator, start: Floats, end: Floats, frames: int, retreat: float) -> Segment:
    """Moves from one pair of hands to another, parting them by `retreat` palms on the way.

    Handshapes change earlier or later than places do. A missing hand rises from below, or sinks.
    """
    absent_start, absent_end = ~geometry.present(start), ~geometry.present(end)
    start = np.where(absent_start[:, None, None], end + _LOWERED, start)
    end = np.where(absent_end[:, None, None], start + _LOWERED, end)
    time = (np.arange(1, frames + 1, dtype=np.float32) / (frames + 1))[:, None, None, None]
    eased = time * time * (3 - 2 * time)
    shaped = eased ** rng.uniform(0.5, 1.6, (2, 1, 1)).astype(np.float32)
    from_centre, to_centre = start.mean(axis=1, keepdims=True), end.mean(axis=1, keepdims=True)
    hands = (start - from_centre) * (1 - shaped) + (end - to_centre) * shaped
    _flick(hands[:, geometry.RIGHT], min(retreat * rng.triangular(-0.1, 0, 0.8), 1.2) * np.sin(np.pi * time[:, 0, 0]))
    hands += from_centre * (1 - eased) + to_centre * eased

    away = np.nan_to_num(from_centre[1] + to_centre[1] - from_centre[0] - to_centre[0])[0]
    # Hands that part in depth alone look as if they still touch.
    away = (away / (geometry.length(away) + 1e-3) + rng.normal([-0.3, 0, 0], 0.5)) * [1, 1, 0.3]
    share = rng.uniform(0, 0.45)
    parting = np.array([-share, 1 - share])[:, None, None] * away / geometry.length(away)
    hands += (retreat * np.sin(np.pi * time) * parting).astype(np.float32)
    hands[(time[:, :, 0, 0] < 0.35) & absent_start | (time[:, :, 0, 0] > 0.65) & absent_end] = np.nan

    letters = np.full(frames, BLANK)
    if frames > 3:
        letters[[0, -1]] = UNKNOWN
    return Segment(hands, letters, [])


def _flick(hand: Floats, angles: Floats) -> None:
    """A hand that leaves the other also turns upward at the wrist."""
    x, y, cos, sin = hand[..., 0].copy(), hand[..., 1].copy(), np.cos(angles), np.sin(angles)
    hand[..., 0], hand[..., 1] = x * cos + y * sin, y * cos - x * sin


def rotation(rng: np.random.Generator, pitch: float, yaw: float, roll: float) -> Floats:
    """A random turn, with the given standard deviations in degrees, to multiply points by."""
    x, y, z = np.radians(rng.normal(0, 1, 3).clip(-2, 2) * [pitch, yaw, roll])
    angle = max(float(np.sqrt(x * x + y * y + z * z)), 1e-6)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]) / angle
    return np.asarray(np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross, np.float32)
