"""The optimiser's loop. A run that resumes from its checkpoint takes the same steps as an unbroken one."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from signwire_train.refusal import Refusal
from signwire_train.training.curves import Point, draw
from signwire_train.training.team import Team

# A step gives its losses by name, in parts that are backpropagated one at a time.
Step = Iterable[dict[str, Tensor]]
# A round is the steps between two checkpoints. It is made from a seed and the number of steps done, and nothing else.
Round = Callable[[int, int], Iterable[Step]]

_BAR = "{desc}: step {n} of {total} |{bar}| {elapsed} gone, {remaining} left{postfix}"


@dataclass(frozen=True)
class Plan:
    model: nn.Module
    # Each has its optimiser.
    schedules: Sequence[Any]
    steps: int
    seed: int
    # The longest that the gradient may be.
    clip: float = math.inf
    # Gives the loss on data that is held back.
    validate: Callable[[], float] | None = None


def fit(plan: Plan, one_round: Round, checkpoint: Path, team: Team) -> None:
    """Trains until the steps are done. After each round it saves, and draws the curves beside the checkpoint."""
    parts = [plan.model, *(schedule.optimizer for schedule in plan.schedules), *plan.schedules]
    done: int = 0
    curves: list[Point] = []
    if checkpoint.exists():
        done, curves, states = torch.load(checkpoint, map_location="cpu")
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    quiet = not team.leads or done == plan.steps
    with tqdm(
        desc=checkpoint.stem, total=plan.steps, initial=done, bar_format=_BAR, mininterval=20, disable=quiet
    ) as bar:
        while done < plan.steps:
            seed = int(np.random.SeedSequence([plan.seed, done, team.rank]).generate_state(1)[0])
            torch.manual_seed(seed)
            losses = defaultdict(list)
            for step in one_round(seed, done):
                for name, loss in _take(plan, step, team).items():
                    losses[name].append(loss)
                bar.update()
                done += 1
                if done == plan.steps:
                    break
            if team.leads:
                curves.append({"step": done, **{name: fmean(values) for name, values in losses.items()}})
                if plan.validate:
                    plan.model.eval()
                    with torch.no_grad():
                        curves[-1]["dev"] = plan.validate()
                bar.set_postfix({name: loss for name, loss in curves[-1].items() if name != "step"}, refresh=False)
                _save(checkpoint, (done, curves, [part.state_dict() for part in parts]))
                draw({checkpoint.stem: curves}, checkpoint.with_suffix(".png"))
    plan.model.eval()


def curves_in(checkpoint: Path) -> list[Point]:
    return list(torch.load(checkpoint, map_location="cpu")[1])


def _take(plan: Plan, step: Step, team: Team) -> dict[str, float]:
    plan.model.train()
    plan.model.zero_grad()
    losses: dict[str, float] = defaultdict(float)
    for part in step:
        torch.stack(list(part.values())).sum().backward()
        for name, loss in part.items():
            losses[name] += loss.item()
    parameters = [parameter for parameter in plan.model.parameters() if parameter.requires_grad]
    # Each process must add up the same tensors, also one that its own batch did not use.
    for parameter in parameters:
        if parameter.grad is None and team.size > 1:
            parameter.grad = torch.zeros_like(parameter)
    team.average([parameter.grad for parameter in parameters])
    if not nn.utils.clip_grad_norm_(parameters, plan.clip).isfinite():
        raise Refusal("the training has diverged: lower --learning-rate")
    for schedule in plan.schedules:
        schedule.optimizer.step()
        schedule.step()
    return losses


def _save(checkpoint: Path, state: object) -> None:
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, checkpoint.with_suffix(".part"))
    checkpoint.with_suffix(".part").replace(checkpoint)
