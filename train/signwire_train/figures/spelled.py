"""What is read and what airs from really spelled words, with and without a glossary that lists them."""

import csv
import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..clip_list import Clip
from ..showable import SHOWABLE
from .clips import select
from .intervals import share
from .metrics import letter_accuracy
from .replay import Replayed, Replayer
from .table import print_table

_SUBURBS = 300


def report(replayer: Replayer, clips: list[Clip], data: Path, split: str, signer: str | None) -> None:
    """A training signer's figures mean something only with a model that left that signer out."""
    words = [clip for clip in select(clips, kind="spelling", split=split) if signer in (None, clip.signer)]
    alone = replayer.read(words, "--cues")
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".txt") as glossary:
        print(*_suburbs(data), *sorted({clip.label for clip in words}), sep="\n", file=glossary, flush=True)
        listed = replayer.read(words, "--cues", f"--glossary={glossary.name}")

    rows = (
        [a.clip.label, _letters(a), " / ".join(a.cues), " / ".join(b.cues)] for a, b in zip(alone, listed, strict=True)
    )
    print_table(f"Really spelled {split} words", ["Spelled", "Read", "Aired", "Aired with the glossary"], rows)
    total = sum(len(clip.label) for clip in words)
    right = round(total * letter_accuracy([(each.clip.label, _letters(each)) for each in alone]))
    figures = [
        ["Letter accuracy", share(max(right, 0), total)],
        *_aired_rows("with no glossary", alone),
        *_aired_rows(f"when a glossary lists them among {_SUBURBS} suburbs", listed),
    ]
    if split == "dev":
        letters = replayer.read(select(clips, kind="letter", split=split))
        exact = sum(_letters(each) == each.clip.label for each in letters)
        figures.append(["Letter clips read exactly", share(exact, len(letters))])
    print_table(f"{len(words)} really spelled {split} words", ["Measure", "Result (count; 95% interval)"], figures)


def _suburbs(data: Path) -> list[str]:
    with (data / "text" / "suburbs.csv").open(encoding="utf-8", newline="") as file:
        names = sorted({row["suburb"] for row in csv.DictReader(file)})
    return random.Random(0).sample(names, _SUBURBS)


def _letters(read: Replayed) -> str:
    """A spelling that is not good enough to show counts as missed."""
    spellings = (word.get("spelling") for word in read.words)
    return "".join(each["letters"] for each in spellings if each and each["confidence"] >= SHOWABLE)


def _aired_rows(condition: str, read: Sequence[Replayed]) -> Iterator[list[str]]:
    aired = [each for each in read if each.cues]
    exact = sum(map(_is_exact, aired))
    yield [f"Aired exactly, {condition}", share(exact, len(read))]
    yield [f"Aired wrongly, {condition}", share(len(aired) - exact, len(read))]


def _is_exact(read: Replayed) -> bool:
    """The letters or the word that they stand for, and nothing else."""
    aired = "".join(filter(str.isalnum, "".join(read.cues))).upper()
    return aired in (read.clip.label, read.clip.english.upper())
