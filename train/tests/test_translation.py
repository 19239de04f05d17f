"""The translator's examples, prompt and metrics, and the conversion of a Llama."""

import json
from random import Random

import numpy as np
import onnx
import pytest

from signwire_train.checkpoint import Checkpoint
from signwire_train.graph_writer import BLOCK, Graph
from signwire_train.llama_config import LlamaConfig
from signwire_train.program import CHECKOUT
from signwire_train.translation import metrics
from signwire_train.translation.examples import Corpus
from signwire_train.translation.glossing import gloss
from signwire_train.translation.prompt import text_parts
from signwire_train.translation.spotting import MEASURED, Item
from signwire_train.translation.text import words_of


class _Always(Random):
    """Takes every one of Auslan's habits, and no rare turn."""

    def random(self):
        return 0.2


@pytest.mark.parametrize(
    ("sentence", "signed"),
    [
        ("The storms damaged three houses in Perth last week.", "last week storm damage house three Perth"),
        ("Where do you live?", "you live where"),
        ("They haven't sold the farm.", "they sell farm not"),
        ("She doesn't know.", "she don't know"),
    ],
)
def test_glosses_are_in_auslans_order(english, sentence, signed):
    units, order = gloss(words_of(sentence), english, _Always())
    assert " ".join(units[at].gloss for at in order) == signed


def test_prompt_is_the_one_served():
    for sample in json.loads((CHECKOUT / "translator/english/testdata/prompts.json").read_bytes()):
        shown = [Item([(text, 0.9), ("rival", 0.1)], False, 0) for text in sample["signs"]]
        assert text_parts(sample["previous"], shown, sample["background"]) == sample["prompt"]


def test_targets_never_teach_invention(english, data):
    corpus, random = Corpus.of(data, english), Random(1)
    for place in corpus.places("tune", "news"):
        example = corpus.example(place, MEASURED, 0.5, random)
        read = metrics.words(" ".join(item.readings[0][0] for item in example.shown))
        traced = {form for word in read for form in english.forms(word)}
        assert set(metrics.words(example.target)) <= traced | english.links.keys()


def test_metrics_on_worked_cases():
    assert metrics.rouge_l(["dog man"], ["The dog bit a man."]) == pytest.approx([100 * 2 * 0.4 / 1.4])
    assert metrics.word_iou(["dog bite man"], ["The dog bit a man."]) == pytest.approx([100 * 2 / 6])


def test_bfloat16_weights_are_read(tmp_path):
    header = json.dumps({"w": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [0, 4]}}).encode()
    (tmp_path / "model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + b"\x80\x3f\x20\xc0")
    assert Checkpoint(tmp_path).tensor("w").tolist() == [[1, -2.5]]
    with pytest.raises(ValueError, match="holds absent"):
        Checkpoint(tmp_path).tensor("absent")


def test_an_outlier_spoils_only_its_own_block(tmp_path):
    weight = np.random.default_rng(1).uniform(-1, 1, (40, 2 * BLOCK)).astype(np.float32)
    weight[:, 0] = 1000
    graph = Graph(tmp_path / "linear.onnx")
    graph.output("y", graph.linear(graph.input("x", [1, 2 * BLOCK]), weight), [1, 40])
    graph.save()
    codes, scales = map(onnx.numpy_helper.to_array, onnx.load(tmp_path / "linear.onnx").graph.initializer)
    assert np.abs((codes[:, 1] - 128.0) * scales[:, 1:] - weight[:, BLOCK:]).max() < 1 / 250


def test_other_architectures_are_refused():
    with pytest.raises(ValueError, match="model_type='gpt2'"):
        LlamaConfig.of({"model_type": "gpt2"})
