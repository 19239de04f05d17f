"""The sign figures: how dev clips are read before the threshold, and how far the confidence can be trusted."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

from ..clip_list import Clip
from ..showable import SHOWABLE
from ..signs.spotting import gloss_of
from .clips import select
from .intervals import share
from .replay import Replayed, Replayer, references
from .table import print_table

_BANDS = (0, 0.1, 0.3, SHOWABLE, 0.7, 1.01)


def report(replayer: Replayer, clips: list[Clip]) -> None:
    signs, glosses = select(clips, kind="sign", split="dev"), replayer.glosses()
    read = replayer.read(signs)

    def rows() -> Iterator[list[str]]:
        for signer in sorted({clip.signer for clip in signs}):
            yield [signer, *_choices([each for each in read if each.clip.signer == signer], glosses)]
        yield ["All", *_choices(read, glosses)]
        auslan = replayer.read(select(signs, signer="signbank"), "--no-bsl")
        yield ["signbank, without BSL", *_choices(auslan, replayer.glosses("auslan"))]

    print_table("Dev clips whose label the dictionary has", ["Signer", "First choice", "Among the candidates"], rows())
    print_table("Confidence, in all dev sign clips", ["Confidence", "Mean", "Right"], _reliability(read))
    print_table("Also in dev clips", ["Measure", "Result"], _behaviour(replayer, clips, read))


def _signs(read: Replayed) -> list[dict[str, Any]]:
    return [word["sign"] for word in read.words if "sign" in word]


def _is_right(gloss: str, clip: Clip) -> bool:
    return gloss_of(gloss) in references(clip)


def _choices(read: Sequence[Replayed], glosses: Collection[str]) -> list[str]:
    """A clip's answer is its most confident sign."""
    answers = []
    for each in read:
        if gloss_of(each.clip.label) in glosses:
            surest: dict[str, Any] = max(_signs(each), key=lambda sign: sign["confidence"], default={"candidates": []})
            answers.append([_is_right(candidate["gloss"], each.clip) for candidate in surest["candidates"]])
    first = sum(any(rights[:1]) for rights in answers)
    return [share(first, len(answers)), share(sum(map(any, answers)), len(answers))]


def _reliability(read: Sequence[Replayed]) -> Iterator[list[str]]:
    outcomes = [(sign["confidence"], _is_right(sign["gloss"], each.clip)) for each in read for sign in _signs(each)]
    for low, high in pairwise(_BANDS):
        if band := [outcome for outcome in outcomes if low <= outcome[0] < high]:
            confidences, rights = zip(*band, strict=True)
            yield [f"{low} to {min(high, 1)}", f"{fmean(confidences):.2f}", share(sum(rights), len(band))]


def _behaviour(replayer: Replayer, clips: list[Clip], read: Sequence[Replayed]) -> Iterator[list[str]]:
    shakes = [sign["headshake"] for each in read for sign in _signs(each)]
    yield ["Signs marked with a headshake", share(sum(shakes), len(shakes))]
    for name, kind in (("Single letters", "letter"), ("Spelled words", "spelling")):
        spelled = replayer.read(select(clips, kind=kind, split="dev"))
        shown = sum(any(sign["confidence"] >= SHOWABLE for sign in _signs(each)) for each in spelled)
        yield [f"{name} with a sign that is sure enough to show", share(shown, len(spelled))]
