"""Finds the part of each take in which its letter is formed, and makes it right-handed."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling.corpus import Take
from signwire_train.fingerspelling.hands import LEFT, RIGHT
from signwire_train.pose_table import Floats

BASE, DOMINANT = LEFT, RIGHT
MOVING = "HJ"
_PALM = [0, 5, 9, 13, 17]
# For the letters that are made on an open hand: the points of it whose middle is touched.
TOUCHED = {"A": [4], "E": [8], "I": [12], "O": [16], "U": [20], "T": [0, 17, 17], "Y": [2, 5]}
TOUCHED |= dict.fromkeys("LMNRVHJ", _PALM)

# In palms: the farthest that a pointing finger is from its fingertip, and the most that a held letter drifts.
_ON_TIP, _DRIFT = 0.55, 0.25
_SHORTEST_STROKE = 5


@dataclass(frozen=True)
class Exemplar:
    """A letter as one signer formed it once."""

    signer: str
    take: Floats  # right-handed, with the place where the hands touch at the origin
    frames: slice  # where in the take the letter is
    one_handed: bool

    @property
    def hands(self) -> Floats:
        return self.take[self.frames]


def find_exemplars(takes: list[Take]) -> dict[str, list[Exemplar]]:
    by_letter = defaultdict(list)
    for take in takes:
        by_letter[take.label].append(take)
    return {letter: _exemplars(letter, by_letter[letter]) for letter in sorted(by_letter)}


def touched(letter: str, base: Floats) -> Floats:
    return np.asarray(base[..., TOUCHED[letter], :].mean(axis=-2))


def _exemplars(letter: str, takes: list[Take]) -> list[Exemplar]:
    if np.mean([geometry.touching(take.hands).any() for take in takes]) < 0.3:
        return [found for take in takes for found in _one_handed(take)]
    holds = [(take, hold) for take in takes if (hold := _hold(take.hands, geometry.touching(take.hands)))]
    return [found for take, hold in _right_handed(holds) for found in _two_handed(letter, take, hold)]


def _right_handed(holds: list[tuple[Take, slice]]) -> list[tuple[Take, slice]]:
    """Mirrors the takes whose hands have the opposite roles to those of most signers."""
    roles = np.array([_roles(take.hands[hold]) for take, hold in holds])
    signers = np.array([take.signer for take, _ in holds])
    usual = np.mean([roles[signers == signer].mean(axis=0) for signer in np.unique(signers)], axis=0)
    return [
        (take if role @ usual >= 0 else take.mirrored(), hold) for (take, hold), role in zip(holds, roles, strict=True)
    ]


def _roles(hands: Floats) -> Floats:
    return np.asarray(np.median(_traits(hands), axis=0))


def _traits(hands: Floats) -> Floats:
    """How the right hand differs from the left, in shape and height. A mirror negates it."""
    traits = np.concatenate([geometry.straightness(hands), 0.5 * hands[..., 1].mean(axis=2, keepdims=True)], axis=2)
    return np.asarray(traits[:, RIGHT] - traits[:, LEFT])


def _two_handed(letter: str, take: Take, hold: slice) -> list[Exemplar]:
    hands, formed = take.hands, geometry.touching(take.hands)
    # A take can open on the last one's letter, made with the other hand.
    formed &= np.nan_to_num(_traits(hands)) @ _roles(hands[hold]) >= 0
    if letter in "AEIOU":
        pointing = hands[:, DOMINANT, 8] - touched(letter, hands[:, BASE])
        formed &= geometry.length(pointing[:, :2]) < _ON_TIP
    frames = _stroke(hands, formed) if letter in MOVING else _hold(hands, formed)
    if frames is None:
        return []
    first = hands[frames][formed[frames]][0]
    base_point, dominant_point = np.unravel_index(geometry.gaps(first).argmin(), (21, 21))
    contact = first[BASE, base_point]
    if letter in TOUCHED:
        contact, dominant_point = touched(letter, first[BASE]), np.intp(8)
    # Each hand's depth counts from its own wrist. Where they touch, they are equally deep.
    hands = hands - contact
    hands[:, DOMINANT, :, 2] += contact[2] - first[DOMINANT, dominant_point, 2]
    return [Exemplar(take.signer, hands, frames, one_handed=False)]


def _one_handed(take: Take) -> list[Exemplar]:
    heights = np.nan_to_num(take.hands[..., 1].mean(axis=2), nan=np.inf)
    if np.sort(heights[:, LEFT])[len(heights) // 3] < np.sort(heights[:, RIGHT])[len(heights) // 3]:
        take, heights = take.mirrored(), heights[:, ::-1]
    alone = take.hands.copy()
    alone[:, BASE] = np.nan
    frames = _hold(alone, heights[:, DOMINANT] < heights[:, DOMINANT].min() + 0.7)
    if frames is None:
        return []
    return [Exemplar(take.signer, take.hands - alone[frames.start, DOMINANT, 4], frames, one_handed=True)]


def _distance(a: Floats, b: Floats) -> Floats:
    """The mean distance between like points, over the hands that both have."""
    distances = geometry.length(a[..., :2] - b[..., :2]).mean(axis=-1)
    known = ~np.isnan(distances)
    return np.where(known, distances, 0).sum(axis=-1) / np.maximum(known.sum(axis=-1), 1)


def _hold(hands: Floats, formed: NDArray[np.bool_]) -> slice | None:
    """The frames around the one that most others resemble. Hands folded at rest lie lower, and lose."""
    if not formed.any():
        return None
    candidates = np.flatnonzero(formed)
    alike = _distance(hands[candidates, None], hands[None, candidates]) < _DRIFT
    height = np.nanmean(hands[candidates, :, :, 1], axis=(1, 2))
    best = np.argmax(alike.sum(axis=1) * (height < height.min() + 1))
    return _run_around(np.isin(np.arange(len(hands)), candidates[alike[best]]), int(candidates[best]))


def _run_around(mask: NDArray[np.bool_], inside: int) -> slice:
    breaks = np.flatnonzero(~mask)
    return slice(
        int(max(breaks[breaks < inside], default=-1)) + 1, int(min(breaks[breaks > inside], default=len(mask)))
    )


def _stroke(hands: Floats, formed: NDArray[np.bool_]) -> slice | None:
    """The longest contact, if the dominant hand travels during it, less the stillness at its ends."""
    bridged = formed | (np.convolve(formed, [1, 1, 0, 1, 1], "full")[2:-2] >= 2)
    if not formed.any():
        return None
    runs = [_run_around(bridged, int(at)) for at in np.flatnonzero(formed)]
    run = max(runs, key=lambda run: run.stop - run.start)
    known = np.flatnonzero(formed[run]) + run.start
    path = (hands[known, DOMINANT, 8] - hands[known, BASE, geometry.MIDDLE_KNUCKLE])[:, :2]
    moving = known[(geometry.length(path - path[0]) > 0.15) & (geometry.length(path - path[-1]) > 0.15)]
    if len(moving) < _SHORTEST_STROKE or np.ptp(path, axis=0).max() < 0.7:
        return None
    return slice(int(moving[0]), int(moving[-1]) + 1)
