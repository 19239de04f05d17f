"""Makes streams to train on from an archive's real signing, and gathers its single letters for the synthesis."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from signwire_train.archive.labels import MARKED, SIGN, SPELLING, UNREAD, Label
from signwire_train.archive.store import Archive
from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling import noise
from signwire_train.fingerspelling.corpus import LETTER_SIGNS, Corpus, Take
from signwire_train.fingerspelling.segment import BLANK, OUTSIDE, UNKNOWN, Segment, Word
from signwire_train.pose_table import Floats, read_table

# In seconds: the most signing on each side of a word, and the longest piece without one.
_CONTEXT, _PLAIN = 1.2, 2.0
_SPELLING_SHARE = 0.7
_SHORTEST_PIECE = 12  # frames
# The synthesis holds its takes in memory, so it gets at most so many of each signer's letter, and of other signing.
_LETTER_TAKES, _OTHER_TAKES = 20, 2000


@dataclass(frozen=True)
class Lesson:
    """A stream with its labels. A real word's letters are known only in order, and its frames are UNKNOWN."""

    hands: Floats
    letters: NDArray[np.int64]
    tags: NDArray[np.int64]
    words: list[Word]
    real: bool

    @classmethod
    def synthetic(cls, stream: Segment) -> "Lesson":
        return cls(stream.hands, stream.letters, stream.tags(), stream.words, real=False)


class Footage:
    """One split of an archive. Only its labels are in memory."""

    def __init__(self, archive: Archive, split: str) -> None:
        self._archive, self._split = archive, split
        spellings = list(archive.labels(SPELLING, split))
        self.alphabet = {letter for label in spellings for letter in label.text} - {UNREAD}
        # A whole clip of one letter also holds the hands' rise and fall.
        alone = "fault = '' AND kind = ? AND split = ? AND whole AND length(text) = 1 AND text != ?"
        self.letters = list(archive.select(alone, SPELLING, split, UNREAD))
        singles = set(self.letters)
        self.words = [label for label in spellings if label not in singles]
        signs = [label for label in archive.labels(SIGN, split) if label.text not in LETTER_SIGNS]
        self.plain = [*archive.labels(MARKED, split), *signs]
        self._plain_ends = np.cumsum([label.end - label.start for label in self.plain])
        self.signers = {label.signer for label in (*spellings, *self.plain)} - {""}

    def lesson(self, frames: int, alphabet: str, rng: np.random.Generator) -> Lesson:
        """Cuts pieces together, each at another speed and from another angle."""
        hands = np.full((frames, 2, 21, 3), np.nan, np.float32)
        letters, tags, words = np.full(frames, UNKNOWN), np.full(frames, UNKNOWN), []
        filled = 1
        while frames - filled >= _SHORTEST_PIECE:
            rate = geometry.FRAME_RATE * rng.lognormal(0, 0.2)
            window, rate = self._window((frames - filled) / rate, rate, rng, first=filled == 1)
            if not (count := min(frames - filled, round((window.end - window.start) * rate))):
                break
            piece = slice(filled, filled + count)
            seen = geometry.from_table(read_table(self._archive.table(window.video), window.start, window.end))
            if len(seen) and geometry.present(seen).any():
                hands[piece] = noise.viewed(rng, geometry.resampled(geometry.in_palms(seen), count))
                letters[piece], tags[piece], found = self._labelled(window, count, alphabet)
                words += [Word(word.start + filled, word.stop + filled, word.letters) for word in found]
            filled += count + int(rng.integers(0, 5))
        return Lesson(noise.tracked(rng, hands) if rng.random() < 0.5 else hands, letters, tags, words, real=True)

    def _window(self, room: float, rate: float, rng: np.random.Generator, first: bool) -> tuple[Label, float]:
        """Chooses a stretch of at most `room` seconds. A stream's first word is played faster if it would not fit."""
        if self.words and (first or not self.plain or rng.random() < _SPELLING_SHARE):
            word = self.words[rng.integers(len(self.words))]
            if (length := word.end - word.start) <= room:
                before, after = rng.uniform(0.15, 1, 2) * min(_CONTEXT, (room - length) / 2)
                seconds = self._archive.value("SELECT seconds FROM videos WHERE path = ?", str(word.video))
                return replace(word, start=max(0, word.start - before), end=min(seconds, word.end + after)), rate
            if first or not self.plain:
                return (word, rate * room / length) if first else (word, 0)
        return self._plain_window(min(room, _PLAIN), rng), rate

    def _plain_window(self, seconds: float, rng: np.random.Generator) -> Label:
        stretch = self.plain[int(np.searchsorted(self._plain_ends, rng.random() * self._plain_ends[-1]))]
        start = stretch.start + rng.random() * max(0, stretch.end - stretch.start - seconds)
        return replace(stretch, start=start, end=min(stretch.end, start + seconds))

    def _labelled(
        self, window: Label, count: int, alphabet: str
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], list[Word]]:
        def frame(seconds: float) -> int:
            return round((seconds - window.start) / (window.end - window.start) * count)

        known, whole, unsure = np.zeros(count, bool), [], []
        for label in self._archive.during(window, SPELLING, SIGN, MARKED, mined=True):
            start, stop = frame(label.start), frame(label.end)
            if label.kind != SPELLING:
                known[max(0, start) : stop] |= label.split == self._split and label.text not in LETTER_SIGNS
            elif 0 <= start < stop <= count and label.split == self._split:
                known[start:stop] = True
                readable = set(label.text) <= set(alphabet)
                whole.append(Word(start, stop, [alphabet.index(letter) + 1 for letter in label.text if readable]))
            else:
                unsure.append(slice(max(0, start - 2), stop + 2))
        tags = np.where(known, Segment(np.empty(count), known, whole).tags(), UNKNOWN)
        for cut in unsure:
            tags[cut] = UNKNOWN
        return np.where(tags == OUTSIDE, BLANK, UNKNOWN), tags, [word for word in whole if _fits(word)]

    def takes(self) -> Corpus:
        by_letter = defaultdict(list)
        for label in self.letters:
            by_letter[label.text, label.signer].append(label)
        letters = [label for labels in by_letter.values() for label in labels[:_LETTER_TAKES]]
        rng, count = np.random.default_rng(0), min(_OTHER_TAKES, math.ceil(sum(self._plain_ends[-1:]) / _PLAIN))
        windows = (self._plain_window(_PLAIN, rng) for _ in range(count if letters else 0))
        others = (window for window in windows if not self._archive.during(window, SPELLING, mined=True))
        return Corpus(list(self._takes(iter(letters))), list(self._takes(others)))

    def _takes(self, labels: Iterator[Label]) -> Iterator[Take]:
        for label in labels:
            hands = geometry.from_table(read_table(self._archive.table(label.video), label.start, label.end))
            if len(hands) and geometry.present(hands).any():
                frames = max(2, round((label.end - label.start) * geometry.FRAME_RATE))
                yield Take(geometry.resampled(geometry.in_palms(hands), frames), label.text, label.signer)


def _fits(word: Word) -> bool:
    """CTC needs a frame for each letter, and one between two that are the same."""
    return bool(word.letters) and len(word.letters) + sum(np.diff(word.letters) == 0) <= word.stop - word.start
