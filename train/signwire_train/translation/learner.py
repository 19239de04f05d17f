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
from transformers import GenerationConfig

from signwire_train.checkpoint import Checkpoint
from signwire_train.llama_config import fingerprint
from signwire_train.llama_tokens import as_product_reads
from signwire_train.refusal import Refusal
from signwire_train.training.team import Team
from signwire_train.translation.network import Decoder
from signwire_train.translation.prompt import WORDING
from signwire_train.translation.recipe import Recipe

_LONGEST_PREDICTION = 20  # tokens


@dataclass(frozen=True)
class Lesson:
    parts: str
    target: str
    video: Tensor | None = None  # tokens from the mapping network


def base_fingerprint(base: Path) -> str:
    return fingerprint(Checkpoint(base).tensor)


class Learner:
    def __init__(self, base: Path, recipe: Recipe, team: Team) -> None:
        self.base, self.fingerprint = base, base_fingerprint(base)
        try:
            self._tokenizer = Tokenizer.from_str(json.dumps(as_product_reads(base / "tokenizer.json")))
            self.decoder = Decoder(base, recipe, torch.bfloat16 if team.has_bfloat16 else torch.float32, team.device)
        except ValueError as error:
            raise Refusal(f"--base {base}: {error}") from error
        # Text that spells a special token stays text.
        self._tokenizer.encode_special_tokens = True
        self._instruction = self._encode(WORDING["instruction"])
        self._ends = [self._encode(mark)[0] for mark in ".?"]
        # Pads a prediction that has ended, and is then stripped as any space is.
        [self._space] = self._encode(" ")

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _prompt(self, lesson: Lesson) -> Tensor:
        embed = self.decoder.embed
        if lesson.video is None:
            return embed(self._encode(lesson.parts + WORDING["answer"]))
        lead, answer = self._encode(lesson.parts + WORDING["video"]), self._encode(WORDING["answer"])
        return torch.cat([embed(lead), lesson.video.to(self.decoder.llama.dtype), embed(answer)])

    def _states(self, texts: Sequence[Tensor]) -> Tensor:
        """Runs texts end to end after one instruction, without padding. Each sees only that and itself."""
        lead, device = len(self._instruction), self.decoder.llama.device
        owners = torch.tensor([-1] * lead + [number for number, text in enumerate(texts) for _ in range(len(text))])
        positions = torch.cat([torch.arange(lead), *(lead + torch.arange(len(text)) for text in texts)])
        mask = ((owners[:, None] == owners) | (owners < 0)).tril()
        return self.decoder.llama.model(
            inputs_embeds=torch.cat([self.decoder.embed(self._instruction), *texts])[None],
            attention_mask=mask[None, None].to(device),
            position_ids=positions[None].to(device),
            use_cache=False,
        ).last_hidden_state[0, lead:]

    def losses(self, lessons: Sequence[Lesson]) -> list[Tensor]:
        """The loss at each token of each target. Attention's cost grows with the square of the lessons' number."""
        targets = [self._encode(" " + lesson.target) for lesson in lessons]
        pairs = zip(lessons, targets, strict=True)
        texts = [torch.cat([self._prompt(lesson), self.decoder.embed(target[:-1])]) for lesson, target in pairs]
        states = self._states(texts).split([len(text) for text in texts])
        answers = torch.cat([rows[-len(target) :] for rows, target in zip(states, targets, strict=True)])
        expected = torch.tensor([token for target in targets for token in target], device=answers.device)
        losses = functional.cross_entropy(self.decoder.llama.lm_head(answers).float(), expected, reduction="none")
        return list(losses.split([len(target) for target in targets]))

    @torch.no_grad()
    def next_token(self, text: str) -> Tensor:
        """The log of each token's chance of following the instruction and a text."""
        self.decoder.lora.eval()
        states = self._states([self.decoder.embed(self._encode(text))])
        return self.decoder.llama.lm_head(states[-1]).float().log_softmax(0).cpu()

    @torch.no_grad()
    def predict(self, lessons: Sequence[Lesson]) -> list[str]:
        """Decodes greedily, and without the product's constraints."""
        if not lessons:
            return []
        self.decoder.lora.eval()
        prompts = [torch.cat([self.decoder.embed(self._instruction), self._prompt(lesson)]) for lesson in lessons]
        seen = [prompt.new_ones(len(prompt), dtype=torch.long) for prompt in prompts]
        written = self.decoder.llama.generate(
            inputs_embeds=pad_sequence(prompts, batch_first=True, padding_side="left"),
            attention_mask=pad_sequence(seen, batch_first=True, padding_side="left"),
            generation_config=GenerationConfig(
                max_new_tokens=_LONGEST_PREDICTION, do_sample=False, eos_token_id=self._ends, pad_token_id=self._space
            ),
        )
        return [" ".join(self._tokenizer.decode(tokens).split()) for tokens in written.tolist()]
