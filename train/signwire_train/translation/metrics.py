"""LiTFiC's text metrics, and the rate of invented words. All ignore case and punctuation."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import corpus_bleu

from signwire_train.translation.english import English


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.lower())


def bleu4(captions: Sequence[str], references: Sequence[str]) -> float:
    """From 0 to 100, as are the others."""
    said, meant = ([" ".join(words(text)) for text in texts] for texts in (captions, references))
    return corpus_bleu(said, [meant], tokenize="none").score


def rouge_l(captions: Sequence[str], references: Sequence[str]) -> float:
    scorer = RougeScorer(["rougeL"])
    pairs = zip(captions, references, strict=True)
    return 100 * fmean(scorer.score(reference, caption)["rougeL"].fmeasure for caption, reference in pairs)


def word_iou(captions: Sequence[str], references: Sequence[str]) -> float:
    """The words that a caption and its reference share, out of the words in either."""
    pairs = ((set(words(a)), set(words(b))) for a, b in zip(captions, references, strict=True))
    return 100 * fmean(len(said & meant) / max(1, len(said | meant)) for said, meant in pairs)


def invented(captions: Sequence[str], readings: Sequence[Iterable[str]], english: English) -> float:
    """The share of words that are no function word, and no form of a gloss or spelling read in their sentence."""
    untraced = 0
    for caption, read in zip(captions, readings, strict=True):
        traced = {form for text in read for word in words(text) for form in english.forms(word)}
        untraced += sum(word not in traced and word not in english.links for word in words(caption))
    return 100 * untraced / max(1, sum(len(words(caption)) for caption in captions))
