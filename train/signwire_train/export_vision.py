"""Converts SmolVLM for translator/scene: export_vision SOURCE_DIR OUT_DIR.

The vision tower is written as a chain of graphs, one for each layer, so that a description can pause between them.
Its text model is a Llama.
"""

import argparse
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from signwire_train.checkpoint import Checkpoint
from signwire_train.export_llama import export
from signwire_train.graph_writer import Graph

_FORMAT = 1
_TOWER = "model.vision_model"
# The model was trained on 512 pixels a side. This takes half the time, and still names what is in a news picture.
_SIDE = 384


def _resample(positions: NDArray[np.float32], across: int) -> NDArray[np.float32]:
    """Interpolates the rows of a square grid of positions to a grid of another size."""
    before = math.isqrt(len(positions))
    centres = (np.arange(across) + 0.5) * before / across - 0.5
    shares = np.array([np.interp(centres, np.arange(before), unit) for unit in np.eye(before)], np.float32)
    return np.kron(shares, shares).T @ positions


class _Step:
    """One graph of the chain. It takes `state` and gives `next`."""

    def __init__(self, path: Path, config: dict[str, Any], checkpoint: Checkpoint) -> None:
        self.graph, self.weight = Graph(path), checkpoint.tensor
        tower = config["vision_config"]
        self.patch, self.width = tower["patch_size"], tower["hidden_size"]
        self.heads, self.epsilon = tower["num_attention_heads"], tower["layer_norm_eps"]
        self.across, self.shuffle = _SIDE // self.patch, config["scale_factor"]
        self.patches = [1, self.across**2, self.width]

    def embed(self) -> None:
        """From RGB levels of 0 to 255 to a row for each patch."""
        graph = self.graph
        half = graph.constant(np.array(127.5, np.float32))
        picture = graph.op("Div", graph.op("Sub", graph.input("state", [_SIDE, _SIDE, 3]), half), half)
        kernel = self.weight(f"{_TOWER}.embeddings.patch_embedding.weight").transpose(2, 3, 1, 0)
        rows = graph.op(
            "MatMul", self.tiles(picture, _SIDE, self.patch), graph.constant(kernel.reshape(-1, self.width))
        )
        offsets = _resample(self.weight(f"{_TOWER}.embeddings.position_embedding.weight"), self.across)
        offsets += self.weight(f"{_TOWER}.embeddings.patch_embedding.bias")
        self.finish(graph.op("Add", rows, graph.constant(offsets)), self.patches)

    def layer(self, number: int) -> None:
        graph, name = self.graph, f"{_TOWER}.encoder.layers.{number}"
        state = graph.input("state", self.patches)
        normed = self.norm(state, f"{name}.layer_norm1")
        projected = (self.linear(normed, f"{name}.self_attn.{part}_proj") for part in "qkv")
        mixed = graph.op("MultiHeadAttention", *projected, domain="com.microsoft", num_heads=self.heads)
        state = graph.op("Add", state, self.linear(mixed, f"{name}.self_attn.out_proj"))
        hidden = self.linear(self.norm(state, f"{name}.layer_norm2"), f"{name}.mlp.fc1")
        hidden = graph.op("FastGelu", hidden, domain="com.microsoft")
        self.finish(graph.op("Add", state, self.linear(hidden, f"{name}.mlp.fc2")), self.patches)

    def connect(self) -> None:
        """Joins each square of patches into one of the text model's embeddings."""
        state = self.norm(self.graph.input("state", self.patches), f"{_TOWER}.post_layernorm")
        projection = self.weight("model.connector.modality_projection.proj.weight")
        tokens = self.graph.linear(self.tiles(state, self.across, self.shuffle), projection)
        self.finish(tokens, [1, (self.across // self.shuffle) ** 2, len(projection)])

    def tiles(self, square: str, side: int, tile: int) -> str:
        """Cuts a square of vectors into tiles, and gives each tile as one row."""
        graph, count = self.graph, side // tile
        cut = graph.op("Reshape", square, graph.ints(count, tile, count, -1))
        return graph.op("Reshape", graph.op("Transpose", cut, perm=[0, 2, 1, 3]), graph.ints(1, count**2, -1))

    def norm(self, value: str, name: str) -> str:
        scale, bias = (self.graph.constant(self.weight(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.graph.op("LayerNormalization", value, scale, bias, epsilon=self.epsilon)

    def linear(self, value: str, name: str) -> str:
        product = self.graph.linear(value, self.weight(f"{name}.weight"))
        return self.graph.op("Add", product, self.graph.constant(self.weight(f"{name}.bias")))

    def finish(self, value: str, shape: list[int]) -> None:
        self.graph.output("next", value, shape)
        self.graph.save()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a folder with config.json, tokenizer.json and *.safetensors")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    source, out = arguments.source, arguments.out
    config, checkpoint = json.loads((source / "config.json").read_bytes()), Checkpoint(source)
    export(
        config["text_config"],
        lambda name: checkpoint.tensor(name.replace("model.", "model.text_model.", 1)),
        source / "tokenizer.json",
        out,
    )
    steps: list[str] = []

    def step(name: str) -> _Step:
        steps.append(f"{name}.onnx")
        return _Step(out / steps[-1], config, checkpoint)

    step("patches").embed()
    for layer in range(config["vision_config"]["num_hidden_layers"]):
        step(f"layer{layer:02}").layer(layer)
    step("connector").connect()
    (out / "tower.json").write_text(json.dumps({"format": _FORMAT, "side": _SIDE, "steps": steps}))


if __name__ == "__main__":
    main()
