"""What `signwire learn` adds to an empty dictionary, from archives of joined sign clips and from How2Sign."""

import random
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import program
from ..clip_list import Clip
from ..pose_table import rows_between
from .clips import select
from .intervals import share
from .joined_archive import LAG, Timed, joined, write_subtitles
from .product import Product
from .table import print_table

Objects = list[dict[str, Any]]

_SIGNERS = {"dev": "english2bsl", "train": "wolver"}
# The different signs and the sentences of a short archive, and of a longer one.
_SIZES = [(15, 30), (80, 150)]
_CONTINUOUS_SIGNER = "how2sign-5"
_STAGES = ("before", "unpruned", "after")
_SCORES = [f"{figure}, {stage}" for figure in ("Recall", "Precision") for stage in _STAGES]


def report(product: Product, clips: list[Clip], split: str, seed: int) -> None:
    signs = select(clips, kind="sign", signer=_SIGNERS[split])
    rows = [_joined_row(product, signs, words, sentences, seed) for words, sentences in _SIZES]
    columns = ["Signer", "Minutes", f"Lag (true: {LAG} s)", "Signs", "Known examples right", "New examples right"]
    print_table("Learning from joined sign clips (synthetic)", [*columns, *_SCORES], rows)
    _report_continuous(product, select(clips, kind="sentence", signer=_CONTINUOUS_SIGNER), seed)


def _learn(product: Product, tables: Sequence[Path]) -> Objects:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [f"--dictionary={scratch}/dictionary", f"--poses={scratch}/poses"]
        return program.answers(product.signwire, "learn", "--format=jsonl", *folders, *tables)


def _examples(objects: Objects) -> Objects:
    return [each for each in objects if each["type"] == "example"]


def _scores(objects: Objects) -> list[str]:
    figures = (objects[-1][when][key] for key in ("recall", "precision") for when in _STAGES)
    return [share(figure["count"], figure["of"]) for figure in figures]


def _joined_row(product: Product, signs: Sequence[Clip], words: int, sentences: int, seed: int) -> list[str]:
    tables = product.poses.tables([clip.path for clip in signs])
    by_gloss = {clip.label.lower(): table for clip, table in zip(signs, tables, strict=True) if clip.label.isalpha()}
    made = joined(by_gloss, words, sentences, seed)
    with tempfile.TemporaryDirectory() as folder:
        objects = _learn(product, [made.save(Path(folder, "joined.npy"))])
    examples = _examples(objects)
    right = [
        [made.holds(Timed(each["start"], each["end"], each["text"])) for each in examples if ("new" in each) == new]
        for new in (False, True)
    ]
    learnt = f"{len({each['text'] for each in examples})} of {len({sign.text for sign in made.signs})}"
    row = [signs[0].signer, f"{made.seconds / 60:.0f}", str(objects[0]["lag"]), learnt]
    return [*row, *(share(sum(marks), len(marks)) for marks in right), *_scores(objects)]


def _report_continuous(product: Product, sentences: list[Clip], seed: int) -> None:
    """No gloss is labelled here. What is added when the subtitles are shuffled says how much of the rest is chance."""
    sentences.sort(key=lambda clip: re.sub(r"\d+", lambda number: number[0].zfill(4), clip.path.name))
    tables = product.poses.tables([clip.path for clip in sentences])
    texts = [clip.english for clip in sentences]
    rows, listed = [], []
    for name, said in (("Their own", texts), ("Shuffled", random.Random(seed).sample(texts, len(texts)))):
        with tempfile.TemporaryDirectory() as folder:
            copies = [Path(shutil.copy(table, folder)) for table in tables]
            for copy, text in zip(copies, said, strict=True):
                write_subtitles(copy, [Timed(0, float(rows_between(copy)[-1, 0]), text)])
            objects = _learn(product, copies)
        examples = _examples(objects)
        glosses = ", ".join(dict.fromkeys(each["text"] for each in examples))
        rows.append([name, str(len(examples)), glosses, ", ".join(objects[-1]["dropped"]), *_scores(objects)])
        if said is texts:
            listed = [[e["text"], Path(e["file"]).stem, f"{e['start']:.2f}", f"{e['end']:.2f}"] for e in examples]
    print_table("Examples learnt from How2Sign", ["Gloss", "Clip", "From", "To"], listed)
    title = f"Learning from {len(sentences)} sentences of How2Sign's training signer"
    print_table(title, ["Subtitles", "Examples", "Signs", "Left out", *_SCORES], rows)
