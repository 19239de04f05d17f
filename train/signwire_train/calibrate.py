"""Measures the activation ranges for int8 on training clips, and what int8 and fp16 cost."""

import argparse
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx.reference import ReferenceEvaluator
from scipy import ndimage

from signwire_train.clip_list import training_clips
from signwire_train.export_pose import RANGES
from signwire_train.extract import Extractor
from signwire_train.pose_table import LEFT_HAND, RIGHT_HAND, Floats, PoseTable
from signwire_train.precision import quantised_tensors, to_fp16, to_int8
from signwire_train.program import assets_of

# The side of each model's input, and how many points and values a point its first output has.
_MODELS = {"hand_points": (224, 21, 3), "body_points": (256, 25, 5)}
_TAIL = 0.003  # per cent of an activation's values that may be clipped at either end
_INT8_PIXELS = 1.5  # a model that errs by more stays in fp32
_FP16_CROPS = 6  # NumPy, which alone rounds every step to fp16 on a CPU, takes seconds a crop


def run(options: argparse.Namespace) -> None:
    files = [clip.path for clip in training_clips(options.data) if clip.kind == "letter"][::15]
    tables = Extractor(options.signwire, options.cache).poses(files)
    calibrate(assets_of(options.signwire) / "models", dict(zip(files, tables, strict=True)))


def calibrate(models: Path, clips: dict[Path, PoseTable]) -> None:
    """Rewrites the committed ranges from half of the crops, and reports errors on the rest."""
    crops: dict[str, list[Floats]] = {name: [] for name in _MODELS}
    for video, table in clips.items():
        for name, crop in _crops(video, table):
            crops[name].append(crop)
    ranges = {}
    for name, (side, count, stride) in _MODELS.items():
        model = onnx.load(models / f"{name}.onnx")
        ranges[name] = _ranges(model, crops[name][::2])
        unseen = np.stack(crops[name][1::2])
        exact = _points(model, unseen)
        half = ReferenceEvaluator(to_fp16(model)).run(None, {"image": unseen[:_FP16_CROPS]})
        cheaper = {"int8": _points(to_int8(model, ranges[name]), unseen), "fp16": half[0]}
        for precision, points in cheaper.items():
            errors = (points - exact[: len(points)]).reshape(len(points), -1, stride)
            pixels = np.median(np.linalg.norm(errors[:, :count, :2], axis=-1).mean(axis=1))
            print(f"{name} {precision}: {pixels:.2f} of {side} pixels, median of {len(points)}")
            if precision == "int8" and pixels > _INT8_PIXELS:
                del ranges[name]
    RANGES.write_text(json.dumps(ranges) + "\n")


def _points(model: onnx.ModelProto, crops: Floats) -> Floats:
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return np.concatenate([session.run(["points"], {"image": crop[None]})[0] for crop in crops])


def _ranges(model: onnx.ModelProto, crops: list[Floats]) -> dict[str, list[float]]:
    names = quantised_tensors(model)
    probed = onnx.ModelProto()
    probed.CopyFrom(model)
    probed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(probed.SerializeToString())
    ends = [
        [np.percentile(values, [_TAIL, 100 - _TAIL]) for values in session.run(names, feed)]
        for feed in ({"image": crop[None]} for crop in crops)
    ]
    lows, highs = np.min(ends, axis=0)[:, 0], np.max(ends, axis=0)[:, 1]
    bounds = np.stack([lows, highs], axis=1).astype(float).round(3).tolist()
    return dict(zip(names, bounds, strict=True))


def _crops(video: Path, table: PoseTable) -> Iterator[tuple[str, Floats]]:
    """Frames the body and each hand in a clip's middle frame, about as the tracker does."""
    middle = len(table.seconds) // 2
    width, height = table.size[middle].astype(int)
    command = ["ffmpeg", "-v", "error", "-i", str(video), "-vf", f"trim=start_frame={middle}"]
    command += ["-frames:v", "1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]
    pixels = subprocess.run(command, check=True, capture_output=True).stdout
    picture = np.frombuffer(pixels, np.uint8).reshape(height, width, 3).astype(np.float32) / 255
    points = table.points[middle, :, :2] * table.size[middle]
    if table.signer[middle]:
        hips, nose = points[23:25].mean(axis=0), points[0]
        upright = np.array([0, -3.2 * np.linalg.norm(hips - nose)], np.float32)
        yield "body_points", _crop(picture, hips, upright, _MODELS["body_points"][0])
    for part in (LEFT_HAND, RIGHT_HAND):
        if table.points[middle, part, 3].min() > 0.5:
            wrist, knuckle = points[part][0], points[part][9]
            up = 2.8 * (knuckle - wrist)
            yield "hand_points", _crop(picture, knuckle, up, _MODELS["hand_points"][0])


def _crop(picture: Floats, centre: Floats, up: Floats, side: int) -> Floats:
    """Cuts out a square whose side and top are the length and direction of `up`."""
    down, across = (np.mgrid[:side, :side] + 0.5) / side - 0.5
    x = centre[0] - across * up[1] - down * up[0]
    y = centre[1] + across * up[0] - down * up[1]
    planes = [ndimage.map_coordinates(picture[..., i], [y, x], order=1) for i in range(3)]
    return np.stack(planes)
