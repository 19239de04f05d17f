"""What the network is told about each hand. It runs inside the exported graph.

Hands have the shape [3, 21, 2, n, time]: x, y and depth, the points, left and right. The body is
[2, 3, n, time]: x and y of the nose and the shoulders. With time last, every step works on long rows.
"""

import torch
from torch import Tensor

# A hand further below the shoulders than this, in shoulder widths, is at rest. Most training video ends there.
RESTING_DROP = 1.25

_WRIST, _INDEX, _MIDDLE, _PINKY = 0, 5, 9, 17
_PARENTS = [0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19]
_ENDS = [0, 4, 8, 12, 16, 20]
_PAIRS = [(a, b) for a in _ENDS for b in _ENDS if a < b]
# The wrist, the middle knuckle, and the tips of the thumb, index, middle and little fingers.
_ANCHORS = [0, 9, 4, 8, 12, 20]

SHAPE_SIZE, PLACE_SIZE, CONTACT_SIZE = 147, 44, 38


def _length(vectors: Tensor) -> Tensor:
    return ((vectors * vectors).sum(0) + 1e-6).sqrt()


def _unit(vectors: Tensor) -> Tensor:
    return vectors / _length(vectors)


def _cross(a: Tensor, b: Tensor) -> Tensor:
    return torch.stack([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def palm_size(hands: Tensor) -> Tensor:
    """The mean of a palm's four edges, which no turn of the hand shortens all at once."""
    edges = hands[:, [_INDEX, _MIDDLE, _PINKY, _PINKY]] - hands[:, [_WRIST, _WRIST, _WRIST, _INDEX]]
    return _length(edges).mean(0)


def describe(hands: Tensor, found: Tensor, body: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Returns each hand's shape, place, contact with the other, and whether it is up, from the second frame on.

    The left hand is described as its mirror image, so a mirrored signer gives the same with the sides exchanged.
    """
    width = _length(body[:, 1] - body[:, 2])
    neck = (body[:, 1] + body[:, 2]) / 2
    up = found * (hands[1, _MIDDLE] - neck[1] < RESTING_DROP * width)
    mirror = hands.new_tensor([[-1, 1], [1, 1], [1, 1]])[:, None, :, None, None]

    anchors, size = hands[:2, _ANCHORS], palm_size(hands)
    followed = (up[..., 1:] * up[..., :-1])[None]
    step = (anchors[..., 1:] - anchors[..., :-1]) * mirror[:2] / width[..., 1:]
    growth = (size[..., 1:] / size[..., :-1]).log()
    motion = torch.cat([(step * 6).flatten(0, 1), growth[None] * 4]).tanh() * followed

    hands, anchors, size, up, width = hands[..., 1:], anchors[..., 1:], size[..., 1:], up[..., 1:], width[..., 1:]
    from_nose = (anchors - body[:, :1, None, :, 1:]) * mirror[:2] / width
    from_neck = (anchors[:, 1] - neck[:, None, :, 1:]) * mirror[:2, 0] / width
    waves = torch.cat([from_nose[:, [1, 3]] * 3, from_nose[:, [1, 3]] * 6]).flatten(0, 1)
    place = torch.cat([from_nose.flatten(0, 1), from_neck, waves.sin(), waves.cos(), motion, up[None]])

    others = torch.stack([anchors[:, :, 1], anchors[:, :, 0]], dim=2)
    near = (_length(anchors[:, :, None] - others[:, None]) / width * -5).exp().flatten(0, 1)
    apart = ((anchors[:, 1] - others[:, 1]) * mirror[:2, 0] / width * 2).tanh()
    contact = torch.cat([near * 2, apart]) * (up[0] * up[1])

    shape = _shape((hands - hands[:, _MIDDLE, None]) * (mirror / size))
    return shape, place * up, contact, up


def _shape(hand: Tensor) -> Tensor:
    """Takes a hand in palms. Gives it as the camera sees it, and its bones as the palm does."""
    along = _unit(hand[:, _MIDDLE] - hand[:, _WRIST])
    facing = _unit(_cross(along, hand[:, _INDEX] - hand[:, _PINKY]))
    axes = [along, facing, _cross(along, facing)]
    bones = _unit(hand[:, 1:] - hand[:, _PARENTS])
    spans = _length(hand[:, [a for a, _ in _PAIRS]] - hand[:, [b for _, b in _PAIRS]])
    return torch.cat([hand.flatten(0, 1), *axes, *((bones * axis[:, None]).sum(0) for axis in axes), spans * 1.5 - 1.5])
