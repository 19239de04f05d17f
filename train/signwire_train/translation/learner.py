"""The decoder with its tokenizer: the loss of a batch, and its own predictions."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from signwire_train.checkpoint import Checkpoint
from signwire_train.llama_config import LlamaConfig, fingerprint
from signwire_train.llama_tokens import as_product_reads
from signwire_train.refusal import Refusal
from signwire_train.training.team import Team
from signwire_train.translation.network import Decoder
from signwire_train.translation.prompt import WORDING
from signwire_train.translation.recipe import Recipe

_LONGEST_PREDICTION = 20  # tokens


@dataclass(frozen=True)
class Lesson:
    cues: str
    target: str
    video: Tensor | None = None  # tokens from the mapping network


def base_fingerprint(base: Path) -> str:
    return fingerprint(Checkpoint(base).tensor)


class Learner:
    def __init__(self, base: Path, recipe: Recipe, team: Team) -> None:
        self.base, self.fingerprint = base, base_fingerprint(base)
        try:
            self._tokenizer = Tokenizer.from_str(json.dumps(as_product_reads(base / "tokenizer.json")))
            like = torch.zeros(1, dtype=torch.bfloat16 if team.has_bfloat16 else torch.float32, device=team.device)
            self.decoder = Decoder(LlamaConfig.read(base), Checkpoint(base).tensor, recipe, like)
        except ValueError as error:
            raise Refusal(f"--base {base}: {error}") from error
        self.decoder.layers[: recipe.frozen_layers].requires_grad_(False)
        # Text that spells a special token stays text.
        self._tokenizer.encode_special_tokens = True
        self._instruction = self._encode(WORDING["instruction"])
        self._ends = {self._encode(mark)[0] for mark in ".?"}

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _prompt(self, lesson: Lesson) -> Tensor:
        embed = self.decoder.embed
        if lesson.video is None:
            return embed(self._encode(lesson.cues + WORDING["answer"]))
        lead, answer = self._encode(lesson.cues + WORDING["video"]), self._encode(WORDING["answer"])
        return torch.cat([embed(lead), lesson.video, embed(answer)])

    def _packed(self, texts: Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """Lays texts end to end after one instruction, without padding. Each sees only that and itself."""
        lead = len(self._instruction)
        owners = torch.tensor([-1] * lead + [number for number, text in enumerate(texts) for _ in range(len(text))])
        positions = torch.cat([torch.arange(lead), *(lead + torch.arange(len(text)) for text in texts)])
        mask = ((owners[:, None] == owners) | (owners < 0)).tril()
        return torch.cat([self.decoder.embed(self._instruction), *texts])[None], positions[None], mask[None]

    def losses(self, lessons: Sequence[Lesson]) -> list[Tensor]:
        """The loss at each token of each target. Attention's cost grows with the square of the lessons' number."""
        targets = [self._encode(" " + lesson.target) for lesson in lessons]
        pairs = zip(lessons, targets, strict=True)
        texts = [torch.cat([self._prompt(lesson), self.decoder.embed(target[:-1])]) for lesson, target in pairs]
        state, _ = self.decoder(*self._packed(texts))
        states = state[0, len(self._instruction) :].split([len(text) for text in texts])
        answers = torch.cat([rows[-len(target) :] for rows, target in zip(states, targets, strict=True)])
        expected = torch.tensor([token for target in targets for token in target], device=self.decoder.device)
        losses = functional.cross_entropy(self.decoder.logits(answers), expected, reduction="none")
        return list(losses.split([len(target) for target in targets]))

    @torch.no_grad()
    def next_token(self, text: str) -> Tensor:
        """The log of each token's chance of following the instruction and a text."""
        state, _ = self.decoder.eval()(*self._packed([self.decoder.embed(self._encode(text))]))
        return self.decoder.logits(state[0, -1]).log_softmax(0).cpu()

    @torch.no_grad()
    def predict(self, lessons: Sequence[Lesson]) -> list[str]:
        """Decodes greedily, and without the product's constraints."""
        if not lessons:
            return []
        self.decoder.eval()
        prompts = [torch.cat([self.decoder.embed(self._instruction), self._prompt(lesson)]) for lesson in lessons]
        state = pad_sequence(prompts, batch_first=True, padding_side="left")
        longest = state.shape[1]
        positions = torch.stack([torch.arange(longest) - longest + len(prompt) for prompt in prompts])
        seen = positions >= 0
        mask = (seen[:, None] | torch.eye(longest, dtype=torch.bool)).tril()
        written: list[list[int]] = [[] for _ in lessons]
        rows, past = list(range(len(lessons))), None
        for _ in range(_LONGEST_PREDICTION):
            state, past = self.decoder(state, positions, mask, past)
            tokens = self.decoder.logits(state[:, -1]).argmax(-1).tolist()
            for row, token in zip(rows, tokens, strict=True):
                written[row].append(token)
            going = [at for at, token in enumerate(tokens) if token not in self._ends]
            if not going:
                break
            rows, past = [rows[at] for at in going], [(keys[going], values[going]) for keys, values in past]
            state = self.decoder.embed([tokens[at] for at in going])[:, None]
            positions, seen = positions[going, -1:] + 1, functional.pad(seen[going], (0, 1), value=True)
            mask = seen[:, None]
        return [" ".join(self._tokenizer.decode(tokens).split()) for tokens in written]
