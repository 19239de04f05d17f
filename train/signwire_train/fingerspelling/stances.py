"""How a whole hand is turned.

Learners show the base hand's palm to the camera. Fluent signers turn it toward the other hand, or hold it level.
"""

import numpy as np

from signwire_train.fingerspelling.exemplars import touched
from signwire_train.fingerspelling.hands import INDEX_KNUCKLE, MIDDLE_KNUCKLE, PINKY_KNUCKLE, WRIST
from signwire_train.fingerspelling.segment import rotation
from signwire_train.pose_table import Floats

_INDEX_JOINT, _INDEX_TIP = 6, 8
# Where a right forearm points, in front of the chest: across, up and forward.
_REACH = (0.8, -0.45, -0.35)


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / ((vector @ vector) ** 0.5 + 1e-6))


def _cross(a: Floats, b: Floats) -> Floats:
    """np.cross takes twenty times as long on one pair, which made it a tenth of all synthesis."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def _along(hand: Floats) -> Floats:
    return _unit(hand[MIDDLE_KNUCKLE] - hand[WRIST])


def _normal(hand: Floats) -> Floats:
    """Points out of the back of a left hand, and out of the palm of a right one."""
    return _unit(_cross(_along(hand), hand[PINKY_KNUCKLE] - hand[INDEX_KNUCKLE]))


def _axes(along: Floats, normal: Floats) -> Floats:
    side = _unit(_cross(along, normal))
    return np.stack([_unit(along), _cross(side, _unit(along)), side])


def turn_to(hand: Floats, along: Floats, normal: Floats, line: Floats | None = None) -> Floats:
    """The turn that gives a hand this normal, and lays one of its lines (by default the palm's) along another."""
    own = _axes(_along(hand) if line is None else line, _normal(hand))
    return np.asarray(own.T @ _axes(along, normal), np.float32)


def faces_camera(base: Floats) -> bool:
    return bool(_normal(base)[2] > 0.75)


def lowered(rng: np.random.Generator) -> Floats:
    """The turn that tips raised hands forward, away from the chest."""
    angle = rng.uniform(0, 1.1)
    return np.array([[1, 0, 0], [0, np.cos(angle), np.sin(angle)], [0, -np.sin(angle), np.cos(angle)]], np.float32)


def sideways(rng: np.random.Generator, base: Floats, yaw: float) -> Floats:
    """Stands an open left hand up. At a yaw of pi / 2 its palm faces the other hand, and at pi the signer."""
    lean, pitch = rng.uniform(-0.15, 0.7), rng.triangular(-0.1, 0.1, 1.2)
    along = np.array([-np.sin(lean), -np.cos(lean) * np.cos(pitch), -np.sin(pitch)])
    return base @ turn_to(base, along, np.array([np.sin(yaw), 0, np.cos(yaw)]))


def level(rng: np.random.Generator, base: Floats) -> Floats:
    """Lays an open left hand palm up, its fingers pointing anywhere from ahead to across the body."""
    heading, tilt = rng.uniform(-0.4, 1.6), rng.uniform(-0.1, 0.7)
    # A camera at eye level looks down on the palm.
    along = np.array([-np.sin(heading), np.cos(heading) * np.sin(tilt), -np.cos(heading) * np.cos(tilt)])
    return base @ turn_to(base, along, np.array([0, np.cos(tilt), np.sin(tilt)])) @ rotation(rng, 10, 10, 15)


def laid_on(rng: np.random.Generator, letter: str, dominant: Floats, base: Floats) -> Floats:
    """Lays the dominant fingers on the base hand's palm. Takes one frame of the base, and several of the other."""
    first, into = dominant[0], _normal(base)
    reach = rng.normal(_REACH, 0.3)
    heading = _unit(_unit(reach - into * (reach @ into)) + into * rng.uniform(0.05, 0.7))
    line = first[_INDEX_JOINT] - first[WRIST] if letter in "RH" else first[_INDEX_TIP] - first[INDEX_KNUCKLE]
    laid = (dominant - first[_INDEX_TIP]) @ turn_to(first, heading, into + rng.normal(0, 0.35, 3), line)
    beyond = 0 if letter == "R" else rng.uniform(-0.1, 0.55)
    return np.asarray(laid + touched("L", base) + beyond * heading - 0.12 * into + rng.normal(0, 0.08, 3), np.float32)


def pointing_at(rng: np.random.Generator, letter: str, dominant: Floats, base: Floats) -> Floats:
    """Aims a finger whose tip is at the origin. T meets the hand's edge squarely, and Y slides into the thumb's web."""
    first, along = dominant[0], _along(base)
    heading = rng.normal(_REACH, 0.3)
    if letter == "T":
        heading -= along * (heading @ along) * rng.uniform(0.6, 1)
    line = first[_INDEX_TIP] - first[INDEX_KNUCKLE]
    aimed = (dominant - first[_INDEX_TIP]) @ turn_to(first, heading, _normal(first), line)
    beyond = rng.uniform(-0.2, 0.2) if letter == "Y" else rng.uniform(-0.15, 0)
    return np.asarray(aimed + beyond * _unit(heading), np.float32)
