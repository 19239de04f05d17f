"""The translator's settings. training/options.py says what each does."""

import argparse
from dataclasses import dataclass, fields
from random import Random
from typing import TypeVar

from signwire_train.training.options import PAPER, USUAL

Each = TypeVar("Each")


@dataclass(frozen=True)
class Recipe:
    steps: int
    seed: int
    learning_rate: float
    batch: int
    rank: int
    alpha: int
    lora_dropout: float
    lora_on: str
    frozen_layers: int
    # The paper's word for the parts of the prompt stays in these two, as they are flags and keys of a pack.
    cues: list[str]
    cue_dropped: float
    words_dropped: float
    own_prediction: float
    previous_sentences: int
    target_dropped: float
    mapping: str
    feature_stride: int
    text_share: float

    @classmethod
    def settle(cls, options: argparse.Namespace, defaults: dict[str, object]) -> "Recipe":
        """Fills in the options that were not given."""
        for name, value in {**USUAL, **defaults, **(PAPER if options.paper else {})}.items():
            if getattr(options, name) is None:
                setattr(options, name, value)
        return cls(**{each.name: getattr(options, each.name) for each in fields(cls)})

    def keeps(self, part: str, random: Random) -> bool:
        return part in self.cues and random.random() >= self.cue_dropped

    def thinned(self, words: list[Each], random: Random) -> list[Each]:
        return _dropped(words, self.words_dropped, random)

    def thinned_target(self, words: list[str], random: Random) -> list[str]:
        """The mark at its end stays."""
        return [*_dropped(words[:-1], self.target_dropped, random), words[-1]]


def _dropped(words: list[Each], max_share: float, random: Random) -> list[Each]:
    share = random.uniform(0, max_share)
    return [word for word in words if random.random() >= share]
