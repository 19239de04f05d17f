"""Rewrites a converted model so that it gives the same results with less work."""

import math

import numpy as np
import onnx
from onnx import helper, numpy_helper

# ONNX Runtime's quick int8 kernel for a depthwise convolution needs a multiple of this many channels.
_CHANNEL_BLOCK = 16
# Weight decay has left some channels' weights under 1e-9. The smallest of a channel that works is over 1e-4.
_DEAD_WEIGHT = 1e-7
_RELU6 = 6
_KEEP_CHANNELS = ("GlobalAveragePool", "Flatten")


def streamline(model: onnx.ModelProto) -> None:
    graph = _Graph(model.graph)
    for node in list(model.graph.node):
        if node.op_type == "Pad":
            graph.fold_padding(node)
    for node in model.graph.node:
        if node.op_type == "Conv" and _attribute(node, "group").i > 1:
            graph.choose_channels(node)
    graph.finish()


def _attribute(node: onnx.NodeProto, name: str) -> onnx.AttributeProto:
    return next(each for each in node.attribute if each.name == name)


class _Graph:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph
        self.weights = {item.name: numpy_helper.to_array(item) for item in graph.initializer}

    def users(self, node: onnx.NodeProto) -> list[onnx.NodeProto]:
        return [other for other in self.graph.node if node.output[0] in other.input]

    def fold_padding(self, pad: onnx.NodeProto) -> None:
        """Lets a convolution pad its own input, which spares a copy of it."""
        amounts = self.weights[pad.input[1]].reshape(2, 4)
        user, *others = self.users(pad)
        if others or user.op_type != "Conv" or amounts[:, :2].any():
            return
        pads = _attribute(user, "pads")
        pads.CopyFrom(helper.make_attribute("pads", (amounts[:, 2:].ravel() + list(pads.ints)).tolist()))
        user.input[0] = pad.input[0]
        self.graph.node.remove(pad)

    def is_dense(self, node: onnx.NodeProto) -> bool:
        return node.op_type == "Gemm" or (node.op_type == "Conv" and _attribute(node, "group").i == 1)

    def activation(self, node: onnx.NodeProto) -> onnx.NodeProto | None:
        """The ReLU6 that alone reads a node, if there is one."""
        users = self.users(node)
        return users[0] if [user.op_type for user in users] == ["Clip"] else None

    def readers(self, node: onnx.NodeProto) -> list[onnx.NodeProto]:
        return [
            reader
            for user in self.users(node)
            for reader in (self.readers(user) if user.op_type in _KEEP_CHANNELS else [user])
        ]

    def expansion(self, depthwise: onnx.NodeProto) -> onnx.NodeProto | None:
        """The convolution that makes a depthwise one's input and nothing else, if there is one."""
        for node in filter(self.is_dense, self.graph.node):
            clip = self.activation(node)
            if clip and self.users(clip) == [depthwise]:
                return node
        return None

    def choose_channels(self, depthwise: onnx.NodeProto) -> None:
        """Drops the dead channels of a block, and fills it to a round number with zeros.

        The hand model's widest blocks are over half dead.
        """
        expansion, clip = self.expansion(depthwise), self.activation(depthwise)
        if expansion is None or clip is None:
            return
        readers = self.readers(clip)
        if not all(self.is_dense(node) and math.prod(self.weights[node.input[1]].shape[2:]) == 1 for node in readers):
            return
        kernel, bias = (self.weights[name] for name in depthwise.input[1:])
        alive = np.abs(kernel).max(axis=(1, 2, 3)) > _DEAD_WEIGHT
        filling = -int(alive.sum()) % _CHANNEL_BLOCK
        for reader in readers:
            weight, offsets = reader.input[1:]
            dead = self.weights[weight].reshape(-1, len(alive))[:, ~alive]
            self.weights[offsets] = self.weights[offsets] + dead @ np.clip(bias[~alive], 0, _RELU6)
            self.keep(weight, 1, np.flatnonzero(alive).tolist(), filling)
        for name in (*expansion.input[1:], *depthwise.input[1:]):
            self.keep(name, 0, np.flatnonzero(alive).tolist(), filling)
        _attribute(depthwise, "group").i = int(alive.sum()) + filling

    def keep(self, name: str, axis: int, channels: list[int], filling: int) -> None:
        kept = self.weights[name].take(channels, axis)
        self.weights[name] = np.pad(kept, [(0, filling * (each == axis)) for each in range(kept.ndim)])

    def finish(self) -> None:
        used = {name for node in self.graph.node for name in node.input}
        del self.graph.initializer[:]
        self.graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in self.weights.items() if k in used)
