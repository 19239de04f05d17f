"""Sets spelled words among signs and rests, as streams to train on."""

import functools
from collections import defaultdict

import numpy as np

from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling import noise
from signwire_train.fingerspelling.corpus import Corpus, Take
from signwire_train.fingerspelling.exemplars import find_exemplars
from signwire_train.fingerspelling.real_speller import RealSpeller, letter_takes
from signwire_train.fingerspelling.segment import BLANK, Segment, joined, move, plain
from signwire_train.fingerspelling.speller import Speller
from signwire_train.pose_table import Floats

_NO_HANDS = np.full((1, 2, 21, 3), np.nan, np.float32)
# Words at a slower pace than this, in frames a letter, are never set back to back: the gap would look like any other.
_BRISK = 11
# Spelling a word costs as much as training on it, so words come again, from another angle and with other noise.
# Each is made from its number. A stream draws on so many, and so many more are new for the next.
_KEPT, _NEW = 1500, 0.7
# The frames that a word is made to fit in, and how many are tried for what is left of a stream.
_ROOM, _TRIES = (30, 140), 3
# The share of words that are real, and of the others that have a real word's rhythm.
_REAL_SHARE, _REAL_RHYTHM = 0.25, 0.35
_SHORTEST_DETOUR = 4  # frames


class Streams:
    def __init__(self, corpus: Corpus, alphabet: str, rng: np.random.Generator, seed: int = 0) -> None:
        self.rng, self.seed = rng, seed
        self.speller = Speller(
            find_exemplars(corpus.letters + letter_takes(corpus.words)), alphabet, np.random.default_rng()
        )
        self.real = RealSpeller(corpus.words, self.speller.rng) if corpus.words else None
        self.held_back = alphabet.find("I") + 1
        self.spelling = functools.lru_cache(2 * _KEPT)(self._spelling)
        by_source: dict[str, list[Take]] = defaultdict(list)
        for take in corpus.negatives:
            by_source[take.signer].append(take)
        self.negatives = list(by_source.values())
        # By the cube root of their length, so that the largest source does not drown out the tracker's own.
        weights = np.cbrt([sum(len(take.hands) for take in takes) for takes in self.negatives])
        self.shares = weights / weights.sum()

    def stream(self, frames: int, spelling: float = 0.5, number: int = 0) -> Segment:
        """Returns `frames` frames, in which no word is cut short. `spelling` is the share of segments that spell,
        and `number` counts the streams of a training run."""
        rng = self.rng
        parts = [plain(_NO_HANDS)]
        filled = 1
        while filled < frames:
            spells = not parts[-1].words and rng.random() < spelling / (1 - spelling + 1e-6)
            part = self._with_detours(self._fitting(frames - filled, number)) if spells else self._other()
            hands = noise.viewed(rng, part.hands) + rng.normal(0, 0.6, 3).astype(np.float32)
            steps = 0 if rng.random() < 0.25 else int(rng.integers(2, 9))
            if part.words and filled + steps + len(part) > frames - 2:
                continue
            parts += [move(rng, parts[-1].hands[-1], hands[0], steps, rng.uniform(0, 0.15) * steps)]
            parts += [Segment(hands, part.letters, part.words)]
            filled += steps + len(part)
            if frames - filled < 15:
                spelling = 0
        whole = joined(parts)
        return Segment(noise.tracked(rng, whole.hands[:frames]), whole.letters[:frames], whole.words)

    def _fitting(self, room: int, number: int) -> Segment:
        words = (self.spelling(int(number * _NEW + self.rng.integers(_KEPT))) for _ in range(_TRIES))
        return next((word for word in words if len(word) < room), None) or self._other()

    def _spelling(self, number: int) -> Segment:
        rng = self.speller.rng
        rng.bit_generator.state = np.random.default_rng([self.seed, number]).bit_generator.state
        if self.real and rng.random() < _REAL_SHARE:
            return self.real.word()
        if self.real and rng.random() < _REAL_RHYTHM and (rhythm := self.real.rhythm()):
            period, held, lengthening = rhythm
            return self.speller.word(period * rng.lognormal(-0.1, 0.2), int(rng.integers(2, 7)), held, lengthening)
        kind, room = rng.random(), rng.integers(*_ROOM)
        spell = self.speller.spliced if rng.random() < 0.25 else self.speller.word
        if kind < 0.25:
            return spell(rng.uniform(16, 55), 1)
        period = geometry.FRAME_RATE / rng.triangular(0.7, 2.2, 8.5)
        count = max(2, min(int(rng.integers(2, 10)), int(room / period) - 2))
        word = spell(period, count)
        if period > _BRISK or rng.random() > 0.2:
            return word
        second = self.speller.word(period, int(rng.integers(2, 6)))
        gap = round(period) + int(rng.integers(5, 11))
        return joined([word, move(rng, word.hands[-1], second.hands[0], gap, rng.uniform(1.2, 3)), second])

    def _with_detours(self, spelled: Segment) -> Segment:
        """Bends the way between letters through real signing. Straight ways would be all that marks a word."""
        rng, hands = self.rng, spelled.hands.copy()
        between = np.zeros(len(spelled), int)
        for word in spelled.words:
            between[word.start + 1 : word.stop - 1] = spelled.letters[word.start + 1 : word.stop - 1] <= BLANK
        for start, stop in np.flatnonzero(np.diff(between)).reshape(-1, 2) + 1:
            # The frames before an I hold it, not yet named.
            if stop - start < _SHORTEST_DETOUR or spelled.letters[stop] == self.held_back or rng.random() < 0.35:
                continue
            way, sign = hands[start:stop], self._negative()
            at = int(rng.beta(3, 3) * len(sign))
            real = geometry.resampled(sign[at : at + len(way)], len(way))
            towards = np.nan_to_num(real - way)
            towards -= towards.mean(axis=(0, 2), keepdims=True)
            share = np.sin(np.linspace(0, np.pi, len(way) + 2)[1:-1])[:, None] * rng.uniform([0, 0.2], [0.7, 1])
            way += (share[:, :, None, None] * towards).astype(np.float32)
        return Segment(hands, spelled.letters, spelled.words)

    def _other(self) -> Segment:
        rng, kind = self.rng, self.rng.random()
        if kind < 0.08:
            return plain(np.repeat(_NO_HANDS, rng.integers(2, 14), axis=0))
        hands = self._negative()
        if kind < 0.16:
            return plain(geometry.resampled(hands[:2] if rng.random() < 0.5 else hands[-2:], int(rng.integers(4, 30))))
        if kind < 0.36:
            return self._posed_signs()
        speed = rng.uniform(0.8, 2)
        span = min(len(hands), round(rng.integers(10, 40) * speed))
        start = round(rng.beta(2, 2) * (len(hands) - span))
        return plain(geometry.resampled(hands[start : start + span], max(1, round(span / speed))))

    def _negative(self) -> Floats:
        takes = self.negatives[self.rng.choice(len(self.negatives), p=self.shares)]
        return takes[self.rng.integers(len(takes))].hands

    def _posed_signs(self) -> Segment:
        """Holds and moves between frames of signs, as spelling is made, so that being synthetic gives nothing away."""
        rng, period = self.rng, self.rng.uniform(4, 16)
        hands = self._negative()
        # Hands that touch and keep still are too often a letter in some other signer's style.
        apart = ~geometry.touching(hands)
        if apart.any() and rng.random() < 0.7:
            hands = hands[apart]
        parts: list[Segment] = []
        for _ in range(rng.integers(1, 5)):
            at = int(rng.beta(2, 2) * len(hands))
            held = geometry.resampled(hands[at : at + 2], round(period * rng.uniform(0.3, 0.9)))
            if parts:
                parts.append(move(rng, parts[-1].hands[-1], held[0], round(period * rng.uniform(0, 0.7)), rng.random()))
            parts.append(plain(held))
        return joined(parts)
