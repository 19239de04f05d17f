"""The training loop. A run is fixed by its corpus and its recipe, and resumes from its checkpoint."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from signwire_train.fingerspelling.corpus import Corpus
from signwire_train.fingerspelling.network import LOOKAHEAD, Network
from signwire_train.fingerspelling.segment import BLANK, OUTSIDE, UNKNOWN, Segment
from signwire_train.fingerspelling.streams import Streams
from signwire_train.pose_table import Floats

_CHECKPOINT_STEPS = 250
# Frames on either side of a word in which hands on their way must read as no letter.
_APPROACH = 7
_TAIL = ((0, 0), (0, LOOKAHEAD), (0, 0), (0, 0), (0, 0))


@dataclass(frozen=True)
class Recipe:
    steps: int
    seed: int
    streams: int = 10
    frames: int = 140
    learning_rate: float = 3e-3


def as_input(hands: Floats) -> Tensor:
    """Gives each point a fourth value of 1, and makes missing hands zeros."""
    points = torch.from_numpy(hands)
    return functional.pad(points, (0, 1), value=1.0).masked_fill(points[..., :1].isnan(), 0)


def fit(corpus: Corpus, alphabet: str, recipe: Recipe, checkpoint: Path) -> Network:
    torch.manual_seed(recipe.seed)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(recipe.seed)
    streams = Streams(corpus, alphabet, rng)
    network = Network(len(alphabet))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.learning_rate, recipe.steps, pct_start=0.08)
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        rng.bit_generator.state = saved["rng"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    # On a processor without bfloat16 instructions, emulating them is slower than fp32.
    halved = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    recent, started = [], time.monotonic()
    for step in range(schedule.last_epoch + 1, recipe.steps + 1):
        batch = [streams.stream(recipe.frames) for _ in range(recipe.streams)]
        hands = np.stack([stream.hands for stream in batch])
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            outputs = network.from_rest(as_input(np.pad(hands, _TAIL, constant_values=np.nan)))
        losses = _losses(*outputs, batch)
        optimiser.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        recent.append(losses.detach().numpy())
        if step % _CHECKPOINT_STEPS == 0 or step == recipe.steps:
            means = np.mean(recent, axis=0).round(3)
            print(
                f"{checkpoint.stem}: step {step} of {recipe.steps}, {time.monotonic() - started:.0f} s, loss {means}",
                flush=True,
            )
            recent.clear()
            saved = {name: part.state_dict() for name, part in parts.items()}
            torch.save({**saved, "rng": rng.bit_generator.state}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").rename(checkpoint)
    return network.eval()


def _losses(letters: Tensor, tags: Tensor, glance: Tensor, batch: list[Segment]) -> Tensor:
    """CTC over each word, the letter of each frame, the glance, and the tags.

    CTC alone gives each letter one frame, which a held letter repeats or loses, so the frames weigh more.
    Signs teach the tags alone. Taught blanks there, the letters would grow shy of unfamiliar spellers.
    """
    true_tags = torch.from_numpy(np.stack([stream.tags() for stream in batch]))
    true_letters = torch.from_numpy(np.stack([stream.letters for stream in batch]))
    near_word = functional.max_pool1d((true_tags != OUTSIDE).float(), 2 * _APPROACH + 1, 1, _APPROACH)
    true_letters = true_letters.masked_fill(near_word == 0, UNKNOWN)

    log_letters = letters.log_softmax(2)
    words = [(row, word) for row, stream in enumerate(batch) for word in stream.words]
    spans = [log_letters[row, max(word.start - 1, 0) : word.stop + 1] for row, word in words]
    targets = torch.tensor([letter for _, word in words for letter in word.letters])
    ctc = functional.ctc_loss(
        torch.nn.utils.rnn.pad_sequence(spans),
        targets,
        [len(span) for span in spans],
        [len(word.letters) for _, word in words],
        blank=BLANK,
        reduction="sum",
        zero_infinity=True,
    )

    def each_frame(logits: Tensor, truth: Tensor, smoothing: float) -> Tensor:
        return functional.cross_entropy(logits.flatten(0, 1), truth.flatten(), label_smoothing=smoothing)

    return torch.stack(
        [
            0.1 * ctc / len(targets),
            1.0 * each_frame(letters, true_letters, 0.03),
            0.4 * each_frame(glance, true_letters, 0.05),
            1.0 * each_frame(tags, true_tags, 0.0),
        ]
    )
