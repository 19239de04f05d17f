"""Makes the default dictionary's entries."""

import base64
import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from torch import Tensor

from signwire_train.signs.corpus import LETTERS, Take

# One sign often has several glosses, such as "know" and "knowledge", and the commoner is more often meant.
# An entry loses this much similarity for being e times rarer, in conversation and again among the takes.
_RARITY_COST = 0.015
# Beyond these counts a word is simply common. The commonest English words are seldom signed at all.
_COMMON_WORD, _COMMON_SIGN = 300, 6
_UNSEEN_WORD = 3
# Takes of a gloss that are this similar are one sign, and each entry moves part of the way to their mean.
_SAME_SIGN, _PULL = 0.4, 0.4
# Of each gloss. The spotter compares every step with every entry.
_MOST_ENTRIES = 12


@dataclass(frozen=True)
class Entry:
    gloss: str
    language: str
    rarity: float
    embedding: str


def word_counts(data: Path) -> Counter[str]:
    """Counts words and pairs of words in the subtitles of Auslan-Daily's training conversations."""
    with (data / "text/AuslanDaily_Communication.csv").open(encoding="utf-8-sig", newline="") as file:
        return sentence_counts(
            row["Subtitle"] for row in csv.DictReader(file, delimiter=";") if row["Split"] == "train"
        )


def sentence_counts(sentences: Iterable[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for sentence in sentences:
        words = re.findall(r"[\w']+", sentence.lower())
        counts.update([*words, *map(" ".join, pairwise(words))])
    return counts


def entries(takes: Sequence[Take], embeddings: Tensor, counts: Counter[str]) -> list[Entry]:
    """Gives an entry for each take of a sign, and one without a gloss for each letter of each speller."""
    signs: dict[str, list[int]] = {}
    letters: dict[tuple[str, str], list[int]] = {}
    for index, take in enumerate(takes):
        if not embeddings[index].any():
            print(f"left out {take.signer}'s {take.gloss!r}: no hand is raised")
        elif take.language == LETTERS:
            letters.setdefault((take.gloss, take.signer), []).append(index)
        else:
            signs.setdefault(take.gloss, []).append(index)

    made = []
    for gloss, indices in sorted(signs.items()):
        rarity = math.log((_COMMON_WORD + _UNSEEN_WORD) / (min(counts[gloss], _COMMON_WORD) + _UNSEEN_WORD))
        # With no text to go by, every word is common.
        rarity = rarity * bool(counts) + math.log(_COMMON_SIGN / min(len(indices), _COMMON_SIGN))
        group = embeddings[indices]
        for index, own in sorted(
            zip(indices[:_MOST_ENTRIES], group, strict=False), key=lambda pair: takes[pair[0]].language
        ):
            pulled = own.lerp(group[group @ own > _SAME_SIGN].mean(0), _PULL)
            made.append(Entry(gloss, takes[index].language, round(_RARITY_COST * rarity, 3), _packed(pulled)))
    return made + [Entry("", "", 0, _packed(embeddings[indices].sum(0))) for indices in letters.values()]


def _packed(embedding: Tensor) -> str:
    return base64.b64encode((127 * embedding / embedding.abs().max()).round().char().numpy().tobytes()).decode()
