"""Runs the measurements that an archive's labels allow, for each pack."""

import argparse
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from signwire_train import program
from signwire_train.archive.extraction import extract
from signwire_train.archive.labels import SENTENCE, SIGN, Label
from signwire_train.archive.reader import Reader, model_folder
from signwire_train.archive.store import UNUSED, Archive
from signwire_train.archive.stretches import spelled_stretches
from signwire_train.evaluation import judges, sentences, signs, spelling
from signwire_train.evaluation.options import DEFAULT
from signwire_train.evaluation.report import Report, Section
from signwire_train.evaluation.text_scores import JUDGE, Scorer
from signwire_train.refusal import Refusal
from signwire_train.signs.spotting import glosses_in
from signwire_train.training.manifest import read_manifest

# With --sentences, they are taken in runs of this many, so that most have the sentence before them.
_RUN = 10


def evaluate(options: argparse.Namespace) -> None:
    archive, split = Archive(options.archive), options.split
    packs: list[Path | None] = list(dict.fromkeys(options.packs or [None]))
    for pack in filter(None, packs):
        program.run(options.signwire, "models", "verify", pack.resolve())
    scorers = _scorers(options)
    extract(archive, options.signwire)
    stretches, glosses = list(spelled_stretches(archive, split)), list(archive.labels(SIGN, split))
    spoken = _some(list(archive.labels(SENTENCE, split)), options.sentences)
    if not stretches and not glosses and not spoken:
        advice = "name signers when you import, and choose some with signwire-train split"
        if archive.value("SELECT count(*) FROM placed WHERE split = ?", UNUSED):
            advice = "signwire-train split --published uses the label files' own splits"
        raise Refusal(f"the archive's {split} split is empty: {advice}")

    flags = tuple(f"--glossary={path}" for path in [options.glossary] if path)
    readers = [Reader(options.signwire, archive, pack, flags) for pack in packs]
    names = [str(pack or DEFAULT) for pack in packs]
    report = Report(options.report, split, names, options.resamples, options.seed)
    if stretches:
        words = [word for stretch in stretches for word in stretch.words]
        found = [spelling.measure(reader, stretches) for reader in readers]
        report.add(Section("Fingerspelling", found, list(_cautions(archive, split, words, packs, "fingerspelling"))))
    if glosses:
        found = [signs.measure(reader, glosses, glosses_in(model_folder(reader.pack, "signs"))) for reader in readers]
        report.add(Section("Signs", found, list(_cautions(archive, split, glosses, packs, "signs"))))
    if spoken:
        aired = [sentences.as_aired(reader, spoken, scorers) for reader in readers]
        cautions = list(_cautions(archive, split, spoken, packs, "fingerspelling", "signs", "translation"))
        cautions += [
            f"{name}: {model}" for name, model in (("BLEURT by", options.bleurt), ("Judged by", options.judge)) if model
        ]
        report.add(Section("Sentences, as they would air", [each.findings for each in aired], cautions))
        report.add_captions(spoken, [each.captions for each in aired])
        with tempfile.TemporaryDirectory() as scratch:
            report.add_ablation(sentences.ablation(readers[0], spoken, scorers, Path(scratch)))
    print(f"\nwrote {report.write()}")


def _scorers(options: argparse.Namespace) -> dict[str, Scorer]:
    if options.judge_url and not options.judge:
        raise Refusal("--judge-url needs the model's name in --judge")
    scorers = {"BLEURT": judges.bleurt(options.bleurt)} if options.bleurt else {}
    return scorers | ({JUDGE: judges.judge(options.judge, options.judge_url)} if options.judge else {})


def _some(labels: list[Label], most: int | None) -> list[Label]:
    if most is None or most >= len(labels):
        return labels
    runs = -(-most // _RUN)
    starts = (run * len(labels) // runs for run in range(runs))
    return list(dict.fromkeys(itertools.chain(*(labels[start : start + _RUN] for start in starts))))[:most]


def _cautions(
    archive: Archive, split: str, labels: Sequence[Label], packs: Sequence[Path | None], *models: str
) -> Iterator[str]:
    """Says in what ways the figures may not be those of unseen signers."""
    signers = {label.signer for label in labels}
    for pack in packs:
        seen = {name for model in models for name in read_manifest(model_folder(pack, model)).get("signers", [])}
        if both := sorted(signers & seen):
            yield f"{pack or DEFAULT} was trained on {', '.join(both)}. Its figures flatter it."
    if split == "train":
        yield "This is the train split."
    elif "" in signers:
        yield "Some of these labels name no signer, so their signers may have been trained on."
    elif archive.value("SELECT count(*) FROM placed WHERE split = 'train' AND who = ''"):
        yield "Some labels of the train split name no signer, and may be by the people who are measured here."
    if len(signers) < 3:
        yield f"These figures rest on {('one signer', 'two signers')[len(signers) - 1]}, and others may fare worse."
