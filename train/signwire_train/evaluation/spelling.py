"""BANZ-FS's measures of fingerspelling, but for the one in context, which needs sentences."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from signwire_train.archive.labels import UNREAD, Label
from signwire_train.archive.reader import Reader
from signwire_train.archive.stretches import Stretch
from signwire_train.evaluation.findings import Error, Findings
from signwire_train.evaluation.measure import Measure, ratio
from signwire_train.figures.metrics import (
    Span,
    Video,
    detections,
    edit_distance,
    located,
    precision_area,
    recognised,
)
from signwire_train.showable import SHOWABLE


def measure(reader: Reader, stretches: Sequence[Stretch]) -> Findings:
    findings = Findings()
    read_for: list[tuple[Label, list[Span]]] = []
    marked: list[tuple[Label, Video]] = []
    for stretch, reading in zip(stretches, reader.read(stretch.label for stretch in stretches), strict=True):
        truth, spans = stretch.truth, list(filter(stretch.judges, reading.spans))
        own: list[list[Span]] = [[] for _ in truth]
        for span in spans:
            if any(overlaps := [word.overlap(span) for word in truth]):
                own[int(np.argmax(overlaps))].append(span)
            elif span.confidence >= SHOWABLE:
                nothing = replace(stretch.label, start=span.start, end=span.end)
                findings.errors.append(Error(nothing, span.letters, f"{span.confidence:.2f}", span.confidence))
        read_for += [pair for pair in zip(stretch.words, own, strict=True) if UNREAD not in pair[0].text]
        marked += [(stretch.label, Video(truth, spans))] * stretch.marked

    if read_for:
        findings.measures += [
            _letters("Letter accuracy", read_for, 0),
            _letters("Letter accuracy, as shown to viewers", read_for, SHOWABLE),
        ]
        findings.errors += filter(None, (_error(word, spans) for word, spans in read_for))
    if any(video.truth for _, video in marked):
        findings.measures += [
            _precision("AP at IoU 0.5", marked, located),
            _precision("AP at accuracy 0.5", marked, recognised),
        ]
    return findings


def _joined(spans: Sequence[Span], least: float) -> str:
    return "".join(span.letters for span in spans if span.confidence >= least)


def _letters(name: str, read_for: Sequence[tuple[Label, list[Span]]], least: float) -> Measure:
    words = [word for word, _ in read_for]
    right = [100 * (len(word.text) - edit_distance(word.text, _joined(spans, least))) for word, spans in read_for]
    return ratio(name, words, right, [len(word.text) for word in words], f"{len(words):,} words")


def _error(word: Label, spans: Sequence[Span]) -> Error | None:
    shown = _joined(spans, SHOWABLE)
    if shown == word.text:
        return None
    confidence = max(span.confidence for span in spans) if shown else 0
    wrong = min(1, edit_distance(word.text, shown) / len(word.text))
    return Error(word, shown, f"{confidence:.2f}" if shown else "", confidence * wrong)


def _precision(name: str, marked: Sequence[tuple[Label, Video]], match: Callable[[Span, Span], float]) -> Measure:
    found = [(at, *each) for at, (_, video) in enumerate(marked) for each in detections(video, match)]
    owners, confidences, hits = np.array(found, float).reshape(-1, 3).T
    words = np.array([len(video.truth) for _, video in marked])

    def value(times: np.ndarray) -> float:
        return 100 * precision_area(confidences, hits, times[owners.astype(int)], times @ words)

    minutes = sum(label.end - label.start for label, _ in marked) / 60
    return Measure(name, [label for label, _ in marked], value, f"{words.sum():,} words in {minutes:.1f} minutes")
