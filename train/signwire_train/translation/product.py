"""Runs the product's own decoder."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from signwire_train.translation.spotting import Item


def assets_of(signwire: Path) -> Path:
    return signwire.resolve().parent.parent / "lib/signwire"


def read_cue(items: Sequence[Item]) -> list[dict[str, Any]]:
    return [
        {"spelled": item.spelled, "readings": [{"text": text, "confidence": chance} for text, chance in item.readings]}
        for item in items
    ]


class Composer:
    def __init__(self, signwire: Path, pack: Path) -> None:
        self._command = [str(signwire), "--log-level=warn", "translate", f"--pack={pack}"]

    def compose(self, cues: Sequence[dict[str, Any]]) -> list[str]:
        """Gives a sentence for each of the cues, or nothing where the evidence was too thin."""
        with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
            file.writelines(json.dumps(sentence) + "\n" for sentence in cues)
            file.flush()
            output = subprocess.run([*self._command, file.name], check=True, stdout=subprocess.PIPE).stdout
        drafts = (json.loads(line)["words"] or [] for line in output.splitlines())
        return [" ".join(word["text"] + word["punctuation"] for word in words) for words in drafts]
