"""LiTFiC's text metrics, from 0 to 100 for each caption. All ignore case and punctuation."""

import re
from collections.abc import Sequence

from rouge_score.rouge_scorer import RougeScorer


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.lower())


def plain(text: str) -> str:
    return " ".join(words(text))


def rouge_l(captions: Sequence[str], references: Sequence[str]) -> list[float]:
    scorer = RougeScorer(["rougeL"])
    pairs = zip(captions, references, strict=True)
    return [100 * scorer.score(reference, caption)["rougeL"].fmeasure for caption, reference in pairs]


def word_iou(captions: Sequence[str], references: Sequence[str]) -> list[float]:
    """The words that a caption and its reference share, out of the words in either."""
    pairs = ((set(words(a)), set(words(b))) for a, b in zip(captions, references, strict=True))
    return [100 * len(said & meant) / max(1, len(said | meant)) for said, meant in pairs]
