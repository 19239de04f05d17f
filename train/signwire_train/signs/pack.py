"""Writes a network and its dictionary as a model pack."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from signwire_train.pose_table import FACE, LEFT_HAND, RIGHT_HAND
from signwire_train.signs.confidence import Calibration
from signwire_train.signs.corpus import NOSE_AND_SHOULDERS
from signwire_train.signs.dictionary import Entry
from signwire_train.signs.network import AHEAD, BEHIND, FRAME_RATE, Network

_FORMAT = 1
_FILES = ("model.onnx", "dictionary.json")


class _Step(nn.Module):
    """One frame's answer from the poses around it, as the product runs it."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, poses: Tensor) -> tuple[Tensor, Tensor]:
        points = poses.permute(3, 2, 0, 1)
        hands = torch.stack([points[:, LEFT_HAND], points[:, RIGHT_HAND]], dim=2)
        found = (hands[3, 0] > 0).float() * (points[3, 0] > 0).float()
        vectors, weights = self.network(hands[:3], found, points[:2, NOSE_AND_SHOULDERS])
        return vectors[:, 0], weights.amax(0)


def write_pack(network: Network, entries: Sequence[Entry], folder: Path) -> None:
    """Writes all but the manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(_export(network))
    lines = (json.dumps(asdict(entry)) for entry in entries)
    (folder / "dictionary.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


def write_manifest(calibration: Calibration, folder: Path) -> None:
    manifest = {
        "format": _FORMAT,
        "frame_rate": FRAME_RATE,
        "frames_behind": BEHIND,
        "frames_ahead": AHEAD,
        "sha256": {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in _FILES},
        "confidence": asdict(calibration),
    }
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")


def _export(network: Network) -> bytes:
    step = _Step(network).eval()
    poses = 100 * torch.rand(3, BEHIND + 1 + AHEAD, FACE.stop, 4, generator=torch.Generator().manual_seed(0))
    names = {"input_names": ["poses"], "output_names": ["vector", "weight"]}
    batch = {0: torch.export.Dim.DYNAMIC}
    model = torch.onnx.export(step, (poses,), dynamic_shapes=(batch,), verbose=False, **names).model_proto
    # The exporter notes the source file and line of every node.
    for item in [model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output]:
        item.ClearField("metadata_props")
    graph: bytes = model.SerializeToString()

    poses[1, :, LEFT_HAND], poses[2, :BEHIND] = 0, 0  # one hand missing, and a signer who has just been found
    exported = onnxruntime.InferenceSession(graph).run(None, {"poses": poses.numpy()})
    for theirs, ours in zip(exported, step(poses), strict=True):
        np.testing.assert_allclose(theirs, ours.detach().numpy(), atol=1e-3, err_msg="ONNX disagrees with PyTorch")
    return graph
