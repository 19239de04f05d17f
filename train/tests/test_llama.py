"""A Llama of another family than the installed one, as Transformers saves it. Its weights are random."""

import argparse
import json

import pytest
import torch
from conftest import SIGNWIRE
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers
from transformers import LlamaConfig, LlamaForCausalLM

from signwire_train import program
from signwire_train.training import options
from signwire_train.training.team import Team
from signwire_train.translation import pack
from signwire_train.translation.learner import Learner, Lesson
from signwire_train.translation.recipe import Recipe

TEXTS = ["\nSigns: storm  damage Wagga 35\nEnglish:", "\nSigns: café Ngũgĩ <s> €\nEnglish: The"]


def sentencepiece():
    """Llama 2's layout: bytes first, then the merges in order, and no cutting before them."""
    learning = Tokenizer(models.BPE())
    learning.pre_tokenizer = pre_tokenizers.Metaspace()
    words = (program.CHECKOUT / "LICENSE").read_text().split()
    learning.train_from_iterator([*words, "café?"], trainers.BpeTrainer(vocab_size=500, show_progress=False))
    learnt = json.loads(learning.to_str())["model"]
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *learnt["vocab"]]
    numbers = {token: number for number, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.BPE(numbers, list(map(tuple, learnt["merges"])), byte_fallback=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer.add_special_tokens(tokens[:3])
    return tokenizer


class Float32Team(Team):
    """Computes as the reference does, even on a CPU where the trainer would take bfloat16."""

    has_bfloat16 = False


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("llama"), sentencepiece()
    tokenizer.save(str(folder / "tokenizer.json"))
    rope = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
    config = LlamaConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.15,
        rope_parameters={**rope, "original_max_position_embeddings": 64, "rope_theta": 500.0},
    )
    torch.manual_seed(0)
    LlamaForCausalLM(config).save_pretrained(folder, max_shard_size="200KB")
    assert len(list(folder.glob("*.safetensors"))) > 1

    return folder


def learner_of(folder, *flags):
    """Its LoRA is random, as a trained one is not zero."""
    parser = argparse.ArgumentParser()
    options.add_commands(parser.add_subparsers())
    given = parser.parse_args(["translation", "--paper", "--steps=1", "--learning-rate=0.1", *flags])
    recipe = Recipe.settle(given, {"lora_on": "qv"})
    learner = Learner(folder, recipe, Float32Team(torch.device("cpu")))
    for matrix in learner.decoder.lora.parameters():
        torch.nn.init.normal_(matrix, std=0.1)
    return learner, recipe


def test_lessons_in_one_batch_do_not_see_each_other(llama):
    learner, _ = learner_of(llama)
    lessons = [Lesson(text, "the licence") for text in TEXTS]
    torch.testing.assert_close(learner.losses(lessons), [learner.losses([lesson])[0] for lesson in lessons])
    assert learner.predict(lessons) == [learner.predict([lesson])[0] for lesson in lessons]


@pytest.mark.parametrize("lora_on", ["qkv", "kv"])
def test_signwire_and_a_later_run_take_up_the_model_as_it_was_trained(llama, tmp_path, lora_on):
    learner, recipe = learner_of(llama, f"--lora-on={lora_on}")
    pack.write_lora(tmp_path, learner, recipe, SIGNWIRE)
    later, _ = learner_of(llama, f"--lora-on={lora_on}")
    later.decoder.load_adapter((tmp_path / "lora.bin").read_bytes())
    [answers] = program.ask(SIGNWIRE, [{"texts": TEXTS}], "infer", "--device=cpu", tmp_path)
    for text, answer in zip(TEXTS, answers, strict=True):
        torch.testing.assert_close(torch.tensor(answer), learner.next_token(text), atol=0.3, rtol=0)
        torch.testing.assert_close(later.next_token(text), learner.next_token(text))
