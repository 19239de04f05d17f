"""The fingerspelling metrics of the BANZ-FS paper."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from signwire_train.showable import SHOWABLE

GAP = ""


@dataclass(frozen=True)
class Span:
    """A spelled word, true or as read, in seconds."""

    start: float
    end: float
    letters: str
    confidence: float = 1.0

    def overlap(self, other: "Span") -> float:
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))

    def iou(self, other: "Span") -> float:
        overlap = self.overlap(other)
        return overlap and overlap / (self.end - self.start + other.end - other.start - overlap)


@dataclass(frozen=True)
class Video:
    """What one video spells, and what was read from it."""

    truth: Sequence[Span]
    read: Sequence[Span]


def align(truth: str, read: str) -> list[tuple[str, str]]:
    """Pairs the letters by a cheapest edit. GAP stands opposite a letter that was dropped or added."""
    cost = [[i + j for j in range(len(read) + 1)] for i in range(len(truth) + 1)]
    for i, spelled in enumerate(truth, 1):
        for j, seen in enumerate(read, 1):
            cost[i][j] = min(cost[i - 1][j - 1] + (spelled != seen), cost[i - 1][j] + 1, cost[i][j - 1] + 1)
    pairs = []
    i, j = len(truth), len(read)
    while i or j:
        if i and j and cost[i][j] == cost[i - 1][j - 1] + (truth[i - 1] != read[j - 1]):
            i, j = i - 1, j - 1
            pairs.append((truth[i], read[j]))
        elif i and cost[i][j] == cost[i - 1][j] + 1:
            i -= 1
            pairs.append((truth[i], GAP))
        else:
            j -= 1
            pairs.append((GAP, read[j]))
    return pairs[::-1]


def edit_distance(truth: str, read: str) -> int:
    return sum(spelled != seen for spelled, seen in align(truth, read))


def letter_accuracy(pairs: Iterable[tuple[str, str]]) -> float:
    """Returns 1 - edit distance / true length, both summed over pairs of truth and reading. It can be negative."""
    aligned = [pair for truth, read in pairs for pair in align(truth, read)]
    return 1 - sum(spelled != seen for spelled, seen in aligned) / sum(spelled != GAP for spelled, _ in aligned)


def shown_letters(spans: Iterable[Span]) -> str:
    return "".join(span.letters for span in sorted(spans, key=lambda span: span.start) if span.confidence >= SHOWABLE)


def word_readings(video: Video) -> list[tuple[str, str]]:
    """Pairs each word with all the letters shown for it. A spelling between words goes to the nearest, as an error."""
    spans: dict[Span, list[Span]] = {word: [] for word in video.truth}
    for span in video.read:
        # The overlap, which is negative for spans that lie apart.
        nearest = max(video.truth, key=lambda word: min(word.end, span.end) - max(word.start, span.start))
        spans[nearest].append(span)
    return [(word.letters, shown_letters(read)) for word, read in spans.items()]


def located(truth: Span, read: Span) -> float:
    """Scores a match for AP at IoU 0.5. Zero is no match."""
    iou = truth.iou(read)
    return iou if iou >= 0.5 else 0


def recognised(truth: Span, read: Span) -> float:
    """Scores a match for AP at accuracy 0.5: the spans overlap, and the letter accuracy exceeds a half."""
    accuracy = letter_accuracy([(truth.letters, read.letters)]) if truth.overlap(read) else 0
    return accuracy if accuracy > 0.5 else 0


def detections(video: Video, match: Callable[[Span, Span], float]) -> list[tuple[float, bool]]:
    """In order of confidence, each span takes its best match among the true words that are left, and is then a hit."""
    left, found = list(video.truth), []
    for span in sorted(video.read, key=lambda span: -span.confidence):
        scores = [match(word, span) for word in left]
        if any(scores):
            del left[scores.index(max(scores))]
        found.append((span.confidence, any(scores)))
    return found


def precision_area(confidences: np.ndarray, hits: np.ndarray, weights: np.ndarray, words: float) -> float:
    """The area under the precision-recall curve, without interpolation, with each span counted `weights` times.

    Spans of equal confidence count together, so that their order does not matter.
    """
    ranks = np.unique(-confidences, return_inverse=True)[1]
    found, taken = np.bincount(ranks, weights * hits), np.bincount(ranks, weights)
    return float((found * found.cumsum() / np.maximum(taken.cumsum(), 1e-9)).sum() / words) if words else math.nan


def average_precision(videos: Sequence[Video], match: Callable[[Span, Span], float], least: float = 0) -> float:
    """Of the spans from confidence `least` up."""
    confidences, hits = np.array([each for video in videos for each in detections(video, match)]).reshape(-1, 2).T
    return precision_area(confidences, hits, 1.0 * (confidences >= least), sum(len(video.truth) for video in videos))


def errors_in_context(term: str, words: Sequence[str]) -> int:
    """The edit distance from a spelled term to the run of a caption's words that is nearest to it, or to none."""
    runs = ("".join(words[start:stop]) for start in range(len(words)) for stop in range(start + 1, len(words) + 1))
    return min([len(term), *(edit_distance(term, run) for run in runs if len(run) < 2 * len(term))])


def outcomes(videos: Iterable[Video]) -> list[tuple[float, float]]:
    """Gives each spelling's confidence, and its letter accuracy (0 at least) on what was spelled during it."""
    results = []
    for video in videos:
        for span in video.read:
            word = max(video.truth, key=span.overlap, default=None)
            parts = _parts_during(word, span) if word and word.overlap(span) else []
            results.append((span.confidence, max([0, *(letter_accuracy([(part, span.letters)]) for part in parts)])))
    return results


def _parts_during(word: Span, span: Span) -> list[str]:
    """The letters that a span covers, if they are evenly paced. One that an edge cuts may count or not."""
    count = len(word.letters)
    first, last = (
        min(max(count * (edge - word.start) / (word.end - word.start), 0), count) for edge in (span.start, span.end)
    )
    starts, stops = {math.floor(first), math.ceil(first)}, {math.floor(last), math.ceil(last)}
    return [word.letters[start:stop] for start in starts for stop in stops if start < stop]
