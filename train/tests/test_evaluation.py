"""The metrics that no library gives, against cases worked by hand, and the use of those that one does."""

import contextlib
import json
import math
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from signwire_train.archive.labels import SENTENCE, Label
from signwire_train.evaluation import judges, text_scores
from signwire_train.evaluation.measure import difference, estimate, mean
from signwire_train.figures.metrics import errors_in_context, precision_area
from signwire_train.refusal import Refusal


def sentences(*texts, signers=1):
    return [Label(SENTENCE, Path("a"), text, signer=str(at % signers)) for at, text in enumerate(texts)]


def test_each_text_metric_on_a_worked_case():
    labels = sentences("The cat sat on the mat.", "Rain fell in Perth today")
    captions = ["the cat sat on a mat", "Rain fell in Perth today!"]
    scores = {each.name: each.value(np.ones(2)) for each in text_scores.measures(labels, captions, {})}
    assert scores["BLEU-4"] == pytest.approx(100 * (10 / 11 * 7 / 9 * 5 / 7 * 3 / 5) ** 0.25)
    assert scores["ROUGE-L"] == pytest.approx(100 * (5 / 6 + 1) / 2)
    assert scores["Word IoU"] == pytest.approx(100 * (5 / 6 + 1) / 2)
    # Every phrase is equally rare, so each order's term is a plain cosine. The reference has "the" twice.
    first = (6 / math.sqrt(6 * 8) + 3 / 5 + 2 / 4 + 1 / 3) / 4
    assert scores["CIDEr"] == pytest.approx(1000 * (first + 1) / 2)


@pytest.mark.parametrize(
    ("term", "caption", "errors"),
    [("MAGUIRE", "LEONA MAQUIRE LEADS", 1), ("LASVEGAS", "IN LAS VEGAS", 0), ("ART", "PARTY", 2), ("BOB", "", 3)],
)
def test_a_term_is_held_to_the_nearest_run_of_whole_words(term, caption, errors):
    assert errors_in_context(term, caption.split()) == errors


def test_counting_a_span_twice_is_the_same_as_having_it_twice():
    confidences, hits = np.array([0.9, 0.8, 0.7]), np.array([1, 0, 1])
    assert precision_area(confidences, hits, np.array([1, 2, 1]), 4) == pytest.approx((1 + 2 / 4) / 4)


def test_an_interval_is_the_normal_one_and_widens_when_signers_differ():
    scores = [100 * (at % 10 < 5) for at in range(400)]
    alone = estimate(mean("", sentences(*"x" * 400), scores, ""), 2000, seed=1)
    assert (alone.low, alone.value, alone.high) == pytest.approx((50 - 4.9, 50, 50 + 4.9), abs=0.5)
    measure = mean("", sentences(*"x" * 400, signers=10), scores, "")
    together = estimate(measure, 2000, seed=1)
    assert (together.resampled, together.low, together.high) == ("signers", 20, 80)
    assert (measure.of_signer("0"), measure.of_signer("9")) == (100, 0)
    gain = estimate(difference(mean("", measure.labels, [score + 1 for score in scores], ""), measure), 50, seed=1)
    assert (gain.low, gain.high) == pytest.approx((1, 1)), "a difference is paired"


@contextlib.contextmanager
def chat_api(*answers):
    """Gives each answer in turn: a status, or a message."""
    asked, left = [], list(answers)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            asked.append((self.path, self.headers["Authorization"], body))
            answer = left.pop(0)
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": answer}}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", asked
        server.shutdown()


def test_the_judge_is_asked_once_for_each_caption_and_waits_when_told_to(monkeypatch, capsys):
    monkeypatch.setenv("SIGNWIRE_JUDGE_KEY", "k3y")
    with chat_api("0", 429, "Mark: 4", "I cannot say.", 401) as (url, asked):
        judge = judges.judge("marker", url)
        assert "gives a perfect caption 0 out of 5" in capsys.readouterr().err
        assert judge(["Rain.", "", "Rain."], ["It rains.", "Sun.", "It rains."]) == [4, 0, 4]
        path, key, body = asked[-1]
        assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer k3y", "marker")
        assert json.loads(body["messages"][-1]["content"]) == {"meant": "It rains.", "caption": "Rain."}
        with pytest.raises(Refusal, match="gave no mark"):
            judge(["Hail."], ["Snow."])
        with pytest.raises(Refusal, match="answered 401"):
            judge(["Hail."], ["Snow."])


def test_bleurt_gets_the_reference_first(tmp_path):
    """The model has BLEURT's shape and random weights."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "rain", "sun"]
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1, "intermediate_size": 8}
    model = BertForSequenceClassification(BertConfig(vocab_size=7, num_labels=1, initializer_range=1.0, **sizes)).eval()
    model.save_pretrained(tmp_path)
    BertTokenizer({word: at for at, word in enumerate(words)}).save_pretrained(tmp_path)
    direct = model(torch.tensor([[2, 5, 3, 6, 3]]), token_type_ids=torch.tensor([[0, 0, 0, 1, 1]])).logits.item()
    assert judges.bleurt(str(tmp_path))(["sun"], ["rain"]) == pytest.approx([100 * direct], rel=1e-4)
