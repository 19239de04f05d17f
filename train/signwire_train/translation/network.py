"""A frozen Llama with LoRA on its attention, and the network that maps video features into it."""

import math
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from signwire_train.llama_config import EMBEDDINGS, LlamaConfig, Weights
from signwire_train.pose_table import Floats
from signwire_train.translation.recipe import Recipe

# Each layer's keys and values, as [1 or batch, key heads, tokens, head width].
Past: TypeAlias = list[tuple[Tensor, Tensor]]


class _Frozen:
    """A matrix that is not trained, and so needs no gradient and no float32 copy."""

    def __init__(self, weight: Weights, names: list[str], like: Tensor) -> None:
        self.matrix = torch.cat([torch.from_numpy(weight(name)) for name in names]).to(like)

    def __call__(self, value: Tensor) -> Tensor:
        return functional.linear(value.to(self.matrix.dtype), self.matrix)


class _Layer(nn.Module):
    def __init__(self, config: LlamaConfig, weight: Weights, name: str, recipe: Recipe, like: Tensor) -> None:
        super().__init__()
        self.config, self.recipe = config, recipe
        self.project = _Frozen(weight, [f"{name}.self_attn.{part}_proj.weight" for part in "qkv"], like)
        self.mix = _Frozen(weight, [f"{name}.self_attn.o_proj.weight"], like)
        self.widen = _Frozen(weight, [f"{name}.mlp.{part}_proj.weight" for part in ("gate", "up")], like)
        self.narrow = _Frozen(weight, [f"{name}.mlp.down_proj.weight"], like)
        self.scales = [
            torch.from_numpy(weight(f"{name}.{part}_layernorm.weight")).to(like.device)
            for part in ("input", "post_attention")
        ]
        ranks = [recipe.rank * (part in recipe.lora_on) for part in "qkv"]
        widths = [heads * config.head_width for heads in (config.heads, config.key_heads, config.key_heads)]
        self.down = nn.Parameter((torch.rand(config.width, sum(ranks)) * 2 - 1) / math.sqrt(config.width))
        self.ups = nn.ParameterList(torch.zeros(rank, width) for rank, width in zip(ranks, widths, strict=True))

    def up(self) -> Tensor:
        """The second LoRA matrix, across queries, keys and values, as the exported graph takes it."""
        return torch.block_diag(*self.ups) * (self.recipe.alpha / self.recipe.rank)

    @torch.no_grad()
    def load(self, values: Tensor) -> None:
        """Takes the two matrices end to end."""
        down, up = values.tensor_split([self.down.numel()])
        self.down.copy_(down.view_as(self.down))
        rows = (up.view_as(self.up()) * (self.recipe.rank / self.recipe.alpha)).split([len(own) for own in self.ups])
        for at, own in enumerate(self.ups):
            own.copy_(rows[at].split([each.shape[1] for each in self.ups], 1)[at])

    def forward(
        self, state: Tensor, turn: tuple[Tensor, Tensor], mask: Tensor, past: tuple[Tensor, Tensor] | None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        config = self.config
        normed = functional.rms_norm(state, [config.width], self.scales[0], config.epsilon)
        low = functional.dropout(normed @ self.down, self.recipe.lora_dropout, self.training)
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

    def __init__(self, config: LlamaConfig, weight: Weights, recipe: Recipe, like: Tensor) -> None:
        super().__init__()
        self.config = config
        self.embeddings = _Frozen(weight, [EMBEDDINGS], like)
        self.head = self.embeddings if config.head == EMBEDDINGS else _Frozen(weight, [config.head], like)
        self.scale = torch.from_numpy(weight("model.norm.weight")).to(like.device)
        names = (f"model.layers.{layer}" for layer in range(config.layers))
        self.layers = nn.ModuleList(_Layer(config, weight, name, recipe, like) for name in names)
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
        """LoRA's matrices as translator/llama reads them."""
        matrices = (matrix for layer in self.layers for matrix in (layer.down, layer.up()))
        return b"".join(matrix.detach().cpu().numpy().astype("<f4").tobytes() for matrix in matrices)

    def load_adapter(self, adapter: bytes) -> None:
        values = torch.from_numpy(np.frombuffer(adapter, "<f4").copy())
        for layer, own in zip(self.layers, values.chunk(len(self.layers)), strict=True):
            layer.load(own)


class Mapping(nn.Module):
    """Makes video tokens of feature rows, by the paper's MLP. For a small set it first makes one row of every four."""

    def __init__(self, features: int, width: int, kind: str, stride: int) -> None:
        super().__init__()
        self.features, self.stride = features, stride
        # MaxPool1d would do the same, but the exporter fixes its length.
        stages = [(nn.Conv1d(features, features, 5, padding=2), nn.ReLU(), nn.MaxPool2d((1, 2))) for _ in range(2)]
        self.shorten = nn.Sequential(*(step for stage in stages for step in stage if kind == "conv"))
        self.project = nn.Sequential(nn.Linear(features, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, features: Tensor) -> Tensor:
        rows = functional.layer_norm(features[:: self.stride], [self.features])
        if len(self.shorten):
            # Three rows of padding give even the shortest video a token.
            rows = self.shorten(functional.pad(rows.T, (0, 3))[None])[0].T
        return self.project(rows)

    def watch(self, features: Floats) -> Tensor:
        return self(torch.from_numpy(features).to(self.project[0].weight.device))
