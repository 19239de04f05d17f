"""LiTFiC's measures of captions against their references."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from pycocoevalcap.cider.cider import Cider
from sacrebleu.metrics import BLEU

from signwire_train.archive.labels import Label
from signwire_train.evaluation.measure import Measure, mean
from signwire_train.translation import metrics

# Takes captions and their references, and scores each.
Scorer = Callable[[Sequence[str], Sequence[str]], Sequence[float]]
JUDGE = "Judge, 0 to 5"


def cider(captions: Sequence[str], references: Sequence[str]) -> list[float]:
    """Times 100, as the paper gives it. How rare a phrase is comes from these references."""
    meant, said = ({at: [metrics.plain(text)] for at, text in enumerate(texts)} for texts in (references, captions))
    return list(100 * Cider().compute_score(meant, said)[1])


def bleu(labels: Sequence[Label], captions: Sequence[str]) -> Measure:
    """BLEU is of the whole set, so each sentence gives its counts."""
    scorer = BLEU(tokenize="none", effective_order=True)
    pairs = zip(captions, labels, strict=True)
    each = (scorer.sentence_score(metrics.plain(caption), [metrics.plain(label.text)]) for caption, label in pairs)
    counts = np.array([[*score.counts, *score.totals, score.sys_len, score.ref_len] for score in each])

    def value(times: np.ndarray) -> float:
        total = (times @ counts).astype(int).tolist()
        return BLEU.compute_bleu(total[:4], total[4:8], *total[8:], smooth_method="exp").score if total[9] else math.nan

    return Measure("BLEU-4", labels, value, f"{len(labels):,} sentences")


def measures(labels: Sequence[Label], captions: Sequence[str], models: Mapping[str, Scorer]) -> list[Measure]:
    """`models` are the scorers that the user has named."""
    scorers: dict[str, Scorer] = {"ROUGE-L": metrics.rouge_l, "CIDEr": cider, "Word IoU": metrics.word_iou}
    references = [label.text for label in labels]
    means = [
        mean(name, labels, score(captions, references), "sentences") for name, score in {**scorers, **models}.items()
    ]
    return [bleu(labels, captions), *(replace(each, decimals=2) if each.name == JUDGE else each for each in means)]
