"""Trains the mapping network on signed sentences, and tests whether its video tokens help."""

import math
from collections.abc import Iterator
from random import Random
from statistics import fmean, stdev

import torch
from torch import Tensor

from signwire_train.translation.learner import Learner, Lesson
from signwire_train.translation.network import Mapping
from signwire_train.translation.text import words_of
from signwire_train.translation.videos import Video, mismatched

_BATCH = 4
# The paper drops up to this share of a small set's target words, against overfitting.
_TARGET_DROPPED = 0.2
# Video tokens help only if their gain is this many standard errors.
_SURE = 3


class VideoStage:
    """LoRA stays as the text left it, so that one pack serves with video tokens and without."""

    def __init__(self, learner: Learner, videos: list[Video]) -> None:
        self._learner, self._videos = learner, videos
        learner.decoder.requires_grad_(False).eval()
        self.mapping = Mapping(len(videos[0].features[0]), learner.decoder.config.width).to(learner.decoder.device)

    def round(self, random: Random) -> Iterator[list[Tensor]]:
        videos = random.sample(self._videos, len(self._videos))
        for start in range(0, len(videos), _BATCH):
            lessons = []
            for video in videos[start : start + _BATCH]:
                *words, end = words_of(video.english)
                share = random.uniform(0, _TARGET_DROPPED)
                lessons.append(self._lesson([*(word for word in words if random.random() >= share), end], video))
            yield [torch.cat(self._learner.losses(lessons)).mean()]

    def _lesson(self, words: list[str], video: Video | None) -> Lesson:
        text = " ".join(words[:-1]).replace(" ,", ",") + words[-1]
        target = text if words[0] == "I" else text[0].lower() + text[1:]
        if video is None:
            return Lesson("", target)
        return Lesson("", target, self.mapping(torch.tensor(video.features, device=self._learner.decoder.device)))

    @torch.no_grad()
    def _losses(self, videos: list[Video], watched: bool = True) -> list[float]:
        lessons = (self._lesson(words_of(video.english), video if watched else None) for video in videos)
        return [self._learner.losses([lesson])[0].mean().item() for lesson in lessons]

    def helps(self, name: str, videos: list[Video]) -> bool:
        """Whether sentences are surely likelier with their own video than with another's, and than with none."""
        if len(videos) < 2:
            return False
        own, others, none = self._losses(videos), self._losses(mismatched(videos)), self._losses(videos, False)
        print(
            f"{name}, {len(videos)} clips: loss {fmean(own):.2f} with their own video, "
            f"{fmean(others):.2f} with another's, {fmean(none):.2f} with none"
        )
        gains = ([worse - loss for loss, worse in zip(own, losses, strict=True)] for losses in (others, none))
        return all(fmean(gain) > _SURE * stdev(gain) / math.sqrt(len(gain)) for gain in gains)
