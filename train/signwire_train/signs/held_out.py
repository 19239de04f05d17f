"""Measures a model on training signers whom its network has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signwire_train.pose_table import FACE, LEFT_HAND, RIGHT_HAND, Floats, write_points
from signwire_train.signs.corpus import LETTERS, NOSE_AND_SHOULDERS, Take
from signwire_train.signs.dictionary import commonness
from signwire_train.signs.keywords import English
from signwire_train.signs.network import AHEAD, BEHIND, FRAME_RATE
from signwire_train.signs.spotting import Attempt, Outcome, Truth, attempts, glosses_in, spot
from signwire_train.signs.streams import Streams

ALONE, FOREIGN = "signs alone", "ASL sentences"
_SIGNS_A_SENTENCE = (1, 1, 2, 2, 3, 4, 5, 6, 7)
_TAKES_A_SENTENCE = 4
# Some sentences are as hasty as an interpreter's, and some as careful as a teacher's.
_RUNNING_SHARES = (0.2, 0.9)
# Sentences draw their signs by this power of how common they are, which keeps some variety.
_ZIPF = 0.7


@dataclass(frozen=True)
class Question:
    kind: str
    table: Path
    truths: list[Truth]


@dataclass(frozen=True)
class Trial:
    glosses: set[str]
    attempts: dict[str, list[Attempt]]  # for each kind of question

    def outcomes(self, kind: str | None = None) -> list[Outcome]:
        tried = (attempt for name, some in self.attempts.items() if kind in (None, name) for attempt in some)
        return [outcome for attempt in tried for outcome in attempt.outcomes]


class Exam:
    """Questions, as tables of poses in a folder."""

    def __init__(self, folder: Path, english: English) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._english = folder, english
        self.questions: list[Question] = []

    def add_alone(self, takes: Sequence[Take]) -> None:
        for take in takes:
            self._add("letters" if take.language == LETTERS else ALONE, take, [self._truth(take)])

    def add_foreign(self, sentences: Sequence[Take]) -> None:
        for take in sentences:
            self._add(FOREIGN, take, [Truth()])

    def add_sentences(self, kind: str, takes: Sequence[Take], boldness: float = 1) -> None:
        """Runs signs together as training does, the common ones more often."""
        takes = [take for take in takes if take.language != LETTERS]
        if not takes:
            return
        rng, streams = np.random.default_rng(0), Streams(takes)
        chances = np.array([commonness(take.gloss, self._english) for take in takes]) ** _ZIPF
        for _ in range(-(-len(takes) // _TAKES_A_SENTENCE)):
            chosen = rng.choice(len(takes), rng.choice(_SIGNS_A_SENTENCE), p=chances / chances.sum())
            stream = streams.varied(chosen, rng, rng.choice(_RUNNING_SHARES), boldness)
            hands = stream.hands.where(stream.found > 0, np.nan)[..., 0, BEHIND:-AHEAD].permute(3, 2, 1, 0).numpy()
            body = stream.body[..., 0, BEHIND:-AHEAD].permute(2, 1, 0).numpy()
            edges = (np.searchsorted(stream.take.numpy(), np.arange(len(chosen) + 1)) / FRAME_RATE).tolist()
            truths = [self._truth(takes[index], *edges[at : at + 2]) for at, index in enumerate(chosen)]
            self._add(kind, Take(hands, body, FRAME_RATE, "", "", ""), truths)

    def _truth(self, take: Take, *period: float) -> Truth:
        return Truth(() if take.language == LETTERS else tuple(self._english.keywords(take)), *period)

    def _add(self, kind: str, take: Take, truths: list[Truth]) -> None:
        self.questions.append(Question(kind, self._folder / f"{len(self.questions)}.npy", truths))
        write_points(self.questions[-1].table, _points(take), take.rate)

    def run(self, signwire: Path, model: Path) -> Trial:
        trial = Trial(glosses_in(model), {})
        read = spot(signwire, [question.table for question in self.questions], f"--pack={model}")
        for question, signs in zip(self.questions, read, strict=True):
            trial.attempts.setdefault(question.kind, []).extend(attempts(signs, question.truths))
        return trial


def _points(take: Take) -> Floats:
    points = np.full((len(take.hands), FACE.stop, 3), np.nan, np.float32)
    points[:, NOSE_AND_SHOULDERS] = np.pad(take.body, ((0, 0), (0, 0), (0, 1)))
    points[:, LEFT_HAND], points[:, RIGHT_HAND] = take.hands[:, 0], take.hands[:, 1]
    return points
