"""Measures a pack on training signers whom it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signwire_train.fingerspelling.hands import MIDDLE_KNUCKLE, resampled
from signwire_train.pose_table import FACE, LEFT_HAND, RIGHT_HAND, Floats, write_points
from signwire_train.signs.corpus import LETTERS, NOSE_AND_SHOULDERS, Take
from signwire_train.signs.features import RESTING_DROP
from signwire_train.signs.spotting import Attempt, Outcome, Truth, attempts, glosses_in, spot

_RATE = 25
_SIGNS_A_SENTENCE = 6
# Joined takes lose this share at each end and are played faster, and the hands take some frames from one to the next.
_TRIM, _PACE, _PASSAGE = 0.18, 1.3, 3
_LETTER_FRAMES = 7


@dataclass(frozen=True)
class Question:
    kind: str
    table: Path
    truths: list[Truth]


@dataclass(frozen=True)
class Trial:
    glosses: set[str]
    attempts: dict[str, list[Attempt]]  # for each kind of question

    def outcomes(self) -> list[Outcome]:
        return [outcome for tried in self.attempts.values() for attempt in tried for outcome in attempt.outcomes]


def questions(unseen: Sequence[Take], sentences: Sequence[Take], folder: Path) -> list[Question]:
    """Writes the takes alone, each signer's signs and letters joined, and foreign sentences."""
    folder.mkdir(parents=True, exist_ok=True)
    asked: list[Question] = []

    def ask(kind: str, points: Floats, truths: list[Truth]) -> None:
        asked.append(Question(kind, folder / f"{len(asked)}.npy", truths))
        write_points(asked[-1].table, points, _RATE)

    rng = np.random.default_rng(0)
    for take in unseen:
        letter = take.language == LETTERS
        ask("letters" if letter else "signs", _points(take), [Truth("" if letter else take.gloss)])
    for signer, language in sorted({(take.signer, take.language) for take in unseen}):
        takes = [take for take in unseen if (take.signer, take.language) == (signer, language)]
        for _ in range(4 if language == LETTERS else 1):
            for order in np.array_split(rng.permutation(len(takes)), -(-len(takes) // _SIGNS_A_SENTENCE)):
                ask("joined letters" if language == LETTERS else "joined signs", *_joined([takes[i] for i in order]))
    for take in sentences:
        ask("ASL sentences", _points(take), [Truth()])
    return asked


def run_trial(signwire: Path, pack: Path, asked: Sequence[Question]) -> Trial:
    trial = Trial(glosses_in(pack), {})
    for question, signs in zip(asked, spot(signwire, [q.table for q in asked], f"--pack={pack}"), strict=True):
        trial.attempts.setdefault(question.kind, []).extend(attempts(signs, question.truths))
    return trial


def _points(take: Take) -> Floats:
    points = np.full((len(take.hands), 1, FACE.stop, 3), np.nan, np.float32)
    points[:, 0, NOSE_AND_SHOULDERS] = np.pad(take.body, ((0, 0), (0, 0), (0, 1)))
    points[:, 0, LEFT_HAND], points[:, 0, RIGHT_HAND] = take.hands[:, 0], take.hands[:, 1]
    return resampled(points, round(len(points) * _RATE / take.rate))[:, 0]


def _joined(takes: Sequence[Take]) -> tuple[Floats, list[Truth]]:
    parts: list[Floats] = []
    truths = []
    for take in takes:
        points = _points(take)[:, None]
        heights = points[:, 0, [LEFT_HAND.start + MIDDLE_KNUCKLE, RIGHT_HAND.start + MIDDLE_KNUCKLE], 1]
        if len(up := np.flatnonzero((heights < RESTING_DROP).any(axis=1))):
            trim = round((up[-1] - up[0]) * (2 * _TRIM if take.language == LETTERS else _TRIM))
            points = points[up[0] + trim : up[-1] + 1 - trim]
        points = resampled(points, _LETTER_FRAMES if take.language == LETTERS else max(2, round(len(points) / _PACE)))
        if parts:
            parts.append(resampled(np.stack([parts[-1][-1], points[0]]), _PASSAGE + 2)[1:-1])
        start = sum(map(len, parts))
        parts.append(points)
        truths.append(
            Truth("" if take.language == LETTERS else take.gloss, start / _RATE, (start + len(points)) / _RATE)
        )
    return np.concatenate(parts)[:, 0], truths
