"""The paper's metrics, against cases worked by hand."""

import numpy as np
import pytest

from signwire_train.figures.metrics import (
    Span,
    Video,
    align,
    average_precision,
    letter_accuracy,
    located,
    outcomes,
    recognised,
    word_readings,
)
from signwire_train.figures.plots import confusion_counts, reliability


@pytest.mark.parametrize(
    ("truth", "read", "accuracy"),
    [
        ("MILES", "MILES", 1),
        ("MAGUIRE", "MAQUIRE", 6 / 7),
        ("MILES", "MIIMILES", 2 / 5),
        ("KITTEN", "SITTING", 3 / 6),
        ("BOB", "", 0),
        ("OF", "XYZXY", -1.5),
    ],
)
def test_letter_accuracy(truth: str, read: str, accuracy: float) -> None:
    assert letter_accuracy([(truth, read)]) == pytest.approx(accuracy)


def test_letter_accuracy_weighs_words_by_length() -> None:
    assert letter_accuracy([("OF", ""), ("VEHICLES", "VEHICLES")]) == pytest.approx(0.8)


def test_alignment_shows_each_kind_of_error() -> None:
    assert align("PARK", "ARM") == [("P", ""), ("A", "A"), ("R", "R"), ("K", "M")]
    counts = confusion_counts([("AB", "B"), ("B", "BC"), ("A", "C")])
    assert (counts[0, 26], counts[1, 1], counts[26, 2], counts[0, 2], counts.sum()) == (1, 2, 1, 1, 5)


def test_a_word_gets_every_shown_letter_near_it_and_no_doubtful_one() -> None:
    truth = [Span(1, 2, "CAT"), Span(4, 5, "DOG"), Span(7, 8, "EMU")]
    read = [Span(1.6, 2, "T", 0.5), Span(1, 1.5, "CA", 0.9), Span(3.4, 3.6, "X", 0.8), Span(4, 5, "DOG", 0.49)]
    assert word_readings(Video(truth, read)) == [("CAT", "CAT"), ("DOG", "X"), ("EMU", "")]


def test_detection_ap() -> None:
    truth = [Span(0, 2, "AB"), Span(4, 6, "AB"), Span(8, 10, "AB"), Span(12, 14, "AB")]
    read = [
        Span(0, 2, "", 0.9),  # found: precision 1/1
        Span(0, 1.9, "", 0.8),  # the same word again
        Span(4, 5, "", 0.7),  # IoU of exactly a half: precision 2/3
        Span(9, 11, "", 0.6),  # IoU of a third
        Span(12, 14, "", 0.2),  # found: precision 3/5
    ]
    assert average_precision([Video(truth, read)], located) == pytest.approx((1 + 2 / 3 + 3 / 5) / 4)
    assert average_precision([Video(truth, read)], located, 0.5) == pytest.approx((1 + 2 / 3) / 4)


def test_ap_ranks_across_videos_and_matches_within_one() -> None:
    word = Span(0, 1, "AB")
    videos = [Video([word], [Span(0, 1, "AB", 0.6)]), Video([], [Span(0, 1, "AB", 0.9)])]
    assert average_precision(videos, located) == pytest.approx(1 / 2)
    assert average_precision([Video([word], [])], located) == 0


def test_ap_does_not_depend_on_the_order_of_ties() -> None:
    read = [Span(0, 1, "AB", 1), Span(5, 6, "AB", 1)]
    for order in (read, read[::-1]):
        assert average_precision([Video([Span(0, 1, "AB")], order)], located) == pytest.approx(1 / 2)


def test_read_ap_needs_more_than_half_the_letters_and_any_overlap() -> None:
    truth = [Span(0, 2, "PARK"), Span(4, 6, "PARK"), Span(8, 10, "PARK")]
    read = [Span(0, 2, "PA", 0.9), Span(5.9, 7, "PAR", 0.8), Span(11, 12, "PARK", 0.7)]
    assert average_precision([Video(truth, read)], recognised) == pytest.approx(1 / 2 / 3)


def test_a_spelling_is_judged_on_the_letters_that_it_covers() -> None:
    read = [Span(0, 2, "PA", 0.9), Span(0, 1.1, "PA", 0.8), Span(1.4, 2, "P", 0.7), Span(3, 4, "PARK", 0.6)]
    assert outcomes([Video([Span(0, 2, "PARK")], read)]) == [(0.9, 0.5), (0.8, 1), (0.7, 0), (0.6, 0)]


def test_reliability_bins() -> None:
    counts, said, found = reliability(np.array([0.05, 0.9, 1.0]), np.array([0.0, 0.0, 1.0]))
    assert (counts.tolist(), said.tolist(), found.tolist()) == ([1, 2], [0.05, 0.95], [0, 0.5])
