"""The synthesis of spelling, on made-up hands whose every letter can be told from its points."""

import numpy as np
import pytest

from signwire_train.clip_list import training_clips
from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling.corpus import Corpus, Take
from signwire_train.fingerspelling.exemplars import BASE, DOMINANT, find_exemplars
from signwire_train.fingerspelling.segment import BEGIN, BLANK, INSIDE
from signwire_train.fingerspelling.speller import Speller
from signwire_train.fingerspelling.streams import Streams

ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ7"
HOLD = slice(8, 20)


def hand(reach):
    """An upright hand whose fingers reach so far beyond their knuckles."""
    points = np.zeros((21, 3), np.float32)
    for finger in range(5):
        for joint in range(4):
            points[1 + 4 * finger + joint] = [0.3 * (finger - 2), -1 - reach[finger] * joint / 3, 0.01 * finger]
    return points


def take(letter, signer):
    """A pointing right hand comes to a fingertip of the open left one, stays, and leaves."""
    base, pointing = hand([0.9] * 5), hand([0.1, 0.9, -0.3, -0.3, -0.3])
    pointing += base[4 + 4 * max("AEIOU".find(letter), 0)] - pointing[8]
    away = np.concatenate([np.linspace(6, 1.5, HOLD.start), np.zeros(12), np.linspace(1.5, 6, 8)])
    hands = np.stack([[base, pointing - [step + 1.5 * (step > 0), 0, 0]] for step in away]).astype(np.float32)
    return Take(hands, letter, signer)


@pytest.fixture(scope="module")
def corpus():
    letters = [take(letter, signer) for letter in ALPHABET for signer in ("one", "two")]
    return Corpus(letters, [Take(take("A", "three").hands[: HOLD.start], "sign", "three")])


def test_a_left_handed_take_gives_the_same_exemplar():
    takes = [take("E", "one"), take("E", "two"), Take(geometry.mirrored(take("E", "").hands), "E", "three")]
    first, _, mirrored = find_exemplars(takes)["E"]
    assert first.frames == mirrored.frames == HOLD
    np.testing.assert_allclose(mirrored.hands, first.hands, atol=1e-6)
    np.testing.assert_allclose(first.hands[0, [BASE, DOMINANT], 8], 0, atol=1e-6)


@pytest.mark.parametrize("period", [3, 6, 25])
def test_frame_labels_spell_the_word(corpus, period):
    speller = Speller(find_exemplars(corpus.letters), ALPHABET, np.random.default_rng(period))
    words = [speller.word(period, 6) for _ in range(80)]
    for word in words:
        known = word.letters[word.letters >= BLANK]
        collapsed = known[np.diff(known, prepend=BLANK) != 0]
        assert collapsed[collapsed != BLANK].tolist() == word.words[0].letters
    spelled = [word.words[0].letters for word in words]
    assert any(0 in np.diff(letters) for letters in spelled), "no letter was doubled"
    assert any(len(ALPHABET) in letters for letters in spelled), "the digit was never spelled"
    assert np.mean([word.words[0].stop - word.words[0].start for word in words]) == pytest.approx(5.6 * period, rel=0.2)


def test_streams_are_seeded_and_hold_whole_words(corpus):
    ours, again = (Streams(corpus, ALPHABET, np.random.default_rng(5)) for _ in range(2))
    words = 0
    for _ in range(30):
        stream = ours.stream(140)
        np.testing.assert_array_equal(stream.hands, again.stream(140).hands)
        assert stream.hands.shape == (140, 2, 21, 3)
        for word in stream.words:
            words += 1
            assert word.stop <= 140
            assert stream.tags()[word.start] == BEGIN
            assert set(stream.tags()[word.start : word.stop]) <= {BEGIN, INSIDE}
    assert words > 30


def test_training_never_sees_a_dev_row(tmp_path):
    rows = [
        "path\tkind\tlabel\tsigner\tlanguage\tsplit",
        "a.mp4\tletter\tA\tone\tBSL\ttrain",
        "b.mp4\tletter\tB\ttwo\tAuslan\tdev",
    ]
    (tmp_path / "clips.tsv").write_text("\n".join(rows))
    assert [clip.label for clip in training_clips(tmp_path)] == ["A"]
