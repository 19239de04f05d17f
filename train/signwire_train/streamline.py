"""Restates parts of a model in the forms that ONNX Runtime runs fastest on a CPU."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

# ONNX Runtime's quick int8 kernel for a depthwise convolution needs a multiple of this many channels.
_CHANNEL_BLOCK = 16
# Weight decay has left some channels' weights under this, and the hand model's widest blocks are over half dead.
_DEAD_WEIGHT = 1e-9
_BLOCK = ["Conv", "Clip", "Conv", "Clip", "Conv"]


def streamlined(model: onnx.ModelProto) -> onnx.ModelProto:
    """Drops the dead channels between each expansion and its projection, and fills the rest up with zeros.

    The model's int8 results stay the same.
    """
    result = onnx.ModelProto()
    result.CopyFrom(model)
    nodes, weights = list(result.graph.node), {item.name: item for item in result.graph.initializer}
    for first in range(len(nodes)):
        block = nodes[first : first + len(_BLOCK)]
        if [node.op_type for node in block] != _BLOCK:
            continue
        expansion, depthwise, projection = block[::2]
        group = next(each for each in depthwise.attribute if each.name == "group")
        if group.i == 1:
            continue
        kernel = numpy_helper.to_array(weights[depthwise.input[1]])
        alive = np.flatnonzero(np.abs(kernel).max(axis=(1, 2, 3)) > _DEAD_WEIGHT).tolist()
        group.i = len(alive) + -len(alive) % _CHANNEL_BLOCK
        for name in (*expansion.input[1:], *depthwise.input[1:]):
            _keep(weights[name], 0, alive, group.i)
        _keep(weights[projection.input[1]], 1, alive, group.i)
    return result


def without_prelu(model: onnx.ModelProto) -> onnx.ModelProto:
    """Gives each PRelu's values by convolutions, since ONNX Runtime leaves its blocked layout for PRelu itself.

    It then joins other sums, so results can differ in their last bit.
    """
    result = onnx.ModelProto()
    result.CopyFrom(model)
    graph = result.graph
    weights = {item.name: item for item in graph.initializer}
    del graph.node[:]
    for node in model.graph.node:
        if node.op_type != "PRelu":
            graph.node.append(node)
            continue
        (image, slope), name = node.input, node.output[0]
        slopes = numpy_helper.to_array(weights[slope]).reshape(-1, 1, 1, 1)
        weights[slope].CopyFrom(numpy_helper.from_array(-slopes, slope))
        graph.initializer.append(numpy_helper.from_array(-np.ones_like(slopes), f"{name}_minus"))
        graph.node.extend(
            [
                helper.make_node("Conv", [image, f"{name}_minus"], [f"{name}_negated"], group=len(slopes)),
                helper.make_node("Relu", [f"{name}_negated"], [f"{name}_below"]),
                helper.make_node("Conv", [f"{name}_below", slope], [f"{name}_leak"], group=len(slopes)),
                helper.make_node("Relu", [image], [f"{name}_above"]),
                helper.make_node("Add", [f"{name}_leak", f"{name}_above"], [name]),
            ]
        )
    return result


def _keep(weight: onnx.TensorProto, axis: int, channels: list[int], count: int) -> None:
    kept = numpy_helper.to_array(weight).take(channels, axis)
    filling = [(0, count - len(channels) if each == axis else 0) for each in range(kept.ndim)]
    weight.CopyFrom(numpy_helper.from_array(np.pad(kept, filling), weight.name))
