"""Reads clips.tsv, which lists the data folder."""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Clip:
    path: Path
    kind: str
    label: str
    signer: str
    split: str
    language: str = ""
    # A sentence's English, or a sign's keywords with ";" between them.
    english: str = ""

    @property
    def source(self) -> str:
        """The collection that it came in. One signer can be in several."""
        return self.path.parent.name


def all_clips(data: Path) -> list[Clip]:
    return [
        Clip(data / r["path"], r["kind"], r["label"], r["signer"], r["split"], r["language"], r.get("english") or "")
        for r in read_rows(data)
    ]


def training_clips(data: Path) -> list[Clip]:
    """Lists the `train` rows. Nothing in training can reach a `dev` row but through here."""
    return [clip for clip in all_clips(data.resolve()) if clip.split == "train"]


def read_rows(data: Path) -> list[dict[str, str]]:
    with (data / "clips.tsv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
