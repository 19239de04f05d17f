"""Fits the weight that the decoder gives to how well a reading suits its sentence, on synthetic readings of
held-back text. The result goes into translator/english/evidence.go."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from signwire_train.arguments import positive
from signwire_train.figures.options import new_parser, run
from signwire_train.figures.table import print_table
from signwire_train.program import SHIPPED, assets_of
from signwire_train.showable import SHOWABLE
from signwire_train.translation.english import English
from signwire_train.translation.examples import Corpus, Place
from signwire_train.translation.product import Composer, read_input
from signwire_train.translation.spotting import NO_ERRORS, Item
from signwire_train.translation.text import target_of

# The decoder's bound on what a fit can do to a reading's odds.
_MAX_ODDS_RATIO = 3
_MAX_SIGNS = 9
_PICTURED = 0.093  # in LiTFiC the background holds this share of a sentence's words
_SENTENCE, _UNRELATED, _LONE = "Sentences", "Unrelated signs", "One sign, after a sentence"
_KINDS = {_SENTENCE: 0.6, _UNRELATED: 0.25, _LONE: 0.15}
_Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class _Readings:
    """A row for each sign, and a column for each of its two readings."""

    kinds: NDArray[np.str_]
    chances: _Floats
    fits: _Floats  # NaN where the decoder does not judge one
    neighbours: _Floats
    right: NDArray[np.bool_]

    def confidences(self, weight: float, bonus: float) -> _Floats:
        """Repeats `settle` in translator/english/evidence.go."""
        changes = np.nan_to_num(weight * self.fits + bonus * self.neighbours)
        ratios = np.clip(np.exp(changes), 1 / _MAX_ODDS_RATIO, _MAX_ODDS_RATIO)
        weights = self.chances * ratios
        total = weights.sum(1, keepdims=True) + 1 - self.chances.sum(1, keepdims=True)
        ceiling = _MAX_ODDS_RATIO * self.chances / (1 + (_MAX_ODDS_RATIO - 1) * self.chances)
        return np.minimum(weights / total, ceiling)

    def loss(self, weight: float, bonus: float) -> float:
        confidences = self.confidences(weight, bonus)
        return float(-np.log(np.where(self.right, confidences, 1 - confidences)).mean())


def _misread(sign: Item, glosses: list[str], random: Random) -> Item:
    """Gives a sign two calibrated readings: each is the true one as often as its confidence says."""
    if sign.spelled:
        return sign
    best = random.uniform(0.25, 0.95)
    second = random.uniform(0.05, 0.95) * min(best, 1 - best)
    texts = random.sample(glosses, 3)
    [true] = random.choices(range(3), [best, second, 1 - best - second])
    texts[true] = sign.readings[0][0]
    return Item([(texts[0], best), (texts[1], second)], False, sign.unit)


def _previous(place: Place) -> str:
    before = place.before()
    return target_of(before.words).capitalize() if before else ""


def _readings(corpus: Corpus, composer: Composer, split: str, count: int, random: Random) -> _Readings:
    daily = corpus.places(split, "daily")
    places = daily + random.sample(corpus.places(split, "news"), len(daily) // 3)
    examples = [corpus.example(place, NO_ERRORS, _PICTURED, random) for place in places]
    examples = [example for example in examples if 2 <= len(example.read) <= _MAX_SIGNS]
    # Wrong readings are as common as right ones, since the confidences already count how common a word is.
    signs = [item for example in examples for item in example.read if not item.spelled]
    glosses = [item.readings[0][0] for item in signs]
    inputs: list[dict[str, Any]] = []
    drawn = []
    for example in random.choices(examples, k=count):
        [kind] = random.choices(list(_KINDS), list(_KINDS.values()))
        made = {_SENTENCE: example.read, _UNRELATED: random.sample(signs, 4), _LONE: random.sample(signs, 1)}[kind]
        read = [_misread(sign, glosses, random) for sign in made]
        told = kind == _LONE or random.random() < 0.5
        context = {"previous": _previous(example.place), "background": example.background} if told else {}
        inputs.append({"read": read_input(read), **context})
        drawn.append((kind, made, read))
    rows = [
        (
            kind,
            [chance for _, chance in item.readings],
            [fit["nats"] if fit["judged"] else np.nan for fit in item_fits],
            [fit["neighbours"] for fit in item_fits],
            [text == sign.readings[0][0] for text, _ in item.readings],
        )
        for (kind, made, read), fits in zip(drawn, composer.fits(inputs), strict=True)
        for sign, item, item_fits in zip(made, read, fits, strict=True)
        if not sign.spelled
    ]
    return _Readings(*map(np.array, zip(*rows, strict=True)))


def _rows(readings: _Readings, weight: float, bonus: float) -> Iterator[list[str]]:
    for kind, (name, setting) in itertools.product(_KINDS, {"No": (0.0, 0.0), "Yes": (weight, bonus)}.items()):
        chosen = readings.kinds == kind
        confidences = readings.confidences(*setting)[chosen]
        shown = confidences >= SHOWABLE
        right = readings.right[chosen][shown]
        counts = (f"{count}" for count in (chosen.sum(), shown.sum(), right.sum()))
        yield [kind, name, *counts, f"{right.mean():.0%}", f"{confidences[shown].mean():.0%}"]


def main() -> None:
    parser = new_parser("python -m signwire_train.translation.weighing", __doc__)
    parser.add_argument("--sentences", type=positive, default=1000, metavar="N")
    options = parser.parse_args()
    corpus = Corpus.of(options.data, English(assets_of(options.signwire)))
    composer, random = Composer(options.signwire, SHIPPED / "translation"), Random(options.seed)
    tune, test = (_readings(corpus, composer, split, options.sentences, random) for split in ("tune", "test"))
    grid = itertools.product(np.arange(0, 0.5, 0.01), np.arange(-0.5, 0.5, 0.02))
    weight, bonus = min(grid, key=lambda setting: tune.loss(*setting))
    title = f"Synthetic readings (test), with fitWeight {weight:.2f} and neighbourBonus {bonus:.2f} (tune)"
    header = ["Signed", "Weighed", "Signs", "Shown", "Right", "Right of those shown", "Their mean confidence"]
    print_table(title, header, _rows(test, weight, bonus))


if __name__ == "__main__":
    run(main)
