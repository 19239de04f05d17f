"""From the data folder, an archive or both to a finished fingerspelling model."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from signwire_train.archive.labels import MARKED, SIGN, SPELLING
from signwire_train.fingerspelling import held_out
from signwire_train.fingerspelling.confidence import LEAST_SPELLINGS, Calibration, Trial, calibrate
from signwire_train.fingerspelling.corpus import Corpus, Take, load_corpus, load_spelling
from signwire_train.fingerspelling.exemplars import find_exemplars
from signwire_train.fingerspelling.fit import Material, Recipe, fit
from signwire_train.fingerspelling.lessons import Footage
from signwire_train.fingerspelling.network import Network
from signwire_train.fingerspelling.pack import Member, read_members, set_confidence, write_model
from signwire_train.fingerspelling.real_words import Aligner
from signwire_train.program import SHIPPED
from signwire_train.refusal import Refusal
from signwire_train.training.card import Facts
from signwire_train.training.job import Job
from signwire_train.training.manifest import read_manifest
from signwire_train.training.options import BOTH, DETECTOR, RECOGNISER

_HELD_OUT = ["english2bsl", "polarbear"]
# Steps and learning rate, from scratch and from other weights.
_FRESH, _TUNING = (2800, 3e-3), (600, 7e-4)
# The same for learning real words, after synthetic ones.
_REAL = (800, 1e-3)
_OTHER = {DETECTOR: RECOGNISER, RECOGNISER: DETECTOR}
_ROLE_NAMES = {BOTH: "one that detects and recognises", DETECTOR: "a detector", RECOGNISER: "a recogniser"}


@dataclass(frozen=True)
class Run:
    """One network's training, and the takes and spelled words that it does not see."""

    name: str
    start: Network | None
    material: Material
    unseen: Corpus | None = None
    unseen_words: Sequence[Take] = ()


def train(options: argparse.Namespace) -> None:
    job = Job(options, (SPELLING, MARKED, SIGN))
    steps, rate = _TUNING if job.start else _FRESH
    options.steps, options.learning_rate = options.steps or steps, options.learning_rate or rate
    if options.hold_out and (job.start or not job.data):
        raise Refusal("--hold-out is for --data --from scratch. An archive holds signers out by its splits")
    if job.data and not job.archive:
        options.hold_out = options.hold_out or _HELD_OUT
    # Training one half keeps the other half of the pack's own model.
    present = job.out if (job.out / "manifest.json").exists() else job.start or SHIPPED / "fingerspelling"
    kept = None if options.role == BOTH else present
    material = _material(job, kept)
    recipe = Recipe(options.steps, options.seed, options.batch, options.learning_rate, options.role)

    runs = list(_runs(job, material))
    if job.data and options.role == BOTH:
        runs = _with_real_words(job, runs, recipe)
        if not job.start:
            recipe = replace(recipe, steps=min(options.steps, _REAL[0]), learning_rate=_REAL[1])
    members = [Member(_fit(job, run, recipe, number), options.role) for number, run in enumerate(runs)]
    if not job.team.part():
        return

    others = read_members(kept, material.alphabet) if kept else []
    others = [replace(member, role=_OTHER[options.role]) for member in others if member.role != options.role]
    facts, trial = _facts(job, material, [*members, *others], kept), Trial()
    if words := {id(word): word for run in runs if run.material.takes for word in run.material.takes.words}:
        facts.rows["Really spelled clips"] = f"{len(words)}, aligned with their letters by the model"
        facts.signers |= {word.signer for word in words.values()}
    for member, run in zip(members, runs, strict=True):
        if run.unseen:
            folder = job.checkpoint(run.name, material.alphabet, shown=False).with_suffix("")
            write_model([member, *others], material.alphabet, folder, job.signwire)
            held_out.try_takes(trial, job.signwire, folder, run.unseen, material.alphabet)
            held_out.try_words(trial, job.signwire, folder, run.unseen_words)
    with job.packing(facts) as folder:
        facts.rows["Export"] = write_model([*members, *others], material.alphabet, folder, job.signwire)
        if job.archive:
            held_out.try_archive(trial, job.signwire, folder, job.archive)
        _fit_confidence(folder, trial, job.start or SHIPPED / "fingerspelling", facts)


def _material(job: Job, kept: Path | None) -> Material:
    options, takes = job.options, Corpus([], [])
    if job.data:
        with job.team.leader_first():
            takes = load_corpus(job.data, job.extractor)
    if unknown := set(options.leave_out) - {take.signer for take in takes.letters}:
        raise Refusal(f"--leave-out: no letters of --data are by {', '.join(sorted(unknown))}")
    letters, negatives = [take for take in takes.letters if take.signer not in options.leave_out], takes.negatives
    footage, dev = (job.archive and Footage(job.archive, split) for split in ("train", "dev"))
    alphabet = {take.label for take in letters}
    if footage:
        own = footage.takes()
        if not any(find_exemplars(own.letters).values()):
            own = Corpus([], own.negatives)
        letters, negatives, alphabet = letters + own.letters, negatives + own.negatives, alphabet | footage.alphabet
        if not footage.words and not (own.letters and negatives):
            raise Refusal(
                "the archive's train split has no spelled word, nor single letters beside signs. "
                "signwire-train mine finds words under subtitles"
            )
        if not job.start and options.role != RECOGNISER and not negatives and not footage.plain:
            raise Refusal(
                "a detector from scratch needs signing that is known to hold no spelling: signs, or timed words"
            )
    if options.role == DETECTOR and kept:
        alphabet = set()
        letters = [take for take in letters if take.label in read_manifest(kept)["alphabet"]]
    alphabet.update(*(read_manifest(model)["alphabet"] for model in (job.start, kept) if model))
    return Material(
        "".join(sorted(alphabet, key=lambda letter: (letter.isdigit(), letter))),
        Corpus(letters, negatives) if letters and negatives else None,
        footage if footage and footage.words else None,
        dev if dev and dev.words else None,
    )


def _runs(job: Job, material: Material) -> Iterator[Run]:
    """What each network reads of a signer it lacks fits the confidence, so no run serves that purpose alone."""
    role, signers = job.options.role, job.options.hold_out
    members = read_members(job.start, material.alphabet) if job.start else []
    starts = [member.network for member in members if member.role != _OTHER.get(role)]
    if not signers or not material.takes or (starts and len(starts) != len(signers)):
        for number, start in enumerate(starts or [None]):
            yield Run(f"network-{number + 1}", start, material)
        return
    splits = [held_out.split(material.takes, signer) for signer in signers]
    if not job.archive and not any(held_out.has_video(unseen) for _, unseen in splits):
        raise Refusal("--hold-out must name a signer whose letters are on video, to fit the confidence on")
    for number, (seen, unseen) in enumerate(splits):
        yield Run(
            f"without-{signers[number]}", starts[number] if starts else None, replace(material, takes=seen), unseen
        )


def _with_real_words(job: Job, runs: list[Run], recipe: Recipe) -> list[Run]:
    """Adds the data folder's real spelling, less some signers for each network, to be measured on.

    Only a trained network can align words with their letters, so a run from scratch first learns from synthetic ones.
    """
    with job.team.leader_first():
        clips, signs = load_spelling(job.data, job.extractor)
    if not job.start:
        runs = [
            replace(run, name=f"{run.name}-real", start=_fit(job, run, recipe, number))
            for number, run in enumerate(runs)
        ]
    aligner = Aligner([run.start for run in runs if run.start], runs[0].material.alphabet)
    words = aligner.words(clips) + aligner.among_signs(signs)
    print(f"{len(words)} real words, from {len(clips)} spelled clips and {len(signs)} signs")
    for number, left_out in enumerate(held_out.deal_signers(clips, len(runs))):
        run = runs[number]
        if run.material.takes:
            takes = replace(run.material.takes, words=[word for word in words if word.signer not in left_out])
            unseen_words = [clip for clip in clips if clip.signer in left_out]
            runs[number] = replace(run, material=replace(run.material, takes=takes), unseen_words=unseen_words)
    return runs


def _fit(job: Job, run: Run, recipe: Recipe, number: int) -> Network:
    checkpoint = job.checkpoint(run.name, run.material.alphabet)
    return fit(run.material, run.start, replace(recipe, seed=recipe.seed + number), checkpoint, job.team)


def _facts(job: Job, material: Material, members: list[Member], kept: Path | None) -> Facts:
    facts = Facts(
        {"Alphabet": material.alphabet, "Networks": ", ".join(_ROLE_NAMES[member.role] for member in members)}
    )
    facts.limits.append(
        "It sees points and no pixels, so it misses or confuses letters in which one hand hides the other."
    )
    if takes := material.takes:
        facts.rows["Synthetic spelling"] = f"Made from {len(takes.letters):,} takes of single letters"
        facts.signers |= {take.signer for take in (*takes.letters, *takes.negatives)} - {""}
    if job.archive and (footage := material.footage):
        mined = job.archive.count_mined(SPELLING)
        facts.rows["Real spelling"] = (
            f"{len(footage.words):,} words, of which {mined:,} were mined and so are model-labelled"
        )
        facts.signers |= footage.signers
    else:
        facts.limits.append("Nearly all the continuous spelling that this run saw was synthesised.")
    taught = {take.label for take in takes.letters} if takes else set()
    taught |= material.footage.alphabet if material.footage else set()
    if job.options.role != DETECTOR and (lacking := [letter for letter in material.alphabet if letter not in taught]):
        facts.limits.append(f"This run had no example of {', '.join(lacking)}, so it may no longer read them.")
        print(facts.limits[-1])
    if kept:
        facts.rows["Kept"] = f"The {_OTHER[job.options.role]}, unchanged"
        facts.signers.update(read_manifest(kept).get("signers", []))
        facts.kept = kept
    return facts


def _fit_confidence(folder: Path, trial: Trial, fallback: Path, facts: Facts) -> None:
    if len(trial.evidence) < LEAST_SPELLINGS or not trial.readings():
        set_confidence(folder, Calibration(**read_manifest(fallback)["confidence"]))
        facts.limits.append(
            f"Its confidence is another model's and may be wrong: under {LEAST_SPELLINGS} spellings "
            "by dev signers were read, which is too few to fit it on."
        )
        print(facts.limits[-1])
        return
    set_confidence(folder, calibrate(trial))
    facts.rows["Confidence"] = f"Fitted to {len(trial.evidence):,} spellings by signers who were held out"
    print(f"held-out signers: {trial.letter_accuracy():.1%} of letters, before the confidence was fitted to them")
