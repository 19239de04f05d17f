"""Trains LoRA on examples made from text, with the paper's dropped parts, dropped words and own predictions."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from torch import Tensor

from signwire_train.training.loop import Step
from signwire_train.translation.examples import Corpus, Example, Place
from signwire_train.translation.glossing import UNSIGNED
from signwire_train.translation.learner import Learner, Lesson
from signwire_train.translation.prompt import text_parts
from signwire_train.translation.recipe import Recipe
from signwire_train.translation.spotting import MEASURED, NO_ERRORS

ROUND = 16  # steps
_AT_A_TIME = 8
# Of the examples: news, everyday talk, and the short sentences of both whose order Auslan changes.
_SHARES = (0.45, 0.25, 0.3)
_SHORT = 10  # words
_WELL_READ = 0.55
_TRIES = 100


class TextStage:
    def __init__(self, corpus: Corpus, learner: Learner, recipe: Recipe) -> None:
        self._corpus, self._learner, self._recipe = corpus, learner, recipe
        # Without a word that the decoder may not write, such as "by", a sentence would teach broken English.
        news, daily = (
            [place for place in corpus.places("train", source) if UNSIGNED.isdisjoint(place.words)]
            for source in ("news", "daily")
        )
        self._pools = news, daily, [place for place in news + daily if self._is_reordered(place.words)]

    def can_teach(self) -> bool:
        return any(self._pools)

    def _is_reordered(self, words: list[str]) -> bool:
        english = self._corpus.english
        asks = words[-1] == "?" and english.is_a("question", words[0])
        return len(words) <= _SHORT and (asks or "not" in words or english.is_a("time", words[-2]))

    def round(self, random: Random) -> Iterator[Step]:
        batch = self._recipe.batch
        lessons = self.lessons(ROUND * batch, random)
        for start in range(0, len(lessons), batch):
            yield self._losses(lessons[start : start + batch])

    def lessons(self, count: int, random: Random) -> list[Lesson]:
        recipe, examples = self._recipe, [self._composable(random) for _ in range(count)]
        lessons = []
        for example, previous in zip(examples, self._previous(examples, random), strict=True):
            parts = text_parts(" ".join(recipe.thinned(previous.split(), random)), example.shown, [])
            lessons.append(Lesson(parts, example.target))
        return lessons

    def _losses(self, lessons: list[Lesson]) -> Iterator[dict[str, Tensor]]:
        for start in range(0, len(lessons), _AT_A_TIME):
            losses = self._learner.losses(lessons[start : start + _AT_A_TIME])
            yield {"text": sum(each.sum() for each in losses) / len(lessons)}

    def _example(self, place: Place, random: Random) -> Example:
        """Misses run from none, as with a station's own dictionary, up to the measured rate. They are the
        dropped words of this part, which itself is never dropped: without video, nothing else may be said."""
        share = random.random() ** 2
        errors = replace(MEASURED, missed=share * MEASURED.missed, unspelled=share * MEASURED.unspelled)
        return self._corpus.example(place, NO_ERRORS if random.random() < _WELL_READ else errors, 0, random)

    def _composable(self, random: Random) -> Example:
        """Draws until every sign was read, as the decoder needs for a sentence."""
        [places] = random.choices(
            self._pools, [share * bool(pool) for share, pool in zip(_SHARES, self._pools, strict=True)]
        )
        for _ in range(_TRIES):
            example = self._example(random.choice(places), random)
            shown = example.shown
            if len(shown) >= max(2, len(example.read)) and not all(item.spelled for item in shown):
                break
        return example

    def _previous(self, examples: list[Example], random: Random) -> list[str]:
        sentences, guessed = [""] * len(examples), {}
        for at, example in enumerate(examples):
            before = example.place.before()
            if before is None or not self._recipe.keeps("previous", random):
                continue
            if random.random() < self._recipe.own_prediction:
                guessed[at] = Lesson(text_parts("", self._example(before, random).shown, []), "")
            else:
                sentences[at] = self._corpus.example(before, NO_ERRORS, 0, random).target
        for at, sentence in zip(guessed, self._learner.predict(list(guessed.values())), strict=True):
            sentences[at] = sentence
        return [sentence[:1].upper() + sentence[1:] for sentence in sentences]
