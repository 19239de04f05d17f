"""Joins takes into one long stream of signing: some as careful as they were filmed, and most run together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from signwire_train.fingerspelling.hands import MIDDLE_KNUCKLE
from signwire_train.signs.corpus import Take
from signwire_train.signs.features import RESTING_DROP
from signwire_train.signs.network import AHEAD, BEHIND, FRAME_RATE
from signwire_train.signs.restyling import Dice, reduced, restyled
from signwire_train.signs.strokes import raised, right_handed, stroke

Integers: TypeAlias = NDArray[np.int64]

# Longer takes are played faster. They are slow demonstrations, and the time goes on more takes instead.
_MAX_FRAMES = 18
# In running signing a sign lasts 0.25 to 0.75 s, and the way to the next one takes a frame or two.
_RUNNING_FRAMES = (3, 9)
_RUNNING_SHARE = 0.6
# So many takes in a row have one build and one camera, so that a change of these does not give a boundary away.
_TAKES_A_SIGNER = 4
_LOST_FRAMES = 4
# The matrix library compiles a kernel for each length of stream that it meets, so long streams are rounded up.
_ROUND_LENGTH = 128


@dataclass(frozen=True)
class Stream:
    """The network's input, with a row of one. The rest is for the frames that the network answers."""

    hands: Tensor
    found: Tensor
    body: Tensor
    take: Tensor  # which of the chosen takes each frame is from
    idle: Tensor  # marks hands that were put in, at rest
    stroke: Tensor  # marks the frames of the signs themselves

    def to(self, device: torch.device) -> "Stream":
        return Stream(*(tensor.to(device) for tensor in vars(self).values()))


class Streams:
    def __init__(self, takes: Sequence[Take]) -> None:
        takes = [right_handed(take) for take in takes]
        hands = np.concatenate([take.hands for take in takes])
        self._found = torch.from_numpy(~np.isnan(hands[:, :, 0, 0]))
        self._hands = torch.from_numpy(np.nan_to_num(hands))
        self._body = torch.from_numpy(np.concatenate([take.body for take in takes]))
        self._whole_hands = self._found.nonzero()
        self._rate = np.array([take.rate for take in takes])
        offsets = np.cumsum([0] + [len(take.hands) for take in takes])[:-1, None]
        self._raised = np.array([raised(take) for take in takes]) + offsets
        self._stroke = np.array([stroke(take) for take in takes]) + offsets

    def plain(self, index: int) -> Stream:
        """One take as it was filmed."""
        first, last = self._raised[index]
        at = np.arange(first, last + 0.5, self._rate[index] / FRAME_RATE)
        hands, found, body = self._sample(np.pad(at.round(), (BEHIND, AHEAD), "edge"))
        nothing = torch.zeros_like(found)
        return _stream(hands, found, body, nothing[0].long(), nothing, nothing[0])

    def varied(
        self, chosen: Integers, rng: np.random.Generator, running_share: float = _RUNNING_SHARE, boldness: float = 1
    ) -> Stream:
        """The takes in order, each as another signer before another camera might have made it. `boldness`
        scales how far each strays from its take."""
        running = rng.random(len(chosen)) < running_share
        passages = rng.integers(0, 3, len(chosen))
        at, owners = self._times(chosen, running, passages.sum(), rng)
        take = torch.from_numpy(owners)
        hands, found, body = self._sample(at)
        dice = Dice(rng, take, boldness)
        signer = Dice(rng, take // _TAKES_A_SIGNER)
        hands = reduced(hands, found, torch.from_numpy(running)[take], dice)
        hands, found, idle = self._with_idle_hands(hands, found, dice)
        hands = restyled(hands, signer, dice)
        body = body + signer.normal(0.03, 2, 3)
        lowest = signer.uniform(0.7, 1.8)
        # The tracker loses a blurred or covered hand for some frames at a time.
        losses = Dice(rng, torch.arange(len(take)) // _LOST_FRAMES)
        found &= losses.uniform(0, 1, 2) > torch.tensor([[0.08], [0.02]])
        first, last = self._stroke[chosen][owners].T
        in_stroke = torch.from_numpy((first <= at) & (at <= last))

        place = _with_passages(owners, passages, rng)
        hands, found = _blended(hands, found, place)
        nearest = place.round().long()
        # Hands leave the picture at its foot, and the tracker loses or misreads a few.
        found = found & (hands[1, MIDDLE_KNUCKLE] < lowest[nearest]) & torch.from_numpy(rng.random(found.shape) > 0.03)
        hands += torch.from_numpy(rng.standard_normal(hands.shape, np.float32)) * dice.uniform(0, 0.008)[nearest]
        signing = in_stroke[nearest] & (place % 1 == 0)
        return _stream(hands, found, body[..., nearest], take[nearest], idle[:, nearest], signing)

    def _times(
        self, chosen: Integers, running: NDArray[np.bool_], spare: int, rng: np.random.Generator
    ) -> tuple[NDArray[np.float64], Integers]:
        """Picks the frames of each take, and changes their speed and rhythm. A running sign is a part of its stroke."""
        count = len(chosen)
        first, last = np.where(running[:, None], self._stroke[chosen], self._raised[chosen]).T
        head, tail = rng.uniform(-0.1, 0.2, (2, count)).clip(0)
        span = (last - first) * (1 - head - tail)
        seconds = span / self._rate[chosen]
        # A long stroke is a movement that is repeated, and fluent signers make it fewer times.
        kept = np.where(running, (rng.uniform(0.5, 1.2, count) / (seconds + 1e-3)).clip(0.55, 1), 1)
        start = first + (last - first) * head + span * (1 - kept) * rng.uniform(0, 0.7, count)
        pace = np.exp(np.where(running, rng.uniform(-0.7, 0.1, count), rng.uniform(-0.5, 0.2, count)))
        counts = (seconds * kept * pace * FRAME_RATE).round().astype(int)
        counts = np.where(running, counts.clip(*_RUNNING_FRAMES), counts.clip(4, _MAX_FRAMES))
        if count >= _ROUND_LENGTH:
            counts[: -(counts.sum() + spare) % _ROUND_LENGTH] += 1

        owners = np.repeat(np.arange(count), counts)
        within = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
        share = (within + rng.random(count)[owners]) / counts[owners]
        share += rng.uniform(-0.17, 0.17, count)[owners] * np.sin(np.pi * share)
        return start[owners] + share * (span * kept)[owners], owners

    def _sample(self, at: NDArray[np.float64]) -> tuple[Tensor, Tensor, Tensor]:
        before, after, nearest = (torch.from_numpy(way(at)).long() for way in (np.floor, np.ceil, np.round))
        share = torch.from_numpy(at % 1).float()[:, None]
        share = torch.where(self._found[before] & self._found[after], share, (nearest - before)[:, None])
        hands = self._hands[before].lerp(self._hands[after], share[..., None, None])
        return hands.permute(3, 2, 1, 0).contiguous(), self._found[nearest].T, self._body[nearest].permute(2, 1, 0)

    def _with_idle_hands(self, hands: Tensor, found: Tensor, dice: Dice) -> tuple[Tensor, Tensor, Tensor]:
        """Most training video shows no resting hand. On air it lies in view, or stays up from the sign before."""
        frames, sides = self._whole_hands[dice.rng.integers(len(self._whole_hands), size=dice.count)].T
        shapes = self._hands[frames, sides]
        shapes = (shapes - shapes[:, MIDDLE_KNUCKLE, None]).permute(2, 1, 0)[..., dice.owner]
        shapes[0] += 0.15 + dice.normal(0.25)
        shapes[1] += dice.uniform(0.65, RESTING_DROP)
        idle = ~found & torch.tensor([[True], [False]]) & (dice.uniform(0, 1) < 0.3)
        return torch.where(idle, shapes[:, :, None], hands), found | idle, idle


def _with_passages(owners: Integers, passages: Integers, rng: np.random.Generator) -> Tensor:
    """Gives each frame's place among the takes' frames, with some frames put in after each take, and padded."""
    lasts = np.repeat(np.bincount(owners).cumsum() - 1, passages)
    steps = np.arange(len(lasts)) - np.repeat(passages.cumsum() - passages, passages) + 1
    place = np.sort(np.concatenate([np.arange(len(owners)), lasts + steps / np.repeat(passages + 1, passages)]))
    # Video of a low frame rate shows some frames twice.
    stalled = (rng.random(len(place)) < 0.2) & (rng.random(len(passages)) < 0.15)[owners[place.astype(int)]]
    place = np.where(stalled, place[np.maximum(np.arange(len(place)) - 1, 0)], place)
    return torch.from_numpy(np.pad(place.clip(max=len(owners) - 1), (BEHIND, AHEAD), "edge")).float()


def _blended(hands: Tensor, found: Tensor, place: Tensor) -> tuple[Tensor, Tensor]:
    """Moves the hands between frames. A hand that only one of the two has comes up from below, or goes down."""
    before, after = place.floor().long(), place.ceil().long()
    start, end = hands[..., before], hands[..., after]
    drop = torch.tensor([0, 0.9, 0])[:, None, None, None]
    start, end = torch.where(found[:, before], start, end + drop), torch.where(found[:, after], end, start + drop)
    return start.lerp(end, place % 1), found[:, before] | found[:, after]


def _stream(hands: Tensor, found: Tensor, body: Tensor, take: Tensor, idle: Tensor, signing: Tensor) -> Stream:
    answered = slice(BEHIND, -AHEAD)
    inputs = hands[..., None, :], found[:, None].float(), body[..., None, :]
    return Stream(*inputs, take[answered], idle[:, None, answered], signing[answered])
