"""Takes networks to ONNX, holds the product's own runtime to PyTorch, and takes weights back out of a graph."""

import hashlib
import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from signwire_train import program
from signwire_train.refusal import Refusal


def export(module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], path: Path) -> None:
    """The first dimension of each input is left open."""
    # The exporter talks of optional packages and of its own future.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        model = torch.onnx.export(
            module.cpu().eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=[{0: torch.export.Dim.DYNAMIC}] * len(inputs),
            verbose=False,
        ).model_proto
    # It also notes the source file and line of every node.
    for item in [model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output]:
        item.ClearField("metadata_props")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model.SerializeToString())


def check(
    signwire: Path,
    module: nn.Module,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    path: Path,
    tolerance: float,
) -> str:
    """Refuses a graph that signwire runs to another result than PyTorch does, and otherwise says how near they are."""
    given = [
        {"name": name, "shape": list(each.shape), "data": each.flatten().tolist()} for name, each in inputs.items()
    ]
    [theirs] = program.ask(signwire, [{"inputs": given, "outputs": outputs}], "infer", "--device=cpu", path)
    with torch.no_grad():
        ours = module.cpu().eval()(*inputs.values())
    pairs = zip(theirs, ours if isinstance(ours, tuple) else [ours], strict=True)
    gap = float(np.max([np.abs(np.array(go) - own.flatten().numpy()).max() for go, own in pairs]))
    if not gap <= tolerance:
        raise Refusal(
            f"{path.name} in signwire differs from PyTorch by {gap:.2g}, and {tolerance:g} is the most allowed"
        )
    return f"`{path.name}` in signwire is within {gap:.1g} of PyTorch"


def weights_in(path: Path, prefix: str) -> dict[str, Tensor]:
    """Gives those whose names have a prefix, without it."""
    graph = onnx.load(path).graph
    stored = {each.name: torch.from_numpy(onnx.numpy_helper.to_array(each).copy()) for each in graph.initializer}
    # The exporter transposes a linear layer's matrix and drops its name. The bias that is added next has kept its own.
    matrices = {node.output[0]: node.input[1] for node in graph.node if node.op_type == "MatMul"}
    for node in graph.node:
        if node.op_type == "Add" and node.input[1].endswith(".bias") and matrices.get(node.input[0]) in stored:
            stored[node.input[1].removesuffix("bias") + "weight"] = stored[matrices[node.input[0]]].T
    return {name.removeprefix(prefix): value for name, value in stored.items() if name.startswith(prefix)}


def load(module: nn.Module, weights: Mapping[str, Tensor], may_lack: tuple[str, ...] = ()) -> None:
    own = module.state_dict()
    for name, value in own.items():
        if name in weights and weights[name].shape == value.shape:
            value.copy_(weights[name])
        elif not name.startswith(may_lack):
            raise Refusal(f"the model to start from has no {name} that fits this network: train --from scratch")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        digest = hashlib.sha256()
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
