"""A frozen Llama with LoRA on its queries and values, and the network that maps video features into it."""

import math
from typing import TypeAlias

import torch
from torch import Tensor, nn
from torch.nn import functional

from signwire_train.llama_config import EMBEDDINGS, LlamaConfig, Weights

# Each layer's keys and values, as [1 or batch, key heads, tokens, head width].
Past: TypeAlias = list[tuple[Tensor, Tensor]]

_ALPHA = 16
_DROPOUT = 0.05


class _Frozen:
    """A matrix that is not trained, and so needs no gradient and no float32 copy."""

    def __init__(self, weight: Weights, names: list[str], like: Tensor) -> None:
        self.matrix = torch.cat([torch.from_numpy(weight(name)) for name in names]).to(like)

    def __call__(self, value: Tensor) -> Tensor:
        return functional.linear(value.to(self.matrix.dtype), self.matrix)


class _Layer(nn.Module):
    def __init__(self, config: LlamaConfig, weight: Weights, name: str, rank: int, like: Tensor) -> None:
        super().__init__()
        self.config, self.rank = config, rank
        self.project = _Frozen(weight, [f"{name}.self_attn.{part}_proj.weight" for part in "qkv"], like)
        self.mix = _Frozen(weight, [f"{name}.self_attn.o_proj.weight"], like)
        self.widen = _Frozen(weight, [f"{name}.mlp.{part}_proj.weight" for part in ("gate", "up")], like)
        self.narrow = _Frozen(weight, [f"{name}.mlp.down_proj.weight"], like)
        self.scales = [
            torch.from_numpy(weight(f"{name}.{part}_layernorm.weight")).to(like.device)
            for part in ("input", "post_attention")
        ]
        self.down = nn.Parameter((torch.rand(config.width, 2 * rank) * 2 - 1) / math.sqrt(config.width))
        self.query_up = nn.Parameter(torch.zeros(rank, config.heads * config.head_width))
        self.value_up = nn.Parameter(torch.zeros(rank, config.key_heads * config.head_width))

    def up(self) -> Tensor:
        """The second LoRA matrix, across queries, keys and values, as the exported graph takes it."""
        no_keys = self.value_up.new_zeros(0, self.value_up.shape[1])
        return torch.block_diag(self.query_up, no_keys, self.value_up) * (_ALPHA / self.rank)

    def forward(
        self, state: Tensor, turn: tuple[Tensor, Tensor], mask: Tensor, past: tuple[Tensor, Tensor] | None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        config = self.config
        normed = functional.rms_norm(state, [config.width], self.scales[0], config.epsilon)
        low = functional.dropout(normed @ self.down, _DROPOUT, self.training)
        heads = (self.project(normed) + low @ self.up()).unflatten(-1, (-1, config.head_width)).transpose(1, 2)
        turning, values = heads.split([config.heads + config.key_heads, config.key_heads], 1)
        turned = turning * turn[0] + turning.roll(config.head_width // 2, -1) * turn[1]
        queries, keys = turned.split([config.heads, config.key_heads], 1)
        if past:
            keys, values = (torch.cat(pair, 2) for pair in zip(past, (keys, values), strict=True))
        mixed = functional.scaled_dot_product_attention(queries, keys, values, mask, enable_gqa=True)
        state = state + self.mix(mixed.transpose(1, 2).flatten(2))
        gate, up = self.widen(functional.rms_norm(state, [config.width], self.scales[1], config.epsilon)).chunk(2, -1)
        return state + self.narrow(functional.silu(gate) * up), (keys, values)


class Decoder(nn.Module):
    """Its parameters are LoRA's alone. The frozen matrices take the type and device of `like`."""

    def __init__(self, config: LlamaConfig, weight: Weights, rank: int, like: Tensor) -> None:
        super().__init__()
        self.config = config
        self.embeddings = _Frozen(weight, [EMBEDDINGS], like)
        self.head = self.embeddings if config.head == EMBEDDINGS else _Frozen(weight, [config.head], like)
        self.scale = torch.from_numpy(weight("model.norm.weight")).to(like.device)
        names = (f"model.layers.{layer}" for layer in range(config.layers))
        self.layers = nn.ModuleList(_Layer(config, weight, name, rank, like) for name in names)
        self.device = like.device
        self.to(like.device)

    def embed(self, tokens: list[int]) -> Tensor:
        return self.embeddings.matrix[tokens].float()

    def forward(self, state: Tensor, positions: Tensor, mask: Tensor, past: Past | None = None) -> tuple[Tensor, Past]:
        """Takes [rows, tokens, width] embeddings, their positions, and [rows, tokens, all tokens]: which each sees."""
        angles = (positions[:, None, :, None] * torch.from_numpy(self.config.frequencies)).to(self.device)
        turn = torch.cat([angles.cos(), angles.cos()], -1), torch.cat([-angles.sin(), angles.sin()], -1)
        present = []
        for number, layer in enumerate(self.layers):
            state, remembered = layer(state, turn, mask[:, None].to(self.device), past[number] if past else None)
            present.append(remembered)
        return state, present

    def logits(self, state: Tensor) -> Tensor:
        return self.head(functional.rms_norm(state, [self.config.width], self.scale, self.config.epsilon)).float()

    def adapter(self) -> bytes:
        """LoRA's matrices as internal/llama reads them."""
        matrices = (matrix for layer in self.layers for matrix in (layer.down, layer.up()))
        return b"".join(matrix.detach().cpu().numpy().astype("<f4").tobytes() for matrix in matrices)


class Mapping(nn.Module):
    """Makes one video token of every four feature rows: the paper's network for a small set of videos."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.features = features
        # MaxPool1d would do the same, but the exporter fixes its length.
        stages = [(nn.Conv1d(features, features, 5, padding=2), nn.ReLU(), nn.MaxPool2d((1, 2))) for _ in range(2)]
        self.shorten = nn.Sequential(*(step for stage in stages for step in stage))
        self.project = nn.Sequential(nn.Linear(features, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, features: Tensor) -> Tensor:
        # Three rows of padding give even the shortest video a token.
        rows = functional.pad(functional.layer_norm(features, [self.features]).T, (0, 3))
        return self.project(self.shorten(rows[None])[0].T)
