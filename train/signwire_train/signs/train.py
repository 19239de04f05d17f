"""From the data folder, an archive or both to a finished sign model."""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from signwire_train import program
from signwire_train.archive.labels import SENTENCE, SIGN, SPELLING
from signwire_train.clip_list import training_clips
from signwire_train.figures.table import print_table
from signwire_train.refusal import Refusal
from signwire_train.signs import corpus
from signwire_train.signs.classes import Classes, linked, pointing
from signwire_train.signs.confidence import LEAST_SIGNS, Calibration, calibrate
from signwire_train.signs.corpus import LETTERS, Take
from signwire_train.signs.dictionary import Entry, entries
from signwire_train.signs.fit import Learner, Recipe, embed, fit
from signwire_train.signs.held_out import ALONE, FOREIGN, Exam
from signwire_train.signs.keywords import English, read_english
from signwire_train.signs.network import Network
from signwire_train.signs.pack import read_confidence, read_entries, read_network, set_confidence, write_model
from signwire_train.signs.spotting import COLUMNS, scores
from signwire_train.signs.streams import Streams
from signwire_train.training.card import Facts
from signwire_train.training.job import Job

# Her signs are dev clips, so her letters stay out as well.
_DEV_SIGNER = "english2bsl"
# The letter sets that have a body, and one in how many of their many like takes is used.
_LETTER_SETS = {"letters-khobragade": 10, "letters-hacknotts": 4}
# Pre-training sees only this source of Auslan or BSL signs, so that all the others are held out from it.
_FIRST_SOURCE = "signstation"
# The held-out signer with the most signs. She is asked with and without her own entries in the dictionary.
_REGULAR_SIGNER = "asphyxia"
# She is asked with the very takes that are in the dictionary, so they must stray far, as her other takes would.
_BOLDNESS = (1, 2, 3)
_STEPS, _FRESH_RATE, _TUNING_RATE, _ANCHORED_RATE = 5000, 4e-3, 1.5e-3, 5e-4


@dataclass
class _Material:
    english: English
    takes: list[Take] = field(default_factory=list)
    # Signs of other languages, which only teach the encoder.
    foreign: list[Take] = field(default_factory=list)
    # ASL sentences, in which no sign may be shown.
    sentences: list[Take] = field(default_factory=list)


def train(options: argparse.Namespace) -> None:
    """Pre-trains or takes other weights, and tunes on everyone. The confidence is fitted on the archive's dev signers,
    or else on the data folder's signers whom pre-training did not see."""
    job = Job(options, (SIGN, SPELLING, SENTENCE))
    with job.team.leader_first():
        material = _material(job)
    english = material.english
    start, recipe = _start(job, material)
    takes = material.takes
    if start:
        takes = linked(takes, embed(start.network, Streams(takes), range(len(takes))), english)
    learner = fit(Classes([*material.foreign, *takes], english), start, recipe, job.checkpoint("everyone"), job.team)
    if not job.team.part():
        return

    carried = read_entries(job.start) if job.start and recipe.anchored else []
    facts = Facts(signers={take.signer for take in takes} - {""})
    facts.limits.append("It sees the hands and where they are, and no mouthing or expression.")
    if job.archive and (mined := job.archive.count_mined(SIGN)):
        facts.limits.append(f"Of its signs, {mined:,} were mined from subtitles, and so are model-labelled.")

    def write(network: Network, enrolled: Sequence[Take], folder: Path) -> list[Entry]:
        enrolled = [*enrolled, *pointing(material.foreign)]
        own = entries(enrolled, embed(network, Streams(enrolled), range(len(enrolled))), english)
        facts.rows.setdefault("Export", write_model(network, [*own, *carried], folder, job.signwire))
        return own

    with job.packing(facts) as folder, tempfile.TemporaryDirectory() as scratch:
        own = write(learner.network, material.takes, folder)
        signs = len({entry.sign or entry.gloss for entry in (*own, *carried)} - {""})
        facts.rows["Dictionary"] = f"{signs:,} signs, in {len(own):,} new entries and {len(carried):,} carried over"
        if carried:
            facts.limits.append(
                "The entries that were carried over were made by the first weights, so they match less well."
            )
        exams = {folder: Exam(Path(scratch, "dev"), english)}
        dev = corpus.archive_takes(job.archive, "dev") if job.archive else []
        exams[folder].add_alone(dev)
        exams[folder].add_sentences("signs run together", dev)
        if start and not job.start and len(dev) < LEAST_SIGNS:
            exams = {}
            for model, enrolled, exam in _held_out_exams(material, Path(scratch)):
                write(start.network, enrolled, model)
                exams[model] = exam
        set_confidence(folder, _confidence(job, exams, facts))


def _material(job: Job) -> _Material:
    said = (label.text for label in job.archive.labels(SENTENCE, "train")) if job.archive else []
    material = _Material(read_english(job.data, program.assets_of(job.signwire) / "forms/forms.tsv", said))
    if job.data:
        landmarks = job.data / "landmarks"
        clips = [clip for clip in training_clips(job.data) if clip.path.suffix == ".mp4" and clip.signer != _DEV_SIGNER]
        signed = [clip for clip in clips if clip.kind in ("sign", "letter")]
        material.takes += corpus.tracked_takes(signed, job.extractor)
        material.takes += corpus.holistic_takes(landmarks / "signs-bsl50.npz", "bsl")
        for name, stride in _LETTER_SETS.items():
            material.takes += corpus.holistic_takes(landmarks / f"{name}.npz", LETTERS)[::stride]
        sentences = [clip for clip in clips if clip.kind == "sentence" and clip.language == corpus.ASL]
        material.sentences = corpus.tracked_takes(sentences, job.extractor)
        material.foreign += corpus.wlasl_takes(landmarks / "signs-wlasl-hands.npz")
        material.foreign += corpus.holistic_takes(landmarks / "signs-include50.npz", corpus.ISL)
    if job.archive:
        own = corpus.archive_takes(job.archive, "train")
        if len({take.gloss for take in own if take.language != LETTERS}) < 2:
            raise Refusal("the archive's train split needs at least two signs: signwire-train mine finds them")
        material.takes += own
    return material


def _start(job: Job, material: _Material) -> tuple[Learner | None, Recipe]:
    options = job.options
    tuning = Recipe(options.tuning_steps, options.seed, options.batch, options.learning_rate or _TUNING_RATE)
    if job.start:
        # With the data folder, every entry is made again from its clip.
        rate = options.learning_rate or (_TUNING_RATE if job.data else _ANCHORED_RATE)
        tuning = replace(tuning, steps=options.steps or tuning.steps, learning_rate=rate, anchored=not job.data)
        return Learner(read_network(job.start)), tuning
    fresh = replace(tuning, steps=options.steps or _STEPS, learning_rate=options.learning_rate or _FRESH_RATE)
    if not material.foreign:
        return None, fresh
    first = Classes([*material.foreign, *filter(_is_seen_first, material.takes)], material.english)
    return fit(first, None, fresh, job.checkpoint("first", without=["tuning_steps"]), job.team), tuning


def _is_seen_first(take: Take) -> bool:
    return take.language == LETTERS or take.signer.startswith(_FIRST_SOURCE)


def _held_out_exams(material: _Material, scratch: Path) -> list[tuple[Path, list[Take], Exam]]:
    """Gives a model's folder, the takes for its dictionary, and the questions for it. Of the signers who were held out,
    each of two sides is asked with the other in the dictionary."""
    seen = list(filter(_is_seen_first, material.takes))
    regular = [take for take in material.takes if take.signer == _REGULAR_SIGNER]
    others = [take for take in material.takes if not _is_seen_first(take) and take.signer != _REGULAR_SIGNER]
    exams = []
    for turn, (enrolled, asked) in enumerate([(regular, others), (others, regular)]):
        exam = Exam(scratch / f"questions-{turn}", material.english)
        exam.add_alone(asked)
        exam.add_sentences("signs run together", asked)
        for boldness in _BOLDNESS if enrolled is regular else ():
            exam.add_sentences(
                f"a regular signer's signs run together, varied {boldness} times as much", regular, boldness
            )
        exam.add_foreign(material.sentences[turn::2])
        exams.append((scratch / f"side-{turn + 1}", [*seen, *enrolled], exam))
    return exams


def _confidence(job: Job, exams: dict[Path, Exam], facts: Facts) -> Calibration:
    trials = [exam.run(job.signwire, model) for model, exam in exams.items()]
    outcomes = [outcome for trial in trials for outcome in trial.outcomes()]
    right = sum(outcome.rank == 0 for outcome in outcomes)
    if min(right, len(outcomes) - right) < LEAST_SIGNS:
        facts.limits.append(
            f"Its confidence is another model's and may be wrong: fitting it takes {LEAST_SIGNS} right "
            f"and {LEAST_SIGNS} wrong readings of dev signers' signs."
        )
        print(facts.limits[-1])
        return read_confidence(job.start or program.SHIPPED / "signs")
    strangers, foreign = (
        [outcome for trial in trials for outcome in trial.outcomes(kind)] for kind in (ALONE, FOREIGN)
    )
    calibration = calibrate(outcomes, strangers, foreign)
    facts.rows["Confidence"] = f"Fitted to {len(outcomes):,} signs by signers who were held out"
    for model, exam in exams.items():
        set_confidence(model, calibration)
        trial = exam.run(job.signwire, model)
        rows = ([kind, *scores(attempts, trial.glosses)] for kind, attempts in trial.attempts.items())
        print_table(f"Unseen by {model.name} (signs run together are synthetic)", ["Clips", *COLUMNS], rows)
    return calibration
