"""Trains LoRA and the mapping network together on an archive's sentences, as LiTFiC does."""

from collections.abc import Iterator
from random import Random

from torch import Tensor

from signwire_train.training.loop import Step
from signwire_train.translation.learner import Learner, Lesson
from signwire_train.translation.network import Mapping
from signwire_train.translation.prompt import MAX_CONTEXT_WORDS, text_parts
from signwire_train.translation.recipe import Recipe
from signwire_train.translation.signed import Signed
from signwire_train.translation.text import target_of, words_of
from signwire_train.translation.text_stage import ROUND, TextStage

# Attention's cost grows with the square of the lessons that are laid end to end, and video makes them long.
_AT_A_TIME = 4


class ArchiveStage:
    """Lessons made from English alone are mixed in, since the product mostly composes without video."""

    def __init__(
        self, learner: Learner, mapping: Mapping | None, sentences: list[Signed], text: TextStage | None, recipe: Recipe
    ) -> None:
        self._learner, self._mapping, self._sentences = learner, mapping, sentences
        self._text, self._recipe = text, recipe

    def round(self, random: Random) -> Iterator[Step]:
        recipe = self._recipe
        from_text = round(recipe.text_share * recipe.batch) if self._text else 0
        for _ in range(ROUND):
            chosen = random.choices(self._sentences, k=recipe.batch - from_text)
            previous = self._previous(chosen, random)
            yield self._losses(chosen, previous, self._text.lessons(from_text, random) if self._text else [], random)

    def _losses(
        self, chosen: list[Signed], previous: list[str], text: list[Lesson], random: Random
    ) -> Iterator[dict[str, Tensor]]:
        pairs = list(zip(chosen, previous, strict=True))
        for start in range(0, len(pairs), _AT_A_TIME):
            lessons = [self._lesson(sentence, before, random) for sentence, before in pairs[start : start + _AT_A_TIME]]
            yield {"signed": sum(each.mean() for each in self._learner.losses(lessons)) / self._recipe.batch}
        if text:
            yield {"text": sum(each.mean() for each in self._learner.losses(text)) / self._recipe.batch}

    def _lesson(self, sentence: Signed, previous: str, random: Random) -> Lesson:
        recipe = self._recipe
        # Without video the signs are all that there is to go by, so they are then never dropped whole.
        has_signs = recipe.keeps("signs", random) or (not self._mapping and "signs" in recipe.cues)
        signs = recipe.thinned(sentence.shown, random) if has_signs else []
        background = recipe.thinned(sentence.background, random) if recipe.keeps("background", random) else []
        before = recipe.thinned(previous.split(), random)[-MAX_CONTEXT_WORDS * recipe.previous_sentences :]
        target = target_of(recipe.thinned_target(words_of(sentence.english), random))
        return Lesson(text_parts(" ".join(before), signs, background), target, self._video(sentence))

    def _video(self, sentence: Signed) -> Tensor | None:
        return self._mapping and self._mapping.watch(sentence.features)

    def _previous(self, chosen: list[Signed], random: Random) -> list[str]:
        recipe = self._recipe
        earlier = [
            sentence.earlier(recipe.previous_sentences * recipe.keeps("previous", random)) for sentence in chosen
        ]
        guessed = [each for run in earlier if random.random() < recipe.own_prediction for each in run]
        signs = "signs" in recipe.cues
        asked = [Lesson(text_parts("", each.shown * signs, []), "", self._video(each)) for each in guessed]
        said = dict(zip(guessed, self._learner.predict(asked), strict=True))
        texts = ([said.get(each, each.english) for each in run] for run in earlier)
        return [" ".join(text[:1].upper() + text[1:] for text in run) for run in texts]
