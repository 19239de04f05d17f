"""LiTFiC's text metrics. All ignore case and punctuation."""

import re
from collections.abc import Sequence
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import corpus_bleu


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.lower())


def plain(text: str) -> str:
    return " ".join(words(text))


def bleu4(captions: Sequence[str], references: Sequence[str]) -> float:
    """From 0 to 100, as are the others."""
    return corpus_bleu(list(map(plain, captions)), [list(map(plain, references))], tokenize="none").score


def rouge_l(captions: Sequence[str], references: Sequence[str]) -> float:
    return fmean(each_rouge_l(captions, references))


def each_rouge_l(captions: Sequence[str], references: Sequence[str]) -> list[float]:
    scorer = RougeScorer(["rougeL"])
    pairs = zip(captions, references, strict=True)
    return [100 * scorer.score(reference, caption)["rougeL"].fmeasure for caption, reference in pairs]


def word_iou(captions: Sequence[str], references: Sequence[str]) -> float:
    return fmean(each_word_iou(captions, references))


def each_word_iou(captions: Sequence[str], references: Sequence[str]) -> list[float]:
    """The words that a caption and its reference share, out of the words in either."""
    pairs = ((set(words(a)), set(words(b))) for a, b in zip(captions, references, strict=True))
    return [100 * len(said & meant) / max(1, len(said | meant)) for said, meant in pairs]
