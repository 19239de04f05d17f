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
from signwire_train.translation.prompt import telling, text_cues
from signwire_train.translation.spotting import MEASURED, SHOWN, Item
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


def test_prompt_is_the_one_served(english):
    for sample in json.loads((CHECKOUT / "internal/compose/testdata/prompts.json").read_bytes()):
        cues = sample["cues"]
        read = [
            Item([(r["text"], r["confidence"]) for r in item["readings"]], item.get("spelled", False), 0)
            for item in cues["read"]
        ]
        shown = [item for item in read if item.confidence >= SHOWN]
        background = telling(cues.get("background", []), shown, english)
        assert text_cues(cues.get("previous", ""), shown, background) == sample["prompt"]


def test_targets_never_teach_invention(english, data):
    corpus, random = Corpus.of(data, english), Random(1)
    examples = [corpus.example(place, MEASURED, 0.5, random) for place in corpus.places("tune", "news")]
    readings = [[text for item in example.shown for text, _ in item.readings] for example in examples]
    assert metrics.invented([example.target for example in examples], readings, english) == 0
    assert metrics.invented([" ".join(example.place.words) for example in examples], readings, english) > 30


def test_metrics_on_worked_cases(english):
    assert metrics.bleu4(["The dog bit a man."], ["the dog bit a man"]) == pytest.approx(100)
    assert metrics.rouge_l(["dog man"], ["The dog bit a man."]) == pytest.approx(100 * 2 * 0.4 / 1.4)
    assert metrics.word_iou(["dog bite man"], ["The dog bit a man."]) == pytest.approx(100 * 2 / 6)
    assert metrics.invented(["The dogs bit Sam."], [["dog", "bite"]], english) == 25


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
