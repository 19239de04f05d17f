"""Makes takes look as if other people had signed them, more hastily, before other cameras.

Hands have the shape [3, 21, 2, time], in shoulder widths from the neck.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_CENTRE = [0, 5, 17, 8, 4]
# The middle of the space before the chest, towards which hasty signs shrink.
_NEUTRAL = torch.tensor([0, 0.3])[:, None, None, None]


class Dice:
    """Draws a value for each owner, such as a take, and repeats it for each of that owner's frames."""

    def __init__(self, rng: np.random.Generator, owner: Tensor, boldness: float = 1) -> None:
        self.rng, self.owner, self.count, self.boldness = rng, owner, int(owner[-1]) + 1, boldness

    def normal(self, spread: float, *shape: int) -> Tensor:
        return self._held(self.rng.standard_normal((*shape, self.count), np.float32) * spread * self.boldness)

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return self._held(self.rng.random((*shape, self.count), np.float32) * (high - low) + low)

    def mean(self, values: Tensor, counted: Tensor) -> Tensor:
        """Each owner's mean over the frames that count."""
        sums = values.new_zeros(*values.shape[:-1], self.count).index_add(-1, self.owner, values * counted)
        counts = values.new_zeros(*counted.shape[:-1], self.count).index_add(-1, self.owner, counted.float())
        return (sums / counts.clamp(min=1))[..., self.owner]

    def _held(self, values: NDArray[np.float32]) -> Tensor:
        return torch.from_numpy(values).index_select(-1, self.owner)


def reduced(hands: Tensor, found: Tensor, running: Tensor, take: Dice) -> Tensor:
    """Shrinks the movement of the running signs, and lets them fall short of their place."""
    centres = hands[:2, _CENTRE].mean(1, keepdim=True)
    middle = take.mean(centres, found)
    both = (middle * found).sum(2, keepdim=True) / found.sum(0).clamp(min=1)
    shift = (middle - centres) * take.uniform(0, 0.45) + (_NEUTRAL - both) * take.uniform(-0.1, 0.2).clamp(min=0)
    return torch.cat([hands[:2] + shift * running, hands[2:]])


def restyled(hands: Tensor, signer: Dice, take: Dice) -> Tensor:
    """Changes the hands' build, angle and place, the reach of the movement, and the camera."""
    centres = hands[:, _CENTRE].mean(1, keepdim=True)
    local = (hands - centres) * signer.normal(0.07, 3, 1, 1).exp() * signer.normal(0.12).exp()
    local[2] *= signer.normal(0.15).exp()
    local += take.normal(0.007, 3, 21, 2)
    for (a, b), both, each in (((0, 2), 0.25, 0.15), ((1, 2), 0.15, 0.15), ((0, 1), 0.08, 0.17)):
        angle = signer.normal(both) + take.normal(each, 2)
        cos, sin = angle.cos(), angle.sin()
        local[a], local[b] = local[a] * cos - local[b] * sin, local[a] * sin + local[b] * cos

    # Signs on the face keep their place better than those in the space before the chest.
    x, below_nose = centres[0], centres[1] + 0.55
    freedom = 0.35 + below_nose.clamp(0, 1)
    roll = signer.normal(0.08)
    local[0] += x * take.normal(0.15).exp() + roll * below_nose + take.normal(0.1) * freedom + take.normal(0.025, 2)
    local[1] += below_nose * signer.normal(0.13).exp() - 0.55 - roll * x
    local[1] += take.normal(0.09) * freedom + take.normal(0.025, 2)
    return local
