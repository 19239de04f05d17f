"""Says which frames of a real word hold which of its letters, by the likeliest CTC path."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from signwire_train.fingerspelling.segment import BLANK
from signwire_train.pose_table import Floats

# Without this, in nats a frame, each letter shrinks to one frame.
_BLANK_COST = 1.5
# The chance that what is read as one letter is another. Without it, a misread or new letter is taught as blank.
_MISREAD = 0.05
# A letter is expected within about this many letters of an even pace, which guides a network that knows nothing yet.
_DRIFT = 1.5
# The decoder takes a long run without a blank for one letter. So at least this share of a letter's time is blank.
_BETWEEN = 0.35
# In nats a frame. It keeps a letter that was not seen beside the others, and not at the far end of a clip.
_GAP_COST = 0.15


def frame_letters(log_chances: Floats, letters: Sequence[int]) -> NDArray[np.int64]:
    """Takes a word's [frames, blank and letters]. There must be frames enough."""
    states = _states(letters)
    reached = (np.arange(len(log_chances))[:, None] + 0.5) / len(log_chances) * len(letters)
    pace = 0.5 * ((reached - np.arange(len(states)) / 2) / _DRIFT) ** 2
    path, _ = _best_path(_fits(log_chances, states) - _BLANK_COST * (states == BLANK) - pace, states)
    return states[_parted(path)]


def locate(log_chances: Floats, letters: Sequence[int]) -> tuple[slice, float]:
    """Finds a word among the frames of a longer clip. Also gives the log likelihood of its path."""
    states = _states(letters)
    scores = _fits(log_chances, states)
    scores[:, 2:-1:2] -= _GAP_COST
    path, score = _best_path(scores, states)
    inside = np.flatnonzero((path > 0) & (path < len(states) - 1))
    return slice(int(inside[0]), int(inside[-1]) + 1), score


def _states(letters: Sequence[int]) -> NDArray[np.int64]:
    states = np.full(2 * len(letters) + 1, BLANK)
    states[1::2] = letters
    return states


def _fits(log_chances: Floats, states: NDArray[np.int64]) -> NDArray[np.float64]:
    chances = np.exp(log_chances.astype(np.float64))
    misread = _MISREAD * (1 - chances[:, [BLANK]]) * (states != BLANK)
    return np.asarray(np.log(chances[:, states] + misread + 1e-12))


def _best_path(scores: NDArray[np.float64], states: NDArray[np.int64]) -> tuple[NDArray[np.int64], float]:
    # A blank can be passed over unless it parts two of the same letter.
    skip = np.where(states[2:] != states[:-2], 0, -np.inf)
    best = np.where(np.arange(len(states)) < 2, scores[0], -np.inf)
    ways, moves = np.full((3, len(states)), -np.inf), []
    for row in scores[1:]:
        ways[0], ways[1, 1:], ways[2, 2:] = best, best[:-1], best[:-2] + skip
        moves.append(ways.argmax(axis=0))
        best = ways.max(axis=0) + row
    path = [len(states) - 1 - int(best[-2] > best[-1])]
    for move in reversed(moves):
        path.append(path[-1] - move[path[-1]])
    return np.array(path[::-1]), float(best[path[0]])


def _parted(path: NDArray[np.int64]) -> NDArray[np.int64]:
    """Gives the ends of each letter to the blanks between it and its neighbours, where those are too short."""
    frames = [np.flatnonzero(path == state) for state in range(1, path.max() + 1, 2)]
    for before, after in itertools.pairwise(frames):
        wanted = round(_BETWEEN * (after[-1] + 1 - before[0]) / 2)
        short = max(0, wanted - (after[0] - before[-1] - 1))
        left, right = min((short + 1) // 2, (len(before) - 1) // 2), min(short // 2, (len(after) - 1) // 2)
        path[before[-1] + 1 - left : after[0] + right] = 0
    return path
