"""Trains the mapping network alone, on a few signed sentences, and tests whether its video tokens help."""

import math
from collections.abc import Iterator
from random import Random
from statistics import fmean, stdev

import torch
from torch import Tensor

from signwire_train.training.loop import Step
from signwire_train.translation.learner import Learner, Lesson
from signwire_train.translation.network import Mapping
from signwire_train.translation.recipe import Recipe
from signwire_train.translation.text import target_of, words_of
from signwire_train.translation.videos import Video, mismatched

_BATCH = 4
# Video tokens help only if their gain is this many standard errors.
_SURE = 3


class VideoStage:
    """LoRA stays as the text left it, so that one pack serves with video tokens and without."""

    def __init__(self, learner: Learner, mapping: Mapping, videos: list[Video], recipe: Recipe) -> None:
        self._learner, self._mapping, self._videos, self._recipe = learner, mapping, videos, recipe
        learner.decoder.lora.requires_grad_(False).eval()

    def round(self, random: Random) -> Iterator[Step]:
        videos = random.sample(self._videos, len(self._videos))
        for start in range(0, len(videos), _BATCH):
            yield self._losses(videos[start : start + _BATCH], random)

    def _losses(self, videos: list[Video], random: Random) -> Iterator[dict[str, Tensor]]:
        targets = (target_of(self._recipe.thinned_target(words_of(video.english), random)) for video in videos)
        lessons = [
            Lesson("", target, self._mapping.watch(v.features)) for v, target in zip(videos, targets, strict=True)
        ]
        yield {"video": torch.cat(self._learner.losses(lessons)).mean()}


@torch.no_grad()
def losses(learner: Learner, mapping: Mapping | None, videos: list[Video]) -> list[float]:
    lessons = (Lesson(v.parts, target_of(words_of(v.english)), mapping and mapping.watch(v.features)) for v in videos)
    return [learner.losses([lesson])[0].mean().item() for lesson in lessons]


def helps(learner: Learner, mapping: Mapping, videos: list[Video]) -> tuple[bool, str]:
    """Whether sentences are surely likelier with their own video than with another's and than with none, and why."""
    if len(videos) < 2:
        return False, "there are no sentences by held-out signers to test them on"
    own, others = losses(learner, mapping, videos), losses(learner, mapping, mismatched(videos))
    none = losses(learner, None, videos)
    gains = ([worse - loss for loss, worse in zip(own, each, strict=True)] for each in (others, none))
    return all(fmean(gain) > _SURE * stdev(gain) / math.sqrt(len(gain)) for gain in gains), (
        f"on {len(videos)} sentences by held-out signers the loss is {fmean(own):.2f} with their own video, "
        f"{fmean(others):.2f} with another's and {fmean(none):.2f} with none"
    )
