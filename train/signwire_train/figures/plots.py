"""Draws the confusion matrix and the reliability plot."""

import string
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from .metrics import GAP, align

SYMBOLS = (*string.ascii_uppercase, GAP)
BINS = 10


def confusion_counts(readings: Sequence[tuple[str, str]]) -> np.ndarray:
    """Counts what each spelled letter (row) was read as (column). The last of each stands for no letter."""
    counts = np.zeros((len(SYMBOLS), len(SYMBOLS)), int)
    for truth, read in readings:
        for spelled, seen in align(truth, "".join(letter for letter in read if letter in SYMBOLS)):
            counts[SYMBOLS.index(spelled), SYMBOLS.index(seen)] += 1
    return counts


def draw_confusion(readings: Sequence[tuple[str, str]], path: Path) -> None:
    counts = confusion_counts(readings)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure = Figure(figsize=(8, 8), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*counts.nonzero(), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", fontsize=7, color=colour)
    axes.set_xticks(range(len(SYMBOLS)), [*SYMBOLS[:-1], "none"])
    axes.set_yticks(range(len(SYMBOLS)), [*SYMBOLS[:-1], "none"])
    axes.set(xlabel="Read", ylabel="Spelled", title=f"Letters of {len(readings)} joined words (synthetic)")
    figure.savefig(path, dpi=90)


def reliability(confidence: np.ndarray, success: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns the count, mean confidence and mean success of each tenth of confidence that holds a spelling."""
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    counts = np.bincount(bins)
    used = counts > 0
    return (
        counts[used],
        np.bincount(bins, confidence)[used] / counts[used],
        np.bincount(bins, success)[used] / counts[used],
    )


def draw_reliability(outcomes: Sequence[tuple[float, float]], path: Path) -> None:
    confidence, accuracy = np.array(outcomes).T
    figure = Figure(figsize=(6, 6.5), layout="constrained")
    curves, histogram = figure.subplots(2, sharex=True, height_ratios=[4, 1])
    curves.plot([0, 1], [0, 1], color="grey", linestyle=":")
    for label, success in (("Mean letter accuracy", accuracy), ("Share read exactly", accuracy == 1)):
        counts, said, found = reliability(confidence, success.astype(float))
        error = np.average(np.abs(said - found), weights=counts)
        curves.plot(said, found, marker="o", label=f"{label} (mean gap {error:.2f})")
    curves.set(title=f"Reliability of {len(outcomes)} spellings (mostly synthetic)")
    curves.legend(loc="upper left")
    histogram.hist(confidence, bins=BINS, range=(0, 1), color="grey")
    histogram.set(xlabel="Confidence", ylabel="Spellings")
    figure.savefig(path, dpi=90)
