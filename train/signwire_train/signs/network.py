"""The encoder. It gives a vector for each frame, and a sign's embedding is the direction of their sum.

So the product can score any stretch of a stream by adding, without running the network again.
"""

import torch
from torch import Tensor, nn

from signwire_train.signs.features import CONTACT_SIZE, PLACE_SIZE, SHAPE_SIZE, describe

FRAME_RATE = 12.5
EMBEDDING = 192
_WIDTH, _HAND = 160, 96
_DILATIONS = (1, 2, 1)
# The frames that a vector depends on, after its own and before it. Motion needs one more before.
AHEAD = sum(_DILATIONS)
BEHIND = AHEAD + 1


class _Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, frames: Tensor) -> Tensor:
        """Takes [..., time, width], and loses a dilation of frames at each end."""
        normal, reach = self.norm(frames), self.dilation
        taps = [normal[..., : -2 * reach, :], normal[..., reach:-reach, :], normal[..., 2 * reach :, :]]
        return frames[..., reach:-reach, :] + self.mix(torch.cat(taps, dim=-1))


class Network(nn.Module):
    """Reads the signing twice, with each hand as the leading one, and adds the two. A mirror changes nothing."""

    def __init__(self, width: int = _WIDTH, hand: int = _HAND) -> None:
        super().__init__()
        self.hand = nn.Sequential(
            nn.Linear(SHAPE_SIZE, 2 * hand), nn.ReLU(), nn.Linear(2 * hand, hand), nn.LayerNorm(hand)
        )
        self.join = nn.Sequential(
            nn.Linear(2 * (hand + PLACE_SIZE) + CONTACT_SIZE, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.blocks = nn.Sequential(*(_Block(width, dilation) for dilation in _DILATIONS), nn.LayerNorm(width))
        self.direction = nn.Linear(width, EMBEDDING)
        self.weight = nn.Linear(width, 1)

    def forward(self, hands: Tensor, found: Tensor, body: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the vectors [n, time, EMBEDDING] and each hand's share in them [2, n, time], from 0 to 1.

        The first BEHIND frames and the last AHEAD get none.
        """
        with torch.autocast(hands.device.type, enabled=False):
            shape, place, contact, up = describe(hands, found, body)
        handshape = self.hand(shape.permute(1, 2, 3, 0))
        kind = handshape.dtype
        own = torch.cat([handshape * up[..., None].to(kind), place.to(kind).permute(1, 2, 3, 0)], dim=-1)
        both = torch.cat([own, torch.stack([own[1], own[0]]), contact.to(kind).permute(1, 2, 3, 0)], dim=-1)
        frames = self.blocks(self.join(both))
        weights = self.weight(frames)[..., 0].float().sigmoid() * up[..., AHEAD:-AHEAD]
        directions = self.direction(frames).float()
        scale = weights * (directions.square().sum(-1) + 1e-6).rsqrt()
        return (directions * scale[..., None]).sum(0), weights
