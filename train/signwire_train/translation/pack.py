"""Writes a translation model, and reads one to go on from. docs/formats.md describes the format."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch

from signwire_train import export_llama, program
from signwire_train.checkpoint import Checkpoint
from signwire_train.refusal import Refusal
from signwire_train.training import graphs
from signwire_train.training.manifest import read_manifest, write_manifest
from signwire_train.translation.learner import Learner
from signwire_train.translation.network import Mapping
from signwire_train.translation.prompt import UNTUNED_INSTRUCTION, WORDING
from signwire_train.translation.recipe import Recipe

_FORMAT = 1
# On 90 `tune` sentences this raised BLEU-4 from 37 to 41, and brought their length to 96% of the references'.
_LINK_BONUS = 0.8
_PROBES = (
    "\nSigns: storm damage 3 Wagga house yesterday\nEnglish:",
    "\nBefore: Dr O'Neil's team won.\nSigns: where you live\nScene: life\nEnglish: where do",
)
# signwire's weights have 8 bits. The most of the next token's probability that this may move:
_MAX_MOVED = 0.15


def write_lora(folder: Path, learner: Learner, recipe: Recipe, signwire: Path) -> str:
    """Adds the language model itself if it is not the installed one. Returns how near signwire comes to PyTorch."""
    (folder / "lora.bin").write_bytes(learner.decoder.adapter())
    rank = len(recipe.lora_on) * recipe.rank
    manifest: dict[str, Any] = {
        "format": _FORMAT,
        "base": learner.fingerprint,
        "prompt": WORDING,
        "untuned_instruction": UNTUNED_INSTRUCTION,
        "link_bonus": _LINK_BONUS,
        "lora": {"rank": rank, "on": recipe.lora_on, "sha256": graphs.checksum(folder / "lora.bin")},
    }
    installed = program.assets_of(signwire) / "language/decoder.json"
    if not installed.exists() or json.loads(installed.read_bytes())["fingerprint"] != learner.fingerprint:
        config, language = json.loads((learner.base / "config.json").read_bytes()), folder / "language"
        export_llama.export(config, Checkpoint(learner.base).tensor, learner.base / "tokenizer.json", language)
        manifest["language"] = {path.name: graphs.checksum(path) for path in sorted(language.iterdir())}
    write_manifest(folder, manifest)
    return check_lora(folder, learner, signwire)


def check_lora(folder: Path, learner: Learner, signwire: Path) -> str:
    [theirs] = program.ask(signwire, [{"texts": _PROBES}], "infer", "--device=cpu", folder)
    pairs = zip(theirs, map(learner.next_token, _PROBES), strict=True)
    moved = float(np.max([np.abs(np.exp(go) - ours.exp().numpy()).sum() / 2 for go, ours in pairs]))
    if not moved <= _MAX_MOVED:
        raise Refusal(f"the language model in signwire differs from PyTorch by {moved:.0%} of the next token's chances")
    return f"The language model in signwire is within {moved:.1%} of PyTorch's chances for the next token"


def write_mapping(folder: Path, mapping: Mapping, helps: bool, encoder: Path, signwire: Path) -> str:
    features = torch.randn(40, mapping.features, generator=torch.Generator().manual_seed(0))
    path = folder / "mapping.onnx"
    graphs.export(mapping, {"features": features}, ["tokens"], path)
    video = {"features": mapping.features, "helps": helps, "sha256": graphs.checksum(path)}
    write_manifest(folder, {**read_manifest(folder), "video": {**video, "encoder": graphs.checksum(encoder)}})
    return graphs.check(signwire, mapping, {"features": features[:23]}, ["tokens"], path, 1e-3)


def lora_settings(folder: Path) -> dict[str, Any]:
    """Those that a run must share with the model that it starts from."""
    lora = read_manifest(folder)["lora"]
    on = lora.get("on", "qv")
    return {"lora_on": on, "rank": lora["rank"] // len(on)}


def read_mapping(folder: Path, mapping: Mapping, encoder: Path) -> None:
    """Leaves the mapping as it is unless the model has one of its kind, for the same sign encoder."""
    if read_manifest(folder).get("video", {}).get("encoder") == graphs.checksum(encoder):
        weights = graphs.weights_in(folder / "mapping.onnx", "")
        if {name for name in weights if name.startswith(("shorten.", "project."))} == mapping.state_dict().keys():
            graphs.load(mapping, weights)
