"""The English words that a sign stands for, and how often each is said."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from signwire_train.signs.corpus import Take

# Signbank has several signs for most words. A keyword counts when it goes with this share of them.
_USUAL = 0.5
# A word of news counts for this much of one in conversation. There are eight times as many.
_NEWS_WEIGHT = 0.04


@dataclass(frozen=True)
class English:
    """Without data, every word is equally common and has no other keyword."""

    counts: Mapping[str, float] = field(default_factory=dict)
    # For each word, the others that Auslan Signbank usually lists for the same sign.
    partners: Mapping[str, list[str]] = field(default_factory=dict)
    # For each inflected form its plain word, as "run" for "running".
    plain: Mapping[str, str] = field(default_factory=dict)

    def keywords(self, take: Take) -> list[str]:
        """The take's gloss and its other words. An Auslan source is trusted, and a BSL one must agree with Signbank."""
        own = take.keywords if take.language == "auslan" else ()
        words = [take.gloss, *own, self.plain.get(take.gloss, take.gloss), *self.partners.get(take.gloss, [])]
        return list(dict.fromkeys(words))


def read_english(data: Path | None, forms: Path, sentences: Iterable[str]) -> English:
    """Takes the data folder, the product's table of word forms, and an archive's sentences."""
    counts: dict[str, float] = defaultdict(float, _counted(sentences))
    if data:
        with (data / "text/AuslanDaily_Communication.csv").open(encoding="utf-8-sig", newline="") as file:
            said = [row["Subtitle"] for row in csv.DictReader(file, delimiter=";") if row["Split"] == "train"]
        news = [path.read_text(encoding="latin-1") for path in sorted(data.glob("text/abc-*.txt"))]
        for texts, weight in ((said, 1), (news, _NEWS_WEIGHT)):
            for word, count in _counted(texts).items():
                counts[word] += weight * count
    plain = _plain_words(forms)
    for form, word in plain.items():
        if form in counts:
            counts[word] += counts[form]
    return English(dict(counts), _partners(data / "text/auslan-keywords.tsv") if data else {}, plain)


def _counted(sentences: Iterable[str]) -> Counter[str]:
    """Counts words, and phrases of two and three."""
    counts: Counter[str] = Counter()
    for sentence in sentences:
        words = re.findall(r"[\w']+", sentence.lower().replace("\u2019", "'"))
        triples = zip(words, words[1:], words[2:], strict=False)
        counts.update([*words, *map(" ".join, pairwise(words)), *map(" ".join, triples)])
    return counts


def _plain_words(forms: Path) -> dict[str, str]:
    """Reads the plurals and the forms of verbs. A form that is also a verb of its own, such as "found", is left out."""
    rows = [line.split("\t") for line in forms.read_text(encoding="utf-8").splitlines()]
    verbs = {word for word, _, present, *_ in rows if present}
    return {form: word for word, *columns in rows for form in " ".join(columns[:5]).split() if form not in verbs}


def _partners(table: Path) -> dict[str, list[str]]:
    signs: Counter[str] = Counter()
    together: dict[str, Counter[str]] = defaultdict(Counter)
    with table.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            # A word with a note, as in "finish (drink)", is the sign's only in that sense.
            bare = re.sub(r"[^;]*\([^)]*\)", "", row["keywords"].lower()).split(";")
            words = list(dict.fromkeys(word.strip() for word in bare if re.fullmatch(r"[a-z' -]*[a-z]", word)))
            signs.update(words)
            for word in words:
                together[word].update(other for other in words if other != word)
    return {
        word: [other for other, count in others.most_common() if count >= _USUAL * signs[word]]
        for word, others in together.items()
    }
