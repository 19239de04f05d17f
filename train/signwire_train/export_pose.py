"""Converts the pose models in MediaPipe's wheel to ONNX: export_pose WHEEL_DIR OUT_DIR."""

import argparse
import json
from pathlib import Path

import onnx

from signwire_train.precision import to_fp16, to_int8
from signwire_train.streamline import streamlined, without_prelu
from signwire_train.tflite_graph import convert

# Our name, the file in the wheel, and our names for the outputs that the tracker uses.
_MODELS = {
    "face_detection": (
        "face_detection/face_detection_full_range_sparse",
        {"Identity": "boxes", "Identity_1": "scores"},
    ),
    "body_points": (
        "pose_landmark/pose_landmark_full",
        {"Identity": "points", "Identity_1": "presence"},
    ),
    "hand_region": ("holistic_landmark/hand_recrop", {"output_crop": "points"}),
    "hand_points": (
        "hand_landmark/hand_landmark_full",
        {"Identity": "points", "Identity_1": "presence", "Identity_2": "handedness"},
    ),
    "palm_detection": (
        "palm_detection/palm_detection_lite",
        {"Identity": "boxes", "Identity_1": "scores"},
    ),
    "face_points": (
        "face_landmark/face_landmark",
        {"conv2d_21": "points", "conv2d_31": "presence"},
    ),
}

# calibrate.py measures what the two costly models lose in fp16 and int8. For those that hold
# their accuracy in int8, it writes the range of each activation.
_FP16 = ("body_points", "hand_points")
RANGES = Path(__file__).with_name("activation_ranges.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    ranges = json.loads(RANGES.read_text())
    for name, (member, outputs) in _MODELS.items():
        model = convert((arguments.wheel / f"mediapipe/modules/{member}.tflite").read_bytes(), outputs)
        # The other models' results place the next crop, where a last bit grows into a pixel.
        if name == "face_points":
            model = without_prelu(model)
        onnx.checker.check_model(model, full_check=True)
        onnx.save(model, arguments.out / f"{name}.onnx")
        if name in ranges:
            onnx.save(to_int8(streamlined(model), ranges[name]), arguments.out / f"{name}.int8.onnx")
        if name in _FP16:
            onnx.save(to_fp16(model), arguments.out / f"{name}.fp16.onnx")


if __name__ == "__main__":
    main()
