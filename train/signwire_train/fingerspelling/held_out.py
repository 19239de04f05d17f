"""Measures a pack on a training signer whom it has not seen, and fits the confidence to the results."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from signwire_train.figures.metrics import GAP, Span, Video, align, letter_accuracy, outcomes, word_readings
from signwire_train.fingerspelling.corpus import Corpus
from signwire_train.fingerspelling.hands import FRAME_RATE
from signwire_train.fingerspelling.pack import Calibration, spell
from signwire_train.fingerspelling.streams import Streams

_STREAMS, _FRAMES = 120, 200
_SHORTEST_VIDEO = 10  # frames
# Every fifth clip of signs is kept back along with the signer.
_KEPT_BACK = 5


def split(corpus: Corpus, signer: str) -> tuple[Corpus, Corpus]:
    """Returns what to train on, and what to measure on."""
    seen = [take for take in corpus.letters if take.signer != signer]
    unseen = [take for take in corpus.letters if take.signer == signer]
    if not unseen:
        raise SystemExit(f"no training letters are by {signer}")
    negatives = [take for number, take in enumerate(corpus.negatives) if number % _KEPT_BACK]
    return Corpus(seen, negatives), Corpus(unseen, corpus.negatives[::_KEPT_BACK])


def has_video(unseen: Corpus) -> bool:
    """Photos alone say little of how video is read: the tracker gets no second look at a hand that it misreads."""
    return any(len(take.hands) >= _SHORTEST_VIDEO for take in unseen.letters)


@dataclass(frozen=True)
class Trial:
    """Synthetic streams and real takes of one signer, and what an uncalibrated pack read in them."""

    videos: list[Video]
    evidence: list[list[float]]  # for each spelling, in the order of Calibration's weights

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


def run_trial(signwire: Path, pack: Path, unseen: Corpus, alphabet: str) -> Trial:
    source = Streams(unseen, alphabet, np.random.default_rng(0))
    streams = [source.stream(_FRAMES, spelling=0.3) for _ in range(_STREAMS)]
    truths = [
        [
            Span(w.start / FRAME_RATE, w.stop / FRAME_RATE, "".join(alphabet[i - 1] for i in w.letters))
            for w in stream.words
        ]
        for stream in streams
    ]
    truths += [[Span(0, len(take.hands) / FRAME_RATE, take.label)] for take in unseen.letters]
    hands = [stream.hands for stream in streams] + [take.hands for take in unseen.letters]
    trial = Trial([], [])
    for truth, spellings in zip(truths, spell(signwire, pack, hands), strict=True):
        read = [as_span(spelling) for spelling in spellings]
        trial.videos.append(Video(truth, read))
        trial.evidence.extend(map(_evidence, read, spellings))
    return trial


def as_span(spelling: dict[str, Any]) -> Span:
    start, end = (float(spelling[edge].removesuffix("s")) for edge in ("start", "end"))
    return Span(start, end, spelling["letters"], spelling["confidence"])


def _evidence(span: Span, spelling: dict[str, Any]) -> list[float]:
    letters = np.mean([slot["choices"][0]["probability"] for slot in spelling["lattice"]])
    odds = logit(np.clip([span.confidence, letters], 0.005, 0.995))
    return [1, *odds, math.log(len(span.letters)), math.log(span.end - span.start)]


def calibrate(trials: list[Trial]) -> Calibration:
    """Fits a logistic curve to each spelling's letter accuracy, which is 0 where nothing was spelled."""
    evidence = np.concatenate([trial.evidence for trial in trials])
    accuracy = np.array([right for trial in trials for _, right in outcomes(trial.videos)])

    def loss(weights: Any) -> float:
        odds = evidence @ weights
        return float(np.mean(np.logaddexp(0, odds) - accuracy * odds))

    weights = minimize(loss, np.zeros(evidence.shape[1])).x
    error = np.abs(expit(evidence @ weights) - accuracy).mean()
    print(f"confidence fitted to {len(accuracy)} spellings, {error:.2f} from their accuracy on average")
    return Calibration(*weights.round(3).tolist())


def confusion(trials: list[Trial], alphabet: str) -> dict[str, Any]:
    """Counts true letters (rows) against those read (columns). The last of each stands for no letter."""
    pairs = Counter(pair for trial in trials for truth, read in trial.readings() for pair in align(truth, read))
    symbols = [*alphabet, GAP]
    return {"alphabet": alphabet, "counts": [[pairs[truth, read] for read in symbols] for truth in symbols]}
