"""An archive's sentences as the product reads them, kept on disk so that they are read once for each pack."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from signwire_train.archive.labels import SENTENCE, Label
from signwire_train.archive.reader import Reader, model_folder
from signwire_train.pose_table import Floats
from signwire_train.translation.prompt import MAX_CONTEXT_WORDS, MAX_VIDEO_ROWS, as_shown
from signwire_train.translation.spotting import Item
from signwire_train.translation.text import words_of

# After this many seconds a sentence is no longer the context of the next.
_STORY_GAP = 30


@dataclass(eq=False)
class Signed:
    label: Label
    items: list[Item]
    background: list[str]
    before: "Signed | None"
    features_file: Path

    @property
    def english(self) -> str:
        return self.label.text

    @property
    def shown(self) -> list[Item]:
        return as_shown(self.items)

    @property
    def features(self) -> Floats:
        return np.load(self.features_file).astype(np.float32)

    def earlier(self, count: int) -> list["Signed"]:
        """Up to so many of the sentences before it, in their order."""
        return [*self.before.earlier(count - 1), self.before] if self.before and count else []


def follows(label: Label, before: Label) -> bool:
    if label.story:
        return label.story == before.story
    return label.video == before.video and label.start - before.end < _STORY_GAP


def read_sentences(reader: Reader, labels: Sequence[Label], cache: Path) -> list[Signed]:
    """Leaves out those in which nobody signs, and those too long for the product to compose."""
    manifests = (model_folder(reader.pack, kind) / "manifest.json" for kind in ("fingerspelling", "signs"))
    folder = cache / f"sentences-{_digest([path.read_bytes() for path in manifests], reader.flags)}"
    folder.mkdir(parents=True, exist_ok=True)

    def stem(label: Label) -> Path:
        stamp = reader.archive.value("SELECT stamp FROM videos WHERE path = ?", str(label.video))
        return folder / _digest(label.video, label.start, label.end, stamp)

    missing = [label for label in labels if label.kind == SENTENCE and not stem(label).with_suffix(".json").exists()]
    for reading in tqdm(
        reader.read(missing), "reading", len(missing), unit=" sentences", mininterval=5, disable=not missing
    ):
        path = stem(reading.stretch)
        np.save(path.with_suffix(".npy"), reading.features.astype(np.float16))
        parts = [list(map(astuple, reading.items)), reading.background[:MAX_CONTEXT_WORDS], len(reading.features)]
        path.with_suffix(".part").write_text(json.dumps(parts))
        path.with_suffix(".part").replace(path.with_suffix(".json"))

    sentences: list[Signed] = []
    for label in labels:
        path = stem(label)
        items, background, rows = json.loads(path.with_suffix(".json").read_bytes())
        if 0 < rows <= MAX_VIDEO_ROWS and len(words_of(label.text)) > 1:
            before = sentences[-1] if sentences and follows(label, sentences[-1].label) else None
            read = [Item(list(map(tuple, readings)), spelled, unit) for readings, spelled, unit in items]
            sentences.append(Signed(label, read, background, before, path.with_suffix(".npy")))
    return sentences


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
