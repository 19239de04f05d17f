"""Runs the product's own decoder."""

import contextlib
import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from signwire_train import program
from signwire_train.translation.spotting import Item


def read_input(items: Sequence[Item]) -> list[dict[str, Any]]:
    return [
        {"spelled": item.spelled, "readings": [{"text": text, "confidence": chance} for text, chance in item.readings]}
        for item in items
    ]


class Composer:
    def __init__(self, signwire: Path, model: Path) -> None:
        self._signwire, self._model = signwire, model

    def compose(self, inputs: Iterable[dict[str, Any]]) -> list[str]:
        """Gives a caption for each input: a sentence, a fragment or nothing."""
        return list(map(_caption_of, program.ask(self._signwire, inputs, "translate", f"--pack={self._model}")))

    def fits(self, inputs: Iterable[dict[str, Any]]) -> list[list[list[dict[str, Any]]]]:
        """How well each candidate of each item suits its sentence, for each input."""
        return program.ask(self._signwire, inputs, "translate", "--fits", f"--pack={self._model}")


def _caption_of(draft: dict[str, Any]) -> str:
    return " ".join(word["text"] + word["punctuation"] for word in draft["words"] or [])


@contextlib.contextmanager
def with_video_on(model: Path) -> Iterator[Path]:
    """Gives a copy of a model whose video tokens are used, since figures are wanted even of those that do not help."""
    manifest = json.loads((model / "manifest.json").read_bytes())
    manifest["video"]["helps"] = True
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "manifest.json").write_text(json.dumps(manifest))
        for path in model.iterdir():
            if path.name != "manifest.json":
                Path(folder, path.name).symlink_to(path.resolve())
        yield Path(folder)
