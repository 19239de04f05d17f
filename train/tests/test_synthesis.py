"""The synthesis of spelling, on made-up hands whose every letter can be told from its points."""

import itertools

import numpy as np
import pytest

from signwire_train.clip_list import training_clips
from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling.alignment import locate
from signwire_train.fingerspelling.corpus import Corpus, RealWord, Take
from signwire_train.fingerspelling.exemplars import BASE, DOMINANT, find_exemplars
from signwire_train.fingerspelling.held_out import deal_signers
from signwire_train.fingerspelling.real_speller import RealSpeller
from signwire_train.fingerspelling.segment import BEGIN, BLANK, INSIDE, Segment, Word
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


def really_spelled(letters, signer="three"):
    """Five frames of each letter, and three between them."""
    labels = [ALPHABET.index(letter) + 1 for letter in letters]
    hands = np.concatenate([take(letter, signer).hands[HOLD.start - 3 : HOLD.start + 5] for letter in letters])
    frames = np.concatenate([[BLANK] * 3 + [label] * 5 for label in labels])
    return RealWord(signer, letters, Segment(hands, frames, [Word(3, len(frames), labels)]))


def test_a_word_is_located_among_a_clips_frames_though_one_letter_was_misread():
    read = "________AAAA__XXX__CCCC____________"
    chances = np.full((len(read), 27), 0.001, np.float32)
    chances[np.arange(len(read)), [("_" + ALPHABET).index(letter) for letter in read]] = 0.97
    frames, score = locate(np.log(chances), [1, 2, 3])
    assert (frames.start, frames.stop) == (8, 23)
    assert score > locate(np.log(chances), [4, 2, 3])[1] + 5


def test_real_words_keep_their_letters_at_any_speed_and_in_any_order():
    speller = RealSpeller([really_spelled("AEE"), really_spelled("OU")], np.random.default_rng(0))
    made = [speller.word() for _ in range(100)]
    for segment in made:
        [word] = segment.words
        runs = [label for label, _ in itertools.groupby(segment.letters[word.start : word.stop]) if label > BLANK]
        assert runs == word.letters
    assert len({tuple(segment.words[0].letters) for segment in made}) > 30
    assert speller.rhythm() == (8, 5 / 8, 1)


def test_each_speller_is_left_out_of_one_network():
    words = [take("A", signer) for signer in "aaabbc"]
    assert deal_signers(words, 2) == [{"a"}, {"b", "c"}]
    assert deal_signers(words, 1) == [set()]
