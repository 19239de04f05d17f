"""Fits the confidence. internal/sign/confidence.go computes it from the same evidence."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from signwire_train.signs.spotting import Outcome

# The weighted length beyond which a stretch gains nothing, as in internal/sign.
_WHOLE_SIGN = 0.7
# The share of signs on air that the confidence expects to be in the dictionary.
_KNOWN_SHARE = 0.25


@dataclass(frozen=True)
class Calibration:
    """The defaults are only a start, to gather evidence with."""

    sharpness: float = 20
    letter: float = 0
    unknown: float = 8
    best: float = -10
    crowd: float = 0
    seconds: float = -1


def calibrate(given: Sequence[tuple[Outcome, bool]]) -> Calibration:
    """Takes signs, and whether the dictionary had each one's truth. Makes what happened as likely as it can."""
    outcomes = [outcome for outcome, _ in given]
    known = np.array([known for _, known in given])
    weights = np.where(known, _KNOWN_SHARE / known.sum(), (1 - _KNOWN_SHARE) / (~known).sum())
    evidence = [outcome.sign.evidence for outcome in outcomes]
    similarities = np.array([each["similarities"] for each in evidence])
    letter, crowd, seconds = (np.array([each[name] for each in evidence]) for name in ("letter", "crowd", "seconds"))
    best = similarities[:, 0]
    length = np.log(np.minimum(seconds, _WHOLE_SIGN))
    happened = np.array([outcome.rank for outcome in outcomes])

    def loss(values: Any) -> float:
        c = Calibration(*values)
        unknown = c.unknown + c.best * best + c.crowd * crowd + c.seconds * length
        rivals = np.logaddexp(c.sharpness * (letter - best) + c.letter, unknown)
        odds = np.column_stack([c.sharpness * (similarities - best[:, None]), rivals])
        return float(np.average(logsumexp(odds, axis=1) - odds[np.arange(len(odds)), happened], weights=weights))

    return Calibration(*minimize(loss, astuple(Calibration())).x.round(3).tolist())
