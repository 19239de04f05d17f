"""Writes a network and its dictionary as a model, and reads them back out of one."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, nn

from signwire_train.pose_table import FACE, LEFT_HAND, RIGHT_HAND
from signwire_train.signs.confidence import Calibration, Weights
from signwire_train.signs.corpus import NOSE_AND_SHOULDERS
from signwire_train.signs.dictionary import Entry
from signwire_train.signs.network import AHEAD, BEHIND, FRAME_RATE, Network
from signwire_train.training import graphs
from signwire_train.training.manifest import read_manifest, write_manifest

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
        # A ReduceMax would leave the GPU at this opset.
        return vectors[:, 0], torch.maximum(weights[0], weights[1])


def write_model(network: Network, entries: Sequence[Entry], folder: Path, signwire: Path) -> str:
    """Its confidence is not yet fitted. Returns how near signwire comes to PyTorch."""
    step, outputs = _Step(network), ["vector", "weight"]
    poses = 100 * torch.rand(3, BEHIND + 1 + AHEAD, FACE.stop, 4, generator=torch.Generator().manual_seed(0))
    graphs.export(step, {"poses": poses}, outputs, folder / "model.onnx")
    lines = (json.dumps(asdict(entry)) for entry in entries)
    (folder / "dictionary.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
    manifest = {
        "format": _FORMAT,
        "frame_rate": FRAME_RATE,
        "frames_behind": BEHIND,
        "frames_ahead": AHEAD,
        "sha256": {name: graphs.checksum(folder / name) for name in _FILES},
        "calibration": asdict(Calibration()),
    }
    write_manifest(folder, manifest)
    poses[1, :, LEFT_HAND], poses[2, :BEHIND] = 0, 0  # one hand missing, and a signer who has just been found
    return graphs.check(signwire, step, {"poses": poses}, outputs, folder / "model.onnx", 1e-3)


def set_confidence(folder: Path, calibration: Calibration) -> None:
    write_manifest(folder, {**read_manifest(folder), "calibration": asdict(calibration)})


def read_network(folder: Path) -> Network:
    """Packs differ in how wide their layers are, which the lengths of two biases tell."""
    weights = graphs.weights_in(folder / "model.onnx", "network.")
    network = Network(*(len(weights[name]) for name in ("join.0.bias", "hand.2.bias") if name in weights))
    graphs.load(network, weights)
    return network.eval()


def read_confidence(folder: Path) -> Calibration:
    stored = read_manifest(folder).get("calibration", {})
    return Calibration(**{name: Weights(**weights) for name, weights in stored.items()})


def read_entries(folder: Path) -> list[Entry]:
    return [Entry(**entry) for entry in json.loads((folder / "dictionary.json").read_bytes())]
