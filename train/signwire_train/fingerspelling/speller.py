"""Synthesises continuous spelling from single letters."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling import stances, styles
from signwire_train.fingerspelling.bank import OPEN, Bank
from signwire_train.fingerspelling.exemplars import BASE, DOMINANT, MOVING, Exemplar
from signwire_train.fingerspelling.segment import BLANK, UNKNOWN, Segment, Word, joined, move, plain, rotation
from signwire_train.pose_table import Floats

_DOUBLED = 0.07
_RELEASE = 6  # frames, fewer than the network looks ahead
# Vowels differ least and come most often, and a few letters are rare. No other knowledge of English goes in.
_COMMON = dict.fromkeys("AEIO", 2.2) | dict.fromkeys("CDHLMNRSTUY", 1.6) | dict.fromkeys("QVXZ", 0.55)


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
        self.bank = Bank(exemplars, rng)
        # H and J can be drawn on another letter's open hand.
        drawn = MOVING if set(OPEN) & set(self.bank.letters) else ""
        self.letters = [letter for letter in alphabet if letter in self.bank.letters or letter in drawn]
        weights = np.array([_COMMON.get(letter, 1.0) for letter in self.letters])
        self.frequencies = weights / weights.sum()

    def word(self, period: float, count: int, held: float = 0, lengthening: float = 1) -> Segment:
        """Spells `count` random letters, one every `period` frames.

        A real word's rhythm also has the share of that time which is held, and how much longer the last letter is held.
        """
        rng, manner = self.rng, self._manner(period)
        if held:
            manner = replace(manner, held=held, edited=False)
        letters = self._letters(count)
        parts: list[Segment] = []
        for i in range(count):
            doubled = i > 0 and letters[i] == letters[i - 1]
            frames = manner.period * rng.lognormal(0, 0.25)
            before = parts[-1].hands[-1] if parts else None
            hold = frames * manner.held * (lengthening if i == count - 1 else 1)
            formed = self._formed(letters[i], manner, max(1, round(hold)), before)
            if before is not None:
                between = max(1, round(frames * (1 - manner.held)))
                retreat = min(manner.retreat * between * rng.uniform(0.5, 1.5), 3.0)
                if doubled:
                    between, retreat = max(between, 2), max(retreat, rng.uniform(0.35, 0.8))
                if manner.edited:
                    # After a cut the hands are already on their way to this letter.
                    before = _parted(rng, formed.hands[0], rng.uniform(0.3, 1.6))
                    retreat = 0
                parts.append(move(rng, before, formed.hands[0], between, retreat))
            parts.append(formed)
        # Hands come to the first letter already shaped for it, past the places of others, and leave the last likewise.
        first, last = parts[0].hands[0], parts[-1].hands[-1]
        lead, tail = (int(rng.integers(3, 13)) * (rng.random() < 0.6) for _ in range(2))
        coming = move(rng, _parted(rng, first, rng.uniform(0.8, 2.4)), first, lead, 0)
        if lead and period > 8 and letters[0] != "C" and rng.random() < 0.5:
            coming = joined([plain(np.repeat(coming.hands[:1], rng.integers(3, 14), axis=0)), coming])
        spelled = joined([coming, *parts, move(rng, last, _parted(rng, last, rng.uniform(0.6, 2.2)), tail // 2, 0)])
        hands = spelled.hands if manner.edited else _undershot(spelled.hands, rng.uniform(0.1, min(0.2 * period, 1)))
        labels = [self.alphabet.index(letter) + 1 for letter in letters]
        return Segment(hands, spelled.letters, [Word(len(coming), len(spelled) - tail // 2, labels)])

    def spliced(self, period: float, count: int) -> Segment:
        """Cuts one signer's takes together, each with its real approach and retreat."""
        rng, signer = self.rng, self.bank.any_signer()
        letters = [letter for letter in self._letters(2 * count) if letter in self.bank.letters][
            :count
        ] or self.bank.letters[:1]
        parts = []
        for i, letter in enumerate(letters):
            exemplar, frames = self.bank.exemplar(letter, signer), period * rng.lognormal(0, 0.2)
            start, stop = exemplar.frames.start, exemplar.frames.stop
            held = exemplar.hands if letter in MOVING else exemplar.hands[: int(3 * frames) + 1]
            label = self.alphabet.index(letter) + 1
            sides = exemplar.take[max(0, start - 8) : start], exemplar.take[stop : stop + 6]
            lengths = [min(round(frames * rng.uniform(0.1, 0.4)), 8), min(round(frames * rng.uniform(-0.2, 0.3)), 6)]
            lead, tail = (
                [plain(geometry.resampled(edge, length))] if length > 0 and len(edge) else []
                for edge, length in zip(sides, lengths, strict=True)
            )
            if i > 0 and letter == letters[i - 1]:
                parts.append(move(rng, held[0], held[0], 2, rng.uniform(0.4, 1)))
            formed = plain(geometry.resampled(held, max(4 if letter in MOVING else 1, round(0.6 * frames))), label)
            if i > 0 and not lead:
                lead = [plain(held[:1])]
            parts += [*lead, _held_back(letter, formed), *tail]
        whole = joined(parts)
        edges = [len(part) * (part.letters == BLANK).all() for part in (parts[0], parts[-1])]
        word = Word(int(edges[0]), len(whole) - int(edges[1]), [self.alphabet.index(letter) + 1 for letter in letters])
        return Segment(whole.hands, whole.letters, [word])

    def _letters(self, count: int) -> list[str]:
        letters = [self.letters[i] for i in self.rng.choice(len(self.letters), count, p=self.frequencies)]
        return [letters[i - 1] if i and self.rng.random() < _DOUBLED else letters[i] for i in range(count)]

    def _manner(self, period: float) -> Manner:
        rng = self.rng
        edited = rng.random() < 0.25
        base = self.bank.open_hand() if rng.random() < 0.6 else None
        if base is not None and rng.random() < 0.7:
            base = stances.sideways(rng, base, rng.triangular(0.5, 1.3, 2.1))
        lowered = stances.lowered(rng) if base is None and rng.random() < 0.5 else np.eye(3, dtype=np.float32)
        return Manner(
            signer=self.bank.any_signer(),
            period=period,
            held=rng.uniform(0.55, 1) if edited else rng.uniform(0.25, 0.7),
            retreat=rng.uniform(0, 0.32),
            edited=edited,
            base=base,
            turns=np.stack([rotation(rng, 14, 14, 16), rotation(rng, 14, 14, 14)]) @ lowered,
        )

    def _formed(self, letter: str, manner: Manner, frames: int, before: Floats | None) -> Segment:
        rng = self.rng
        hands = self.bank.letter(letter, manner.signer if rng.random() < 0.7 else None, manner.base, frames)
        hands = styles.misplaced(rng, styles.freed(rng, letter, hands)) @ (manner.turns @ rotation(rng, 5, 5, 6))
        # The quicker the spelling, the more often the hands fall short of touching.
        hands[:, DOMINANT] += styles.shortfall(rng, letter, hands, 0.08 + 0.35 / max(manner.period, 3))

        if geometry.present(hands[:, BASE]).any():
            # The base hand keeps to its place, and the dominant one comes to it.
            place = np.nanmean(hands[:, BASE], axis=(0, 1))
            hands += (rng.normal(0, 0.5 if manner.edited else 0.15, 3) - place).astype(np.float32)
        else:
            hands += rng.normal([-1.2, -0.8, 0], 0.4).astype(np.float32)
            if rng.random() < 0.85:
                idle = self.bank.hand(OPEN + "GS", BASE) if before is None else before[BASE]
                aside = [rng.uniform(0.2, 1.2), rng.uniform(0.3, 1.5 if manner.period < 8 else 5), 0]
                hands[:, BASE] = idle - idle.mean(axis=0) + aside
        if before is not None and not manner.edited:
            _carry_over(hands, before, rng.uniform(0, min(0.3, 1.2 / manner.period)))

        formed = plain(hands, self.alphabet.index(letter) + 1)
        if letter not in MOVING:
            return _held_back(letter, formed)
        formed.letters[: len(hands) // 4] = UNKNOWN
        if manner.period > 8 and rng.random() < 0.6:
            return joined([plain(np.repeat(hands[:1], rng.integers(2, 14), axis=0)), formed])
        return formed


def _held_back(letter: str, formed: Segment) -> Segment:
    """J begins as I, so an I is named only once the network can see it being let go."""
    if letter == "I":
        formed.letters[:-_RELEASE] = BLANK
    return formed


def _parted(rng: np.random.Generator, hands: Floats, palms: float) -> Floats:
    return np.asarray(move(rng, hands, hands, 1, palms).hands[0])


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
