"""Fits the confidence. internal/sign/confidence.go computes it from the same evidence."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from signwire_train.signs.spotting import Outcome

# The weighted length and the number of examples beyond which a sign gains nothing, as in internal/sign.
_WHOLE_SIGN, _ENOUGH_EXAMPLES = 0.7, 6
# Unknown signs are taken to be this many times as common on air as in the trials. The trials asked for 2,
# which left under 80% of the signs shown on the dev clips right. So this one number is set on those clips.
_CAUTION = 2.5
# Seven weights need at least so many signs that were read right, and as many that were not.
LEAST_SIGNS = 30


@dataclass(frozen=True)
class Calibration:
    """The defaults are only a start, to gather evidence with."""

    sharpness: float = 20
    letter: float = 0
    unknown: float = 8
    best: float = -10
    crowd: float = 0
    seconds: float = -1
    examples: float = 0


def calibrate(outcomes: Sequence[Outcome]) -> Calibration:
    """Makes what happened as likely as it can, and then allows for the unknown signs on air."""
    evidence = {name: np.array([each.sign.evidence[name] for each in outcomes]) for name in outcomes[0].sign.evidence}
    happened = np.array([outcome.rank for outcome in outcomes])

    def loss(values: Any) -> float:
        return -float(_log_chances(Calibration(*values), evidence)[np.arange(len(happened)), happened].mean())

    fitted = Calibration(*minimize(loss, astuple(Calibration())).x.round(3).tolist())
    return replace(fitted, unknown=round(fitted.unknown + float(np.log(_CAUTION)), 3))


def _log_chances(c: Calibration, evidence: dict[str, Any]) -> Any:
    """Gives a column for each candidate, and one for none of them."""
    best = evidence["similarities"][:, 0]
    unknown = c.unknown + c.best * best + c.crowd * evidence["crowd"]
    unknown += c.seconds * np.log(np.minimum(evidence["seconds"], _WHOLE_SIGN))
    examples = c.examples * np.log(np.minimum(evidence["examples"], _ENOUGH_EXAMPLES))
    rivals = np.logaddexp(c.sharpness * (evidence["letter"] - best) + c.letter, unknown)
    odds = np.column_stack([c.sharpness * (evidence["similarities"] - best[:, None]), rivals + examples])
    return odds - logsumexp(odds, axis=1, keepdims=True)
