"""Makes more spelling out of really spelled words, with their timing, reduced letters and tracking errors."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling.corpus import RealWord, Take
from signwire_train.fingerspelling.segment import BLANK, UNKNOWN, Segment, Word, joined, move, rotation

# The share of real words that are given whole. The rest are cut into letters and joined in a new order.
_WHOLE = 0.4


def letter_frames(word: RealWord) -> list[slice]:
    """Gives the frames of each letter."""
    labels = word.segment.letters
    edges = np.flatnonzero(np.diff(labels, prepend=BLANK, append=BLANK))
    return [slice(start, stop) for start, stop in itertools.pairwise(edges.tolist()) if labels[start] != BLANK]


def letter_takes(words: Sequence[RealWord]) -> list[Take]:
    """Gives each letter as a take, for the synthetic speller to form its own from."""
    return [
        Take(word.segment.hands[frames], letter, word.signer)
        for word in words
        for letter, frames in zip(word.letters, letter_frames(word), strict=True)
    ]


class RealSpeller:
    def __init__(self, words: Sequence[RealWord], rng: np.random.Generator) -> None:
        self._words, self._rng = words, rng
        # Many signs are built on a few letters, so those must not crowd out the spelled words.
        weights = np.array([len(set(word.letters)) ** 2 for word in words], float)
        self._shares = weights / weights.sum()
        self._pieces: dict[str, dict[int, list[Segment]]] = defaultdict(lambda: defaultdict(list))
        for word in words:
            for label, piece in zip(word.segment.words[0].letters, _pieces(word), strict=True):
                self._pieces[word.signer][label].append(piece)

    def rhythm(self) -> tuple[float, float, float] | None:
        """Gives a real word's frames a letter, the share of them that is held, and its last letter's lengthening."""
        frames = letter_frames(self._any_word())
        if len(frames) < 2:
            return None
        period = (frames[-1].start - frames[0].start) / (len(frames) - 1)
        held = float(np.mean([each.stop - each.start for each in frames[:-1]]))
        return period, min(held / period, 0.8), float(np.clip((frames[-1].stop - frames[-1].start) / held, 1, 3))

    def word(self) -> Segment:
        word = self._any_word()
        segment = word.segment if self._rng.random() < _WHOLE else self._recut(word.signer)
        return _at_speed(segment, self._rng.lognormal(0.05, 0.25))

    def _any_word(self) -> RealWord:
        return self._words[self._rng.choice(len(self._words), p=self._shares)]

    def _recut(self, signer: str) -> Segment:
        """Joins one signer's letters in a random order, so that no network can learn the few words by heart."""
        rng, by_letter = self._rng, self._pieces[signer]
        labels = rng.choice(list(by_letter), rng.integers(2, 6)).tolist()
        parts: list[Segment] = []
        for label in labels:
            piece = by_letter[label][rng.integers(len(by_letter[label]))]
            hands = piece.hands @ rotation(rng, 6, 6, 6)
            if parts:
                doubled = label in parts[-1].letters
                parts.append(move(rng, parts[-1].hands[-1], hands[0], int(rng.integers(1, 3)) + doubled, 0.5 * doubled))
            parts.append(Segment(hands, piece.letters, []))
        whole = joined(parts)
        return Segment(whole.hands, whole.letters, [Word(0, len(whole), labels)])


def _pieces(word: RealWord) -> list[Segment]:
    """Gives each letter with a frame or two of the way to it and from it, centred on where the hands are."""
    pieces = []
    for frames in letter_frames(word):
        around = slice(max(0, frames.start - 2), frames.stop + 1)
        labels = np.full(len(word.segment), UNKNOWN)
        labels[frames] = word.segment.letters[frames]
        hands = word.segment.hands[around]
        centre = np.nanmean(hands, axis=(0, 1, 2)) if geometry.present(hands).any() else np.zeros(3, np.float32)
        pieces.append(Segment(hands - centre, labels[around], []))
    return pieces


def _at_speed(segment: Segment, speed: float) -> Segment:
    [word] = segment.words
    # Each letter keeps a frame, and a gap after it.
    speed = min(speed, (word.stop - word.start) / (3 * len(word.letters)))
    count = max(2, round(len(segment) / speed))
    nearest = np.linspace(0, len(segment) - 1, count).round().astype(int)
    start, stop = np.searchsorted(nearest, [word.start, word.stop]).tolist()
    return Segment(
        geometry.resampled(segment.hands, count), segment.letters[nearest], [Word(start, stop, word.letters)]
    )
