"""Measures the captions of whole sentences: as they would air, and with each part of the prompt added in turn."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from signwire_train.archive.labels import SPELLING, TERM, UNREAD, Label, key_of
from signwire_train.archive.reader import Reader, model_folder
from signwire_train.archive.store import Archive
from signwire_train.evaluation import text_scores
from signwire_train.evaluation.findings import Error, Findings
from signwire_train.evaluation.measure import Measure, mean, ratio
from signwire_train.figures.metrics import errors_in_context
from signwire_train.training.manifest import read_manifest
from signwire_train.translation.product import Composer, read_input, with_video_on
from signwire_train.translation.signed import Signed, follows, read_sentences


@dataclass(frozen=True)
class Captioned:
    findings: Findings
    captions: list[str]


def as_aired(reader: Reader, labels: Sequence[Label], models: Mapping[str, text_scores.Scorer]) -> Captioned:
    """The product closes its own sentences within each label's times, and stays silent where it is unsure.

    It reads twice, so that each sentence can be told the caption that the one before it got.
    """
    reader = replace(reader, flags=(*reader.flags, "--cues"))
    readings = list(reader.read(labels))
    told = [at for at in range(1, len(labels)) if follows(labels[at], labels[at - 1]) and readings[at - 1].caption]
    again = reader.read((labels[at] for at in told), [readings[at - 1].caption for at in told])
    for at, reading in zip(told, list(again), strict=True):
        readings[at] = reading
    captions, scores = [reading.caption for reading in readings], [reading.score for reading in readings]

    findings = Findings([*content_words(labels, scores), *text_scores.measures(labels, captions, models)])
    findings.measures += [*in_context(reader.archive, labels, captions)]
    findings.measures.append(mean("Sentences with any caption", labels, [100 * bool(c) for c in captions], "sentences"))
    for label, caption, score in zip(labels, captions, scores, strict=True):
        if wrong := len(score["wrong"]):
            findings.errors.append(Error(label, caption, "", wrong * wrong / score["precision"]["of"]))
    return Captioned(findings, captions)


def content_words(labels: Sequence[Label], scores: Sequence[Mapping[str, Any]]) -> Iterator[Measure]:
    """The measures of `signwire score`, from its result for each sentence."""
    for name, key, unit in (
        ("Recall of content words", "recall", "words"),
        ("Precision of content words", "precision", "aired"),
        ("Whole sentences with exactly the content words", "exact_sentences", "aired"),
    ):
        right, totals = [100 * score[key]["count"] for score in scores], [score[key]["of"] for score in scores]
        yield ratio(name, labels, right, totals, f"{sum(totals):,} {unit}")


def in_context(archive: Archive, labels: Sequence[Label], captions: Sequence[str]) -> Iterator[Measure]:
    """BANZ-FS's letter accuracy in context: of the terms that were spelled, as the caption writes them."""
    right, letters, count = [], [], 0
    for label, caption in zip(labels, captions, strict=True):
        spelled = (word for word in archive.during(label, SPELLING, TERM) if _mostly_in(word, label))
        terms = list(filter(None, (key_of(w.note or w.text) for w in spelled if w.note or UNREAD not in w.text)))
        words = list(map(key_of, caption.split()))
        right.append(100 * sum(len(term) - errors_in_context(term, words) for term in terms))
        letters.append(sum(map(len, terms)))
        count += len(terms)
    if count:
        yield ratio("Letter accuracy in context", labels, right, letters, f"{count:,} words")


def _mostly_in(word: Label, sentence: Label) -> bool:
    return sentence.start <= (word.start + word.end) / 2 <= sentence.end


def ablation(
    reader: Reader, labels: Sequence[Label], models: Mapping[str, text_scores.Scorer], scratch: Path
) -> dict[str, list[Measure]]:
    """As LiTFiC measures: the language model gets each labelled sentence whole. With video tokens it may guess."""
    sentences = read_sentences(replace(reader, features=True), labels, scratch)
    model = model_folder(reader.pack, "translation")
    video = read_manifest(model).get("video", {})
    encoder = read_manifest(model_folder(reader.pack, "signs"))["sha256"]["model.onnx"]
    watches = bool(video.get("helps") or video.get("encoder") == encoder)
    with with_video_on(model) if watches else contextlib.nullcontext(model) as folder:
        rows = _rows(Composer(reader.signwire, folder), sentences, watches) if sentences else iter(())
        return {name: text_scores.measures([s.label for s in sentences], said, models) for name, said in rows}


def _rows(composer: Composer, sentences: list[Signed], watches: bool) -> Iterator[tuple[str, list[str]]]:
    glosses = [" ".join(item.readings[0][0] for item in sentence.shown) for sentence in sentences]

    def compose(*added: Sequence[dict[str, Any]]) -> list[str]:
        """Where there is no sentence, the viewer sees the words that were read."""
        seen = ({"video": s.features.tolist(), "guess": True} if watches else {} for s in sentences)
        merged = (dict(itertools.chain(*map(dict.items, parts))) for parts in zip(seen, *added, strict=True))
        return [said or (words if added else "") for said, words in zip(composer.compose(merged), glosses, strict=True)]

    yield "The words that were read, printed", glosses
    if watches:
        yield "Video tokens", compose()
    read = [{"read": read_input(sentence.items)} for sentence in sentences]
    yield "+ signs and spellings" if watches else "Signs and spellings", (said := compose(read))
    own = dict(zip(sentences, said, strict=True))
    previous = [{"previous": own.get(sentence.before, "") if sentence.before else ""} for sentence in sentences]
    if any(sentence.before for sentence in sentences):
        yield "+ its own previous caption", compose(read, previous)
    background = [{"background": sentence.background} for sentence in sentences]
    if any(sentence.background for sentence in sentences):
        yield "+ background", compose(read, previous, background)
    if any(sentence.before for sentence in sentences):
        true = [{"previous": sentence.before.english if sentence.before else ""} for sentence in sentences]
        yield "With the true previous sentence", compose(read, true, background)
