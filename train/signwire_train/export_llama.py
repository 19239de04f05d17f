"""Converts a Llama-family model for translator/llama: export_llama SOURCE_DIR OUT_DIR.

The graph's caller gives each new token its position and says which tokens it sees, so that the branches of a
beam search share one cache. LoRA's matrices are inputs too, so that changing a pack converts nothing.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from signwire_train.checkpoint import Checkpoint
from signwire_train.graph_writer import Graph
from signwire_train.llama_config import EMBEDDINGS, LlamaConfig, Weights, fingerprint
from signwire_train.llama_tokens import vocabulary

_FORMAT = 1


def export(config: dict[str, Any], weight: Weights, tokenizer: Path, out: Path) -> None:
    """Writes decoder.onnx, decoder.weights and decoder.json. `weight` takes the names of a LlamaForCausalLM."""
    shape = LlamaConfig.of(config)
    description = {
        "format": _FORMAT,
        "fingerprint": fingerprint(weight),
        "layers": shape.layers,
        "width": shape.width,
        "heads": shape.heads,
        "key_heads": shape.key_heads,
        "head_width": shape.head_width,
        **vocabulary(json.loads(tokenizer.read_bytes())),
    }
    out.mkdir(parents=True, exist_ok=True)
    _Decoder(Graph(out / "decoder.onnx"), shape, weight).write()
    (out / "decoder.json").write_text(json.dumps(description))


class _Decoder:
    def __init__(self, graph: Graph, shape: LlamaConfig, weight: Weights) -> None:
        self.graph, self.shape, self.weight = graph, shape, weight
        positions = graph.input("positions", ["new", 1, 1])
        angles = graph.op("Mul", positions, graph.constant(np.tile(shape.frequencies, 2)))
        signs = np.repeat(np.array([-1, 1], np.float32), shape.head_width // 2)
        self.cos = graph.op("Cos", angles)
        self.sin = graph.op("Mul", graph.op("Sin", angles), graph.constant(signs))
        mask = graph.input("mask", ["new", "all"])
        self.mask = graph.op("Tile", mask, graph.ints(shape.heads // shape.key_heads, 1))

    def write(self) -> None:
        graph, shape = self.graph, self.shape
        tokens = graph.input("tokens", ["new"], TensorProto.INT64)
        # A token of -1 stands for its row of vectors.
        given = graph.op("Unsqueeze", graph.op("Less", tokens, graph.ints(0)), graph.ints(1))
        embedded = graph.lookup(tokens, self.weight(EMBEDDINGS))
        state = graph.op("Where", given, graph.input("vectors", ["new", shape.width]), embedded)
        for layer in range(shape.layers):
            state = graph.op("Add", state, self.attention(layer, state))
            state = graph.op("Add", state, self.feed_forward(layer, state))
        scored = graph.op("Gather", state, graph.input("scored", ["rows"], TensorProto.INT64))
        head = self.weight(shape.head)
        logits = graph.linear(self.norm(scored, "model.norm.weight"), head)
        graph.output("next", graph.op("LogSoftmax", logits), ["rows", len(head)])
        graph.save()

    def norm(self, value: str, name: str) -> str:
        scale = self.graph.constant(self.weight(name))
        # This is ONNX Runtime's own name for RMSNormalization, which ONNX has only from opset 23.
        return self.graph.op("SimplifiedLayerNormalization", value, scale, epsilon=self.shape.epsilon)

    def attention(self, layer: int, state: str) -> str:
        graph, name = self.graph, f"model.layers.{layer}"
        heads, key_heads, width = self.shape.heads, self.shape.key_heads, self.shape.head_width
        normed = self.norm(state, f"{name}.input_layernorm.weight")
        joined = np.concatenate([self.weight(f"{name}.self_attn.{part}_proj.weight") for part in "qkv"])
        low = graph.op("MatMul", normed, graph.input(f"down_{layer}", [self.shape.width, "rank"]))
        change = graph.op("MatMul", low, graph.input(f"up_{layer}", ["rank", len(joined)]))
        projected = graph.op("Add", graph.linear(normed, joined), change)
        by_head = graph.op("Reshape", projected, graph.ints(0, -1, width))
        turning, values = graph.split(by_head, [heads + key_heads, key_heads], 1)
        queries, keys = graph.split(self.rotate(turning), [heads, key_heads], 1)
        keys, values = self.remember(f"keys_{layer}", keys), self.remember(f"values_{layer}", values)

        # The heads that share a key head are stacked, so that its keys are not copied for each.
        queries = graph.op("Reshape", graph.op("Transpose", queries, perm=[1, 0, 2]), graph.ints(key_heads, -1, width))
        scores = graph.op("MatMul", queries, graph.op("Transpose", keys, perm=[1, 2, 0]))
        scores = graph.op("Mul", scores, graph.constant(np.array(width**-0.5, np.float32)))
        shares = graph.op("Softmax", graph.op("Add", scores, self.mask))
        mixed = graph.op("MatMul", shares, graph.op("Transpose", values, perm=[1, 0, 2]))
        mixed = graph.op("Transpose", graph.op("Reshape", mixed, graph.ints(heads, -1, width)), perm=[1, 0, 2])
        mixed = graph.op("Reshape", mixed, graph.ints(-1, heads * width))
        return graph.linear(mixed, self.weight(f"{name}.self_attn.o_proj.weight"))

    def rotate(self, value: str) -> str:
        graph = self.graph
        first, second = graph.split(value, [self.shape.head_width // 2] * 2, 2)
        swapped = graph.op("Concat", second, first, axis=2)
        return graph.op("Add", graph.op("Mul", value, self.cos), graph.op("Mul", swapped, self.sin))

    def remember(self, name: str, new: str) -> str:
        """Gives out the new tokens' rows for the cache, and puts the cached rows before them."""
        row = [self.shape.key_heads, self.shape.head_width]
        self.graph.output(f"new_{name}", new, ["new", *row])
        return self.graph.op("Concat", self.graph.input(name, ["past", *row]), new, axis=0)

    def feed_forward(self, layer: int, state: str) -> str:
        graph, name = self.graph, f"model.layers.{layer}"
        normed = self.norm(state, f"{name}.post_attention_layernorm.weight")
        gate, up = (graph.linear(normed, self.weight(f"{name}.mlp.{part}_proj.weight")) for part in ("gate", "up"))
        hidden = graph.op("Mul", graph.op("Mul", gate, graph.op("Sigmoid", gate)), up)
        return graph.linear(hidden, self.weight(f"{name}.mlp.down_proj.weight"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a folder with config.json, tokenizer.json and *.safetensors")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    source = arguments.source
    try:
        config = json.loads((source / "config.json").read_bytes())
        export(config, Checkpoint(source).tensor, source / "tokenizer.json", arguments.out)
    except (OSError, ValueError) as error:
        sys.exit(f"convert the language model in {source}: {error}")


if __name__ == "__main__":
    main()
