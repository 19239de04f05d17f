"""Writes an ONNX graph node by node, with 8-bit weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

# Weights, and at run time the activations, have one scale for each block of a row. One scale for a whole
# tensor will not do: a few of a Llama's activations are thousands of times the size of the rest.
BLOCK = 32
_ZERO = 128
_INLINE_BYTES = 1024
_PAGE = 4096
# ONNX Runtime's CUDA provider lacks some operators at later opsets, such as Sin and Cos, and leaves them to the CPU.
_OPSET = 17


class Graph:
    """Large tensors go straight to NAME.weights, so no model is too big for memory or for protobuf."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._weights = path.with_suffix(".weights")
        self._weights.write_bytes(b"")
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []

    def input(self, name: str, shape: Sequence[int | str], kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str, shape: Sequence[int | str]) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))

    def constant(self, values: NDArray[Any]) -> str:
        tensor = numpy_helper.from_array(values, f"c{len(self._constants)}")
        if values.nbytes > _INLINE_BYTES:
            with self._weights.open("ab") as file:
                file.write(bytes(-file.tell() % _PAGE))
                onnx.external_data_helper.set_external_data(tensor, self._weights.name, file.tell(), values.nbytes)
                file.write(tensor.raw_data)
            # A copy, because protobuf keeps the memory of a cleared field.
            tensor.ClearField("raw_data")
            tensor = TensorProto.FromString(tensor.SerializeToString())
        self._constants.append(tensor)
        return tensor.name

    def ints(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def split(self, value: str, sizes: Sequence[int], axis: int) -> list[str]:
        outputs = [f"n{len(self._nodes)}_{part}" for part in range(len(sizes))]
        self._nodes.append(helper.make_node("Split", [value, self.ints(*sizes)], outputs, axis=axis))
        return outputs

    def linear(self, value: str, weight: NDArray[np.float32]) -> str:
        """Multiplies by the transpose of an [outputs, inputs] matrix, in 8-bit arithmetic."""
        codes, scales = _quantise(weight)
        shape = {"N": weight.shape[0], "K": weight.shape[1], "bits": 8, "block_size": BLOCK}
        inputs = value, self.constant(codes), self.constant(scales)
        return self.op("MatMulNBits", *inputs, domain="com.microsoft", accuracy_level=4, **shape)

    def lookup(self, rows: str, table: NDArray[np.float32]) -> str:
        """Takes rows of a table that is stored in 8 bits."""
        codes, scales = _quantise(table)
        picked = self.op("Cast", self.op("Gather", self.constant(codes), rows), to=TensorProto.FLOAT)
        centred = self.op("Sub", picked, self.constant(np.array(_ZERO, np.float32)))
        scaled = self.op("Mul", centred, self.op("Gather", self.constant(scales[..., None]), rows))
        return self.op("Reshape", scaled, self.ints(-1, table.shape[1]))

    def save(self) -> None:
        graph = helper.make_graph(self._nodes, self._path.stem, self._inputs, self._outputs, self._constants)
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid("com.microsoft", 1)]
        self._path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=11).SerializeToString())


def _quantise(weight: NDArray[np.float32]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    if weight.shape[1] % BLOCK:
        raise ValueError(f"a matrix with {weight.shape[1]} columns cannot be cut into blocks of {BLOCK}")
    blocks = weight.reshape(len(weight), -1, BLOCK)
    scales = np.maximum(np.abs(blocks).max(axis=-1) / 127, np.float32(1e-12))
    return (np.rint(blocks / scales[..., None]) + _ZERO).astype(np.uint8), scales
