"""Aligns really spelled words with their letters, and finds more of them among the signs."""

from collections.abc import Sequence

import numpy as np
import torch

from signwire_train.fingerspelling import hands as geometry
from signwire_train.fingerspelling.alignment import frame_letters, locate
from signwire_train.fingerspelling.corpus import RealWord, Take
from signwire_train.fingerspelling.network import LOOKAHEAD, Network, as_input
from signwire_train.fingerspelling.segment import BLANK, Segment, Word
from signwire_train.pose_table import Floats

# A word lies between the first and the last frame in which a letter is this likely. The rest of the constants
# were set by looking at the alignments of the training words.
_FAINT = 0.15
# A letter takes at least this many frames. Where fewer were seen, the first letters were missed.
_QUICKEST = 5
# The frames of the hands' rise and fall that are kept with a word.
_MARGIN = 8
# A sign is taken as spelled when its label's letters fit better than all but so many random ones.
_DECOYS, _BETTER_DECOYS = 100, 4
# A letter counts as seen from this probability. Over half of a sign's letters must be.
_SEEN = 0.3
_LONGEST_LABEL = 8
# The networks give quick, real letters as blanks, so the search among signs counts a blank for this much.
_BLANK_WEIGHT = 0.15


class Aligner:
    def __init__(self, networks: Sequence[Network], alphabet: str) -> None:
        self._networks, self._alphabet = networks, alphabet

    def words(self, takes: Sequence[Take]) -> list[RealWord]:
        """Takes clips that hold one spelled word each, whose label is its letters."""
        found = []
        for take in takes:
            chances = self._chances(take)
            seen = np.flatnonzero(chances[:, BLANK] < 1 - _FAINT)
            if len(seen) and set(take.label) <= set(self._alphabet):
                found += self._aligned(take, take.label, chances, slice(seen[0], seen[-1] + 1))
        return found

    def among_signs(self, signs: Sequence[Take]) -> list[RealWord]:
        """Finds the signs that are spelled, or built on their label's first letter. What it finds is model-labelled."""
        found = []
        for take in signs:
            chances = self._chances(take)
            chances[:, BLANK] *= _BLANK_WEIGHT
            chances /= chances.sum(axis=1, keepdims=True)
            letters = "".join(letter for letter in take.label.upper() if letter in self._alphabet)
            if letters and (sure := self._sure_form(chances, letters)):
                found += self._aligned(take, sure[0], chances, sure[1])
        return found

    def _sure_form(self, chances: Floats, label: str) -> tuple[str, slice] | None:
        log_chances = np.log(chances + 1e-6)
        forms = [label[0], 2 * label[0], *([label] if len(label) <= _LONGEST_LABEL else [])]
        forms = [form for form in forms if self._mostly_seen(chances, form) and 2 * len(form) < len(chances)]
        if not forms:
            return None
        located = {form: locate(log_chances, self._labels(form)) for form in forms}
        form = max(forms, key=lambda form: located[form][1])
        frames, score = located[form]

        # A letter outside the form's frames is a part of the word that the label does not explain.
        outside = np.delete(chances[:, BLANK], frames)
        if (outside < 1 - _SEEN).sum() > max(2, (frames.stop - frames.start) / 2):
            return None
        decoys = np.random.default_rng(0).integers(1, len(self._alphabet) + 1, (_DECOYS, len(form)))
        better = sum(locate(log_chances, decoy.tolist())[1] > score for decoy in decoys)
        return (form, frames) if better <= _BETTER_DECOYS else None

    def _mostly_seen(self, chances: Floats, form: str) -> bool:
        peaks = chances[:, self._labels(form)].max(axis=0)
        return bool(2 * (peaks >= _SEEN).sum() > len(form))

    def _aligned(self, take: Take, letters: str, chances: Floats, frames: slice) -> list[RealWord]:
        both_hands = np.flatnonzero(geometry.present(take.hands).all(axis=1))
        earliest = min(int(both_hands[0]), frames.start) if len(both_hands) else frames.start
        start = max(earliest, min(frames.start, frames.stop - _QUICKEST * len(letters)))
        if frames.stop - start < 2 * len(letters):
            return []
        # The networks have never seen real spelling, so wherever they see any letter it may be the one that is due.
        doubted = 0.7 * chances + 0.002
        doubted[:, 1:] += 0.15 * np.sqrt(1 - chances[:, [BLANK]])
        labels = np.full(len(chances), BLANK)
        labels[start : frames.stop] = frame_letters(np.log(doubted[start : frames.stop]), self._labels(letters))
        kept = slice(max(0, start - _MARGIN), frames.stop + _MARGIN)
        word = Word(start - kept.start, frames.stop - kept.start, self._labels(letters))
        return [RealWord(take.signer, letters, Segment(take.hands[kept], labels[kept], [word]))]

    def _labels(self, letters: str) -> list[int]:
        return [self._alphabet.index(letter) + 1 for letter in letters]

    @torch.no_grad()
    def _chances(self, take: Take) -> Floats:
        hands = np.pad(take.hands, ((0, LOOKAHEAD), (0, 0), (0, 0), (0, 0)), constant_values=np.nan)
        logits = [network.from_rest(as_input(hands[None]))[0][0] for network in self._networks]
        return np.asarray(torch.stack(logits).mean(0).softmax(1).numpy())
