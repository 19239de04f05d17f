"""Reads clips.tsv, which lists the data folder."""

import csv
from pathlib import Path


def read_rows(data: Path) -> list[dict[str, str]]:
    with (data / "clips.tsv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
