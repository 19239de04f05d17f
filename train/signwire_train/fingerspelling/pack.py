"""Writes networks as a model, and reads them back out of one."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from signwire_train.fingerspelling.confidence import Calibration
from signwire_train.fingerspelling.hands import FRAME_RATE
from signwire_train.fingerspelling.network import HAND_VALUES, LOOKAHEAD, Network, Step
from signwire_train.training import graphs
from signwire_train.training.manifest import read_manifest, write_manifest
from signwire_train.training.options import BOTH, DETECTOR, RECOGNISER

_FORMAT = 1
_OUTPUTS = ["letters", "tags", "next_state"]


@dataclass(frozen=True)
class Member:
    """A network, and which of its answers the model uses."""

    network: Network
    role: str


def write_model(members: Sequence[Member], alphabet: str, folder: Path, signwire: Path) -> str:
    """Its confidence is not yet fitted. Returns how near signwire comes to PyTorch."""
    roles = [member.role for member in members]
    networks = [member.network for member in members]
    step = Step(networks, [role != DETECTOR for role in roles], [role != RECOGNISER for role in roles])
    generator = torch.Generator().manual_seed(0)
    hands = torch.rand(3, HAND_VALUES, generator=generator)
    state = torch.rand(3, sum(step.state_sizes), generator=generator)
    graphs.export(step, {"hands": hands, "state": state}, _OUTPUTS, folder / "model.onnx")
    manifest = {
        "format": _FORMAT,
        "alphabet": alphabet,
        "frame_rate": FRAME_RATE,
        "lookahead_frames": LOOKAHEAD,
        "sha256": graphs.checksum(folder / "model.onnx"),
        "confidence": asdict(Calibration()),
        "networks": roles,
    }
    write_manifest(folder, manifest)
    hands[1, : HAND_VALUES // 2], hands[2], state[2] = 0, 0, 0  # one hand missing, and the empty start
    return graphs.check(signwire, step, {"hands": hands, "state": state}, _OUTPUTS, folder / "model.onnx", 5e-3)


def set_confidence(folder: Path, calibration: Calibration) -> None:
    write_manifest(folder, {**read_manifest(folder), "confidence": asdict(calibration)})


def read_members(folder: Path, alphabet: str) -> list[Member]:
    """Gives each network an alphabet that holds at least the model's own."""
    manifest, stored = read_manifest(folder), graphs.weights_in(folder / "model.onnx", "networks.")
    rows = [0, *(alphabet.index(letter) + 1 for letter in manifest["alphabet"])]
    members = []
    for number, role in enumerate(manifest.get("networks") or [BOTH] * len({name.split(".")[0] for name in stored})):
        weights = {name.partition(".")[2]: value for name, value in stored.items() if name.startswith(f"{number}.")}
        torch.manual_seed(number)
        network = Network(len(alphabet))
        for name in weights.keys() & {"letters.weight", "letters.bias"}:
            # A new letter starts as the mean of the others. From further behind, its frames are learnt as blank.
            grown = torch.stack([weights[name][1:].mean(0)] * (len(alphabet) + 1))
            grown[rows] = weights[name]
            weights[name] = grown
        # The graph has no head whose answer is not used.
        unused = {DETECTOR: ("letters.",), RECOGNISER: ("tags.",), BOTH: ()}[role]
        graphs.load(network, weights, may_lack=("glance.", *unused))
        members.append(Member(network.eval(), role))
    return members
