"""Rewrites a TFLite graph as ONNX, channels first and with a dynamic batch.

General converters need TensorFlow, a 600 MB download at set-up, and leave transposes
that keep ONNX Runtime from its blocked convolution kernels.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import tflite
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from signwire_train.tflite_weights import read_constant

_OPSET = 17
_IR_VERSION = 8
_CHANNELS_FIRST = (0, 3, 1, 2)


def convert(flatbuffer: bytes, outputs: dict[str, str]) -> onnx.ModelProto:
    """Converts the part of the graph that `outputs` need, and renames them by that map.

    The input is `image`, NCHW. Each output is flattened in TFLite's order, one row an image.
    """
    graph = _Graph(flatbuffer)
    return graph.finish(outputs)


def _options(operator: Any, kind: Any) -> Any:
    options = kind()
    options.Init(operator.BuiltinOptions().Bytes, operator.BuiltinOptions().Pos)
    return options


class _Graph:
    """Converts tensors on demand, so that heads which nobody asks for cost nothing."""

    def __init__(self, flatbuffer: bytes) -> None:
        self.model = tflite.Model.GetRootAs(flatbuffer)
        self.source = self.model.Subgraphs(0)
        operators = map(self.source.Operators, range(self.source.OperatorsLength()))
        self.makers = {operator.Outputs(0): operator for operator in operators}
        self.names = {self.source.Inputs(0): "image"}
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []
        self.rules: dict[str, Callable[[Any], str]] = {
            "ADD": self.add,
            "CONV_2D": self.convolution,
            "DEPTHWISE_CONV_2D": self.depthwise,
            "DEPTH_TO_SPACE": self.depth_to_space,
            "FULLY_CONNECTED": self.dense,
            "LOGISTIC": lambda operator: self.node("Sigmoid", self.first(operator)),
            "MAX_POOL_2D": self.max_pool,
            "MEAN": self.mean,
            "PAD": self.pad,
            "PRELU": self.prelu,
            "RESHAPE": self.reshape,
            "RESIZE_BILINEAR": self.resize,
            "STRIDED_SLICE": self.slice,
            "CONCATENATION": self.concatenate,
        }

    def finish(self, outputs: dict[str, str]) -> onnx.ModelProto:
        indices = self.source.OutputsAsNumpy().tolist()
        by_name = {self.source.Tensors(index).Name().decode(): index for index in indices}
        declared = []
        for old, new in outputs.items():
            rows = self.channels_last(by_name[old])
            self.nodes.append(helper.make_node("Flatten", [rows], [new]))
            size = int(np.prod(self.shape(by_name[old])))
            declared.append(helper.make_tensor_value_info(new, TensorProto.FLOAT, ["batch", size]))
        _, height, width, channels = self.shape(self.source.Inputs(0))
        image = helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", channels, height, width])
        graph = helper.make_graph(self.nodes, "mediapipe", [image], declared, self.weights)
        opsets = [helper.make_opsetid("", _OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)

    def shape(self, index: int) -> list[int]:
        return list(self.source.Tensors(index).ShapeAsNumpy().tolist())

    def constant(self, index: int) -> NDArray[Any]:
        value = read_constant(self.model, self.source.Tensors(index))
        # Weights stand behind DEQUANTIZE and DENSIFY, which read_constant has already applied.
        return value if value is not None else self.constant(self.makers[index].Inputs(0))

    def value(self, index: int) -> str:
        if index not in self.names:
            operator = self.makers[index]
            code = self.model.OperatorCodes(operator.OpcodeIndex())
            kind = tflite.opcode2name(max(code.BuiltinCode(), code.DeprecatedBuiltinCode()))
            self.names[index] = self.rules[kind](operator)
        return self.names[index]

    def first(self, operator: Any) -> str:
        return self.value(operator.Inputs(0))

    def channels_last(self, index: int) -> str:
        if len(self.shape(index)) != 4:
            return self.value(index)
        return self.node("Transpose", self.value(index), perm=[0, 2, 3, 1])

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = []
        for item in inputs:
            if not isinstance(item, str):
                self.weights.append(numpy_helper.from_array(item, f"w{len(self.weights)}"))
                item = self.weights[-1].name
            names.append(item)
        name = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [name], f"n{name}", **attributes))
        return name

    def activate(self, name: str, options: Any) -> str:
        match options.FusedActivationFunction():
            case tflite.ActivationFunctionType.NONE:
                return name
            case tflite.ActivationFunctionType.RELU:
                return self.node("Relu", name)
            case tflite.ActivationFunctionType.RELU6:
                return self.node("Clip", name, np.array(0, np.float32), np.array(6, np.float32))
            case other:
                raise ValueError(f"activation {other} is not supported")

    def window(self, operator: Any, options: Any, kernel: list[int]) -> dict[str, list[int]]:
        """Spells out TFLite's padding, which puts the odd pixel last."""
        strides = [options.StrideH(), options.StrideW()]
        before = np.array(self.shape(operator.Inputs(0))[1:3])
        after = np.array(self.shape(operator.Outputs(0))[1:3])
        total = np.maximum((after - 1) * strides + kernel - before, 0)
        pads = [*(total // 2).tolist(), *(total - total // 2).tolist()]
        return {"kernel_shape": kernel, "strides": strides, "pads": pads}

    def convolution(self, operator: Any) -> str:
        kernel = self.constant(operator.Inputs(1)).transpose(_CHANNELS_FIRST)
        return self.convolve(operator, _options(operator, tflite.Conv2DOptions), kernel, 1)

    def depthwise(self, operator: Any) -> str:
        kernel = self.constant(operator.Inputs(1)).transpose(3, 0, 1, 2)
        options = _options(operator, tflite.DepthwiseConv2DOptions)
        return self.convolve(operator, options, kernel, self.shape(operator.Inputs(0))[3])

    def convolve(self, operator: Any, options: Any, kernel: NDArray[Any], group: int) -> str:
        window = self.window(operator, options, list(kernel.shape[2:]))
        bias = self.constant(operator.Inputs(2))
        name = self.node("Conv", self.first(operator), kernel, bias, group=group, **window)
        return self.activate(name, options)

    def max_pool(self, operator: Any) -> str:
        options = _options(operator, tflite.Pool2DOptions)
        window = self.window(operator, options, [options.FilterHeight(), options.FilterWidth()])
        return self.activate(self.node("MaxPool", self.first(operator), **window), options)

    def add(self, operator: Any) -> str:
        name = self.node("Add", self.first(operator), self.value(operator.Inputs(1)))
        return self.activate(name, _options(operator, tflite.AddOptions))

    def dense(self, operator: Any) -> str:
        weight, bias = self.constant(operator.Inputs(1)), self.constant(operator.Inputs(2))
        name = self.node("Gemm", self.first(operator), weight, bias, transB=1)
        return self.activate(name, _options(operator, tflite.FullyConnectedOptions))

    def mean(self, operator: Any) -> str:
        return self.node("Flatten", self.node("GlobalAveragePool", self.first(operator)))

    def pad(self, operator: Any) -> str:
        pads = self.constant(operator.Inputs(1))[list(_CHANNELS_FIRST)]
        return self.node("Pad", self.first(operator), pads.T.ravel().astype(np.int64))

    def prelu(self, operator: Any) -> str:
        slope = self.constant(operator.Inputs(1)).reshape(-1, 1, 1)
        return self.node("PRelu", self.first(operator), slope)

    def reshape(self, operator: Any) -> str:
        shape = self.shape(operator.Outputs(0))
        rows = self.channels_last(operator.Inputs(0))
        name = self.node("Reshape", rows, np.array([-1, *shape[1:]], np.int64))
        return self.node("Transpose", name, perm=_CHANNELS_FIRST) if len(shape) == 4 else name

    def concatenate(self, operator: Any) -> str:
        axis = _options(operator, tflite.ConcatenationOptions).Axis()
        if len(self.shape(operator.Outputs(0))) == 4:
            axis = _CHANNELS_FIRST.index(axis % 4)
        return self.node("Concat", *map(self.value, operator.InputsAsNumpy().tolist()), axis=axis)

    def resize(self, operator: Any) -> str:
        options = _options(operator, tflite.ResizeBilinearOptions)
        before, after = self.shape(operator.Inputs(0)), self.shape(operator.Outputs(0))
        scales = np.array([1, 1, after[1] / before[1], after[2] / before[2]], np.float32)
        mode = "half_pixel" if options.HalfPixelCenters() else "asymmetric"
        if options.AlignCorners():
            mode = "align_corners"
        image = self.first(operator)
        return self.node("Resize", image, "", scales, mode="linear", coordinate_transformation_mode=mode)

    def depth_to_space(self, operator: Any) -> str:
        size = _options(operator, tflite.DepthToSpaceOptions).BlockSize()
        return self.node("DepthToSpace", self.first(operator), blocksize=size, mode="DCR")

    def slice(self, operator: Any) -> str:
        """MediaPipe slices only to keep the first channels."""
        channels = self.shape(operator.Outputs(0))[3]
        start, end, axis = (np.array([value], np.int64) for value in (0, channels, 1))
        return self.node("Slice", self.first(operator), start, end, axis)
