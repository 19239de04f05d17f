"""Says which takes are one sign, which signs must be told apart, and which takes a step of training sees."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from signwire_train.signs.corpus import ASL, ISL, LETTERS, Take
from signwire_train.signs.dictionary import signs_among
from signwire_train.signs.keywords import English

# A sign's family of languages, its gloss, and its variation.
Name = tuple[str, str, int]

# Auslan, BSL and their letters.
_OURS = "banzsl"
# The share of each step's takes that each family has, of those that there are.
_SHARES = {ASL: 0.55, ISL: 0.05, _OURS: 0.4}
# An Auslan take is drawn this many times as often as a BSL one. There are a fifth as many, and they are what airs.
_AUSLAN_WEIGHT = 4
# ASL points at the signer and at the viewer as Auslan does, and has many more signers to show it.
_POINTING = {"me": "i", "i": "i", "you": "you", "my": "my"}


def _name(take: Take) -> Name:
    if take.language in (ASL, ISL):
        return take.language, take.gloss, take.variation
    return _OURS, take.gloss.upper() if take.language == LETTERS else take.gloss, take.variation


def pointing(foreign: Sequence[Take]) -> list[Take]:
    """Gives the ASL takes that are also Auslan, as if one signer had made them."""
    shared = (take for take in foreign if take.language == ASL and take.gloss in _POINTING and take.variation == 0)
    return [replace(take, gloss=_POINTING[take.gloss], language="auslan", signer=ASL) for take in shared]


def linked(takes: Sequence[Take], embeddings: Tensor, english: English) -> list[Take]:
    """Gives one name to the takes that look alike and share a keyword, and another to those of a gloss that differ."""
    named = list(takes)
    for number, group in enumerate(signs_among(takes, embeddings, english), 1):
        for index in group:
            named[index] = replace(takes[index], gloss=takes[group[0]].gloss, variation=number)
    return named


class Classes:
    def __init__(self, takes: Sequence[Take], english: English) -> None:
        self.takes = takes
        self.names = sorted({_name(take) for take in takes})
        numbers = {name: number for number, name in enumerate(self.names)}
        self.truth = torch.tensor([numbers[_name(take)] for take in takes])
        self._family = torch.tensor([list(_SHARES).index(family) for family, _, _ in self.names])
        self._members = defaultdict(list)
        by_keyword = defaultdict(set)
        for index, (take, sign) in enumerate(zip(takes, self.truth.tolist(), strict=True)):
            self._members[sign].append(index)
            family, gloss, _ = self.names[sign]
            for word in english.keywords(take) if family == _OURS and take.language != LETTERS else [gloss]:
                by_keyword[family, word].add(sign)
        self._kin: dict[int, set[int]] = defaultdict(set)
        for signs in by_keyword.values():
            for sign in signs:
                self._kin[sign] |= signs
        self._chances = self._weigh()

    def rivals(self, truth: Tensor) -> Tensor:
        """Marks for each take the signs that it is not. Those that share a keyword with it may be the same sign.
        Those of another family are left out, or the network would learn to tell the families' cameras apart."""
        rivals = self._family[truth, None] == self._family
        pairs = [(row, kin) for row, sign in enumerate(truth.tolist()) for kin in self._kin[sign]]
        rivals[tuple(torch.tensor(pairs).T)] = False
        return rivals

    def pairs(self, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Draws some takes, and then for each a take of the same sign, by another signer where there is one."""
        firsts = rng.choice(len(self.takes), count, p=self._chances).tolist()
        seconds = []
        for first, sign in zip(firsts, self.truth[firsts].tolist(), strict=True):
            members = self._members[sign]
            others = [index for index in members if self.takes[index].signer != self.takes[first].signer] or members
            seconds.append(others[rng.integers(len(others))])
        return np.array(firsts + seconds)

    def _weigh(self) -> NDArray[np.float64]:
        """A sign with many takes is drawn more often than one with a single take, but not in proportion."""
        chances = self.truth.bincount()[self.truth].double().numpy() ** -0.5
        chances *= [_AUSLAN_WEIGHT if take.language == "auslan" else 1 for take in self.takes]
        for family, share in enumerate(_SHARES.values()):
            group = (self._family[self.truth] == family).numpy()
            chances[group] *= share / max(chances[group].sum(), 1e-9)
        return np.asarray(chances / chances.sum())
