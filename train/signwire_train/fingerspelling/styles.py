"""Ways in which spellers differ, and which nine of them do not cover."""

import numpy as np

from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling.exemplars import BASE, DOMINANT
from signwire_train.fingerspelling.segment import rotation
from signwire_train.fingerspelling.stances import turn_to
from signwire_train.pose_table import Floats

_THUMB, _INDEX, _MIDDLE, _RING, _PINKY = 1, 5, 9, 13, 17
# Where thumb and index make a ring, the other fingers may curl with it or stand up, as they do in Auslan.
_RINGED = {"B": [BASE, DOMINANT], "P": [DOMINANT], "Q": [BASE]}
# A finger's joints along its line, in palms from the knuckle.
_JOINTS = np.array([0.42, 0.67, 0.88], np.float32)[:, None]


def freed(rng: np.random.Generator, letter: str, hands: Floats) -> Floats:
    """Moves fingers that take no part in a letter."""
    hands = hands.copy()
    if letter in _RINGED and rng.random() < (0.1 if letter == "Q" else 0.5):
        share, fan = rng.uniform(0.4, 1), rng.uniform(0, 0.35)
        for side in _RINGED[letter]:
            for step, knuckle in enumerate((_MIDDLE, _RING, _PINKY)):
                _straighten(hands[:, side], knuckle, min(1, share + 0.15 * step), fan * step)
    if letter in "SKLRTYAEIOU" and rng.random() < 0.12:
        _straighten(hands[:, DOMINANT], _THUMB, rng.uniform(0.3, 1), -rng.uniform(0.3, 1.2))
    if letter in "SDKP" and rng.random() < 0.25:
        _straighten(hands[:, BASE], _THUMB, rng.uniform(0.3, 1), -rng.uniform(0.3, 1.2))
    return hands


def _straighten(hand: Floats, knuckle: int, share: float, fan: float) -> None:
    """Moves a finger toward standing straight, fanned toward the little finger's side."""
    along = hand[..., _MIDDLE, :] - hand[..., geometry.WRIST, :]
    line = along + fan * (hand[..., _PINKY, :] - hand[..., _INDEX, :])
    line *= (geometry.palm(hand) / geometry.length(line))[..., None] * (0.82 if knuckle == _PINKY else 1)
    straight = hand[..., knuckle, None, :] + _JOINTS * line[..., None, :]
    hand[..., knuckle + 1 : knuckle + 4, :] += share * (straight - hand[..., knuckle + 1 : knuckle + 4, :])


def spread(rng: np.random.Generator, hand: Floats) -> Floats:
    """Spreads or closes the fingers of an open hand."""
    hand, fan = hand.copy(), rng.uniform(-0.05, 0.45)
    for step, knuckle in enumerate((_INDEX, _MIDDLE, _RING, _PINKY)):
        _straighten(hand, knuckle, rng.uniform(0, 0.8), fan * (step - 1))
    return hand


def _turn(angle: float) -> Floats:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float32)


def ring(rng: np.random.Generator, hand: Floats) -> Floats:
    """Makes an open left hand into a right one whose thumb and index meet at the origin, on its inner side."""
    hand = hand * np.array([-1, 1, 1], np.float32)
    # Upright with its palm to the camera, then turned toward the other hand.
    hand = hand @ turn_to(hand, np.array([0, -1.0, 0]), np.array([0, 0, -1.0]))
    up, inward = np.array([0, -1, 0]), np.array([1, 0, -rng.uniform(0, 0.8)])
    knuckle, pinch = hand[_INDEX], hand[_INDEX] + rng.uniform(0.4, 0.6) * inward + rng.uniform(-0.25, 0.1) * up
    hand[_INDEX + 1 : _INDEX + 4] = [knuckle + 0.3 * up + 0.22 * inward, pinch + 0.2 * up, pinch]
    hand[_THUMB + 2 : _THUMB + 4] = [(hand[_THUMB + 1] + pinch) / 2 - 0.08 * up, pinch - 0.06 * up]
    for knuckle_index in (_MIDDLE, _RING, _PINKY):
        hand[knuckle_index + 1 : knuckle_index + 4] += rng.uniform(0, 0.5) * _JOINTS**2 * (inward - 0.5 * up)
    return np.asarray((hand - pinch) @ _turn(rng.uniform(-0.1, 0.7)) @ rotation(rng, 12, 22, 0), np.float32)


def from_pointing(rng: np.random.Generator, letter: str, hand: Floats) -> Floats:
    """Makes the dominant hand of M, N, V or R from one that points."""
    hand = hand.copy()
    finger = hand[_INDEX + 1 : _INDEX + 4] - hand[_INDEX]
    if letter == "R":
        inward = hand[[_MIDDLE + 2, _RING + 2]].mean(axis=0) - hand[_INDEX + 1]
        hand[_INDEX + 2 : _INDEX + 4] += (
            rng.uniform(0.45, 0.8) * np.array([[0.35], [0.9]]) * (inward - finger[2] + finger[0])
        )
        return hand
    step = hand[_MIDDLE] - hand[_INDEX]
    fan = rng.uniform(0.9, 2) if letter == "V" else rng.uniform(-0.35, 0.2)
    # A fluent M often leaves the little finger straight too.
    count = 1 if letter != "M" else 3 if rng.random() < 0.35 else 2
    for number, knuckle in enumerate((_MIDDLE, _RING, _PINKY)[:count], 1):
        hand[knuckle + 1 : knuckle + 4] = hand[knuckle] + 1.05 * finger + _JOINTS * step * fan * number
    return hand


def thumb_in(rng: np.random.Generator, hand: Floats) -> Floats:
    hand = hand.copy()
    beside = hand[_THUMB] + np.array([[0.4], [0.7], [0.95]]) * (hand[_INDEX] - hand[_THUMB])
    hand[_THUMB + 1 : _THUMB + 4] += rng.uniform(0.2, 0.8) * (beside - hand[_THUMB + 1 : _THUMB + 4])
    return hand


def crossed(rng: np.random.Generator, hands: Floats) -> Floats:
    """Crosses the index fingers anywhere along them. The tracker cuts short the one behind."""
    for side in (BASE, DOMINANT):
        finger = hands[:, side, _INDEX : _INDEX + 4]
        hands[:, side] -= finger[0, 0] + rng.uniform(0.4, 0.9) * (finger[0, 3] - finger[0, 0])
        if rng.random() < 0.35:
            finger[:, 2:] += rng.uniform(0.1, 0.55) * (finger[:, 1:2] - finger[:, 2:])
    return hands


def misplaced(rng: np.random.Generator, hands: Floats) -> Floats:
    """Bends each finger a little, for as long as the letter lasts: the tracker repeats its error on a still hand."""
    bends = rng.normal(0, rng.uniform(0.01, 0.11), (2, 5, 1, 3)) * np.array([[0.3], [0.55], [0.8], [1]])
    # The pointing finger is plain to see.
    bends[DOMINANT, 1] *= 0.6
    hands[:, :, 1:] += bends.reshape(2, 20, 3).astype(np.float32)
    return hands


def half_hidden(rng: np.random.Generator, hands: Floats) -> Floats:
    """Spoils the base hand as the tracker does when the other covers it: shrunk, turned, guessed or lost."""
    base = hands[:, BASE].copy()
    for knuckle in (_THUMB, _INDEX, _MIDDLE, _RING, _PINKY):
        root = base[:, knuckle, None]
        finger = base[:, knuckle + 1 : knuckle + 4] - root
        base[:, knuckle + 1 : knuckle + 4] = root + finger * rng.uniform(0.4, 1) + _JOINTS * rng.normal(0, 0.15, 3)
    hands[:, BASE] = base @ rotation(rng, 25, 25, 28) * rng.uniform(0.55, 1.1)
    if len(hands) > 3 and rng.random() < 0.25:
        hands[rng.integers(1, len(hands) // 2) : -1, rng.integers(2)] = np.nan
    return hands


def shortfall(rng: np.random.Generator, letter: str, hands: Floats, palms: float) -> Floats:
    """A step of the dominant hand, mostly back along its own line. It must still be nearest its own place."""
    back = hands[0, DOMINANT, geometry.WRIST] - hands[0, DOMINANT, 8]
    step = abs(rng.normal()) * back / geometry.length(back) + rng.normal(0, 0.5, 3)
    return np.asarray(np.nan_to_num(step) * palms * (0.35 if letter in "EIOUYT" else 1), np.float32)
