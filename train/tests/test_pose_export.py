import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from signwire_train.precision import to_int8
from signwire_train.streamline import without_prelu

random = np.random.default_rng(1)


def model_of(nodes, **weights):
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 3, 8, 8])
    out = helper.make_tensor_value_info("out", TensorProto.FLOAT, None)
    constants = [numpy_helper.from_array(value.astype(np.float32), name) for name, value in weights.items()]
    graph = helper.make_graph(nodes, "test", [image], [out], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def results(*models):
    images = random.random((2, 3, 8, 8), np.float32)
    return [onnxruntime.InferenceSession(each.SerializeToString()).run(None, {"image": images})[0] for each in models]


def first_convolution(out):
    return helper.make_node("Conv", ["image", "kernel", "bias"], [out], strides=[2, 2], pads=[0, 0, 1, 1])


def test_the_first_convolution_gives_its_sums_from_paired_rows():
    nodes = [first_convolution("sums"), helper.make_node("Flatten", ["sums"], ["out"])]
    model = model_of(nodes, kernel=random.uniform(-0.3, 0.3, (16, 3, 3, 3)), bias=random.uniform(-1, 1, 16))
    exact, in_bytes = results(model, to_int8(model, {"sums": [-4.0, 4.0]}))
    # A CPU without VNNI saturates some sums, unless it is given the setting that the product gives it.
    assert np.median(np.abs(in_bytes - exact)) < 8 / 255


def test_a_prelu_of_any_slope_keeps_its_values():
    nodes = [first_convolution("sums"), helper.make_node("PRelu", ["sums", "slopes"], ["out"])]
    slopes = np.linspace(-1, 2, 16).reshape(-1, 1, 1)
    model = model_of(nodes, kernel=random.normal(size=(16, 3, 3, 3)), bias=random.normal(size=16), slopes=slopes)
    restated = without_prelu(model)
    assert "PRelu" not in [node.op_type for node in restated.graph.node]
    np.testing.assert_allclose(*results(model, restated), atol=1e-5)
