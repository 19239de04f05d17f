"""Trains the encoder: by cosine distance to a prototype for each sign, and between pairs of takes of one sign."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from signwire_train.signs.classes import Classes, Name
from signwire_train.signs.network import AHEAD, BEHIND, EMBEDDING, Network
from signwire_train.signs.streams import Stream, Streams
from signwire_train.training import loop
from signwire_train.training.team import Team

_ROUND = 100  # steps
_SHARPNESS, _MARGIN = 16, 0.1
_ANCHOR_WEIGHT = 10


@dataclass(frozen=True)
class Recipe:
    steps: int
    seed: int
    takes: int
    learning_rate: float
    # Keeps embeddings near the first weights', so that dictionary entries whose clips are not at hand still match.
    anchored: bool = False


class Learner(nn.Module):
    """The network, and a prototype for each sign. Only training uses the prototypes."""

    def __init__(self, network: Network, signs: Sequence[Name] = ()) -> None:
        super().__init__()
        self.signs = {sign: number for number, sign in enumerate(signs)}
        self.network = network
        self.prototypes = nn.Parameter(torch.randn(len(signs), EMBEDDING) * 0.05)

    def losses(self, stream: Stream, truth: Tensor, rivals: Tensor, anchor: Network | None) -> dict[str, Tensor]:
        """The second half of the takes are the partners of the first. `rivals` has the signs to tell each take from."""
        embeddings, weights = _embed_each(self.network, stream, len(truth))
        cosines = (embeddings @ functional.normalize(self.prototypes).T).float()
        handicap = (~rivals).float().scatter(1, truth[:, None], _MARGIN)
        partners = torch.arange(len(truth), device=truth.device).roll(len(truth) // 2)
        unrelated = (~rivals[:, truth]).float().scatter(1, partners[:, None], 0)
        # Naming fixes only the ratios of the weights. These fix their scale: a sign's stroke is near 1, and hands that
        # rest, rise, hold, fall or go to the next sign are 0. Without them, one frame takes all of a sign's weight.
        missed = (0.9 * stream.stroke - weights.amax((0, 1))).square() * stream.found[..., BEHIND:-AHEAD].amax((0, 1))
        losses = {
            "naming": functional.cross_entropy(_SHARPNESS * (cosines - handicap), truth),
            "pairs": functional.cross_entropy(
                _SHARPNESS * ((embeddings @ embeddings.T).float() - 2 * unrelated), partners
            ),
            "weights": 1.5 * missed.mean() + 3 * (weights * stream.idle).mean(),
        }
        if anchor:
            with torch.no_grad():
                before = _embed_each(anchor, stream, len(truth))[0]
            losses["kept"] = _ANCHOR_WEIGHT * (embeddings - before).square().sum(1).mean() / 2
        return losses


def _embed_each(network: Network, stream: Stream, takes: int) -> tuple[Tensor, Tensor]:
    vectors, weights = network(stream.hands, stream.found, stream.body)
    sums = vectors.new_zeros(takes, EMBEDDING).index_add(0, stream.take, vectors[0])
    return functional.normalize(sums, eps=1e-3), weights


def embed(network: Network, streams: Streams, indices: Sequence[int]) -> Tensor:
    with torch.no_grad():
        sums = [network(s.hands, s.found, s.body)[0][0].sum(0) for s in map(streams.plain, indices)]
        return functional.normalize(torch.stack(sums) if sums else torch.zeros(0, EMBEDDING))


def fit(classes: Classes, start: Learner | None, recipe: Recipe, checkpoint: Path, team: Team) -> Learner:
    torch.manual_seed(recipe.seed)
    streams = Streams(classes.takes)
    learner = Learner(copy.deepcopy(start.network) if start else Network(), classes.names)
    if start and not checkpoint.exists():
        _continue_from(start, learner, streams, classes.truth)
    learner.to(team.device)
    anchor = copy.deepcopy(start.network).to(team.device) if start and recipe.anchored else None

    def losses(rng: np.random.Generator) -> Iterator[dict[str, Tensor]]:
        chosen = classes.pairs(-(-recipe.takes // 2), rng)
        truth = classes.truth[chosen]
        stream = streams.varied(chosen, rng).to(team.device)
        with team.autocast():
            found = learner.losses(stream, truth.to(team.device), classes.rivals(truth).to(team.device), anchor)
        yield found

    def one_round(seed: int, _: int) -> Iterator[loop.Step]:
        return map(losses, [np.random.default_rng(seed)] * _ROUND)

    def rate(done: int) -> float:
        return min(1, (done + 1) / 30, 1.5 * (1 - done / recipe.steps))

    schedules = [torch.optim.lr_scheduler.LambdaLR(each, rate) for each in _optimisers(learner, recipe.learning_rate)]
    loop.fit(loop.Plan(learner, schedules, recipe.steps, recipe.seed), one_round, checkpoint, team)
    return learner.cpu()


def _optimisers(learner: Learner, rate: float) -> list[torch.optim.Optimizer]:
    """Muon takes the hidden matrices, and AdamW the rest."""
    hidden = [p for p in learner.network.parameters() if p.ndim == 2 and len(p) > 1]
    others = [p for p in learner.parameters() if all(p is not matrix for matrix in hidden)]
    return [
        torch.optim.Muon(hidden, rate, weight_decay=0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, weight_decay=0.05, fused=True),
    ]


def _continue_from(start: Learner, learner: Learner, streams: Streams, truth: Tensor) -> None:
    """Keeps what is known. A new sign's prototype starts as the embedding of its takes."""
    known = {learner.signs[sign]: number for sign, number in start.signs.items() if sign in learner.signs}
    new = [index for index, sign in enumerate(truth.tolist()) if sign not in known]
    with torch.no_grad():
        sums = torch.zeros_like(learner.prototypes).index_add(0, truth[new], embed(learner.network, streams, new))
        length = start.prototypes.norm(dim=1).mean() if start.signs else 1
        # A sign in which no hand was raised keeps its random prototype.
        learner.prototypes.copy_(functional.normalize(sums + 1e-6 * learner.prototypes) * length)
        learner.prototypes[list(known)] = start.prototypes[list(known.values())]
