"""Joins takes into one long stream, each as another signer before another camera might have made it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from signwire_train.fingerspelling.hands import MIDDLE_KNUCKLE
from signwire_train.signs.corpus import Take
from signwire_train.signs.features import RESTING_DROP
from signwire_train.signs.network import AHEAD, BEHIND, FRAME_RATE

# Longer takes are played faster. They are slow demonstrations, and the time goes on more takes instead.
_MOST_FRAMES = 20
# The matrix library compiles a kernel for each length of stream that it meets.
_ROUND_LENGTH = 64


@dataclass(frozen=True)
class Stream:
    """The network's input, with a row of one. The rest is for the frames that the network answers."""

    hands: Tensor
    found: Tensor
    body: Tensor
    take: Tensor  # which of the chosen takes each frame is from
    idle: Tensor  # marks hands that were put in, at rest

    def to(self, device: torch.device) -> "Stream":
        return Stream(*(tensor.to(device) for tensor in vars(self).values()))


class Streams:
    def __init__(self, takes: Sequence[Take]) -> None:
        hands = np.concatenate([take.hands for take in takes])
        self._found = torch.from_numpy(~np.isnan(hands[:, :, 0, 0]))
        self._hands = torch.from_numpy(np.nan_to_num(hands))
        self._body = torch.from_numpy(np.concatenate([take.body for take in takes]))
        self._whole_hands = self._found.nonzero()
        self._rate = np.array([take.rate for take in takes])
        offsets = np.cumsum([0] + [len(take.hands) for take in takes])[:-1]
        self._first, self._last = (np.array([_raised(take) for take in takes]) + offsets[:, None]).T
        self._lazy_side = np.array([np.isnan(take.hands[:, :, 0, 0]).sum(axis=0).argmax() for take in takes])

    def plain(self, index: int) -> Stream:
        """One take as it was filmed."""
        at = np.arange(self._first[index], self._last[index] + 0.5, self._rate[index] / FRAME_RATE)
        hands, found, body = self._sample(np.pad(at.round(), (BEHIND, AHEAD), "edge"))
        return _stream(hands, found, body, torch.zeros(len(body[0, 0]), dtype=torch.long), torch.zeros_like(found))

    def varied(self, chosen: NDArray[np.int64], rng: np.random.Generator) -> Stream:
        at, owners = self._times(chosen, rng)
        take = torch.from_numpy(np.pad(owners, (BEHIND, AHEAD), "edge"))
        hands, found, body = self._sample(np.pad(at, (BEHIND, AHEAD), "edge"))
        dice = _Dice(rng, len(chosen), take)
        hands, found, idle = self._with_idle_hands(hands, found, torch.from_numpy(self._lazy_side[chosen])[take], dice)
        hands = _restyled(hands, dice)
        body = body + dice.normal(0.03, 2, 3)
        in_picture = hands[1, MIDDLE_KNUCKLE] < dice.uniform(0.9, 1.8)
        found = found & in_picture & torch.from_numpy(rng.random(found.shape) > 0.03)
        return _stream(hands, found, body, take, idle)

    def _times(
        self, chosen: NDArray[np.int64], rng: np.random.Generator
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Cuts into each take's rise and fall, as running signing does, and changes its speed and rhythm."""
        first, span = self._first[chosen], self._last[chosen] - self._first[chosen]
        head, tail = rng.uniform(-0.1, 0.27, (2, len(chosen))).clip(0)
        seconds = span * (1 - head - tail) / self._rate[chosen] * np.exp(rng.uniform(-0.6, 0.2, len(chosen)))
        counts = (seconds * FRAME_RATE).round().astype(int).clip(4, _MOST_FRAMES)
        counts += np.bincount(np.arange(-counts.sum() % _ROUND_LENGTH) % len(chosen), minlength=len(chosen))
        owners = np.repeat(np.arange(len(chosen)), counts)
        share = (
            np.arange(len(owners)) - (counts.cumsum() - counts)[owners] + rng.random(len(chosen))[owners]
        ) / counts[owners]
        share += rng.uniform(-0.17, 0.17, len(chosen))[owners] * np.sin(np.pi * share)
        return (first + span * head)[owners] + share * (span * (1 - head - tail))[owners], owners

    def _sample(self, at: NDArray[np.float64]) -> tuple[Tensor, Tensor, Tensor]:
        before, after, nearest = (torch.from_numpy(way(at)).long() for way in (np.floor, np.ceil, np.round))
        share = torch.from_numpy(at % 1).float()[:, None]
        share = torch.where(self._found[before] & self._found[after], share, (nearest - before)[:, None])
        hands = self._hands[before].lerp(self._hands[after], share[..., None, None])
        return hands.permute(3, 2, 1, 0).contiguous(), self._found[nearest].T, self._body[nearest].permute(2, 1, 0)

    def _with_idle_hands(
        self, hands: Tensor, found: Tensor, lazy: Tensor, dice: "_Dice"
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Most training video shows no resting hand, and the tracker follows one wherever it lies."""
        frames, sides = self._whole_hands[dice.rng.integers(len(self._whole_hands), size=dice.count)].T
        shapes = self._hands[frames, sides]
        shapes = (shapes - shapes[:, MIDDLE_KNUCKLE, None]).permute(2, 1, 0)[..., dice.take]
        shapes[0] += dice.normal(0.3)
        shapes[1] += dice.uniform(0.85, RESTING_DROP)
        idle = ~found & (torch.arange(2)[:, None] == lazy) & (dice.uniform(0, 1) < 0.25)
        return torch.where(idle, shapes[:, :, None], hands), found | idle, idle


@dataclass(frozen=True)
class _Dice:
    """Draws values that last for a whole take, and repeats them for each of its frames."""

    rng: np.random.Generator
    count: int
    take: Tensor

    def normal(self, spread: float, *shape: int) -> Tensor:
        return self._held(self.rng.standard_normal((*shape, self.count), np.float32) * spread)

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return self._held(self.rng.random((*shape, self.count), np.float32) * (high - low) + low)

    def _held(self, values: NDArray[np.float32]) -> Tensor:
        return torch.from_numpy(values).index_select(-1, self.take)


def _restyled(hands: Tensor, dice: _Dice) -> Tensor:
    """Changes the hands' build, angle and place, the reach of the movement, and the camera."""
    centres = hands[:, [0, 5, 17, 8, 4]].mean(1, keepdim=True)
    local = (hands - centres) * dice.normal(0.07, 3, 1, 1).exp() * dice.normal(0.12).exp()
    local[2] *= dice.normal(0.15).exp()
    local += dice.normal(0.007, 3, 21, 2)
    for (a, b), both, each in (((0, 2), 0.25, 0.15), ((1, 2), 0.15, 0.15), ((0, 1), 0.08, 0.17)):
        angle = dice.normal(both) + dice.normal(each, 2)
        local[a], local[b] = (
            local[a] * angle.cos() - local[b] * angle.sin(),
            local[a] * angle.sin() + local[b] * angle.cos(),
        )

    # Signs on the face keep their place better than those in the space before the chest.
    x, below_nose = centres[0], centres[1] + 0.55
    freedom = 0.35 + below_nose.clamp(0, 1)
    roll = dice.normal(0.08)
    local[0] += x * dice.normal(0.15).exp() + roll * below_nose + dice.normal(0.1) * freedom + dice.normal(0.025, 2)
    local[1] += (
        below_nose * dice.normal(0.13).exp() - 0.55 - roll * x + dice.normal(0.09) * freedom + dice.normal(0.025, 2)
    )
    return local


def _stream(hands: Tensor, found: Tensor, body: Tensor, take: Tensor, idle: Tensor) -> Stream:
    answered = slice(BEHIND, -AHEAD)
    return Stream(
        hands[..., None, :], found[:, None].float(), body[..., None, :], take[answered], idle[:, None, answered]
    )


def _raised(take: Take) -> tuple[int, int]:
    """The first and last frames in which a hand is up."""
    frames = np.flatnonzero((take.hands[:, :, MIDDLE_KNUCKLE, 1] < RESTING_DROP).any(axis=1))
    return (frames[0], frames[-1]) if len(frames) else (0, len(take.hands) - 1)
