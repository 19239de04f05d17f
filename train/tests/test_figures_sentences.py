"""How a sentence's output is read and scored."""

import pytest

from signwire_train.figures.joined_sentences import Sentence
from signwire_train.figures.sentences import Reading, name_in_caption


@pytest.mark.parametrize(
    ("caption", "letters"),
    [
        ("Theo has the cat.", "THEO"),
        ("Theo's cat.", "THEO"),
        ("Th… Eo… cat…", "THEO"),
        ("Teo has a dog.", "TEO"),
        ("The cat.", ""),
        ("tomorrow… cat…", ""),
        ("", ""),
    ],
)
def test_a_name_earns_only_its_own_letters(caption: str, letters: str) -> None:
    assert name_in_caption("THEO", "Theo has the cat.", caption) == letters


def test_only_what_is_sure_enough_counts_as_read() -> None:
    objects = [
        {"type": "sign", "start": 2, "confidence": 0.8, "gloss": "cat", "candidates": ["cat", "dog"]},
        {"type": "sign", "start": 3, "confidence": 0.3, "gloss": "red", "candidates": ["red"]},
        {"type": "spelling", "start": 1, "confidence": 0.9, "letters": "TEO", "word": "Theo"},
        {"type": "cue", "start": 1, "confidence": 0.8, "text": "Theo… cat…"},
    ]
    reading = Reading.of(Sentence("", ("THEO",), "", 2), objects)
    assert (reading.shown, set(reading.allowed)) == (["Theo", "cat"], {"Theo", "cat", "dog"})
    assert (reading.letters, reading.caption, reading.whole) == ("TEO", "Theo… cat…", False)
