"""Writes networks as a model pack, and reads with it through the product."""

import hashlib
import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch

from signwire_train.fingerspelling.hands import FRAME_RATE
from signwire_train.fingerspelling.network import HAND_VALUES, LOOKAHEAD, Network, Step
from signwire_train.pose_table import Floats, write_hands

_FORMAT = 1


@dataclass(frozen=True)
class Calibration:
    """The weights of a spelling's confidence. These make it the mean of the tags, to fit better ones from."""

    bias: float = 0
    spelled: float = 1
    letters: float = 0
    count: float = 0
    seconds: float = 0


def write_pack(networks: Sequence[Network], alphabet: str, calibration: Calibration, folder: Path) -> None:
    step = Step(networks).eval()
    generator = torch.Generator().manual_seed(0)
    hands = torch.rand(3, HAND_VALUES, generator=generator)
    state = torch.rand(3, sum(step.state_sizes), generator=generator)
    batch = {0: torch.export.Dim.DYNAMIC}
    names = {"input_names": ["hands", "state"], "output_names": ["letters", "tags", "next_state"]}
    model = torch.onnx.export(step, (hands, state), dynamic_shapes=(batch, batch), verbose=False, **names).model_proto
    # The exporter notes the source file and line of every node.
    for item in [model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output]:
        item.ClearField("metadata_props")
    graph = model.SerializeToString()

    hands[1, : HAND_VALUES // 2], hands[2], state[2] = 0, 0, 0  # one hand missing, and the empty start
    exported = onnxruntime.InferenceSession(graph).run(None, {"hands": hands.numpy(), "state": state.numpy()})
    for theirs, ours in zip(exported, step(hands, state), strict=True):
        np.testing.assert_allclose(theirs, ours.detach().numpy(), atol=5e-3, err_msg="ONNX disagrees with PyTorch")

    manifest = {
        "format": _FORMAT,
        "alphabet": alphabet,
        "frame_rate": FRAME_RATE,
        "lookahead_frames": LOOKAHEAD,
        "sha256": hashlib.sha256(graph).hexdigest(),
        "confidence": asdict(calibration),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(graph)
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")


def spell(signwire: Path, pack: Path, streams: Sequence[Floats]) -> list[list[dict[str, Any]]]:
    """Returns each stream's final Spelling messages."""
    with tempfile.TemporaryDirectory() as folder:
        tables = [Path(folder, f"{number}.npy") for number in range(len(streams))]
        for table, hands in zip(tables, streams, strict=True):
            write_hands(table, hands, FRAME_RATE)
        command = [str(signwire), "--log-level=warn", "spell", f"--pack={pack}", *map(str, tables)]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line)["spellings"] for line in output.splitlines()]
