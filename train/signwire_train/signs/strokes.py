"""Finds the parts of a take: where the hands are up, and the stroke between their rise and their fall."""

from dataclasses import replace

import numpy as np

from signwire_train.fingerspelling.hands import LEFT, MIDDLE_KNUCKLE, RIGHT, length, mirrored
from signwire_train.pose_table import Floats
from signwire_train.signs.corpus import Take
from signwire_train.signs.features import RESTING_DROP

# In shoulder widths a second. A hand that opens a take by rising faster is still on its way, and likewise at the end.
_TRAVEL = 0.9
# Neither the rise nor the fall takes more than this share of the time with the hands up.
_LONGEST_TRAVEL = 0.35
# Hands that move slower than _HOLDING shoulder widths a second, seen over _GLANCE seconds, only tremble.
_HOLDING, _GLANCE = 0.3, 0.12
_SHORTEST_STROKE = 0.4  # seconds


def _lifts(take: Take) -> Floats:
    """How far each hand is above its rest, in each frame."""
    return np.asarray(np.nan_to_num(RESTING_DROP - take.hands[:, :, MIDDLE_KNUCKLE, 1]).clip(0))


def right_handed(take: Take) -> Take:
    """Mirrors a take in which the left hand is the higher, so that takes can be joined as one signer's."""
    lift = _lifts(take).sum(axis=0)
    if lift[RIGHT] >= lift[LEFT]:
        return take
    return replace(take, hands=mirrored(take.hands), body=take.body[:, [0, 2, 1]] * np.array([-1, 1], np.float32))


def raised(take: Take) -> tuple[int, int]:
    """The first and last frames in which a hand is up."""
    frames = np.flatnonzero(_lifts(take).any(axis=1))
    return (frames[0], frames[-1]) if len(frames) else (0, len(take.hands) - 1)


def stroke(take: Take) -> tuple[int, int]:
    """The first and last frames of the sign itself."""
    first, last = raised(take)
    lift = _lifts(take).max(axis=1)[first : last + 1]
    first, last = first + _travel(lift, take.rate), last - _travel(lift[::-1], take.rate)
    return first, min(last, first + _before_hold(take.hands[first : last + 1], take.rate))


def _before_hold(hands: Floats, rate: float) -> int:
    """Counts the frames until the hands have made their last move. A teacher then holds the sign for the camera."""
    lag = max(1, round(_GLANCE * rate))
    speeds = np.nan_to_num(length(hands[lag:, ..., :2] - hands[:-lag, ..., :2])).mean(axis=2) * rate / lag
    moving = np.flatnonzero((speeds > _HOLDING).any(axis=1))
    return max(int(moving[-1]) + 2 * lag if len(moving) else 0, round(_SHORTEST_STROKE * rate))


def _travel(lift: Floats, rate: float) -> int:
    """Counts the frames before the hand has nearly the height that it soon reaches, and has slowed down."""
    longest = int(len(lift) * _LONGEST_TRAVEL)
    if longest == 0:
        return 0
    early = lift[: longest + 1]
    arrived = (np.diff(early) * rate < _TRAVEL) & (early[:-1] > 0.6 * early.max())
    return int(arrived.argmax()) if arrived.any() else longest
