"""Ways in which spellers differ, and which nine of them do not cover."""

import numpy as np

from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling.exemplars import BASE, DOMINANT, touched
from signwire_train.fingerspelling.segment import rotation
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


def palm_up(rng: np.random.Generator, hand: Floats) -> Floats:
    """Turns an open left hand to lie about level, its fingers pointing anywhere from ahead to across the body."""
    along = hand[_MIDDLE] - hand[geometry.WRIST]
    normal = np.cross(along, hand[_PINKY] - hand[_INDEX])
    now = _axes(along, normal)
    heading = rng.uniform(-0.6, 1.5)
    wanted = _axes(np.array([-np.sin(heading), 0, -np.cos(heading)]), np.array([0, 1.0, 0]))
    return np.asarray(hand @ now.T @ wanted @ _tilt(rng) @ rotation(rng, 12, 10, 15), np.float32)


def _axes(along: Floats, normal: Floats) -> Floats:
    axes = np.stack([along, normal, np.cross(along, normal)])
    return np.asarray(axes / geometry.length(axes)[:, None])


def _tilt(rng: np.random.Generator) -> Floats:
    """A camera at eye level looks down on a level palm."""
    angle = rng.uniform(0, 0.7)
    return np.array([[1, 0, 0], [0, np.cos(angle), np.sin(angle)], [0, -np.sin(angle), np.cos(angle)]], np.float32)


def _turn(angle: float) -> Floats:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float32)


def across(rng: np.random.Generator, hand: Floats, base: Floats) -> Floats:
    """Makes an open left hand into a right one that lies on the base hand, palm to palm."""
    hand = hand * np.array([-1, 1, 1], np.float32)
    along = base[_MIDDLE] - base[geometry.WRIST]
    normal = np.cross(along, base[_PINKY] - base[_INDEX])
    side = np.cross(along, normal) / geometry.length(normal)
    # It comes from the dominant side, at anything up to a right angle.
    angle = rng.uniform(0.2, 1.6)
    heading = np.cos(angle) * along + np.sin(angle) * side * np.sign(side[0])
    own = hand[_MIDDLE] - hand[geometry.WRIST]
    now = _axes(own, np.cross(own, hand[_PINKY] - hand[_INDEX]))
    return np.asarray(hand @ now.T @ _axes(heading, normal) @ rotation(rng, 12, 12, 12), np.float32)


def ring(rng: np.random.Generator, hand: Floats) -> Floats:
    """Makes an open left hand into a right one whose thumb and index meet at the origin, on its inner side."""
    hand = hand * np.array([-1, 1, 1], np.float32)
    along = hand[_MIDDLE] - hand[geometry.WRIST]
    # Upright with its palm to the camera, then turned toward the other hand.
    hand = (
        hand
        @ _axes(along, np.cross(along, hand[_PINKY] - hand[_INDEX])).T
        @ _axes(np.array([0, -1.0, 0]), np.array([0, 0, -1.0]))
    )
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
    for number, knuckle in enumerate((_MIDDLE, _RING) if letter == "M" else (_MIDDLE,), 1):
        hand[knuckle + 1 : knuckle + 4] = hand[knuckle] + 1.05 * finger + _JOINTS * step * fan * number
    return hand


def half_hidden(rng: np.random.Generator, hands: Floats) -> Floats:
    """Spoils the base hand as the tracker does when the other covers it: shrunk, turned, its fingers guessed."""
    base = hands[:, BASE].copy()
    for knuckle in (_THUMB, _INDEX, _MIDDLE, _RING, _PINKY):
        root = base[:, knuckle, None]
        finger = base[:, knuckle + 1 : knuckle + 4] - root
        base[:, knuckle + 1 : knuckle + 4] = root + finger * rng.uniform(0.4, 1) + _JOINTS * rng.normal(0, 0.15, 3)
    hands[:, BASE] = base @ rotation(rng, 20, 20, 20) * rng.uniform(0.65, 1.1)
    return hands


def laid_flat(rng: np.random.Generator, hands: Floats, base: Floats) -> Floats:
    """Makes a letter on a level palm, with the dominant fingers coming onto it from the side or from above."""
    base = palm_up(rng, base)
    hands[:, BASE] = base - touched("L", base)
    dominant = hands[:, DOMINANT] - hands[0, DOMINANT, 8]
    along = -dominant[0, geometry.WRIST]
    turn = _turn(rng.uniform(-0.3, 0.8) - np.arctan2(along[1], along[0]))
    # The palm is level, so the back of the fingers is seen more from the side.
    hands[:, DOMINANT] = dominant @ turn @ rotation(rng, 35, 10, 0) + rng.normal(0, 0.12, 3)
    return hands


def shortfall(rng: np.random.Generator, letter: str, hands: Floats, palms: float) -> Floats:
    """A step of the dominant hand, mostly back along its own line. It must still be nearest its own place."""
    back = hands[0, DOMINANT, geometry.WRIST] - hands[0, DOMINANT, 8]
    step = abs(rng.normal()) * back / geometry.length(back) + rng.normal(0, 0.5, 3)
    return np.asarray(np.nan_to_num(step) * palms * (0.35 if letter in "EIOUYT" else 1), np.float32)
