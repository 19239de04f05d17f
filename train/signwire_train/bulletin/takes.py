"""Reads signs-bsl50, and cuts each clip to its stroke in the figure's own space."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FPS = 25
NOSE, SHOULDERS = 0, [11, 12]
RIGHT_HAND, LEFT_HAND = slice(54, 75), slice(33, 54)
# The figure of services/bulletin, in its palms: x to the viewer's right, y up, z towards the viewer.
SHOULDER_WIDTH, SHOULDER_HEIGHT, NOSE_HEIGHT = 3.2, -0.12, 1.38
# A hand below this is at rest.
RESTING_HEIGHT = -3.0
# In palms a frame. A hand that opens a clip by rising faster is still on its way, and likewise when it falls.
TRAVEL = 0.09
SHORTEST_STROKE = 6


@dataclass(frozen=True)
class Take:
    """One clip's stroke, made right-handed. A one-handed sign has one hand."""

    source: str
    hands: np.ndarray  # frames, hands (the dominant one first), 21 points, xyz


def read_takes(path: Path) -> dict[str, list[Take]]:
    with np.load(path) as file:
        data = dict(file)
    clips = np.split(data["frames"].astype(float), data["offsets"][1:-1])
    takes: dict[str, list[Take]] = {}
    for clip, label, source, fps, size in zip(
        clips, data["labels"], data["source"], data["fps"], data["size"], strict=True
    ):
        frames = clip[np.arange(0, len(clip), fps / FPS).astype(int)] * [size[0], -size[1], -size[0]]
        takes.setdefault(str(label), []).extend(Take(str(source), stroke) for stroke in strokes(on_figure(frames)))
    return takes


def on_figure(frames: np.ndarray) -> np.ndarray:
    """Moves both hands to where they would be on the figure, which has a shorter neck than most people."""
    left, right = np.nanmedian(frames[:, SHOULDERS], axis=0)
    neck, scale = (left + right) / 2 * [1, 1, 0], SHOULDER_WIDTH / abs(left[0] - right[0])
    hands = (np.stack([frames[:, RIGHT_HAND], frames[:, LEFT_HAND]], axis=1) - neck) * scale
    nose = (np.nanmedian(frames[:, NOSE, 1]) - neck[1]) * scale
    height = hands[..., 1].mean(axis=-1, keepdims=True)
    hands[..., 1] += SHOULDER_HEIGHT + np.clip(height / nose, 0, 1) * (NOSE_HEIGHT - SHOULDER_HEIGHT - nose)
    return hands


def strokes(hands: np.ndarray) -> Iterator[np.ndarray]:
    """Yields each stretch between a rise of the hands and their fall. Some clips show their sign twice."""
    heights = np.nan_to_num(hands[..., 1].mean(axis=-1), nan=-np.inf)
    lift = np.maximum(heights - RESTING_HEIGHT, 0).sum(axis=0)
    if lift[1] > 1.3 * lift[0]:
        hands, heights = hands[:, ::-1] * [-1, 1, 1], heights[:, ::-1]
    raised = np.flatnonzero(heights[:, 0] > RESTING_HEIGHT)
    for run in np.split(raised, np.flatnonzero(np.diff(raised) > FPS // 4) + 1):
        if len(run) < SHORTEST_STROKE:
            continue
        rise = np.gradient(heights[run, 0], run)
        frames = np.arange(run[np.argmax(rise < TRAVEL)], run[-1 - np.argmax(rise[::-1] > -TRAVEL)] + 1)
        if len(frames) >= SHORTEST_STROKE:
            two_handed = np.mean(heights[frames, 1] > RESTING_HEIGHT) > 0.5
            yield filled(hands[frames, : 1 + two_handed])


def filled(hands: np.ndarray) -> np.ndarray:
    """Interpolates over the frames in which a hand was not found."""
    frames = np.arange(len(hands))
    return np.apply_along_axis(lambda v: np.interp(frames, frames[np.isfinite(v)], v[np.isfinite(v)]), 0, hands)
