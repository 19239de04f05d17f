"""One training command: what it learns from, where its checkpoints are, and how its model reaches a pack."""

import argparse
import contextlib
import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from signwire_train import program
from signwire_train.archive.extraction import extract
from signwire_train.archive.store import Archive
from signwire_train.extract import Extractor
from signwire_train.pose_cache import tracker_version
from signwire_train.refusal import Refusal
from signwire_train.training import card, curves
from signwire_train.training.graphs import checksum
from signwire_train.training.loop import curves_in
from signwire_train.training.manifest import read_manifest, write_manifest
from signwire_train.training.options import SCRATCH, SHIPPED
from signwire_train.training.team import Team

# The options that say where things are, or that change no weight.
_PLACES = {"archive", "base", "cache", "data", "device", "model", "notes", "out", "pack", "run", "signwire", "start"}
# What one model of a kind can have and the next lack.
_OPTIONAL = ("language", "mapping.onnx")


class Job:
    def __init__(self, options: argparse.Namespace, kinds: Sequence[str]) -> None:
        """`kinds` are those of the archive's labels that the model learns from."""
        self.options, self.signwire, self.data = options, options.signwire, options.data
        if not options.archive and not self.data:
            raise Refusal("there is nothing to learn from: give --archive, --data or both")
        if self.data and not (self.data / "clips.tsv").is_file():
            raise Refusal(f"{self.data} has no clips.tsv")
        if options.archive and not (options.pack or options.out):
            raise Refusal("name the pack to put the model in, with --pack DIR")
        self.out: Path = options.out or (options.pack or program.SHIPPED) / options.model
        self.out.parent.mkdir(parents=True, exist_ok=True)
        self.notes: str = options.notes.read_text(encoding="utf-8-sig") if options.notes else ""
        self.start = self._start(options.start or (SHIPPED if options.archive else SCRATCH))
        self.extractor = Extractor(self.signwire, options.cache)
        self.team = Team.join(options.device, options.threads)
        self.archive = Archive(options.archive) if options.archive else None
        if self.archive:
            with self.team.leader_first():
                if self.team.leads:
                    extract(self.archive, self.signwire)
        self._learnt_from = [
            self.archive and self.archive.digest(*kinds),
            self.data and checksum(self.data / "clips.tsv"),
            tracker_version(self.signwire),
        ]
        self._checkpoints: list[Path] = []

    def _start(self, weights: str) -> Path | None:
        if weights == SCRATCH:
            return None
        folder = (program.SHIPPED if weights == SHIPPED else Path(weights)) / self.options.model
        if not (folder / "manifest.json").is_file():
            raise Refusal(f"--from {weights}: there is no {folder / 'manifest.json'}")
        # A translation by itself may be refused only for want of its signs or its language model.
        if "lora" not in (manifest := read_manifest(folder)):
            program.run(self.signwire, "models", "verify", "--device=cpu", folder.resolve())
        elif checksum(folder / "lora.bin") != manifest["lora"]["sha256"]:
            raise Refusal(f"{folder / 'lora.bin'} is damaged: its checksum is not the manifest's")
        return folder

    @property
    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in sorted(vars(self.options).items()) if name not in _PLACES}

    def checkpoint(self, name: str, *also: object, shown: bool = True, without: Sequence[str] = ()) -> Path:
        """Only a run with the same data, start and settings resumes from it, but for the settings in `without`."""
        settings = {name: value for name, value in self.settings.items() if name not in without}
        start = self.start and checksum(self.start / "manifest.json")
        basis = repr([self._learnt_from, start, settings, self.team.size, also]).encode()
        path: Path = (
            self.options.cache / f"{self.options.model}-{hashlib.sha256(basis).hexdigest()[:12]}" / f"{name}.pt"
        )
        self._checkpoints += [path] * shown
        return path

    @contextlib.contextmanager
    def packing(self, facts: card.Facts, beside: Sequence[Path] = ()) -> Iterator[Path]:
        """Gives a folder to write the model in. It takes the place of the old only once signwire has accepted it,
        with the other models in `beside`."""
        with tempfile.TemporaryDirectory(prefix=".packing-", dir=self.out.parent) as pack:
            folder = Path(pack, self.options.model)
            folder.mkdir()
            yield folder
            manifest = read_manifest(folder)
            inherited = read_manifest(self.start).get("signers", []) if self.start else []
            write_manifest(folder, {**manifest, "signers": sorted({*inherited, *facts.signers})})
            for other in beside:
                Path(pack, other.name).symlink_to(other.resolve())
            program.run(self.signwire, "models", "verify", "--device=cpu", Path(pack).resolve())
            curves.draw({path.stem: curves_in(path) for path in self._checkpoints}, folder / "curves.png")
            origin = card.Origin(self.start, bool(self.data), bool(self.archive), self.settings, self.notes)
            (folder / card.NAME).write_text(card.text(self.options.model, facts, origin), encoding="utf-8")
            _move(folder, self.out)
        print(f"wrote {self.out}")


def _move(new: Path, out: Path) -> None:
    """The manifest goes last. Until then its checksums refuse a mixture of old and new."""
    out.mkdir(exist_ok=True)
    for name in _OPTIONAL if (out / "manifest.json").exists() else ():
        shutil.rmtree(out / name) if (out / name).is_dir() else (out / name).unlink(missing_ok=True)
    for path in sorted(new.iterdir(), key=lambda path: path.name == "manifest.json"):
        shutil.move(path, out / path.name)
