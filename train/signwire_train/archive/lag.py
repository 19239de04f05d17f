"""Estimates how long after its subtitles a video's signing comes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from signwire_train.archive.labels import Label
from signwire_train.archive.names import matches, names_in
from signwire_train.figures.metrics import Span
from signwire_train.pose_table import Floats
from signwire_train.translation.english import English

# In seconds. An interpreter is a few behind the speech, and live subtitles can be later still.
EARLIEST, LATEST = -10, 15
_STEP = 0.1
_MIN_NAMES = 3
# Names that come this near the same lag agree. Auslan's order is not English's, so they are never exact.
_AGREEMENT = 1.5
# Pauses tell the lag if they correlate this well, and by this much better than at any lag that disagrees.
_MIN_CORRELATION, _LEAD = 0.3, 0.1


@dataclass(frozen=True)
class Lag:
    seconds: float
    basis: str


def estimate(
    sentences: Sequence[Label], seconds: Floats, active: Floats, read: Sequence[Span], english: English
) -> Lag | None:
    """The names that are spelled place the lag, and the pauses sharpen it. Either alone will do."""
    lags, correlations = _pauses(sentences, seconds, active)
    if named := _by_names(sentences, read, english):
        near = np.where(np.abs(lags - named.seconds) <= _AGREEMENT, correlations, 0)
        if near.max() < _MIN_CORRELATION:
            return named
        return Lag(round(float(lags[near.argmax()]), 1), f"{named.basis} and the pauses")
    best = correlations.argmax()
    rival = correlations[np.abs(lags - lags[best]) > _AGREEMENT].max()
    if correlations[best] < max(_MIN_CORRELATION, rival + _LEAD):
        return None
    return Lag(round(float(lags[best]), 1), "the pauses")


def _pauses(sentences: Sequence[Label], seconds: Floats, active: Floats) -> tuple[Floats, Floats]:
    """How well speech and signing correlate at each lag."""
    times = np.arange(0, seconds[-1] + _STEP, _STEP)
    signing = np.interp(times, seconds, active.astype(float))
    steps = np.arange(round(EARLIEST / _STEP), round(LATEST / _STEP) + 1)
    speech = np.zeros(len(times) + len(steps))
    for sentence in sentences:
        speech[round(sentence.start / _STEP) + steps[-1] : round(sentence.end / _STEP) + steps[-1]] = 1
    shifted = (speech[steps[-1] - step :][: len(times)] for step in steps)
    correlations = [np.corrcoef(each, signing)[0, 1] if each.std() and signing.std() else 0 for each in shifted]
    return steps * _STEP, np.array(correlations)


def _by_names(sentences: Sequence[Label], read: Sequence[Span], english: English) -> Lag | None:
    offsets = []
    for sentence in sentences:
        near = [span for span in read if sentence.start + EARLIEST < span.start < sentence.end + LATEST]
        for match in matches(names_in(sentence.text, english), near):
            said = sentence.start + match.name.place * (sentence.end - sentence.start)
            offsets.append((match.read.start + match.read.end) / 2 - said)
    groups = ([other for other in offsets if abs(other - offset) <= _AGREEMENT] for offset in offsets)
    agreeing = max(groups, key=len, default=[])
    if len(agreeing) < _MIN_NAMES:
        return None
    return Lag(round(float(np.median(agreeing)), 1), f"{len(agreeing)} names")
