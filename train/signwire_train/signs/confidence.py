"""Fits the confidence. internal/sign/confidence.go computes it from the same evidence."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from signwire_train.signs.spotting import CANDIDATES, SHOWN_FROM, Outcome

# The weighted length and the number of examples beyond which a sign gains nothing, as in internal/sign.
_WHOLE_SIGN, _ENOUGH_EXAMPLES = 0.7, 6
# Nine weights need at least so many signs that were read right, and as many that were not.
LEAST_SIGNS = 30
# Of the signs shown for signers who were held out, this share must be right.
_PRECISION = 0.8
# Keeps the weights near the defaults where the trials say little.
_STIFFNESS = 0.02


@dataclass(frozen=True)
class Calibration:
    """The defaults are only a start, to gather evidence with."""

    bias: float = -4
    share: float = 1
    similarity: float = 7
    examples: float = 0
    seconds: float = 0
    crowd: float = 0
    letter: float = 0
    neighbours: float = 0
    company: float = 0


def calibrate(outcomes: Sequence[Outcome], strangers: Sequence[Outcome]) -> Calibration:
    """Makes what happened as likely as it can. Then it lowers the odds, if too few of the strangers' signs that it
    would show are right."""
    terms, right, usual = _terms(outcomes), _right(outcomes), np.array(astuple(Calibration()))
    happened = np.column_stack([right, ~right.any(axis=1)])

    def loss(weights: Any) -> float:
        likelihood = logsumexp(_log_chances(weights, terms), b=happened, axis=1).sum()
        return float(_STIFFNESS * np.square(weights - usual).sum() - likelihood) / len(outcomes)

    fitted = Calibration(*minimize(loss, usual).x.round(3).tolist())
    terms, right = _terms(strangers), _right(strangers)
    for caution in np.arange(0, 3, 0.05).tolist():
        careful = replace(fitted, bias=round(fitted.bias - caution, 3))
        shown = _log_chances(np.array(astuple(careful)), terms)[:, :-1] >= np.log(SHOWN_FROM)
        if right[shown].sum() >= _PRECISION * shown.sum():
            break
    return careful


def _terms(outcomes: Sequence[Outcome]) -> Any:
    """Gives [outcomes, CANDIDATES, weights]: what each weight multiplies. A missing candidate has NaN."""
    terms = np.full((len(outcomes), CANDIDATES, len(astuple(Calibration()))), np.nan)
    for row, outcome in zip(terms, outcomes, strict=True):
        place = outcome.sign.evidence
        neighbours = place["neighbours"] / (place["neighbours"] + 1)
        seconds = np.log(min(place["seconds"], _WHOLE_SIGN))
        shared = [seconds, place["crowd"], place["letter"], neighbours, neighbours * place["company"]]
        for rank, each in enumerate(place["candidates"]):
            examples = np.log(min(each["examples"], _ENOUGH_EXAMPLES))
            row[rank] = [1, np.log(each["share"]), each["similarity"], examples, *shared]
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
