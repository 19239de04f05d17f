"""Reads the constant tensors of a TFLite model."""

from typing import Any

import numpy as np
import tflite
from numpy.typing import NDArray

_DTYPES = {
    tflite.TensorType.FLOAT32: "<f4",
    tflite.TensorType.FLOAT16: "<f2",
    tflite.TensorType.INT32: "<i4",
}
_INDEX_VECTORS = {
    tflite.SparseIndexVector.Int32Vector: tflite.Int32Vector,
    tflite.SparseIndexVector.Uint16Vector: tflite.Uint16Vector,
    tflite.SparseIndexVector.Uint8Vector: tflite.Uint8Vector,
}


def read_constant(model: Any, tensor: Any) -> NDArray[Any] | None:
    """Returns the tensor's dense value, or None when the graph computes it."""
    buffer = model.Buffers(tensor.Buffer())
    if buffer.DataLength() == 0:
        return None
    values = buffer.DataAsNumpy().view(_DTYPES[tensor.Type()])
    shape = [tensor.Shape(axis) for axis in range(tensor.ShapeLength())]
    if tensor.Sparsity() is not None:
        values = _densify(values, shape, tensor.Sparsity())
    dense: NDArray[Any] = values.reshape(shape)
    return dense.astype(np.float32) if dense.dtype == np.float16 else dense


def _densify(values: NDArray[Any], shape: list[int], sparsity: Any) -> NDArray[Any]:
    """Expands compressed sparse rows, the one sparse layout that MediaPipe uses."""
    axes = range(len(shape))
    if sparsity.BlockMapLength() or sparsity.TraversalOrderAsNumpy().tolist() != list(axes):
        raise ValueError("block-sparse tensors are not supported")
    positions = np.zeros(1, np.int64)
    for axis in axes:
        level = sparsity.DimMetadata(axis)
        if level.Format() == tflite.DimensionType.DENSE:
            positions = (positions[:, None] * shape[axis] + np.arange(shape[axis])).ravel()
        else:
            segments = _index_vector(level.ArraySegmentsType(), level.ArraySegments())
            indices = _index_vector(level.ArrayIndicesType(), level.ArrayIndices())
            positions = np.repeat(positions, np.diff(segments)) * shape[axis] + indices
    dense = np.zeros(int(np.prod(shape)), values.dtype)
    dense[positions] = values
    return dense


def _index_vector(kind: int, table: Any) -> NDArray[np.int64]:
    vector = _INDEX_VECTORS[kind]()
    vector.Init(table.Bytes, table.Pos)
    return np.asarray(vector.ValuesAsNumpy(), np.int64)
