"""The optimiser's loop, which resumes from a checkpoint and then takes the same steps as an unbroken run."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn

_WARM_UP = 16  # steps
_COOLING = 0.4  # of the steps

# The steps of one round. Each gives its loss in parts, which are backpropagated one at a time.
Round = Callable[[Random], Iterable[Iterable[Tensor]]]


def fit(model: nn.Module, one_round: Round, steps: int, rate: float, seed: int, checkpoint: Path) -> None:
    """Trains until `steps` are done, and saves after each round."""
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, rate, betas=(0.9, 0.98), weight_decay=0)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    while done < steps:
        random, began, losses = Random(f"{seed} {done}"), time.process_time(), []
        torch.manual_seed(random.getrandbits(32))
        for parts in one_round(random):
            model.train()
            losses.append(0.0)
            for part in parts:
                part.backward()
                losses[-1] += part.item()
            nn.utils.clip_grad_norm_(parameters, 1)
            optimiser.param_groups[0]["lr"] = rate * min((done + 1) / _WARM_UP, 1, (steps - done) / (_COOLING * steps))
            optimiser.step()
            optimiser.zero_grad()
            if (done := done + 1) == steps:
                break
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        part_file = checkpoint.with_suffix(".part")
        torch.save({"model": model.state_dict(), "optimiser": optimiser.state_dict(), "done": done}, part_file)
        part_file.replace(checkpoint)
        spent = time.process_time() - began
        print(f"step {done} of {steps}: loss {sum(losses) / len(losses):.3f}, {spent:.0f} s of CPU", flush=True)
