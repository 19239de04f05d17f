"""The network: an encoder for each frame, then convolutions over time.

Its answer for a frame comes LOOKAHEAD frames later.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from signwire_train.fingerspelling.features import both_views, features
from signwire_train.pose_table import Floats

HAND_VALUES = 2 * 21 * 4
_WIDTH = 128
_TAPS = 3
# Each block's dilation, and whether it is centred. A centred block waits for one dilation of later frames.
_BLOCKS = ((1, True), (2, True), (4, False), (4, True), (8, False), (2, True))
LOOKAHEAD = sum(dilation for dilation, centred in _BLOCKS if centred)


def as_input(hands: Floats) -> Tensor:
    """Gives each point a fourth value of 1, and makes missing hands zeros."""
    points = torch.from_numpy(hands)
    return nn.functional.pad(points, (0, 1), value=1.0).masked_fill(points[..., :1].isnan(), 0)


class _Encoder(nn.Module):
    """Reads a frame as it is and in a mirror, and keeps the stronger of each trait. A mirror changes nothing."""

    def __init__(self) -> None:
        super().__init__()
        nothing = torch.zeros(1, 2, 21, 4)
        size = features(nothing, nothing).shape[1]
        self.layers = nn.Sequential(
            nn.Linear(size, 256), nn.LayerNorm(256), nn.ReLU(), nn.Linear(256, 192), nn.ReLU(), nn.Linear(192, _WIDTH)
        )

    def forward(self, hands: Tensor, before: Tensor) -> Tensor:
        with torch.autocast(hands.device.type, enabled=False):
            described = features(both_views(hands).flatten(0, 1), both_views(before).flatten(0, 1))
        views = self.layers(described).unflatten(0, (-1, 2))
        return torch.maximum(views[:, 0], views[:, 1])


class _Block(nn.Module):
    def __init__(self, dilation: int, centred: bool) -> None:
        super().__init__()
        self.dilation, self.memory = dilation, dilation * (_TAPS - 1)
        self.delay = dilation if centred else 0
        self.norm = nn.LayerNorm(_WIDTH)
        self.mix = nn.Sequential(nn.Linear(_TAPS * _WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, _WIDTH))

    def forward(self, frames: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        """Takes [n, time, width] and the frames before it. Returns the result, and the past for the next call."""
        history, count = torch.cat([past, frames], dim=1), frames.shape[1]
        normal = self.norm(history)
        taps = [normal[:, start : start + count] for start in range(0, self.memory + 1, self.dilation)]
        answered = history.narrow(1, self.memory - self.delay, count)
        return answered + self.mix(torch.cat(taps, dim=2)), history[:, -self.memory :]


class Network(nn.Module):
    def __init__(self, letters: int) -> None:
        super().__init__()
        self.encoder = _Encoder()
        self.blocks = nn.ModuleList(_Block(*block) for block in _BLOCKS)
        self.norm = nn.LayerNorm(_WIDTH)
        self.letters = nn.Linear(_WIDTH, letters + 1)
        self.tags = nn.Linear(_WIDTH, 3)
        # Only training uses it: naming the letter from one frame keeps the encoder from leaning on time.
        self.glance = nn.Linear(_WIDTH, letters + 1)
        self.state_sizes = [HAND_VALUES] + [dilation * (_TAPS - 1) * _WIDTH for dilation, _ in _BLOCKS]

    def forward(self, hands: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Takes [n, time, 2, 21, 4], and a state that starts as zeros.

        Returns the logits of letters, of tags and of the glance, and the next state.
        """
        last, *pasts = state.split(self.state_sizes, dim=1)
        before = torch.cat([last.reshape(-1, 1, 2, 21, 4), hands[:, :-1]], dim=1)
        frames = self.encoder(hands.flatten(0, 1), before.flatten(0, 1)).float().unflatten(0, (-1, hands.shape[1]))
        glance = self.glance(frames)
        states = [hands[:, -1].flatten(1)]
        for block, past in zip(self.blocks, pasts, strict=True):
            frames, past = block(frames, past.unflatten(1, (-1, _WIDTH)))
            states.append(past.flatten(1))
        frames = self.norm(frames)
        return self.letters(frames), self.tags(frames), glance, torch.cat(states, dim=1)

    def from_rest(self, hands: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Reads whole streams, and lines each answer up with its frame. The last LOOKAHEAD frames get none."""
        letters, tags, glance, _ = self(hands, hands.new_zeros(len(hands), sum(self.state_sizes)))
        return letters[:, LOOKAHEAD:].float(), tags[:, LOOKAHEAD:].float(), glance[:, :-LOOKAHEAD].float()


class Step(nn.Module):
    """One frame at a time, as the product runs it. Several networks answer with the mean of their logits."""

    def __init__(self, networks: Sequence[Network], recognises: Sequence[bool], detects: Sequence[bool]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)
        self.recognises, self.detects = recognises, detects
        self.state_sizes = [sum(network.state_sizes) for network in networks]

    def forward(self, hands: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        frame, states = hands.reshape(-1, 1, 2, 21, 4), state.split(self.state_sizes, dim=1)
        answers = [network(frame, own) for network, own in zip(self.networks, states, strict=True)]
        letters, tags, _, next_states = zip(*answers, strict=True)
        return _mean(letters, self.recognises), _mean(tags, self.detects), torch.cat(next_states, dim=1)


def _mean(logits: Sequence[Tensor], used: Sequence[bool]) -> Tensor:
    return torch.cat([each for each, counts in zip(logits, used, strict=True) if counts], dim=1).mean(1).softmax(1)
