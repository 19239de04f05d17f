"""From the data folder, an archive or both to a finished sign model."""

import argparse
import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from signwire_train.archive.labels import SENTENCE, SIGN, SPELLING
from signwire_train.clip_list import training_clips
from signwire_train.figures.table import print_table
from signwire_train.program import SHIPPED
from signwire_train.refusal import Refusal
from signwire_train.signs import held_out
from signwire_train.signs.confidence import LEAST_SIGNS, Calibration, calibrate
from signwire_train.signs.corpus import LETTERS, Take, archive_takes, holistic_takes, tracked_takes, wlasl_takes
from signwire_train.signs.dictionary import Entry, entries, sentence_counts, word_counts
from signwire_train.signs.fit import Learner, Recipe, embed, fit
from signwire_train.signs.pack import read_entries, read_network, set_confidence, write_model
from signwire_train.signs.spotting import COLUMNS, scores
from signwire_train.signs.streams import Streams
from signwire_train.training.card import Facts
from signwire_train.training.job import Job
from signwire_train.training.manifest import read_manifest

# Her signs are dev clips, so her letters stay out as well.
_DEV_SIGNER = "english2bsl"
# The letter sets that have a body, and one in how many of their many like takes is used.
_LETTER_SETS = {"letters-khobragade": 10, "letters-hacknotts": 4}
# Each trial keeps these signers, or all but these. A speller goes with each side.
_ONE_SIDE = {"signstation", "marwan", "bslearn"}
_SENTENCE_STRIDE = 2
_STEPS, _FRESH_RATE, _TUNING_RATE, _ANCHORED_RATE = 3200, 4e-3, 1.5e-3, 5e-4


@dataclass
class _Material:
    takes: list[Take] = field(default_factory=list)
    asl: list[Take] = field(default_factory=list)
    # ASL sentences, in which no sign may be shown.
    foreign: list[Take] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


def train(options: argparse.Namespace) -> None:
    """Pre-trains on ASL or takes other weights, and tunes. The confidence is fitted on the archive's dev signers, or
    else by tuning on each side of the data folder's signers and reading the other."""
    job = Job(options, (SIGN, SPELLING, SENTENCE))
    with job.team.leader_first():
        material = _material(job)
    takes = material.takes
    start, recipe = _start(job, material)
    groups = {"everyone": takes}
    dev = archive_takes(job.archive, "dev") if job.archive else []
    if job.data and not job.start and len(dev) < LEAST_SIGNS:
        groups["one-side"] = [take for take in takes if take.signer in _ONE_SIDE]
        groups["other-side"] = [take for take in takes if take.signer not in _ONE_SIDE]
    learners = {
        name: fit([*material.asl, *group], start, recipe, job.checkpoint(name, shown=name == "everyone"), job.team)
        for name, group in groups.items()
    }
    if not job.team.part():
        return

    carried = read_entries(job.start) if job.start and recipe.anchored else []
    facts = Facts(signers={take.signer for take in takes} - {""})
    facts.limits.append("It sees the hands and where they are, and no mouthing or expression.")

    def write(name: str, folder: Path) -> list[Entry]:
        network, group = learners[name].network, groups[name]
        own = entries(group, embed(network, Streams(group), range(len(group))), material.counts)
        facts.rows.setdefault("Export", write_model(network, [*own, *carried], folder, job.signwire))
        return own

    with job.packing(facts) as folder, tempfile.TemporaryDirectory() as scratch:
        own = write("everyone", folder)
        glosses = len({entry.gloss for entry in (*own, *carried)} - {""})
        facts.rows["Dictionary"] = f"{glosses:,} glosses, in {len(own):,} new entries and {len(carried):,} carried over"
        if carried:
            facts.limits.append(
                "The entries that were carried over were made by the first weights, so they match less well."
            )
        exams = {folder: held_out.questions(dev, [], Path(scratch, "dev"))} if len(groups) == 1 else {}
        for turn, (seen, unseen) in enumerate(
            [("one-side", "other-side"), ("other-side", "one-side")][: len(groups) - 1]
        ):
            write(seen, side := Path(scratch, seen))
            exams[side] = held_out.questions(groups[unseen], material.foreign[turn::2], side / "questions")
        set_confidence(folder, _confidence(job, exams, facts))


def _material(job: Job) -> _Material:
    material = _Material()
    if job.data:
        landmarks = job.data / "landmarks"
        clips = [clip for clip in training_clips(job.data) if clip.path.suffix == ".mp4" and clip.signer != _DEV_SIGNER]
        material.takes += tracked_takes([clip for clip in clips if clip.kind in ("sign", "letter")], job.extractor)
        material.takes += holistic_takes(landmarks / "signs-bsl50.npz", "bsl")
        for name, stride in _LETTER_SETS.items():
            material.takes += holistic_takes(landmarks / f"{name}.npz", LETTERS)[::stride]
        sentences = [clip for clip in clips if clip.kind == "sentence"][1::_SENTENCE_STRIDE]
        material.foreign = tracked_takes(sentences, job.extractor)
        material.asl = wlasl_takes(landmarks / "signs-wlasl-hands.npz")
        material.counts = word_counts(job.data)
    if job.archive:
        own = archive_takes(job.archive, "train")
        if len({take.gloss for take in own if take.language != LETTERS}) < 2:
            raise Refusal("the archive's train split needs clips of at least two signs")
        material.takes += own
        material.counts += sentence_counts(label.text for label in job.archive.labels(SENTENCE, "train"))
    return material


def _start(job: Job, material: _Material) -> tuple[Learner | None, Recipe]:
    options = job.options
    tuning = Recipe(options.tuning_steps, options.seed, options.batch, options.learning_rate or _TUNING_RATE)
    if job.start:
        start = Learner([])
        start.network = read_network(job.start)
        # With the data folder, every entry is made again from its clip.
        rate = options.learning_rate or (_TUNING_RATE if job.data else _ANCHORED_RATE)
        return start, replace(tuning, steps=options.steps or tuning.steps, learning_rate=rate, anchored=not job.data)
    fresh = replace(tuning, steps=options.steps or _STEPS, learning_rate=options.learning_rate or _FRESH_RATE)
    if not material.asl:
        return None, fresh
    return fit(material.asl, None, fresh, job.checkpoint("asl", without=["tuning_steps"]), job.team), tuning


def _confidence(job: Job, exams: dict[Path, list[held_out.Question]], facts: Facts) -> Calibration:
    trials = [held_out.run_trial(job.signwire, model, asked) for model, asked in exams.items()]
    outcomes = [outcome for trial in trials for outcome in trial.outcomes()]
    right = sum(outcome.rank == 0 for outcome in outcomes)
    if min(right, len(outcomes) - right) < LEAST_SIGNS:
        facts.limits.append(
            f"Its confidence is another model's and may be wrong: fitting it takes {LEAST_SIGNS} right "
            f"and {LEAST_SIGNS} wrong readings of dev signers' signs."
        )
        print(facts.limits[-1])
        return Calibration(**read_manifest(job.start or SHIPPED / "signs")["confidence"])
    calibration = calibrate(outcomes)
    facts.rows["Confidence"] = f"Fitted to {len(outcomes):,} signs by signers who were held out"
    # The confidence decides how soon a sign is given, so the figures need another run.
    for model, asked in exams.items():
        set_confidence(model, calibration)
        trial = held_out.run_trial(job.signwire, model, asked)
        rows = ([kind, *scores(attempts, trial.glosses)] for kind, attempts in trial.attempts.items())
        print_table(f"Unseen by {model.name} (joined clips are synthetic)", ["Clips", *COLUMNS], rows)
    return calibration
