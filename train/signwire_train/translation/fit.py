"""The translator's optimiser and schedule."""

from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random

import torch
from torch import nn

from signwire_train.training import loop
from signwire_train.training.team import Team
from signwire_train.translation.recipe import Recipe

_WARM_UP = 16  # steps
_COOLING = 0.4  # of the steps


def fit(
    model: nn.Module,
    one_round: Callable[[Random], Iterable[loop.Step]],
    recipe: Recipe,
    checkpoint: Path,
    team: Team,
    validate: Callable[[], float] | None = None,
) -> None:
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, recipe.learning_rate, betas=(0.9, 0.98), weight_decay=0)

    def rate(done: int) -> float:
        return min((done + 1) / _WARM_UP, 1, (recipe.steps - done) / (_COOLING * recipe.steps))

    plan = loop.Plan(
        model, [torch.optim.lr_scheduler.LambdaLR(optimiser, rate)], recipe.steps, recipe.seed, 1, validate
    )
    loop.fit(plan, lambda seed, _: one_round(Random(seed)), checkpoint, team)
