"""Joins single-sign clips into sentences, with a word joined from letter clips where a name belongs."""

import csv
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..clip_list import Clip
from .clips import select
from .fingerspelling import CAREFUL, NEWS
from .footage import FPS, Cache, Frame, decode, digest, encode, to_and_fro
from .joined import IDLE_FRAMES, SIZE, Speller, draw_words
from .motion import away_from_rest

SENTENCES = Path(__file__).with_name("sentences.tsv")
# Frames at rest before and after a sentence.
LEAD, PAUSE = 10, 25
# At a cut the tracker would find a new signer, which ends the sentence. So one person dissolves into the next.
DISSOLVE = 6


@dataclass(frozen=True)
class Sentence:
    signer: str
    parts: tuple[Clip | str, ...]  # signs, and a name in upper case
    english: str
    speed: float  # letters a second

    @property
    def name(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))


def draw_names(data: Path, alphabet: set[str], seed: int) -> dict[str, Iterator[str]]:
    """Draws first names and suburbs from the words that were spelled in Auslan-Daily."""
    text = data / "text"
    people = {name for path in text.glob("names-*.txt") for name in path.read_text("utf-8").upper().splitlines()}
    with (text / "suburbs.csv").open(encoding="utf-8-sig", newline="") as file:
        places = {row["suburb"].upper() for row in csv.DictReader(file)} - people
    words = draw_words(text / "Fingerspelling_Detection.xlsx", alphabet, 10**6, seed)
    return {"PERSON": (word for word in words if word in people), "PLACE": (word for word in words if word in places)}


def read_sentences(data: Path, clips: list[Clip], speller: Speller, seed: int) -> list[Sentence]:
    """Fills each sentence of sentences.tsv with dev clips, and its PERSON or PLACE with a name."""
    names, draw = draw_names(data, set(speller.clips), seed), random.Random(seed)
    sentences: list[Sentence] = []
    with SENTENCES.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            parts: list[Clip | str] = []
            english = row["english"]
            for gloss in row["glosses"].split():
                if gloss in names:
                    parts.append(name := next(names[gloss]))
                    english = english.replace(gloss, name.capitalize())
                else:
                    parts.append(
                        draw.choice(select(clips, kind="sign", split="dev", signer=row["signer"], label=gloss))
                    )
            speed = (CAREFUL, NEWS)[sum(bool(sentence.name) for sentence in sentences) % 2]
            sentences.append(Sentence(row["signer"], tuple(parts), english, speed))
    return sentences


def film(sentence: Sentence, speller: Speller, cache: Cache) -> Path:
    name = f"sentence-{digest(sentence, speller.name, Path(__file__).read_bytes())}.mp4"
    return cache.file(name, lambda path: encode(path, frames(sentence, speller)))


def frames(sentence: Sentence, speller: Speller) -> Iterator[Frame]:
    """Runs from rest to rest, with the rests between the signs cut out."""
    shots = [shot(part, speller, sentence.speed) for part in sentence.parts]
    yield from to_and_fro(shots[0].rest, LEAD)
    for before, now in zip([None, *shots], shots, strict=False):
        if before and before.person != now.person:
            for share in np.arange(1, DISSOLVE + 1) / (DISSOLVE + 1):
                yield (before.frames[-1] * (1 - share) + now.frames[0] * share).astype(np.uint8)
        yield from now.frames
    yield from to_and_fro(shots[-1].rest, PAUSE)


@dataclass(frozen=True)
class Shot:
    person: object  # equal for the same person in the same place
    frames: list[Frame]
    rest: list[Frame]


def shot(part: Clip | str, speller: Speller, speed: float) -> Shot:
    if isinstance(part, str):
        letters = np.arange(speed / FPS / 2, len(part), speed / FPS)
        return Shot(speller, [speller.frame(part[int(at)], at % 1) for at in letters], speller.idles[0][:IDLE_FRAMES])
    clip = decode(part.path, SIZE)
    # Signbank's clips show several people.
    person = part if part.signer == "signbank" else part.signer
    return Shot(person, [clip[i] for i in away_from_rest(clip, 0.7)], clip[:IDLE_FRAMES])
