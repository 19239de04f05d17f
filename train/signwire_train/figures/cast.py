"""The people who appear in the layouts, each as a list of frames made from real clips."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..clip_list import Clip
from .clips import select
from .footage import FPS, Frame, Size, decode, to_and_fro
from .motion import away_from_rest

# Clips of single signs open with the signer at rest for at least this long.
REST_FRAMES = 3
# A sentence can open with the hands down, and a turn is timed from the start of its signing.
OPENING_FRAMES = 15
GESTURE_EVERY = 6 * FPS
# Where the presenters' upper lip and chin are, in fractions of their clips' height.
LIP, CHIN = 0.30, 0.42


@dataclass(frozen=True)
class Cast:
    sentences: list[Clip]  # one signer's running signing
    signs: list[Clip]  # one signer's single signs, each from rest to rest
    gestures: list[Clip]  # the same, for the presenter
    bystanders: list[Clip]
    seed: int

    def shuffled(self, clips: list[Clip], take: int) -> Iterator[Clip]:
        order = random.Random(f"{self.seed} {take}").sample(clips, len(clips))
        while True:
            yield from order

    def fluent(self, size: Size, count: int, take: int, top: float = 1.0) -> list[Frame]:
        """An interpreter who signs sentence after sentence."""
        frames: list[Frame] = []
        clips = self.shuffled(self.sentences, take)
        while len(frames) < OPENING_FRAMES + count:
            frames += decode(next(clips).path, size, top)
        return frames[OPENING_FRAMES:][:count]

    def signing(self, size: Size, count: int, take: int) -> list[Frame]:
        """An interpreter who makes sign after sign, with the rests between them cut out."""
        frames: list[Frame] = []
        clips = self.shuffled(self.signs, take)
        while len(frames) < count:
            sign = decode(next(clips).path, size)
            frames += [sign[i] for i in away_from_rest(sign, 0.55)]
        return frames[:count]

    def resting(self, size: Size, count: int, take: int) -> list[Frame]:
        """The interpreter of signing, with hands down."""
        return to_and_fro(decode(next(self.shuffled(self.signs, take)).path, size)[:REST_FRAMES], count)

    def presenter(self, size: Size, count: int, take: int) -> list[Frame]:
        """Someone who sways and talks, and whose hands make one real movement every six seconds."""
        clips = self.shuffled(self.gestures, take)
        frames: list[Frame] = []
        while len(frames) < count:
            gesture = decode(next(clips).path, size)[:GESTURE_EVERY]
            pause = to_and_fro(gesture[:REST_FRAMES], GESTURE_EVERY - len(gesture))
            talk = [talking(frame, (len(frames) + i) / FPS) for i, frame in enumerate(pause)]
            frames += talk[: FPS // 2] + gesture + talk[FPS // 2 :]
        return [swaying(frame, i / FPS) for i, frame in enumerate(frames[:count])]

    def bystander(self, size: Size, count: int, number: int) -> list[Frame]:
        """Someone in a crowd. In turn they stand still, sway, or sway and move their hands once."""
        clip = decode(next(self.shuffled(self.bystanders, number)).path, size)
        frames = to_and_fro(clip[:REST_FRAMES], count)
        if number % 3 == 0:
            return frames
        if number % 3 == 2:
            start = number * FPS % count
            frames[start:start] = clip
        return [swaying(frame, number + i / FPS) for i, frame in enumerate(frames[:count])]


def swaying(frame: Frame, seconds: float) -> Frame:
    reach = 0.015 * frame.shape[0]
    return np.roll(frame, round(reach * (math.sin(1.7 * seconds) + 0.5 * math.sin(3.1 * seconds))), axis=1)


def talking(frame: Frame, seconds: float) -> Frame:
    """Stretches the band between lip and chin at the rate of syllables. The data holds no one who speaks."""
    height = frame.shape[0]
    drop = 0.012 * height * abs(math.sin(4.2 * math.pi * seconds))
    rows = np.arange(height)
    pull = np.interp(rows / height, [LIP, LIP + 0.02, CHIN - 0.04, CHIN], [0, drop, drop, 0])
    return frame[rows - pull.round().astype(int)]


def choose_cast(clips: list[Clip], split: str, seed: int) -> Cast:
    """Casts only from clips of the split."""
    if split == "dev":
        signbank = select(clips, split=split, signer="signbank")
        return Cast(
            sentences=select(clips, split=split, signer="how2sign-1"),
            signs=select(clips, split=split, signer="english2bsl", kind="sign"),
            # One man in one sitting.
            gestures=[clip for clip in signbank if clip.label in ("light", "only", "outside")],
            bystanders=signbank,
            seed=seed,
        )
    signstation = select(clips, split=split, source="signstation")
    return Cast(
        sentences=select(clips, split=split, signer="how2sign-5"),
        signs=signstation[0::2],
        gestures=signstation[1::2],
        bystanders=signstation[::20] + select(clips, split=split, signer="english2bsl", kind="letter"),
        seed=seed,
    )
