"""Trains one network, on synthetic streams, real ones or both."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from signwire_train.fingerspelling.alignment import frame_letters
from signwire_train.fingerspelling.corpus import Corpus
from signwire_train.fingerspelling.lessons import Footage, Lesson
from signwire_train.fingerspelling.network import LOOKAHEAD, Network, as_input
from signwire_train.fingerspelling.segment import BLANK, OUTSIDE, UNKNOWN
from signwire_train.fingerspelling.streams import Streams
from signwire_train.training import loop
from signwire_train.training.options import DETECTOR, RECOGNISER
from signwire_train.training.team import Team

_ROUND = 100  # steps
_FRAMES = 140
_DEV_STREAMS = 40
# Frames on either side of a word in which hands on their way must read as no letter.
_APPROACH = 7
_TAIL = ((0, 0), (0, LOOKAHEAD), (0, 0), (0, 0), (0, 0))


@dataclass(frozen=True)
class Recipe:
    steps: int
    seed: int
    streams: int
    learning_rate: float
    role: str


@dataclass(frozen=True)
class Material:
    """What a network learns from. With both kinds, each fills half of a batch."""

    alphabet: str
    takes: Corpus | None
    footage: Footage | None
    dev: Footage | None


def fit(material: Material, start: Network | None, recipe: Recipe, checkpoint: Path, team: Team) -> Network:
    torch.manual_seed(recipe.seed)
    network = (copy.deepcopy(start) or Network(len(material.alphabet))).to(team.device)
    teacher = start and copy.deepcopy(start).to(team.device)
    rng, alphabet = np.random.default_rng(), material.alphabet
    streams = material.takes and Streams(material.takes, alphabet, rng, seed=recipe.seed + 1000 * team.rank)
    real = (recipe.streams + 1) // 2 if streams and material.footage else recipe.streams * bool(material.footage)

    def losses(batch: list[Lesson]) -> dict[str, Tensor]:
        return _losses(network, teacher, batch, recipe.role, team)

    def one_round(seed: int, done: int) -> Iterator[loop.Step]:
        rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state
        for step in range(done, done + _ROUND):
            batch = [material.footage.lesson(_FRAMES, alphabet, rng) for _ in range(real)] if material.footage else []
            if streams:
                numbers = range(step * (recipe.streams - real), (step + 1) * (recipe.streams - real))
                batch += [Lesson.synthetic(streams.stream(_FRAMES, number=number)) for number in numbers]
            yield map(losses, [batch])

    fixed = np.random.default_rng(0)
    dev = [material.dev.lesson(_FRAMES, alphabet, fixed) for _ in range(_DEV_STREAMS)] if material.dev else []
    validate = (lambda: float(sum(_losses(network, None, dev, recipe.role, team).values()))) if dev else None
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.learning_rate, recipe.steps + 1, pct_start=0.08)
    loop.fit(loop.Plan(network, [schedule], recipe.steps, recipe.seed, 1.0, validate), one_round, checkpoint, team)
    return network.cpu()


def _losses(network: Network, teacher: Network | None, batch: list[Lesson], role: str, team: Team) -> dict[str, Tensor]:
    hands = as_input(np.pad(np.stack([lesson.hands for lesson in batch]), _TAIL, constant_values=np.nan)).to(
        team.device
    )
    with team.autocast():
        letters, tags, glance = network.from_rest(hands)
    true_tags = torch.from_numpy(np.stack([lesson.tags for lesson in batch])).to(team.device)
    losses = {} if role == DETECTOR else _letter_losses(letters, glance, true_tags, batch)
    if role == RECOGNISER:
        return losses
    losses["tags"] = _each_frame(tags, true_tags, 0.0)
    # Where no label says whether there is spelling, the first weights' answer stands. Else all would become a word.
    if teacher and (real := [row for row, lesson in enumerate(batch) if lesson.real]):
        with torch.no_grad(), team.autocast():
            before = teacher.from_rest(hands[real])[1].softmax(2)
        drift = functional.kl_div(tags[real].log_softmax(2), before, reduction="none").sum(2)
        losses["kept"] = (drift * (true_tags[real] == UNKNOWN)).mean()
    return losses


def _letter_losses(letters: Tensor, glance: Tensor, true_tags: Tensor, batch: list[Lesson]) -> dict[str, Tensor]:
    """CTC over each word, the letter of each frame, and the glance.

    CTC alone gives each letter one frame, which a held letter repeats or loses, so the frames weigh more.
    Signs teach the tags alone. Taught blanks there, the letters would grow shy of unfamiliar spellers.
    """
    log_letters = letters.log_softmax(2)
    words = [(row, word) for row, lesson in enumerate(batch) for word in lesson.words]
    truth, chances = np.stack([lesson.letters for lesson in batch]), log_letters.detach().cpu().numpy()
    for row, word in words:
        if batch[row].real:
            truth[row, word.start : word.stop] = frame_letters(chances[row, word.start : word.stop], word.letters)
    near_word = functional.max_pool1d((true_tags != OUTSIDE).float(), 2 * _APPROACH + 1, 1, _APPROACH)
    true_letters = torch.from_numpy(truth).to(letters.device).masked_fill(near_word == 0, UNKNOWN)
    losses = {
        "letters": _each_frame(letters, true_letters, 0.03),
        "glance": 0.4 * _each_frame(glance, true_letters, 0.05),
    }
    if words:
        spans = [log_letters[row, max(word.start - 1, 0) : word.stop + 1] for row, word in words]
        targets = torch.tensor([letter for _, word in words for letter in word.letters], device=letters.device)
        lengths = [len(span) for span in spans], [len(word.letters) for _, word in words]
        padded = torch.nn.utils.rnn.pad_sequence(spans)
        ctc = functional.ctc_loss(padded, targets, *lengths, blank=BLANK, reduction="sum", zero_infinity=True)
        losses["ctc"] = 0.1 * ctc / len(targets)
    return losses


def _each_frame(logits: Tensor, truth: Tensor, smoothing: float) -> Tensor:
    total = functional.cross_entropy(logits.flatten(0, 1), truth.flatten(), reduction="sum", label_smoothing=smoothing)
    return total / (truth != UNKNOWN).sum().clamp(min=1)
