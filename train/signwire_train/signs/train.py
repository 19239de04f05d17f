"""From the data folder to a finished pack."""

import argparse
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from signwire_train.extract import Extractor, training_clips
from signwire_train.figures.table import print_table
from signwire_train.signs import held_out
from signwire_train.signs.confidence import Calibration, calibrate
from signwire_train.signs.corpus import LETTERS, Take, holistic_takes, tracked_takes, wlasl_takes
from signwire_train.signs.dictionary import entries, word_counts
from signwire_train.signs.fit import Learner, Recipe, embed, fit
from signwire_train.signs.pack import write_manifest, write_pack
from signwire_train.signs.spotting import COLUMNS, scores
from signwire_train.signs.streams import Streams

# Her signs are dev clips, so her letters stay out as well.
_DEV_SIGNER = "english2bsl"
# The letter sets that have a body, and one in how many of their many like takes is used.
_LETTER_SETS = {"letters-khobragade": 10, "letters-hacknotts": 4}
# Each trial keeps these signers, or all but these. A speller goes with each side.
_ONE_SIDE = {"signstation", "marwan", "bslearn"}
_TUNING_RATE = 1.5e-3
_SENTENCE_STRIDE = 2


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parents[3] / "models/signs")
    parser.add_argument("--steps", type=int, default=3200, help="of pre-training on ASL")
    parser.add_argument("--tuning-steps", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)


@dataclass(frozen=True)
class _Tuner:
    asl: list[Take]
    start: Learner
    recipe: Recipe
    counts: Counter[str]
    folder: Path

    def pack(self, name: str, takes: Sequence[Take]) -> Path:
        """Tunes on some takes, and packs the result with their dictionary. Its confidence is not yet fitted."""
        network = fit([*self.asl, *takes], self.recipe, self.folder / f"{name}.pt", self.start).network
        if not (self.folder / name / "manifest.json").exists():
            embeddings = embed(network, Streams(takes), range(len(takes)))
            write_pack(network, entries(takes, embeddings, self.counts), self.folder / name)
        write_manifest(Calibration(), self.folder / name)
        return self.folder / name


def train(options: argparse.Namespace, extractor: Extractor) -> None:
    """Pre-trains on ASL. Then tunes on all the signers, and on each side of them to fit the confidence on the other."""
    landmarks = options.data / "landmarks"
    clips = [clip for clip in training_clips(options.data) if clip.path.suffix == ".mp4" and clip.signer != _DEV_SIGNER]
    takes = tracked_takes([clip for clip in clips if clip.kind in ("sign", "letter")], extractor)
    takes += holistic_takes(landmarks / "signs-bsl50.npz", "bsl")
    for name, stride in _LETTER_SETS.items():
        takes += holistic_takes(landmarks / f"{name}.npz", LETTERS)[::stride]
    sentences = tracked_takes([clip for clip in clips if clip.kind == "sentence"][1::_SENTENCE_STRIDE], extractor)
    asl = wlasl_takes(landmarks / "signs-wlasl-hands.npz")

    run = extractor.cache / f"signs-seed{options.seed}"
    folder = run / f"asl-{options.steps}-tuned-{options.tuning_steps}"
    folder.mkdir(parents=True, exist_ok=True)
    start = fit(asl, Recipe(options.steps, options.seed), run / f"asl-{options.steps}.pt")
    tuner = _Tuner(
        asl,
        start,
        Recipe(options.tuning_steps, options.seed, learning_rate=_TUNING_RATE),
        word_counts(options.data),
        folder,
    )
    pack = tuner.pack("everyone", takes)
    write_manifest(_fit_confidence(tuner, takes, sentences, extractor.signwire), pack)
    shutil.copytree(pack, options.out, dirs_exist_ok=True)
    print(f"wrote {options.out}")


def _fit_confidence(tuner: _Tuner, takes: list[Take], sentences: list[Take], signwire: Path) -> Calibration:
    one = [take for take in takes if take.signer in _ONE_SIDE]
    other = [take for take in takes if take.signer not in _ONE_SIDE]
    exams = {}
    for name, seen, unseen, foreign in (("one", one, other, sentences[::2]), ("other", other, one, sentences[1::2])):
        pack = tuner.pack(f"{name}-side", seen)
        exams[pack] = held_out.questions(unseen, foreign, pack / "questions")

    trials = [held_out.run_trial(signwire, pack, asked) for pack, asked in exams.items()]
    calibration = calibrate([outcome for trial in trials for outcome in trial.outcomes()])
    # The confidence decides how soon a sign is given, so the figures need another run.
    for pack, asked in exams.items():
        write_manifest(calibration, pack)
        trial = held_out.run_trial(signwire, pack, asked)
        rows = ([kind, *scores(attempts, trial.glosses)] for kind, attempts in trial.attempts.items())
        print_table(f"Unseen by {pack.name} (joined clips are synthetic)", ["Clips", *COLUMNS], rows)
    return calibration
