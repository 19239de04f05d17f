"""Averaging, on a drawn hand whose angles are known."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from signwire_train.bulletin.average import agreeing, average
from signwire_train.bulletin.takes import Take

TURN = (120, 20, 40)
KNUCKLES = [(0.3, 0.2, 0), (0.25, 1, 0), (0, 1, 0), (-0.2, 1, 0), (-0.4, 1, 0)]


def take(source: str, frames: int, shift: float) -> Take:
    """A hand with its fingers bent by 60 degrees, which crosses from x = shift to shift + 1."""
    bone = 0.3 * np.array([0, np.cos(np.pi / 3), np.sin(np.pi / 3)])
    hand = np.array([(0, 0, 0), *(knuckle + n * bone for knuckle in KNUCKLES for n in range(4))])
    twist, pitch, lean = TURN
    hand = Rotation.from_euler("ZXY", [-lean, pitch, twist], degrees=True).apply(hand - hand.mean(axis=0))
    return Take(source, hand + np.linspace([shift, 0, 0], [shift + 1, 0, 0], frames)[:, None, None])


def test_the_takes_that_agree_are_averaged_into_the_figures_angles() -> None:
    takes = [take("a", 20, -0.03), take("a", 20, 0), take("b", 24, 0), take("c", 22, 0.03), take("other sign", 20, 3)]
    _, chosen = agreeing(takes)
    assert sorted(each.source for each in chosen) == ["a", "b", "c"]
    hand = average(chosen, 26)[:, 0]
    assert hand[[0, -1], 0] == pytest.approx([0, 1], abs=0.1)
    assert hand[:, 2:5] == pytest.approx(np.tile(TURN, (len(hand), 1)))
    assert hand[:, 5:] == pytest.approx(np.tile([0, 60], (len(hand), 15)), abs=1e-6)


def test_a_template_is_never_one_or_two_signers() -> None:
    with pytest.raises(LookupError, match="no 3 sources"):
        agreeing([take("a", 20, 0), take("a", 21, 0), take("b", 20, 0)])
