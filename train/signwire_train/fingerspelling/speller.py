"""Synthesises continuous spelling from single letters."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling.exemplars import BASE, DOMINANT, MOVING, TOUCHED, Exemplar, touched
from signwire_train.fingerspelling.segment import UNKNOWN, Segment, Word, joined, move, plain, rotation
from signwire_train.pose_table import Floats

# Letters whose dominant hand is one pointing finger, and those whose base is a flat hand.
_POINTING = "AEIOULTY"
_OPEN = "AEIOULMNRVTY"
# Vowels differ least and come most often. No other knowledge of English goes in.
_COMMON = {"A": 2.5, "E": 2.5, "I": 2.2, "O": 2.2, "U": 1.6, "N": 1.6, "M": 1.4, "R": 1.4, "L": 1.4, "T": 1.4}
# The landmark sets have many takes, but they are noisier or all alike.
_MANY_TAKES_WEIGHT = {"hacknotts": 0.4, "mir": 0.7, "bslearn": 0.5, "signnet": 0.5, "rami": 0.6}


@dataclass(frozen=True)
class Manner:
    """How one word is spelled."""

    signer: str
    period: float  # frames a letter
    held: float  # the share of the period in which the letter is held
    retreat: float  # palms a frame that the hands part between letters
    edited: bool  # letters are cut together, as in a lesson or an edit
    base: Floats | None  # an open hand that stays for the whole word
    turns: Floats  # of each hand about the place where they touch


class Speller:
    def __init__(self, exemplars: dict[str, list[Exemplar]], alphabet: str, rng: np.random.Generator) -> None:
        self.alphabet, self.rng = alphabet, rng
        self.pools: dict[str, dict[str, list[Exemplar]]] = defaultdict(lambda: defaultdict(list))
        for letter, found in exemplars.items():
            for exemplar in found:
                self.pools[letter][exemplar.take.signer].append(exemplar)
        self.signers = sorted({signer for pool in self.pools.values() for signer in pool})
        self.letters = [letter for letter in alphabet if letter in self.pools or letter in MOVING]
        weights = np.array([_COMMON.get(letter, 1.0) for letter in self.letters])
        self.frequencies = weights / weights.sum()

    def word(self, period: float, count: int) -> Segment:
        """Spells `count` random letters, one every `period` frames."""
        rng, manner = self.rng, self._manner(period)
        letters = [self.letters[i] for i in rng.choice(len(self.letters), count, p=self.frequencies)]
        parts: list[Segment] = []
        for i in range(count):
            doubled = i > 0 and (letters[i] == letters[i - 1] or rng.random() < 0.04)
            letters[i] = letters[i - 1] if doubled else letters[i]
            frames = manner.period * rng.lognormal(0, 0.25)
            before = parts[-1].hands[-1] if parts else None
            formed = self._formed(letters[i], manner, max(1, round(frames * manner.held)), before)
            if before is not None:
                between = round(frames * (1 - manner.held))
                retreat = min(manner.retreat * between * rng.uniform(0.5, 1.5), 3.0)
                if doubled:
                    between, retreat = max(between, 2), max(retreat, rng.uniform(0.35, 0.8))
                parts.append(move(rng, before, formed.hands[0], between, retreat))
            parts.append(formed)
        spelled = joined(parts)
        hands = spelled.hands if manner.edited else _undershot(spelled.hands, rng.uniform(0.1, min(0.2 * period, 1)))
        labels = [self.alphabet.index(letter) + 1 for letter in letters]
        return Segment(hands, spelled.letters, [Word(0, len(spelled), labels)])

    def take(self) -> Segment:
        """Replays one real take whole, with its rise and fall."""
        letter = str(self.rng.choice(sorted(self.pools)))
        exemplar = self.exemplar(letter)
        speed = self.rng.uniform(0.7, 1.8)
        hands = geometry.resampled(exemplar.take.hands, max(3, round(len(exemplar.take.hands) / speed)))
        scale = len(hands) / len(exemplar.take.hands)
        start = int(exemplar.frames.start * scale)
        stop = max(start + 1, round(exemplar.frames.stop * scale))
        # Only a little on either side is sure to hold no second try at the letter.
        first, label = max(0, start - 6), self.alphabet.index(letter) + 1
        letters = np.full(len(hands), UNKNOWN)
        letters[start:stop] = UNKNOWN if letter in MOVING + "I" else label
        kept = slice(first, stop + 6)
        return Segment(hands[kept], letters[kept], [Word(start - first, stop - first, [label])])

    def exemplar(self, letter: str, signer: str | None = None) -> Exemplar:
        pool = self.pools[letter]
        found = pool[signer if signer in pool else self._signer(list(pool))]
        return found[self.rng.integers(len(found))]

    def _signer(self, signers: list[str]) -> str:
        weights = np.cumsum([_MANY_TAKES_WEIGHT.get(signer, 1.0) for signer in signers])
        return signers[int(np.searchsorted(weights, self.rng.random() * weights[-1]))]

    def _hand(self, letters: str, side: int, signer: str | None = None) -> Floats:
        """One hand from a take of one of some letters."""
        hands = self.exemplar(letters[self.rng.integers(len(letters))], signer).hands
        return np.asarray(hands[self.rng.integers(len(hands)), side])

    def _manner(self, period: float) -> Manner:
        rng = self.rng
        edited = rng.random() < 0.2
        return Manner(
            signer=self._signer(self.signers),
            period=period,
            held=rng.uniform(0.8, 1) if edited else rng.uniform(0.25, 0.7),
            retreat=rng.uniform(0, 0.25),
            edited=edited,
            base=self._hand(_OPEN, BASE) if rng.random() < 0.4 else None,
            turns=np.stack([rotation(rng, 14, 14, 16), rotation(rng, 14, 14, 14)]),
        )

    def _formed(self, letter: str, manner: Manner, frames: int, before: Floats | None) -> Segment:
        rng = self.rng
        signer = manner.signer if rng.random() < 0.7 else None
        if letter in MOVING:
            frames = max(4, min(round(frames * 1.3) + 2, 22))
        if letter in MOVING and (letter not in self.pools or rng.random() < 0.6):
            hands = self._stroke(letter, manner, frames)
        else:
            hands = self._recombined(letter, self.exemplar(letter, signer), manner, frames)
        hands = hands @ (manner.turns @ rotation(rng, 5, 5, 6))

        if geometry.present(hands[:, BASE]).any():
            # The base hand keeps to its place, and the dominant one comes to it.
            place = np.nanmean(hands[:, BASE], axis=(0, 1))
            hands += (rng.normal(0, 0.5 if manner.edited else 0.15, 3) - place).astype(np.float32)
        else:
            hands += rng.normal([-1.2, -0.8, 0], 0.4).astype(np.float32)
            if rng.random() < 0.7:
                idle = self._hand(_OPEN + "DGKS", BASE) if before is None else before[BASE]
                aside = [rng.uniform(0.2, 1.2), rng.uniform(0.3, 1.5 if manner.period < 8 else 5), 0]
                hands[:, BASE] = idle - idle.mean(axis=0) + aside
        if before is not None and not manner.edited:
            _carry_over(hands, before, rng.uniform(0, min(0.3, 1.2 / manner.period)))

        formed = plain(hands, self.alphabet.index(letter) + 1)
        # I is how J begins, so neither is known in its first frames.
        if letter in MOVING + "I":
            formed.letters[: frames // 2] = UNKNOWN
        return formed

    def _recombined(self, letter: str, exemplar: Exemplar, manner: Manner, frames: int) -> Floats:
        """Takes a letter's frames, perhaps with either hand replaced by another signer's."""
        rng, hands = self.rng, exemplar.hands
        if letter not in MOVING:
            start = rng.integers(max(1, len(hands) - frames + 1))
            hands = hands[start : start + frames]
        hands = geometry.resampled(hands, frames)
        if letter in MOVING or exemplar.one_handed:
            return hands
        if manner.base is not None and letter in _OPEN:
            hands[:, BASE] = manner.base - touched(letter, manner.base)
        elif rng.random() < 0.2:
            hands[:, BASE] = self._hand(letter, BASE)
        if letter in _POINTING and rng.random() < 0.35:
            finger = self._hand(_POINTING, DOMINANT)
            hands[:, DOMINANT] = finger - finger[8] + hands[:, DOMINANT, 8:9]
        elif rng.random() < 0.2:
            hands[:, DOMINANT] = self._hand(letter, DOMINANT)
        if letter in TOUCHED and letter not in "AEIOU":
            hands[:, DOMINANT] += rng.normal(0, 0.07, 3).astype(np.float32)
        return hands

    def _stroke(self, letter: str, manner: Manner, frames: int) -> Floats:
        """Draws H or J on an open hand, as few takes keep both hands while they move."""
        rng = self.rng
        base = self._hand(_OPEN, BASE, manner.signer) if manner.base is None else manner.base
        base = base - touched(letter, base)
        if letter == "H":
            # A flat hand brushes from the heel of the palm to the fingertips.
            hand = self._hand("M", DOMINANT) if rng.random() < 0.3 else self._flat_hand(base)
            way = np.stack([base[0] * rng.uniform(0, 0.9), base[9], base[12] * rng.uniform(0.9, 1.5)])
            hand = hand - hand[[9, 10]].mean(axis=0)
        else:
            # A finger runs from the middle fingertip down the palm, and curves toward the thumb.
            hand = self._hand(_POINTING, DOMINANT)
            way = np.stack([base[12], base[9], base[0] * 0.4, base[2], base[rng.integers(2, 5)]])
            way, hand = way[: rng.integers(3, 6)], hand - hand[8]
        steps = geometry.resampled(way[:, None, None], frames)[:, 0]
        return np.stack([np.broadcast_to(base, (frames, 21, 3)), hand + steps], axis=1).astype(np.float32)

    def _flat_hand(self, base: Floats) -> Floats:
        """A flat right hand that lies across the base hand."""
        hand = self._hand("LMNVT", BASE) * np.array([-1, 1, 1], np.float32)
        along, base_along = hand[12] - hand[0], base[12] - base[0]
        angle = np.arctan2(base_along[1], base_along[0]) - np.arctan2(along[1], along[0]) + self.rng.normal(0.3, 0.6)
        cos, sin = np.cos(angle), np.sin(angle)
        return np.asarray(hand @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float32))


def _carry_over(hands: Floats, before: Floats, share: float) -> None:
    """Co-articulation: leaves some of the last letter's handshapes in this one, pointing finger aside."""
    difference = np.nan_to_num((before - before[:, 9:10]) - (hands[0] - hands[0, :, 9:10]))
    difference[DOMINANT] -= difference[DOMINANT, 8]
    difference[BASE] *= 0.4
    hands += share * np.linspace(1, 0.3, len(hands), dtype=np.float32)[:, None, None, None] * difference


def _undershot(hands: Floats, blur: float) -> Floats:
    """Quick hands turn toward the next letter before they reach this one."""
    smoothed = gaussian_filter1d(hands, blur, axis=0, mode="nearest", truncate=2)
    return np.where(np.isnan(smoothed), hands, smoothed)
