"""Fits the confidence. translator/sign/confidence.go computes it from the same evidence."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

from signwire_train.showable import SHOWABLE
from signwire_train.signs.spotting import CANDIDATES, Outcome

# The weighted length and the number of examples beyond which a sign gains nothing, as in translator/sign.
_WHOLE_SIGN, _ENOUGH_EXAMPLES = 0.7, 6
# The weights need at least so many signs that were read right, and as many that were not.
LEAST_SIGNS = 30
# Of the signs shown alone for signers who were held out, this share must be right. Of the signs in sentences of another
# sign language, only this share may be shown.
_PRECISION, _FOREIGN_SHOWN = 0.8, 0.002
# The most that caution may take from the log odds. With more, a signer's own signs would not be shown either.
_MAX_CAUTION = 1.2
# Keeps the weights near the defaults where the trials say little.
_STIFFNESS = 0.02


@dataclass(frozen=True)
class Weights:
    bias: float = 0
    share: float = 0
    similarity: float = 0
    examples: float = 0
    seconds: float = 0
    crowd: float = 0
    letter: float = 0
    company: float = 0


@dataclass(frozen=True)
class Calibration:
    """The defaults are those of a pack that has none."""

    alone: Weights = Weights(bias=-10, share=0.6, similarity=13)
    together: Weights = Weights(bias=-6.5, share=0.8, similarity=6, company=7)


def calibrate(outcomes: Sequence[Outcome], strangers: Sequence[Outcome], foreign: Sequence[Outcome]) -> Calibration:
    """Makes what happened as likely as it can. Then it lowers the odds while it shows too many wrong signs of the
    strangers, who made them alone, or too many of the foreign sentences."""
    terms, right, usual = _terms(outcomes), _right(outcomes), np.ravel(astuple(Calibration()))
    happened = np.column_stack([right, ~right.any(axis=1)])

    def loss(weights: Any) -> float:
        likelihood = logsumexp(_log_chances(weights, terms), b=happened, axis=1).sum()
        return float(_STIFFNESS * np.square(weights - usual).sum() - likelihood) / len(outcomes)

    fitted = minimize(loss, usual).x.reshape(2, -1)
    alone, together = fitted

    def is_precise(shown: NDArray[np.bool_]) -> bool:
        return bool(_right(strangers)[shown].sum() >= _PRECISION * shown.sum())

    def is_quiet(shown: NDArray[np.bool_]) -> bool:
        return bool(shown.sum() <= _FOREIGN_SHOWN * len(foreign))

    for weights, tried, is_safe in ((alone, strangers, is_precise), (together, foreign, is_quiet)):
        least, terms = weights[0] - _MAX_CAUTION, _terms(tried)
        while weights[0] > least and not is_safe(_log_chances(fitted.ravel(), terms)[:, :-1] >= np.log(SHOWABLE)):
            weights[0] -= 0.05
    return Calibration(*(Weights(*weights) for weights in fitted.round(3).tolist()))


def _terms(outcomes: Sequence[Outcome]) -> Any:
    """Gives [outcomes, CANDIDATES, weights]: what each weight multiplies. A missing candidate has NaN."""
    terms = np.full((len(outcomes), CANDIDATES, np.size(astuple(Calibration()))), np.nan)
    for row, outcome in zip(terms, outcomes, strict=True):
        place = outcome.sign.evidence
        together = place["neighbours"] ** 2 / (place["neighbours"] ** 2 + 3)
        shared = [np.log(min(place["seconds"], _WHOLE_SIGN)), place["crowd"], place["letter"], place["company"]]
        for rank, each in enumerate(place["candidates"]):
            examples = np.log(min(each["examples"], _ENOUGH_EXAMPLES))
            own = [1, np.log(each["share"]), each["similarity"], examples, *shared]
            row[rank] = np.outer([1 - together, together], own).ravel()
    return terms


def _right(outcomes: Sequence[Outcome]) -> Any:
    right = np.zeros((len(outcomes), CANDIDATES), bool)
    for row, outcome in zip(right, outcomes, strict=True):
        for rank, each in enumerate(outcome.sign.evidence["candidates"]):
            row[rank] = each["gloss"] in outcome.truth.words
    return right


def _log_chances(weights: Any, terms: Any) -> Any:
    """Gives a column for each candidate, and one for none of them."""
    odds = np.pad(np.nan_to_num(terms @ weights, nan=-np.inf), ((0, 0), (0, 1)))
    return odds - logsumexp(odds, axis=1, keepdims=True)
