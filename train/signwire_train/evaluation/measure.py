"""A metric over some labels, with its confidence interval and its figure for each signer."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from signwire_train.archive.labels import Label

# Labels by one signer, or from one video, err alike. They are resampled together once there are so many such groups.
_MIN_GROUPS = 10


@dataclass(frozen=True)
class Measure:
    name: str
    labels: Sequence[Label]
    # The metric, with each label counted so many times. NaN where it has nothing to go on.
    value: Callable[[np.ndarray], float]
    # How many things it rests on, such as "16 words".
    extent: str
    decimals: int = 1

    def of_signer(self, signer: str) -> float:
        return self.value(np.array([float(label.signer == signer) for label in self.labels]))


@dataclass(frozen=True)
class Estimate:
    value: float
    # The 95% interval.
    low: float
    high: float
    resampled: str


def ratio(name: str, labels: Sequence[Label], parts: Sequence[float], wholes: Sequence[float], extent: str) -> Measure:
    over, under = np.array(parts, float), np.array(wholes, float)
    return Measure(name, labels, lambda times: times @ over / (times @ under) if times @ under else math.nan, extent)


def mean(name: str, labels: Sequence[Label], scores: Sequence[float], unit: str) -> Measure:
    return ratio(name, labels, scores, [1] * len(labels), f"{len(labels):,} {unit}")


def difference(first: Measure, second: Measure) -> Measure:
    """Both must be of the same labels, so that each resample is paired."""
    return Measure(first.name, first.labels, lambda times: first.value(times) - second.value(times), "", first.decimals)


def estimate(measure: Measure, resamples: int, seed: int) -> Estimate:
    """By the percentile bootstrap."""
    labels = measure.labels
    ways = {"signers": [label.signer for label in labels], "videos": [str(label.video) for label in labels]}
    unit, keys = next(((unit, keys) for unit, keys in ways.items() if len(set(keys)) >= _MIN_GROUPS), ("labels", None))
    groups = np.unique(keys, return_inverse=True)[1] if keys else np.arange(len(labels))
    count, rng = int(groups.max()) + 1, np.random.default_rng(seed)
    drawn = (np.bincount(rng.integers(count, size=count), minlength=count)[groups] for _ in range(resamples))
    values = [value for value in map(measure.value, drawn) if not math.isnan(value)]
    low, high = np.percentile(values, [2.5, 97.5]) if values and count > 1 else (math.nan, math.nan)
    return Estimate(float(measure.value(np.ones(len(labels)))), float(low), float(high), unit)
