"""Has the product read stretches of an archive's poses, with any pack."""

import itertools
import json
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from signwire_train import program
from signwire_train.archive.labels import Label
from signwire_train.archive.store import Archive
from signwire_train.arguments import MODELS
from signwire_train.figures.metrics import Span
from signwire_train.pose_table import Floats, rows_between
from signwire_train.translation.spotting import Item

# Each call loads the models, and holds this many seconds of poses on disk.
_SECONDS_A_CALL = 1800


@dataclass
class Reading:
    """What was read in one stretch. Times are those of its video."""

    stretch: Label
    # The Word messages of signs and spellings, in order.
    words: list[dict[str, Any]]
    caption: str
    background: list[str]
    features: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    # The result of `signwire score` for the caption, against the stretch's text.
    score: dict[str, Any] = field(default_factory=dict)

    @property
    def spellings(self) -> list[dict[str, Any]]:
        return [word["spelling"] for word in self.words if "spelling" in word]

    @property
    def spans(self) -> list[Span]:
        return list(map(as_span, self.spellings))

    @property
    def items(self) -> list[Item]:
        """The words as the translator's input."""
        return [Item(_readings(word), "spelling" in word, at) for at, word in enumerate(self.words) if word["text"]]


def as_span(spelling: dict[str, Any]) -> Span:
    start, end = (program.seconds(spelling[edge]) for edge in ("start", "end"))
    return Span(start, end, spelling["letters"], spelling["confidence"])


def _readings(word: dict[str, Any]) -> list[tuple[str, float]]:
    rivals = word.get("sign", {}).get("candidates", [])[1:]
    return [(word["text"], word["confidence"]), *((rival["gloss"], rival["score"]) for rival in rivals)]


@dataclass(frozen=True)
class Reader:
    signwire: Path
    archive: Archive
    pack: Path | None = None  # the built-in one
    flags: tuple[str, ...] = ()
    features: bool = False

    def read(self, stretches: Iterable[Label], previous: Iterable[str] = ()) -> Iterator[Reading]:
        """Gives a reading for each stretch. `previous` has the sentence before each, if it is known."""
        batch: list[tuple[Label, str]] = []
        seconds = 0.0
        for stretch, before in zip(stretches, itertools.chain(previous, itertools.repeat("")), strict=False):
            batch.append((stretch, before))
            seconds = seconds + 1 + stretch.end - stretch.start
            if seconds > _SECONDS_A_CALL:
                yield from self._read(batch)
                batch, seconds = [], 0
        if batch:
            yield from self._read(batch)

    def _read(self, batch: list[tuple[Label, str]]) -> Iterator[Reading]:
        with tempfile.TemporaryDirectory() as folder:
            passages: list[dict[str, Any]] = []
            for number, (stretch, before) in enumerate(batch):
                table = f"{folder}/{number}.npy"
                np.save(table, rows_between(self.archive.table(stretch.video), stretch.start, stretch.end))
                scenes = self._scenes(stretch)
                passages.append({"table": table, "previous": before, "scenes": scenes, "references": [stretch.text]})
            pack = pack_flags(self.pack, Path(folder), cues="--cues" in self.flags)
            answers = program.ask(self.signwire, passages, "replay", *pack, *self.flags)
            spotted: list[Any] = [{}] * len(batch)
            if self.features:
                signs = model_folder(self.pack, "signs")
                tables = (passage["table"] for passage in passages)
                spotted = program.answers(self.signwire, "spot", "--features", f"--pack={signs}", *tables)
        for (stretch, _), passage, answer, spots in zip(batch, passages, answers, spotted, strict=True):
            words = sorted(answer["words"], key=lambda w: program.seconds((w.get("sign") or w["spelling"])["start"]))
            background = dict.fromkeys(word for scene in passage["scenes"] for word in scene.get("words", []))
            features = np.array(spots.get("features", []), np.float32)
            yield Reading(stretch, words, " ".join(answer["cues"]), list(background), features, answer["scores"][0])

    def _scenes(self, stretch: Label) -> list[dict[str, Any]]:
        """The one that stands as the stretch begins, and those during it."""
        scenes: list[dict[str, Any]] = []
        if (path := self.archive.scenes(stretch.video)).exists():
            with path.open(encoding="utf-8") as lines:
                for scene in map(json.loads, lines):
                    at = program.seconds(scene["header"]["mediaTime"])
                    if at > stretch.end:
                        break
                    scenes = [scene] if at <= stretch.start else [*scenes, scene]
        return scenes


def pack_flags(pack: Path | None, scratch: Path, cues: bool = False) -> list[str]:
    """Without cues the translation is left out. It may be large, or not yet trained again for new signs."""
    models = [pack / kind for kind in (MODELS if cues else MODELS[:2]) if pack and (pack / kind).is_dir()]
    for model in models:
        (scratch / model.name).symlink_to(model.resolve())
    return [f"--pack={scratch}"] * bool(models)


def model_folder(pack: Path | None, kind: str) -> Path:
    """Where a pack's model of some kind is. What it lacks is the shipped one."""
    return pack / kind if pack and (pack / kind).is_dir() else program.SHIPPED / kind
