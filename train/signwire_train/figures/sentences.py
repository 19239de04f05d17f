"""The sentence figures: real dev clips, joined, from video to English through `signwire caption`."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..clip_list import Clip
from ..translation.english import English
from ..translation.metrics import bleu4, invented, rouge_l, word_iou, words
from .joined import Speller
from .joined_sentences import Sentence, film, read_sentences
from .metrics import SHOWN, letter_accuracy
from .product import Product
from .table import print_table

VIDEOS_A_RUN = 10
HEADER = ["Signs by", "Text", "BLEU-4", "ROUGE-L", "Word IoU", "Invented words", "Words not signed"]


@dataclass
class Reading:
    """What signwire gave for one sentence's video."""

    sentence: Sentence
    cues: list[str] = field(default_factory=list)
    whole: bool = False  # a cue is a sentence, with a sign in it
    shown: list[str] = field(default_factory=list)  # the signs and spelled words that are sure enough, in order
    allowed: list[str] = field(default_factory=list)  # those, and the signs' lesser readings
    letters: str = ""  # before the resolver

    @classmethod
    def of(cls, sentence: Sentence, objects: list[dict[str, Any]]) -> "Reading":
        reading = cls(sentence)
        for found in sorted(objects, key=lambda found: found["start"]):
            if found["type"] == "cue":
                reading.cues.append(found["text"])
                reading.whole |= found["text"].endswith((".", "?"))
            elif found["type"] in ("sign", "spelling") and found["confidence"] >= SHOWN:
                text = found.get("gloss") or found.get("word", "")
                reading.shown.append(text)
                reading.allowed += [text, *found.get("candidates", [])]
                reading.letters += found.get("letters", "")
        return reading

    @property
    def caption(self) -> str:
        return " ".join(self.cues)


def name_in_caption(name: str, english: str, caption: str) -> str:
    """Gives the letters of the run of words that is nearest to a spelled name, or none if no run is half right.

    The reference's other words are left out, so that a name that is missing earns nothing from them.
    """
    others = set(words(english)) - {name.lower()}
    said = [word.removesuffix("'s").upper() for word in words(caption) if word not in others]
    runs = ("".join(said[first:end]) for first in range(len(said)) for end in range(first + 1, len(said) + 1))
    nearest = max(runs, key=lambda run: letter_accuracy([(name, run)]), default="")
    return nearest if letter_accuracy([(name, nearest)]) >= 0.5 else ""


def read(product: Product, sentences: Sequence[Sentence], speller: Speller) -> list[Reading]:
    videos = [str(film(sentence, speller, product.cache)) for sentence in sentences]
    # Some clips have words in the picture.
    command = [str(product.signwire), "--log-level=warn", "caption", "--no-scene", "--format=jsonl", *videos]
    objects = list(map(json.loads, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()))
    return [
        Reading.of(sentence, [found for found in objects if found["file"] == video])
        for sentence, video in zip(sentences, videos, strict=True)
    ]


def text_rows(signer: str, readings: Sequence[Reading], english: English) -> Iterator[list[str]]:
    references = [reading.sentence.english for reading in readings]
    allowed = [reading.allowed for reading in readings]
    signed = [[part if isinstance(part, str) else part.label for part in r.sentence.parts] for r in readings]
    for name, texts in (
        ("The glosses, printed", [" ".join(reading.shown) for reading in readings]),
        ("The captions", [reading.caption for reading in readings]),
    ):
        scores = (f"{score(texts, references):.1f}" for score in (bleu4, rouge_l, word_iou))
        untraced = (f"{invented(texts, sources, english):.1f}%" for sources in (allowed, signed))
        yield [f"{signer} ({len(readings)})", name, *scores, *untraced]


def count_rows(readings: Sequence[Reading]) -> Iterator[list[str]]:
    whole, silent = sum(reading.whole for reading in readings), sum(not reading.cues for reading in readings)
    yield ["Whole sentences, single words, and silence", f"{whole}, {len(readings) - whole - silent} and {silent}", ""]
    if named := [reading for reading in readings if reading.sentence.name]:
        raw = [(r.sentence.name, r.letters) for r in named]
        final = [(r.sentence.name, name_in_caption(r.sentence.name, r.sentence.english, r.caption)) for r in named]
        for measure, pairs, paper in (("as read", raw, ""), ("in context, inside the final caption", final, "25.8%")):
            exact = f"{sum(name == got for name, got in pairs)} of {len(pairs)} names exactly"
            yield [f"Letter accuracy {measure}", f"{letter_accuracy(pairs):.1%}; {exact}", paper]


def report(product: Product, data: Path, clips: list[Clip], speller: Speller, seed: int) -> None:
    sentences = read_sentences(data, clips, speller, seed)
    english = English(product.signwire.parents[1] / "lib" / "signwire")
    batches = (sentences[first : first + VIDEOS_A_RUN] for first in range(0, len(sentences), VIDEOS_A_RUN))
    readings = [
        reading for done in product.each(lambda some: read(product, some, speller), batches) for reading in done
    ]
    pairs = ([r.sentence.english, " ".join(r.shown), " ".join(r.caption.split())] for r in readings)
    print_table("Sentences joined from dev clips (synthetic)", ["Signed", "Read", "Caption"], pairs)

    groups = {s.signer: [r for r in readings if r.sentence.signer == s.signer] for s in sentences} | {"all": readings}
    rows = (row for signer, group in groups.items() for row in text_rows(signer, group, english))
    print_table(f"From video to English (synthetic, seed {seed})", HEADER, rows)
    print_table("In the same captions", ["Measure", "signwire", "BANZ-FS's best, on real news"], count_rows(readings))
