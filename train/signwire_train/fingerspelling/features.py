"""What the network sees of a pair of hands. It is exported with the network, so Go computes none of it."""

import torch
from torch import Tensor

# The wrist, and three joints of each finger but the ring, which has two.
_CONTACTS = [0, 2, 3, 4, 5, 6, 8, 9, 10, 12, 13, 16, 17, 18, 20]
_SHAPE = [0, 4, 5, 6, 8, 10, 12, 14, 16, 17, 20]
_TIPS = [4, 8, 12, 16, 20]
_PALM = [0, 5, 9, 13, 17]


def _length(vectors: Tensor) -> Tensor:
    # The exporter would drop so small a sum as doing nothing, and a missing hand would give 0 / 0.
    return (vectors * vectors).sum(-1).clamp(min=1e-8).sqrt()


def _distances(a: Tensor, b: Tensor) -> Tensor:
    """From each point of a to each of b. The product is many times faster than the differences."""
    squares = (a * a).sum(-1).unsqueeze(-1) + (b * b).sum(-1).unsqueeze(-2) - 2 * a @ b.transpose(-1, -2)
    return squares.clamp(min=1e-6).sqrt()


def both_views(hands: Tensor) -> Tensor:
    """Stacks [n, 2, 21, 4] with its mirror image as [n, 2 views, 2, 21, 4], so that either hand can be dominant."""
    swapped = torch.stack([hands[:, 1], hands[:, 0]], dim=1)
    return torch.stack([hands, swapped * hands.new_tensor([-1, 1, 1, 1])], dim=1)


def features(hands: Tensor, before: Tensor) -> Tensor:
    """Describes [n, 2, 21, 4], and its change since the frame before, whatever its size and place.

    A point is x, y, depth and 1. A missing hand is zeros. The first hand is taken as the base.
    """
    seen = hands[:, :, 0, 3:]
    both = seen[:, 0] * seen[:, 1]
    points = hands[..., :3]
    palms = torch.maximum(_length(points[:, :, 9] - points[:, :, 0]), 1.4 * _length(points[:, :, 5] - points[:, :, 17]))
    unit = (palms.unsqueeze(-1) * seen).sum(1) / seen.sum(1).clamp(min=1) + 1e-4

    own = (points - points[:, :, 9:10]) / palms[:, :, None, None]
    shape = (_distances(own[:, :, _SHAPE], own[:, :, _SHAPE]) - 0.9).flatten(2)
    upper = [row * len(_SHAPE) + column for row in range(len(_SHAPE)) for column in range(row)]
    each = torch.cat([own.flatten(2), 2 * shape[:, :, upper], seen], dim=2) * seen

    # Depth counts from each hand's own wrist, so only the picture's plane relates the two.
    flat = (points[..., :2] - points[:, :1, 9:10, :2]) / unit[:, None, None]
    base, dominant = flat[:, 0], flat[:, 1]
    gaps = _distances(dominant[:, _CONTACTS], base[:, _CONTACTS])
    pointing = (dominant[:, 8:9] - base[:, _TIPS], dominant[:, [4, 8, 12, 16]] - base[:, _PALM].mean(1, keepdim=True))
    axes = torch.stack([base[:, 9] - base[:, 0], 1.5 * (base[:, 5] - base[:, 17]), base[:, 12] - base[:, 9]], dim=2)
    reach = torch.cat([*pointing, dominant[:, :1] - base[:, :1]], dim=1)
    together = [
        2 * torch.exp(-2 * gaps).flatten(1),
        2 * torch.softmax(-8 * _length(pointing[0]), dim=1),
        torch.tanh(reach).flatten(1),
        torch.tanh(1.5 * reach @ axes).flatten(1),
        torch.tanh(0.25 * (dominant[:, 9] - base[:, 9])),
    ]

    followed = seen * before[:, :, 0, 3:]
    steps = (points[:, :, [8, 9], :2] - before[:, :, [8, 9], :2]) / unit[:, None, None] * followed.unsqueeze(-1)
    sliding = (steps[:, 1] - steps[:, 0, 1:]) * (followed[:, 0] * followed[:, 1]).unsqueeze(-1)
    together.append(torch.tanh(4 * sliding @ axes).flatten(1))
    return torch.cat([each.flatten(1), torch.cat(together, dim=1) * both, torch.tanh(3 * steps).flatten(1)], dim=1)
