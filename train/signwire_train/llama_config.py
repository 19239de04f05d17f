"""What a Llama-family model's config.json says, for the export and for training."""

import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Weights: TypeAlias = Callable[[str], NDArray[np.float32]]

EMBEDDINGS = "model.embed_tokens.weight"


@dataclass(frozen=True)
class LlamaConfig:
    layers: int
    width: int
    heads: int
    key_heads: int
    head_width: int
    epsilon: float
    frequencies: NDArray[np.float32]  # of the rotary positions, in radians for each token
    head: str  # the name of the output matrix

    @classmethod
    def read(cls, folder: Path) -> "LlamaConfig":
        return cls.of(json.loads((folder / "config.json").read_bytes()))

    @classmethod
    def of(cls, config: dict[str, Any]) -> "LlamaConfig":
        plain = {"model_type": "llama", "hidden_act": "silu", "attention_bias": False, "mlp_bias": False}
        for key, expected in plain.items():
            if config.get(key, expected) != expected:
                raise ValueError(f"not a Llama model: config.json has {key}={config[key]!r}, not {expected!r}")
        heads = config["num_attention_heads"]
        head_width = config.get("head_dim") or config["hidden_size"] // heads
        return cls(
            layers=config["num_hidden_layers"],
            width=config["hidden_size"],
            heads=heads,
            key_heads=config.get("num_key_value_heads", heads),
            head_width=head_width,
            epsilon=config.get("rms_norm_eps", 1e-6),
            frequencies=_frequencies(config, head_width),
            head=EMBEDDINGS if config.get("tie_word_embeddings") else "lm_head.weight",
        )


def _frequencies(config: dict[str, Any], head_width: int) -> NDArray[np.float32]:
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    theta = rope.get("rope_theta", config.get("rope_theta", 10000))
    frequencies = theta ** -(np.arange(0, head_width, 2) / head_width)
    kind = rope.get("rope_type", rope.get("type", "default"))
    if kind == "llama3":
        # Slow rotations are slowed further, fast ones are kept, and those between are blended.
        turns = rope["original_max_position_embeddings"] * frequencies / math.tau
        kept = np.clip((turns - rope["low_freq_factor"]) / (rope["high_freq_factor"] - rope["low_freq_factor"]), 0, 1)
        frequencies *= kept + (1 - kept) / rope["factor"]
    elif kind != "default":
        raise ValueError(f"config.json scales its rotary positions by {kind!r}; only llama3 is supported")
    return frequencies.astype(np.float32)


def fingerprint(weight: Weights) -> str:
    """Tells one base model from another, however its files are named or sharded."""
    return hashlib.sha256(weight("model.layers.0.self_attn.q_proj.weight").tobytes()).hexdigest()[:16]
