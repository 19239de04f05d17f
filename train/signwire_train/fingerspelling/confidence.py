"""Fits a spelling's confidence to what a model reads of signers whom it has not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit

from signwire_train.archive.reader import as_span
from signwire_train.figures.metrics import Span, Video, letter_accuracy, outcomes, word_readings

# Fewer spellings than this say too little for five weights.
LEAST_SPELLINGS = 30
# Keeps the weights finite when every spelling was right, and counts for little beside hundreds of them.
_SHRINKAGE = 0.5


@dataclass(frozen=True)
class Calibration:
    """The weights of a spelling's confidence. These make it the mean of the tags, to fit better ones from."""

    bias: float = 0
    spelled: float = 1
    letters: float = 0
    count: float = 0
    seconds: float = 0


@dataclass(frozen=True)
class Trial:
    """What was spelled, and what a model whose confidence is not yet fitted read."""

    videos: list[Video] = field(default_factory=list)
    evidence: list[list[float]] = field(default_factory=list)  # for each spelling, in the order of the weights

    def add(self, truth: Sequence[Span], spellings: Sequence[dict[str, Any]]) -> None:
        read = list(map(as_span, spellings))
        self.videos.append(Video(truth, read))
        self.evidence.extend(map(_evidence, read, spellings))

    def readings(self) -> list[tuple[str, str]]:
        """Pairs each word with what was read over it."""
        return [
            pair
            for video in self.videos
            if video.truth
            for pair in word_readings(Video(video.truth, [s for s in video.read if any(map(s.overlap, video.truth))]))
        ]

    def letter_accuracy(self) -> float:
        return letter_accuracy(self.readings())


def _evidence(span: Span, spelling: dict[str, Any]) -> list[float]:
    letters = np.mean([slot["choices"][0]["probability"] for slot in spelling["lattice"]])
    odds = logit(np.clip([span.confidence, letters], 0.005, 0.995))
    return [1, *odds, math.log(len(span.letters)), math.log(span.end - span.start)]


def calibrate(trial: Trial) -> Calibration:
    """Fits a logistic curve to each spelling's letter accuracy, which is 0 where nothing was spelled."""
    evidence, accuracy = np.array(trial.evidence), np.array([right for _, right in outcomes(trial.videos)])

    def loss(weights: Any) -> float:
        odds = evidence @ weights
        return float(np.sum(np.logaddexp(0, odds) - accuracy * odds) + _SHRINKAGE * weights @ weights) / len(odds)

    return Calibration(*minimize(loss, np.zeros(evidence.shape[1])).x.round(3).tolist())
