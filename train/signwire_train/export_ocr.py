"""Adapts the PP-OCRv6 models in RapidOCR's wheel to grey pictures: export_ocr WHEEL_DIR OUT_DIR."""

import argparse
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_NOTICE = "PP-OCRv6, copyright Baidu, Apache-2.0. signwire has changed its input and outputs."


def _floats(name: str, shape: list[int | str]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def _take_grey(graph: onnx.GraphProto) -> None:
    """Feeds levels from 0 to 255 to all three colours, which the models want from -1 to 1."""
    graph.initializer.append(numpy_helper.from_array(np.full((1, 3, 1, 1), 127.5, np.float32), "half_range"))
    graph.node.insert(0, helper.make_node("Sub", ["image", "half_range"], ["centred"]))
    graph.node.insert(1, helper.make_node("Div", ["centred", "half_range"], [graph.input[0].name]))
    graph.input[0].CopyFrom(_floats("image", [1, 1, "height", "width"]))


def _give_map(model: onnx.ModelProto) -> None:
    graph = model.graph
    graph.node.append(helper.make_node("Identity", [graph.output[0].name], ["text"]))
    graph.output[0].CopyFrom(_floats("text", [1, 1, "height", "width"]))


def _give_characters(model: onnx.ModelProto) -> None:
    """Gives the code point of each step's best class, with 0 for CTC's blank, and its probability."""
    (listed,) = (entry.value for entry in model.metadata_props if entry.key == "character")
    code_points = np.array([0, *map(ord, listed.split("\n")), ord(" ")], np.float32)
    graph, classes = model.graph, model.graph.output[0].name
    graph.initializer.append(numpy_helper.from_array(code_points, "code_points"))
    graph.node.append(helper.make_node("ArgMax", [classes], ["best"], axis=2, keepdims=0))
    graph.node.append(helper.make_node("Gather", ["code_points", "best"], ["characters"]))
    graph.node.append(helper.make_node("ReduceMax", [classes], ["confidences"], axes=[2], keepdims=0))
    graph.output[0].CopyFrom(_floats("characters", [1, "steps"]))
    graph.output.append(_floats("confidences", [1, "steps"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, member, give in (("detector", "det", _give_map), ("recogniser", "rec", _give_characters)):
        model = onnx.load(arguments.wheel / f"rapidocr/models/PP-OCRv6_{member}_small.onnx")
        del model.graph.value_info[:]
        _take_grey(model.graph)
        give(model)
        model.doc_string = _NOTICE
        onnx.checker.check_model(model)
        onnx.save(model, arguments.out / f"{name}.onnx")


if __name__ == "__main__":
    main()
