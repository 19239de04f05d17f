"""From the data folder, an archive or both to a finished fingerspelling model."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from signwire_train.archive.labels import MARKED, SIGN, SPELLING
from signwire_train.archive.store import MINED
from signwire_train.fingerspelling import held_out
from signwire_train.fingerspelling.confidence import LEAST_SPELLINGS, Calibration, Trial, calibrate, confusion
from signwire_train.fingerspelling.corpus import Corpus, load_corpus
from signwire_train.fingerspelling.exemplars import find_exemplars
from signwire_train.fingerspelling.fit import Material, Recipe, fit
from signwire_train.fingerspelling.lessons import Footage
from signwire_train.fingerspelling.network import Network
from signwire_train.fingerspelling.pack import Member, read_members, set_confidence, write_model
from signwire_train.program import SHIPPED
from signwire_train.refusal import Refusal
from signwire_train.training.card import Facts
from signwire_train.training.job import Job
from signwire_train.training.manifest import read_manifest
from signwire_train.training.options import BOTH, DETECTOR, RECOGNISER

_HELD_OUT = ["english2bsl", "polarbear"]
# Steps and learning rate, from scratch and from other weights.
_FRESH, _TUNING = (2800, 3e-3), (600, 7e-4)
_OTHER = {DETECTOR: RECOGNISER, RECOGNISER: DETECTOR}
_ROLE_NAMES = {BOTH: "one that detects and recognises", DETECTOR: "a detector", RECOGNISER: "a recogniser"}


def train(options: argparse.Namespace) -> None:
    job = Job(options, (SPELLING, MARKED, SIGN))
    steps, rate = _TUNING if job.start else _FRESH
    options.steps, options.learning_rate = options.steps or steps, options.learning_rate or rate
    if options.hold_out and (job.start or not job.data):
        raise Refusal("--hold-out is for --data --from scratch. An archive holds signers out by its splits")
    if job.data and not job.start and not job.archive:
        options.hold_out = options.hold_out or _HELD_OUT
    # Training one half keeps the other half of the pack's own model.
    present = job.out if (job.out / "manifest.json").exists() else job.start or SHIPPED / "fingerspelling"
    kept = None if options.role == BOTH else present
    material = _material(job, kept)
    recipe = Recipe(options.steps, options.seed, options.batch, options.learning_rate, options.role)

    members, trials = [], []
    for number, (name, start, own, unseen) in enumerate(_runs(job, material)):
        checkpoint = job.checkpoint(name, material.alphabet)
        network = fit(own, start, replace(recipe, seed=recipe.seed + number), checkpoint, job.team)
        members.append(Member(network, options.role))
        trials += [(members[-1], unseen, checkpoint.with_suffix(""))] if unseen else []
    if not job.team.part():
        return

    others = read_members(kept, material.alphabet) if kept else []
    others = [replace(member, role=_OTHER[options.role]) for member in others if member.role != options.role]
    facts, trial = _facts(job, material, [*members, *others], kept), Trial()
    for member, unseen, folder in trials:
        write_model([member, *others], material.alphabet, folder, job.signwire)
        held_out.try_takes(trial, job.signwire, folder, unseen, material.alphabet)
    with job.packing(facts) as folder:
        facts.rows["Export"] = write_model([*members, *others], material.alphabet, folder, job.signwire)
        if job.archive:
            held_out.try_archive(trial, job.signwire, folder, job.archive)
        _fit_confidence(folder, trial, material.alphabet, job.start or SHIPPED / "fingerspelling", facts)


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


def _runs(job: Job, material: Material) -> Iterator[tuple[str, Network | None, Material, Corpus | None]]:
    """Gives each network's name, start and material, and any takes that it can be measured on.

    What each reads of a signer it lacks fits the confidence, so no training run serves that purpose alone.
    """
    role = job.options.role
    if job.start:
        starts = read_members(job.start, material.alphabet)
        for number, start in enumerate(member for member in starts if member.role != _OTHER.get(role)):
            yield f"network-{number + 1}", start.network, material, None
    elif job.options.hold_out and material.takes:
        splits = {signer: held_out.split(material.takes, signer) for signer in job.options.hold_out}
        if not job.archive and not any(held_out.has_video(unseen) for _, unseen in splits.values()):
            raise Refusal("--hold-out must name a signer whose letters are on video, to fit the confidence on")
        for signer, (seen, unseen) in splits.items():
            yield (
                f"without-{signer}",
                None,
                replace(material, takes=seen),
                unseen if held_out.has_video(unseen) else None,
            )
    else:
        yield "network-1", None, material, None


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
        mined = job.archive.value("SELECT count(*) FROM placed WHERE source = ? AND split = 'train'", MINED)
        facts.rows["Real spelling"] = (
            f"{len(footage.words):,} words, of which {mined:,} were mined and so are model-labelled"
        )
        facts.signers |= footage.signers
    else:
        facts.limits.append("All the continuous spelling that this run saw was synthesised.")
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


def _fit_confidence(folder: Path, trial: Trial, alphabet: str, fallback: Path, facts: Facts) -> None:
    if len(trial.evidence) < LEAST_SPELLINGS or not trial.readings():
        set_confidence(folder, Calibration(**read_manifest(fallback)["confidence"]))
        facts.limits.append(
            f"Its confidence is another model's and may be wrong: under {LEAST_SPELLINGS} spellings "
            "by dev signers were read, which is too few to fit it on."
        )
        print(facts.limits[-1])
        return
    set_confidence(folder, calibrate(trial))
    (folder / "confusion.json").write_text(json.dumps(confusion(trial, alphabet)) + "\n")
    facts.rows["Confidence"] = f"Fitted to {len(trial.evidence):,} spellings by signers who were held out"
    print(f"held-out signers: {trial.letter_accuracy():.1%} of letters, before the confidence was fitted to them")
