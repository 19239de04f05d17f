"""The training loop. A run is fixed by its takes, its start and its recipe, and resumes from its checkpoint."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from signwire_train.signs.corpus import Take
from signwire_train.signs.network import EMBEDDING, Network
from signwire_train.signs.streams import Stream, Streams

_CHECKPOINT_STEPS = 250
_SHARPNESS, _MARGIN = 16, 0.1


@dataclass(frozen=True)
class Recipe:
    steps: int
    seed: int
    takes: int = 128
    learning_rate: float = 4e-3
    # The share of each batch that is ASL, when there is anything else.
    asl_share: float = 0.5


class Learner(nn.Module):
    """The network, and a prototype for each sign of each language. Only training uses the prototypes."""

    def __init__(self, signs: Sequence[tuple[str, str]]) -> None:
        super().__init__()
        self.signs = {sign: number for number, sign in enumerate(signs)}
        self.network = Network()
        self.prototypes = nn.Parameter(torch.randn(len(signs), EMBEDDING) * 0.05)
        # Auslan and BSL often share the sign for a gloss, so neither is taught as wrong for the other.
        kin = [gloss if language != "asl" else f"asl {gloss}" for language, gloss in signs]
        self.kin = torch.from_numpy(np.unique(kin, return_inverse=True)[1])

    def loss(self, stream: Stream, truth: Tensor) -> Tensor:
        vectors, weights = self.network(stream.hands, stream.found, stream.body)
        sums = vectors.new_zeros(len(truth), EMBEDDING).index_add(0, stream.take, vectors[0])
        cosines = (functional.normalize(sums, eps=1e-3) @ functional.normalize(self.prototypes).T).float()
        handicap = (self.kin[truth, None] == self.kin).float().scatter(1, truth[:, None], _MARGIN)
        naming = functional.cross_entropy(_SHARPNESS * (cosines - handicap), truth)
        # Naming fixes only the ratios of the weights. These fix their scale: a hand at rest 0, a sign's core near 1.
        peaks = weights.new_zeros(len(truth)).scatter_reduce(0, stream.take, weights.amax((0, 1)), "amax")
        return naming + 3 * (weights * stream.idle).mean() + (0.8 - peaks).square().mean()


def embed(network: Network, streams: Streams, indices: Sequence[int]) -> Tensor:
    with torch.no_grad():
        plain = map(streams.plain, indices)
        return functional.normalize(torch.stack([network(s.hands, s.found, s.body)[0][0].sum(0) for s in plain]))


def fit(takes: Sequence[Take], recipe: Recipe, checkpoint: Path, start: Learner | None = None) -> Learner:
    torch.manual_seed(recipe.seed)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(recipe.seed)
    streams = Streams(takes)
    learner = Learner(sorted({(take.language, take.gloss) for take in takes}))
    truth = torch.tensor([learner.signs[take.language, take.gloss] for take in takes])
    optimisers = _optimisers(learner, recipe.learning_rate)
    parts = [learner, *optimisers]
    done = 0
    if checkpoint.exists():
        done, rng.bit_generator.state, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    elif start:
        _continue_from(start, learner, streams, truth)

    chances = _chances(takes, truth, recipe.asl_share)
    # On a processor without bfloat16 instructions, emulating them is slower than fp32.
    halved = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    recent, started = [], time.monotonic()
    for step in range(done + 1, recipe.steps + 1):
        chosen = rng.choice(len(takes), recipe.takes, p=chances)
        stream = streams.varied(chosen, rng)
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            loss = learner.loss(stream, truth[chosen])
        learner.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = recipe.learning_rate * min(1, step / 30, 1.5 * (1 - (step - 1) / recipe.steps))
            optimiser.step()
        recent.append(loss.item())
        if step % _CHECKPOINT_STEPS == 0 or step == recipe.steps:
            seconds = time.monotonic() - started
            print(
                f"{checkpoint.stem}: step {step} of {recipe.steps}, {seconds:.0f} s, loss {np.mean(recent):.3f}",
                flush=True,
            )
            recent.clear()
            torch.save(
                (step, rng.bit_generator.state, [part.state_dict() for part in parts]), checkpoint.with_suffix(".part")
            )
            checkpoint.with_suffix(".part").rename(checkpoint)
    return learner.eval()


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
    learner.network.load_state_dict(start.network.state_dict())
    known = {learner.signs[sign]: number for sign, number in start.signs.items() if sign in learner.signs}
    new = [index for index, sign in enumerate(truth.tolist()) if sign not in known]
    with torch.no_grad():
        sums = torch.zeros_like(learner.prototypes).index_add(0, truth[new], embed(learner.network, streams, new))
        learner.prototypes.copy_(functional.normalize(sums) * start.prototypes.norm(dim=1).mean())
        learner.prototypes[list(known)] = start.prototypes[list(known.values())]


def _chances(takes: Sequence[Take], truth: Tensor, asl_share: float) -> np.ndarray:
    """A sign with many takes is drawn more often than one with a single take, but not in proportion."""
    chances = truth.bincount()[truth].double().numpy() ** -0.5
    asl = np.array([take.language == "asl" for take in takes])
    for group, share in ((asl, asl_share), (~asl, 1 - asl_share)):
        chances[group] *= share / max(chances[group].sum(), 1e-9)
    return chances / chances.sum()
