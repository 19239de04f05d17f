"""Makes cheaper copies of a converted model: int8 for CPUs, and fp16 for GPUs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

_ACTIVATIONS = ("Clip", "Relu")
_CONTRIB = "com.microsoft"


def to_fp16(model: onnx.ModelProto) -> onnx.ModelProto:
    """Computes in fp16, with the input and the outputs still in fp32."""
    half = onnx.ModelProto()
    half.CopyFrom(model)
    graph = half.graph
    scales = {node.input[2] for node in graph.node if node.op_type == "Resize"}
    for weight in graph.initializer:
        if weight.data_type == TensorProto.FLOAT and weight.name not in scales:
            values = numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(values, weight.name))
    edges = {value.name: f"{value.name}_half" for value in [*graph.input, *graph.output]}
    for node in graph.node:
        node.input[:] = [edges.get(name, name) for name in node.input]
        node.output[:] = [edges.get(name, name) for name in node.output]
    image = graph.input[0].name
    graph.node.insert(0, helper.make_node("Cast", [image], [edges[image]], to=TensorProto.FLOAT16))
    for output in graph.output:
        names = [edges[output.name]], [output.name]
        graph.node.append(helper.make_node("Cast", *names, to=TensorProto.FLOAT))
    return half


def quantised_tensors(model: onnx.ModelProto) -> list[str]:
    """Names the tensors whose ranges `to_int8` needs."""
    activated = _activated(model)
    makers = [node for node in model.graph.node if node.op_type in ("Conv", "Add")]
    return [activated.get(node.output[0], node.output[0]) for node in makers]


def to_int8(model: onnx.ModelProto, ranges: dict[str, list[float]]) -> onnx.ModelProto:
    """Runs the convolutional trunk on bytes, with a scale for each output channel's weights."""
    graph = _Int8Graph(model, {**ranges, "image": [0.0, 1.0]})
    activated = _activated(model)
    for node in model.graph.node:
        # Clamping to the byte's range does the work of the activation.
        output = activated.get(node.output[0], node.output[0])
        if node.op_type == "Conv":
            graph.convolution(node, output)
        elif node.op_type == "Add":
            graph.add(node, output)
        elif node.op_type in ("Pad", "MaxPool"):
            graph.same_scale(node)
        elif node.op_type not in _ACTIVATIONS or node.input[0] not in activated:
            graph.in_floats(node)
    return graph.finish(model)


def _activated(model: onnx.ModelProto) -> dict[str, str]:
    """Maps the output of a convolution or a sum to that of the activation after it."""
    made = {node.output[0] for node in model.graph.node if node.op_type in ("Conv", "Add")}
    activations = [node for node in model.graph.node if node.op_type in _ACTIVATIONS]
    return {node.input[0]: node.output[0] for node in activations if node.input[0] in made}


@dataclass(frozen=True)
class _Bytes:
    """A quantised tensor. `inputs` names it, its scale and its zero point."""

    inputs: list[str]
    scale: float


class _Int8Graph:
    def __init__(self, model: onnx.ModelProto, ranges: dict[str, list[float]]) -> None:
        self.ranges = ranges
        self.side = model.graph.input[0].type.tensor_type.shape.dim[-1].dim_value
        self.weights = {item.name: numpy_helper.to_array(item) for item in model.graph.initializer}
        self.nodes: list[onnx.NodeProto] = []
        self.quantised: dict[str, _Bytes] = {}
        self.floats = {"image", "", *self.weights}

    def constant(self, value: NDArray[Any]) -> str:
        name = f"q{len(self.weights)}"
        self.weights[name] = value
        return name

    def declare(self, name: str) -> _Bytes:
        low, high = min(self.ranges[name][0], 0.0), self.ranges[name][1]
        scale = (high - low) / 255
        zero = self.constant(np.array(round(-low / scale), np.uint8))
        inputs = [f"{name}_bytes", self.constant(np.array(scale, np.float32)), zero]
        self.quantised[name] = _Bytes(inputs, scale)
        return self.quantised[name]

    def as_bytes(self, name: str) -> _Bytes:
        if name not in self.quantised:
            target, *parameters = self.declare(name).inputs
            self.nodes.append(helper.make_node("QuantizeLinear", [name, *parameters], [target]))
        return self.quantised[name]

    def like(self, node: onnx.NodeProto, kind: str, inputs: list[str], output: str) -> None:
        domain = _CONTRIB if kind == "QLinearAdd" else ""
        self.nodes.append(helper.make_node(kind, inputs, [output], node.name, domain=domain))
        self.nodes[-1].attribute.extend(node.attribute)

    def convolution(self, node: onnx.NodeProto, output: str) -> None:
        source = self.as_bytes(node.input[0])
        kernel, bias = self.weights[node.input[1]], self.weights[node.input[2]]
        if node.input[0] == "image":
            source, node, kernel = self.with_rows_paired(source, node, kernel)
        # The floor keeps the bias of a dead channel inside 32 bits.
        scales = np.maximum(np.abs(kernel).max(axis=(1, 2, 3)) / 127, 1e-6).astype(np.float32)
        weights = [
            self.constant(np.round(kernel / scales[:, None, None, None]).astype(np.int8)),
            self.constant(scales),
            self.constant(np.zeros(len(scales), np.int8)),
        ]
        offsets = self.constant(np.round(bias / (scales * source.scale)).astype(np.int32))
        target, *parameters = self.declare(output).inputs
        self.like(node, "QLinearConv", [*source.inputs, *weights, *parameters, offsets], target)

    def add(self, node: onnx.NodeProto, output: str) -> None:
        terms = [name for term in node.input for name in self.as_bytes(term).inputs]
        target, *parameters = self.declare(output).inputs
        self.like(node, "QLinearAdd", [*terms, *parameters], target)

    def same_scale(self, node: onnx.NodeProto) -> None:
        source = self.as_bytes(node.input[0])
        name, scale, zero = source.inputs
        target = f"{node.output[0]}_bytes"
        self.quantised[node.output[0]] = _Bytes([target, scale, zero], source.scale)
        padding = [node.input[1], zero] if node.op_type == "Pad" else []
        self.like(node, node.op_type, [name, *padding], target)

    def with_rows_paired(
        self, image: _Bytes, node: onnx.NodeProto, kernel: NDArray[Any]
    ) -> tuple[_Bytes, onnx.NodeProto, NDArray[Any]]:
        """Restates the first convolution, 3 by 3 with a stride of 2, for an image of eight channels and half the rows.

        The sums are the same. ONNX Runtime's quick kernels take channels in fours, and put them last in eights.
        """
        name, scale, zero = image.inputs
        side = self.side
        pairs = self.constant(np.array([-1, 3, side // 2, 2, side], np.int64))
        stacked = self.constant(np.array([-1, 6, side // 2, side], np.int64))
        filling = self.constant(np.array([0, 0, 0, 0, 0, 2, 0, 0], np.int64))
        self.nodes += [
            helper.make_node("Reshape", [name, pairs], ["row_pairs"]),
            helper.make_node("Transpose", ["row_pairs"], ["row_halves"], perm=[0, 1, 3, 2, 4]),
            helper.make_node("Reshape", ["row_halves", stacked], ["six_channels"]),
            helper.make_node("Pad", ["six_channels", filling, zero], ["eight_channels"]),
        ]
        four_rows = np.pad(kernel, [(0, 0), (0, 1), (0, 1), (0, 0)])
        paired = four_rows.reshape(-1, 4, 2, 2, 3).transpose(0, 1, 3, 2, 4).reshape(-1, 8, 2, 3)
        restated = helper.make_node("Conv", node.input, node.output, node.name, strides=[1, 2], pads=[0, 0, 1, 1])
        return _Bytes(["eight_channels", scale, zero], image.scale), restated, paired

    def in_floats(self, node: onnx.NodeProto) -> None:
        for name in node.input:
            if name not in self.floats:
                inputs = self.quantised[name].inputs
                self.nodes.append(helper.make_node("DequantizeLinear", inputs, [name]))
                self.floats.add(name)
        self.nodes.append(node)
        self.floats.add(node.output[0])

    def finish(self, model: onnx.ModelProto) -> onnx.ModelProto:
        used = {name for node in self.nodes for name in node.input}
        weights = [numpy_helper.from_array(v, k) for k, v in self.weights.items() if k in used]
        edges = list(model.graph.input), list(model.graph.output)
        graph = helper.make_graph(self.nodes, model.graph.name, *edges, weights)
        opsets = [*model.opset_import, helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=model.ir_version)
