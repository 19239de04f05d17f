"""Makes new instances of a letter, by mixing the hands of many signers' takes."""

from collections import defaultdict

import numpy as np

from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling import stances, styles
from signwire_train.fingerspelling.exemplars import BASE, DOMINANT, MOVING, Exemplar, touched
from signwire_train.pose_table import Floats

# Letters whose dominant hand is one pointing finger, those whose base is an open hand, and those made on its palm.
POINTING = "AEIOULTY"
OPEN = "AEIOULMNRVTY"
_ON_PALM = "LMNRV"
# These sources are noisy, small or all alike.
_SIGNER_WEIGHTS = {"hacknotts": 0.4, "mir": 0.7, "bslearn": 0.5, "signnet": 0.5, "rami": 0.5, "polarbear": 0.7}
# A signer with fewer takes of a letter than this gets less of its share: a lone photo may be badly tracked.
_ENOUGH_FRAMES = 20


class Bank:
    def __init__(self, exemplars: dict[str, list[Exemplar]], rng: np.random.Generator) -> None:
        self.rng = rng
        self.pools: dict[str, dict[str, list[Exemplar]]] = {}
        self.weights: dict[str, Floats] = {}
        for letter, found in exemplars.items():
            pool = defaultdict(list)
            for exemplar in found:
                pool[exemplar.signer].append(exemplar)
            if pool:
                self.pools[letter] = dict(pool)
                self.weights[letter] = np.cumsum([_weight(signer, takes) for signer, takes in pool.items()])
        self.letters = sorted(self.pools)

    def any_signer(self) -> str:
        return self.exemplar(self.letters[self.rng.integers(len(self.letters))]).signer

    def exemplar(self, letter: str, signer: str | None = None) -> Exemplar:
        pool, weights = self.pools[letter], self.weights[letter]
        if signer not in pool:
            signer = list(pool)[int(np.searchsorted(weights, self.rng.random() * weights[-1]))]
        return pool[signer][self.rng.integers(len(pool[signer]))]

    def hand(self, letters: str, side: int, signer: str | None = None) -> Floats:
        """One hand from a take of one of some letters."""
        known = [letter for letter in letters if letter in self.pools] or self.letters
        hands = self.exemplar(known[self.rng.integers(len(known))], signer).hands
        return np.asarray(hands[self.rng.integers(len(hands)), side])

    def open_hand(self) -> Floats:
        hand = self.hand(OPEN, BASE)
        return styles.spread(self.rng, hand / geometry.palm(hand) * self.rng.lognormal(0, 0.1))

    def letter(self, letter: str, signer: str | None, base: Floats | None, frames: int) -> Floats:
        """Forms a letter for about so many frames, on a given open hand if it needs one. The base of C is NaN."""
        if letter not in MOVING:
            return self._held(letter, self.exemplar(letter, signer), base, frames)
        moving = max(4, min(round(frames * 1.3) + 2, 12 if letter == "H" else 18))
        if letter in self.pools and self.rng.random() < 0.25:
            hands = geometry.resampled(self.exemplar(letter, signer).hands, moving)
        else:
            hands = self._stroke(letter, self.open_hand() if base is None else base, moving)
        # A slow speller stays a moment where the stroke ends.
        return np.concatenate([hands, np.repeat(hands[-1:], max(0, frames - moving) // 2, axis=0)])

    def _held(self, letter: str, exemplar: Exemplar, base: Floats | None, frames: int) -> Floats:
        rng = self.rng
        start = rng.integers(max(1, len(exemplar.hands) - frames + 1))
        hands = geometry.resampled(exemplar.hands[start : start + frames], frames)
        if exemplar.one_handed:
            hands[:, BASE] = np.nan
            return hands

        if letter in "BP" and rng.random() < 0.35:
            hands[:, DOMINANT] = styles.ring(rng, self.open_hand())
            other = styles.ring(rng, self.open_hand()) * [-1, 1, 1] if letter == "B" else self.hand("DKP", BASE)
            hands[:, BASE] = other - other[8] + rng.normal(0, 0.08, 3)
            return hands
        if letter in POINTING and rng.random() < 0.35:
            finger = self.hand(POINTING, DOMINANT)
            hands[:, DOMINANT] = finger - finger[8] + hands[:, DOMINANT, 8:9]
        elif letter in "MNVR" and rng.random() < 0.35:
            fingers = styles.from_pointing(rng, letter, self.hand(POINTING, DOMINANT))
            hands[:, DOMINANT] = fingers - fingers[8] + rng.normal(0, 0.12, 3)
        elif rng.random() < 0.2:
            hands[:, DOMINANT] = self.hand(letter, DOMINANT)

        if letter in _ON_PALM and rng.random() < 0.3:
            base = stances.level(rng, self.open_hand())
        elif letter == "Y" and rng.random() < 0.35:
            # In Auslan the back of the hand is often shown, with the thumb closed on the finger.
            base = stances.sideways(rng, styles.thumb_in(rng, self.open_hand()), rng.uniform(1.6, 3.1))
        elif letter == "X" and rng.random() < 0.5:
            hands = styles.crossed(rng, hands)
        if base is not None and letter in OPEN:
            hands[:, BASE] = base = base - touched(letter, base)
            if not stances.faces_camera(base) or rng.random() < 0.3:
                meet = stances.laid_on if letter in _ON_PALM else stances.pointing_at
                hands[:, DOMINANT] = meet(rng, letter, hands[:, DOMINANT], base)
        elif rng.random() < 0.2:
            hands[:, BASE] = self.hand(letter, BASE)
        return styles.half_hidden(rng, hands) if letter in _ON_PALM and rng.random() < 0.25 else hands

    def _stroke(self, letter: str, base: Floats, frames: int) -> Floats:
        """Draws H or J on an open hand, as few takes keep both hands while they move."""
        rng = self.rng
        if letter == "H" and rng.random() < 0.5:
            base = stances.level(rng, base)
        base = base - touched(letter, base)
        if letter == "H":
            # A flat hand brushes from the heel of the palm to the fingertips.
            flat = self.hand("M", DOMINANT) if rng.random() < 0.15 else self.open_hand() * [-1, 1, 1]
            hand = stances.laid_on(rng, letter, flat[None], base)[0]
            way = np.stack([base[0] * rng.uniform(0.2, 1.3), base[9], base[12] * rng.uniform(0.9, 1.8)])
            hand = hand - hand[[9, 10]].mean(axis=0)
        else:
            # A finger runs from the middle fingertip down the palm, and curves toward the thumb.
            hand = self.hand(POINTING, DOMINANT)
            way = np.stack([base[12], base[9], base[0] * 0.4, base[2], base[rng.integers(2, 5)]])
            way, hand = way[: rng.integers(3, 6)], hand - hand[8]
        steps = geometry.resampled(way[:, None, None], frames)[:, 0]
        hands = np.stack([np.broadcast_to(base, (frames, 21, 3)), hand + steps], axis=1).astype(np.float32)
        return styles.half_hidden(rng, hands) if letter == "H" and rng.random() < 0.4 else hands


def _weight(signer: str, takes: list[Exemplar]) -> float:
    return _SIGNER_WEIGHTS.get(signer, 1.0) * min(1, sum(len(take.hands) for take in takes) / _ENOUGH_FRAMES)
