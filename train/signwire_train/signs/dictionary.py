"""Makes a dictionary of signs from takes and their embeddings."""

import base64
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from scipy.cluster.hierarchy import DisjointSet
from torch import Tensor

from signwire_train.signs.corpus import LETTERS, Take
from signwire_train.signs.keywords import English

# These were chosen on the training signers, each left out in turn.
# Of two signs that look alike, the commoner is more often meant. An entry loses this much similarity for being e times
# rarer in English.
_RARITY_COST = 0.035
# A sign that several signers make is in wide use. An entry gains this much for e times as many, up to _MANY_SIGNERS.
_SIGNERS_GAIN, _MANY_SIGNERS = 0.06, 4
# Beyond this count a word is simply common, since the commonest English words are seldom signed at all.
_COMMON_WORD, _UNSEEN_WORD = 300, 3
# Pointing is as common in Auslan as these words are in English. Auslan has no use for the words that only join others.
_POINTING = {"i", "me", "you", "my", "your"}
_JOINING = {"and", "be", "been", "for", "in", "of", "on", "to", "so", "with", "would", "you're"}
_JOINING_COUNT = 10
# Takes are one sign when they are this similar and have one gloss,
# or this similar and one's gloss is the other's keyword.
_SAME_GLOSS, _SHARED_KEYWORD = 0.25, 0.5
# Of each sign. The spotter compares every step with every entry.
_MAX_ENTRIES = 12
_MAX_KEYWORDS = 5
# A keyword that is no take's own gloss must be said this often.
_USEFUL_KEYWORD = 10


@dataclass(frozen=True)
class Entry:
    gloss: str
    language: str
    rarity: float
    embedding: str
    # The entries of one sign have one id. Without it, their gloss serves.
    sign: str = ""
    keywords: list[str] = field(default_factory=list)


def signs_among(takes: Sequence[Take], embeddings: Tensor, english: English) -> list[list[int]]:
    """Groups the takes that look alike and share a keyword. Letters and takes without a raised hand are in no group."""
    signed = [index for index, take in enumerate(takes) if take.language != LETTERS and embeddings[index].any()]
    by_keyword = defaultdict(list)
    for index in signed:
        for word in english.keywords(takes[index]):
            by_keyword[word].append(index)
    signs = DisjointSet(signed)
    for word, indices in by_keyword.items():
        similarities = (embeddings[indices] @ embeddings[indices].T).tolist()
        for (row, one), (column, other) in combinations(enumerate(indices), 2):
            glosses = {takes[one].gloss, takes[other].gloss}
            if word in glosses and similarities[row][column] >= (_SAME_GLOSS if len(glosses) == 1 else _SHARED_KEYWORD):
                signs.merge(one, other)
    return sorted(sorted(group) for group in signs.subsets())


def entries(takes: Sequence[Take], embeddings: Tensor, english: English) -> list[Entry]:
    """Gives an entry for each take of a sign and for their mean,
    and one without a gloss for each letter of each speller."""
    made = []
    numbers: Counter[str] = Counter()
    for group in signs_among(takes, embeddings, english):
        gloss, *keywords = _keywords([takes[index] for index in group], english)
        numbers[gloss] += 1
        rarity = _rarity([takes[index] for index in group], english)
        examples = [(takes[index].language, embeddings[index]) for index in group[:_MAX_ENTRIES]]
        if len(group) > 1:
            # A signer is most like their own take, and a stranger like the mean of everyone's.
            examples.append((min(language for language, _ in examples), embeddings[group].mean(0)))
        for language, embedding in examples:
            made.append(Entry(gloss, language, rarity, _packed(embedding), f"{gloss} {numbers[gloss]}", keywords))
    letters = defaultdict(list)
    for index, take in enumerate(takes):
        if take.language == LETTERS and embeddings[index].any():
            letters[take.gloss, take.signer].append(index)
    made.sort(key=lambda entry: (entry.sign, entry.language))
    return made + [Entry("", "", 0, _packed(embeddings[indices].sum(0))) for indices in letters.values()]


def _keywords(takes: Sequence[Take], english: English) -> list[str]:
    """Puts first the gloss that most takes have, and of those the commonest."""
    votes = Counter(take.gloss for take in takes)
    glosses = sorted(votes, key=lambda gloss: (-votes[gloss], -english.counts.get(gloss, 0), gloss))
    others = [word for take in takes for word in english.keywords(take)]
    useful = [word for word in others if english.counts.get(word, 0) >= _USEFUL_KEYWORD]
    return list(dict.fromkeys([*glosses, *useful]))[: max(_MAX_KEYWORDS, len(glosses))]


def commonness(gloss: str, english: English) -> float:
    """How often a sign is made, on the scale of the counts of words."""
    count = max(english.counts.get(word, 0) for word in (gloss, english.plain.get(gloss, gloss)))
    most = math.inf if gloss in _POINTING else _JOINING_COUNT if gloss in _JOINING else _COMMON_WORD
    return min(count, most) + _UNSEEN_WORD


def _rarity(takes: Sequence[Take], english: English) -> float:
    # With no text to go by, every word is common.
    common = _COMMON_WORD + _UNSEEN_WORD
    count = max(commonness(take.gloss, english) for take in takes) if english.counts else common
    signers = min(len({take.signer for take in takes}), _MANY_SIGNERS)
    # There is one Auslan source, a course of the signs that everyone uses, so counting its signers says nothing.
    if any(take.language == "auslan" for take in takes):
        signers = _MANY_SIGNERS
    return round(_RARITY_COST * math.log(common / count) + _SIGNERS_GAIN * math.log(_MANY_SIGNERS / signers), 3)


def _packed(embedding: Tensor) -> str:
    return base64.b64encode((127 * embedding / embedding.abs().max()).round().char().numpy().tobytes()).decode()
