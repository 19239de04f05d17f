"""Joins single-letter clips into spelled words, and sets those words among signs."""

import functools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import openpyxl

from ..clip_list import Clip
from .clips import select
from .footage import FPS, Frame, decode, to_and_fro
from .metrics import Span
from .motion import approach_and_hold, before_fade, stroke

SIZE = (640, 480)
MOVING_LETTERS = "HJ"
# The share of each letter's time that goes to forming it.
APPROACH = 1 / 3
# Idle seconds on each side of a word.
MARGIN = 0.4
IDLE_FRAMES = 4

# The dev signer's letter clips hold no rest. These lessons, filmed in the same room, open with her hands down.
DEV_IDLE = ("littlewords2/look.mp4", "littlewords3/interesting.mp4", "colors/red.mp4")
# The collections whose signs serve as negatives. Those of others can be spelled without being marked.
SCREENED_SOURCES = ("english2bsl", "signbank", "signstation")
# Signs that are spelled or built on letters, and so are no negatives. Model-labelled.
LETTER_SIGNS = frozenset(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "year", "minute"}
    | {"mother", "father", "mom", "dad", "grandma", "grandad", "family"}
    | {"classifier", "email", "for", "or", "toilet", "university", "vegetables"}
)


def draw_words(spreadsheet: Path, alphabet: set[str], count: int, seed: int) -> list[str]:
    """Draws distinct words of two letters or more that the alphabet can spell. A shorter draw opens a longer one."""
    header, *rows = openpyxl.load_workbook(spreadsheet, read_only=True).worksheets[0].values
    column = header.index("Finger_Spelling")
    listed = {"".join(str(row[column]).upper().split()) for row in rows if row[column]}
    words = sorted(word for word in listed if len(word) >= 2 and set(word) <= alphabet)
    random.Random(seed).shuffle(words)
    return words[:count]


class Speller:
    """One signer's letter clips and idle footage."""

    def __init__(self, clips: list[Clip], signer: str) -> None:
        self.name = signer
        self.clips = {clip.label: clip for clip in select(clips, kind="letter", signer=signer)}
        lessons = [clip for clip in clips if clip.signer == signer and clip.path.as_posix().endswith(DEV_IDLE)]
        self.idle_clips = lessons or list(self.clips.values())[:4]
        self.parts = functools.cache(self._parts)

    def _parts(self, letter: str) -> tuple[list[Frame], list[Frame]]:
        frames = before_fade(decode(self.clips[letter].path, SIZE))
        approach, hold = (range(0), stroke(frames)) if letter in MOVING_LETTERS else approach_and_hold(frames)
        return [frames[i].copy() for i in approach], [frames[i].copy() for i in hold]

    def frame(self, letter: str, phase: float) -> Frame:
        """Returns the picture a share of the way through a letter."""
        approach, hold = self.parts(letter)
        if not approach:
            return sample(hold, phase)
        return (
            sample(approach, phase / APPROACH)
            if phase < APPROACH
            else sample(hold, (phase - APPROACH) / (1 - APPROACH))
        )

    @functools.cached_property
    def idles(self) -> list[list[Frame]]:
        return [to_and_fro(decode(clip.path, SIZE)[:IDLE_FRAMES], 2 * FPS) for clip in self.idle_clips]


def sample(frames: Sequence[Frame], phase: float) -> Frame:
    return frames[min(int(phase * len(frames)), len(frames) - 1)]


@dataclass
class Timeline:
    """Shots in a row. Each gives its picture for a time, so that any frame rate can be drawn from the same words."""

    shots: list[tuple[float, Callable[[float], Frame]]] = field(default_factory=list)
    words: list[Span] = field(default_factory=list)
    seconds: float = 0

    def add(self, seconds: float, picture: Callable[[float], Frame]) -> None:
        self.seconds += seconds
        self.shots.append((self.seconds, picture))

    def idle(self, speller: Speller, number: int, seconds: float) -> None:
        self.add(seconds, lambda at: speller.idles[number % len(speller.idle_clips)][int(at * FPS)])

    def spell(self, speller: Speller, word: str, speed: float) -> None:
        """Adds a word between two margins of idle footage, with no rest between its letters."""
        number = len(self.words)
        self.idle(speller, number, MARGIN)
        self.words.append(Span(self.seconds, self.seconds + len(word) / speed, word))
        self.add(len(word) / speed, lambda at: speller.frame(word[min(int(at * speed), len(word) - 1)], at * speed % 1))
        self.idle(speller, number, MARGIN)

    def play(self, clip: Clip, seconds: float) -> None:
        """Adds the middle of a clip. A short one stays on its last frame."""

        def picture(at: float) -> Frame:
            frames = last_decoded(clip.path)
            return frames[min(max(0, len(frames) - round(seconds * FPS)) // 2 + int(at * FPS), len(frames) - 1)]

        self.add(seconds, picture)

    def frames(self, fps: int) -> Iterator[Frame]:
        start, number = 0.0, 0
        for end, picture in self.shots:
            # Each frame shows the middle of its interval, which keeps it off the joins.
            while (at := (number + 0.5) / fps) < end:
                yield picture(at - start)
                number += 1
            start = end


@functools.lru_cache(maxsize=1)
def last_decoded(path: Path) -> list[Frame]:
    return decode(path, SIZE)


def words_alone(speller: Speller, words: Sequence[str], speed: float) -> Timeline:
    timeline = Timeline()
    for word in words:
        timeline.spell(speller, word, speed)
    return timeline


def words_among_signs(
    speller: Speller, words: Sequence[str], speeds: Sequence[float], signs: Sequence[Clip], seed: int
) -> Timeline:
    """Follows each word with a sign. After every second one it also cuts to the speller, who then spells nothing."""
    draw = random.Random(f"{seed} {words}")
    negatives = [sign for sign in signs if sign.label not in LETTER_SIGNS]
    timeline = Timeline()
    for number, word in enumerate(words):
        timeline.spell(speller, word, speeds[number % len(speeds)])
        timeline.play(draw.choice(negatives), 1.6)
        if number % 2:
            timeline.idle(speller, number + 2, 0.8)
    return timeline
