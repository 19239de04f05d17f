"""A frozen Llama with LoRA on its attention, and the network that maps video features into it."""

from pathlib import Path

import numpy as np
import peft
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import LlamaForCausalLM

from signwire_train.pose_table import Floats
from signwire_train.translation.recipe import Recipe

# peft's name for a model's only adapter.
_ADAPTER = "default"


class Decoder:
    """`lora` holds all that is trained, so that a checkpoint of it leaves out the Llama's own weights."""

    def __init__(self, base: Path, recipe: Recipe, dtype: torch.dtype, device: torch.device) -> None:
        llama, loading = LlamaForCausalLM.from_pretrained(base, dtype=dtype, output_loading_info=True)
        if loading["missing_keys"]:
            raise ValueError(f"no safetensors file holds {min(loading['missing_keys'])}")
        targets = [f"{part}_proj" for part in recipe.lora_on]
        settings = peft.LoraConfig(
            r=recipe.rank, lora_alpha=recipe.alpha, lora_dropout=recipe.lora_dropout, target_modules=targets
        )
        self.llama = peft.get_peft_model(llama, settings).get_base_model().to(device).eval()
        self._recipe = recipe
        self._attentions = [layer.self_attn for layer in self.llama.model.layers]
        self.lora = nn.ModuleList(
            nn.ModuleList(
                part
                for projection in self._adapted(attention)
                for part in (projection.lora_A, projection.lora_B, projection.lora_dropout)
            )
            for attention in self._attentions
        )
        self.lora[: recipe.frozen_layers].requires_grad_(False)

    def _adapted(self, attention: nn.Module) -> list[nn.Module]:
        return [getattr(attention, f"{part}_proj") for part in self._recipe.lora_on]

    def embed(self, tokens: list[int]) -> Tensor:
        return self.llama.get_input_embeddings().weight[tokens]

    @torch.no_grad()
    def adapter(self) -> bytes:
        """LoRA as translator/llama reads it: for each layer one matrix down, and one up to queries, keys and values."""
        matrices = []
        for attention in self._attentions:
            matrices.append(torch.cat([each.lora_A[_ADAPTER].weight for each in self._adapted(attention)]).T)
            ups = [
                each.lora_B[_ADAPTER].weight.T.cpu() * each.scaling[_ADAPTER]
                if each in self._adapted(attention)
                else torch.zeros(0, each.out_features)
                for each in _projections(attention)
            ]
            matrices.append(torch.block_diag(*ups))
        return b"".join(matrix.cpu().numpy().astype("<f4").tobytes() for matrix in matrices)

    @torch.no_grad()
    def load_adapter(self, adapter: bytes) -> None:
        values = torch.from_numpy(np.frombuffer(adapter, "<f4").copy())
        width, rank = self.llama.config.hidden_size, self._recipe.rank
        for attention, own in zip(self._attentions, values.chunk(len(self._attentions)), strict=True):
            adapted, projections = self._adapted(attention), _projections(attention)
            down, up = own.tensor_split([width * rank * len(adapted)])
            downs, ups = down.view(width, len(adapted), rank), up.view(len(adapted), rank, -1)
            for at, each in enumerate(adapted):
                blocks = ups[at].split([projection.out_features for projection in projections], 1)
                each.lora_A[_ADAPTER].weight.copy_(downs[:, at].T)
                each.lora_B[_ADAPTER].weight.copy_(blocks[projections.index(each)].T / each.scaling[_ADAPTER])


def _projections(attention: nn.Module) -> list[nn.Module]:
    return [attention.q_proj, attention.k_proj, attention.v_proj]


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
