"""The fingerspelling figures: what signwire reads from real and joined words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..clip_list import Clip
from ..showable import SHOWABLE
from .clips import select
from .footage import FPS, decode, digest, encode
from .joined import SCREENED_SOURCES, Speller, Timeline, draw_words, words_alone, words_among_signs
from .metrics import (
    Span,
    Video,
    average_precision,
    letter_accuracy,
    located,
    recognised,
    shown_letters,
    word_readings,
)
from .product import Product
from .table import print_table

CAREFUL, NEWS = 2.0, 4.6  # letters a second
WORDS_A_VIDEO = 25
# Measure, result, the project's minimum, and the paper's best on news.
Row = tuple[str, str, str, str]


@dataclass(frozen=True)
class Variant:
    """A way to film the same words."""

    name: str = "640x480, 25 frames a second"
    fps: int = FPS
    filters: str = "null"


PLAIN = Variant()
VARIANTS = (
    Variant("Mirrored", filters="hflip"),
    Variant("15 frames a second", fps=15),
    Variant("60 frames a second", fps=60),
    Variant("A picture 240 pixels tall", filters="scale=320:240"),
)


@dataclass
class Measurement:
    """Each public method gives rows of the table, and keeps what the plots need."""

    product: Product
    clips: list[Clip]
    speller: Speller
    words: list[str]
    seed: int
    # With a training signer as the speller, the negatives are training clips too.
    split: str
    # Words, and the letters shown for them.
    readings: list[tuple[str, str]] = field(default_factory=list)
    videos: list[Video] = field(default_factory=list)

    @classmethod
    def of(cls, product: Product, data: Path, clips: list[Clip], signer: str, words: int, seed: int) -> "Measurement":
        speller = Speller(clips, signer)
        drawn = draw_words(data / "text" / "Fingerspelling_Detection.xlsx", set(speller.clips), words, seed)
        return cls(product, clips, speller, drawn, seed, next(iter(speller.clips.values())).split)

    def rows(self) -> dict[str, Callable[[], Iterator[Row]]]:
        return {
            "letters": self.letters,
            "real": self.real,
            "careful": lambda: self.joined(CAREFUL, "80%", ""),
            "fast": lambda: self.joined(NEWS, "68%", "68.3%"),
            "detection": self.detection,
            "asl": self.asl,
            "robustness": self.robustness,
        }

    def letters(self) -> Iterator[Row]:
        pairs = self._read_clips(select(self.clips, kind="letter", signer=self.speller.name))
        yield "Letter clips read exactly", exact(pairs), "20 of 24", ""

    def real(self) -> Iterator[Row]:
        if self.split == "dev":  # The training rows of really spelled words are by other signers.
            pairs = self._read_clips(select(self.clips, kind="spelling", split="dev"))
            result = f"{letter_accuracy(pairs):.1%}; exactly, {exact(pairs)}"
            yield f"Letter accuracy on {len(pairs)} really spelled words", result, "40%", "68.3%"

    def joined(self, speed: float, least: str, paper: str) -> Iterator[Row]:
        videos = self._read_joined(self.words, speed, PLAIN)
        pairs = [pair for video in videos for pair in word_readings(video)]
        self.readings += pairs
        self.videos += videos
        measure = f"Letter accuracy on {len(pairs)} joined words at {speed:g} letters a second (synthetic)"
        yield measure, f"{letter_accuracy(pairs):.1%}", least, paper

    def detection(self) -> Iterator[Row]:
        signs = [clip for clip in select(self.clips, kind="sign", split=self.split) if clip.source in SCREENED_SOURCES]
        videos = self._read_built(
            "among-signs",
            self.words,
            lambda words: words_among_signs(self.speller, words, (CAREFUL, NEWS), signs, self.seed),
            PLAIN,
        )
        self.videos += videos
        for measure, match, least, paper in (
            ("Detection AP at IoU 0.5 (synthetic)", located, "0.60", "0.60"),
            ("Detect-then-read AP at accuracy 0.5 (synthetic)", recognised, "0.50", "0.36"),
        ):
            every, shown = average_precision(videos, match), average_precision(videos, match, SHOWABLE)
            yield measure, f"{every:.2f}; {shown:.2f} from confidence 0.5 up", least, paper

    def asl(self) -> Iterator[Row]:
        sentences = select(self.clips, kind="sentence", language="asl", split=self.split)[:25]
        read = self.product.spellings([clip.path for clip in sentences])
        self.videos += [Video([], spans) for spans in read]
        minutes = sum(len(decode(clip.path, (16, 16))) for clip in sentences) / FPS / 60
        shown = sum(span.confidence >= SHOWABLE for spans in read for span in spans)
        result = f"{shown / minutes:.1f} ({shown} in {minutes:.1f} minutes)"
        yield "Spellings shown per minute of ASL sentences", result, "at most 2", ""

    def robustness(self) -> Iterator[Row]:
        """Films the first half of the words again, at news speed, where a lost frame costs most."""
        words = self.words[: max(WORDS_A_VIDEO, len(self.words) // 2)]

        def accuracy(variant: Variant) -> float:
            videos = self._read_joined(words, NEWS, variant)
            return letter_accuracy(pair for video in videos for pair in word_readings(video))

        plain = accuracy(PLAIN)
        yield (
            f"{len(words)} joined words at {NEWS:g} letters a second, {PLAIN.name} (synthetic)",
            f"{plain:.1%}",
            "",
            "",
        )
        for variant in VARIANTS:
            changed = accuracy(variant)
            yield variant.name, f"{changed:.1%} ({100 * (changed - plain):+.1f} points)", "-5 points", ""

    def _read_clips(self, clips: Sequence[Clip]) -> list[tuple[str, str]]:
        read = self.product.spellings([clip.path for clip in clips])
        return [(clip.label, shown_letters(spans)) for clip, spans in zip(clips, read, strict=True)]

    def _read_joined(self, words: Sequence[str], speed: float, variant: Variant) -> list[Video]:
        return self._read_built(
            f"joined-{speed:g}", words, lambda some: words_alone(self.speller, some, speed), variant
        )

    def _read_built(
        self, kind: str, words: Sequence[str], build: Callable[[Sequence[str]], Timeline], variant: Variant
    ) -> list[Video]:
        def film(first: int) -> tuple[Path, list[Span]]:
            some = words[first : first + WORDS_A_VIDEO]
            timeline = build(some)
            name = f"{kind}-{self.speller.name}-{first}-{digest(some, self.seed, variant.fps, variant.filters)}.mp4"
            video = self.product.cache.file(
                name, lambda path: encode(path, timeline.frames(variant.fps), variant.fps, variant.filters)
            )
            return video, timeline.words

        videos, truths = zip(*self.product.each(film, range(0, len(words), WORDS_A_VIDEO)), strict=True)
        return list(map(Video, truths, self.product.spellings(videos)))


def exact(pairs: Sequence[tuple[str, str]]) -> str:
    misread = [f"{truth} as {read or 'nothing'}" for truth, read in pairs if truth != read]
    return f"{len(pairs) - len(misread)} of {len(pairs)}" + (f" ({', '.join(misread)})" if misread else "")


def report(measurement: Measurement, only: set[str]) -> None:
    rows = (row for name, rows in measurement.rows().items() if name in only for row in rows())
    title = f"Fingerspelling by {measurement.speller.name} ({measurement.split}, seed {measurement.seed})"
    print_table(title, ["Measure", "signwire", "Required", "BANZ-FS's best, on real news"], rows)
