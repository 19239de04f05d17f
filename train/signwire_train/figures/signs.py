"""The sign figures: dev clips, from video through the tracker and the spotter."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..clip_list import Clip
from ..pose_table import table_path
from ..program import CHECKOUT
from ..signs.spotting import (
    COLUMNS,
    SHOWN_FROM,
    Attempt,
    Sign,
    Truth,
    attempts,
    gloss_of,
    glosses_in,
    scores,
    share,
    spot,
)
from .clips import select
from .product import Product
from .table import print_table

_PACK = CHECKOUT / "models" / "signs"
_BANDS = (0, 0.1, 0.3, 0.5, 0.7, 1.01)
# The share of the time with raised hands that a cut clip loses at each end.
_CUT = 0.2
_ACTIVE_COLUMN = 4


def report(product: Product, clips: list[Clip]) -> None:
    signs, glosses = select(clips, kind="sign", split="dev"), glosses_in(_PACK)
    tables = _tables(product, signs)
    read = _read(product, tables)
    tried = _attempts(signs, read)

    def rows() -> Iterator[list[str]]:
        for signer in sorted({clip.signer for clip in signs}):
            yield [signer, *scores([a for a, clip in zip(tried, signs, strict=True) if clip.signer == signer], glosses)]
        yield ["Both", *scores(tried, glosses)]
        with tempfile.TemporaryDirectory() as folder:
            cut = [_cut(table, Path(folder, f"{number}.npy")) for number, table in enumerate(tables)]
            yield ["Both, cut mid-motion", *scores(_attempts(signs, _read(product, cut)), glosses)]
        auslan = select(signs, signer="signbank")
        alone = _read(product, _tables(product, auslan), "--languages=auslan")
        yield ["signbank, without BSL", *scores(_attempts(auslan, alone), glosses_in(_PACK, "auslan"))]

    print_table("Signs in dev clips", ["Signer", *COLUMNS], rows())
    print_table("Confidence, in the same clips", ["Confidence", "Signs", "Mean", "Right"], _reliability(tried))
    print_table("Also in those clips", ["Measure", "Result"], _behaviour(read))
    print_table("Dev clips that hold no sign", ["Clips", "Number", "With a sign shown"], _no_signs(product, clips))


def _read(product: Product, tables: Sequence[Path], *options: str) -> list[list[Sign]]:
    return spot(product.signwire, tables, "--captioned", *options)


def _tables(product: Product, clips: Sequence[Clip]) -> list[Path]:
    list(product.each(product.track, [clip.path for clip in clips]))
    return [table_path(product.poses, clip.path.resolve()) for clip in clips]


def _attempts(clips: Sequence[Clip], read: Sequence[list[Sign]]) -> list[Attempt]:
    return [attempts(signs, [Truth(gloss_of(clip.label))])[0] for clip, signs in zip(clips, read, strict=True)]


def _cut(table: Path, out: Path) -> Path:
    rows = np.load(table)
    if len(active := np.flatnonzero(rows[:, _ACTIVE_COLUMN])):
        lost = round(_CUT * (active[-1] - active[0]))
        rows = rows[active[0] + lost : active[-1] + 1 - lost]
    np.save(out, rows)
    return out


def _reliability(tried: Sequence[Attempt]) -> Iterator[list[str]]:
    outcomes = [outcome for attempt in tried for outcome in attempt.outcomes]
    for low, high in pairwise(_BANDS):
        if band := [outcome for outcome in outcomes if low <= outcome.sign.confidence < high]:
            mean = np.mean([outcome.sign.confidence for outcome in band])
            yield [f"{low} to {min(high, 1)}", str(len(band)), f"{mean:.2f}", share([o.rank == 0 for o in band])]


def _behaviour(read: Sequence[list[Sign]]) -> Iterator[list[str]]:
    yield ["Clips that give exactly one sign", share([len(signs) == 1 for signs in read])]
    yield ["Clips that give none", share([not signs for signs in read])]
    yield ["Signs marked with a headshake", share([sign.headshake for signs in read for sign in signs])]
    if delays := [sign.given - sign.end for signs in read for sign in signs if sign.confidence >= SHOWN_FROM]:
        yield ["Longest time from a shown sign's end to its decision", f"{max(delays):.2f} s"]


def _no_signs(product: Product, clips: list[Clip]) -> Iterator[list[str]]:
    for name, kind in (("Single letters", "letter"), ("Spelled words", "spelling"), ("ASL sentences", "sentence")):
        read = _read(product, _tables(product, select(clips, kind=kind, split="dev")))
        yield [name, str(len(read)), str(sum(any(sign.confidence >= SHOWN_FROM for sign in signs) for signs in read))]
