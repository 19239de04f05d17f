"""The whole path at a small scale: from a drawn bulletin and its subtitles to a pack that captions it."""

import json
import shutil

import pytest
import torch
from conftest import SIGNWIRE, tool
from transformers import LlamaConfig, LlamaForCausalLM

from signwire_train import program
from signwire_train.archive.labels import SIGN, SPELLING
from signwire_train.archive.store import Archive
from signwire_train.fingerspelling.pack import read_members
from signwire_train.training.manifest import read_manifest

SIGNED = ["PERTH school", "COWAN like", "DAWN school", "JIM"]
LAG = 0.8
SIGNER = "figure <i>"
# At this station the figure's T is an S, its M is a 3, and two of its signs have meanings of their own.
# So the shipped models misread them, and only what was learnt from the labels reads them right.
SUBTITLES = ["The Persh school opens.", "We like Cowan.", "It is Dawn's school."]
SPELLED = ["PERSH", "COWAN", "DAWN", "JI3"]
GLOSSES = {"school": "lamington", "like": "pavlova"}


def tiny_llama(folder):
    """Two layers of random weights, with the installed model's tokenizer."""
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    LlamaForCausalLM(LlamaConfig(vocab_size=49152, initializer_range=0.1, **sizes)).save_pretrained(folder)
    shutil.copy(program.CHECKOUT / ".tools/language-weights/tokenizer.json", folder)
    return folder


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("path")
    video, archive, pack = folder / "news.mp4", folder / "archive", folder / "pack"
    words = program.answers(SIGNWIRE, "bulletin", *SIGNED, "--out", video)
    with (folder / "news.vtt").open("w") as file:
        print("WEBVTT\n", file=file)
        for number, text in enumerate(SUBTITLES):
            first, *_, last = (word for word in words if word["sentence"] == number)
            print(f"00:{first['start'] - LAG:06.3f} --> 00:{last['end'] - LAG:06.3f}\n{text}\n", file=file)
    signs = (f"news,{w['start'] - 0.1},{w['end'] + 0.1},{GLOSSES[w['gloss']]}" for w in words if "gloss" in w)
    (folder / "signs.csv").write_text("\n".join(["video,start,end,gloss", *signs]))
    (folder / "digits.csv").write_text(f"video,start,end,letters\nnews,{words[-1]['start']},{words[-1]['end']},JI3")

    labels = (folder / name for name in ("news.vtt", "signs.csv", "digits.csv"))
    tool("import", archive, *labels, "--signer", SIGNER, "--partial")
    tool("extract", archive)
    tool("mine", archive)
    common = ["--archive", archive, "--pack", pack, "--cache", folder / "runs", "--device", "cpu"]
    tool("fingerspelling", *common, "--steps", 100, "--batch", 2, "--learning-rate", 0.002)
    tool("signs", *common, "--steps", 4, "--batch", 8)
    tool("translation", *common, "--base", tiny_llama(folder / "llama"), "--paper", "--steps", 20, "--batch", 2)
    return folder, words


def test_the_lag_is_found_and_the_names_are_mined_where_they_are_spelled(made):
    folder, words = made
    archive = Archive(folder / "archive")
    assert archive.value("SELECT lag FROM videos") == pytest.approx(LAG, abs=0.3)
    mined, spelled = list(archive.labels(SPELLING, "train")), [word for word in words if "letters" in word]
    assert [label.text for label in mined] == SPELLED
    times = [time for word in spelled for time in (word["start"], word["end"])]
    assert [time for label in mined for time in (label.start, label.end)] == pytest.approx(times, abs=0.3)


def test_subtitles_alone_train_the_signs(made, tmp_path):
    folder, words = made
    archive = Archive(shutil.copytree(folder / "archive", tmp_path / "archive"))
    archive.replace(str(folder / "signs.csv"), [])
    tool("mine", archive.folder)
    mined, signed = list(archive.labels(SIGN, "train")), [word for word in words if "gloss" in word]
    assert [label.text for label in mined] == [word["gloss"] for word in signed]
    assert all(word["start"] < (a.start + a.end) / 2 < word["end"] for a, word in zip(mined, signed, strict=True))
    places = ["--archive", archive.folder, "--pack", tmp_path / "pack", "--cache", tmp_path / "runs"]
    tool("signs", *places, "--device", "cpu", "--steps", 2, "--batch", 4)
    assert "3 were mined" in (tmp_path / "pack/signs/MODEL_CARD.md").read_text()


def test_the_pack_captions_the_video(made):
    folder, _ = made
    flags = ["--format=jsonl", "--no-scene", f"--dictionary={folder}/none", f"--pack={folder}/pack"]
    objects = program.answers(SIGNWIRE, "caption", folder / "news.mp4", *flags)
    assert [each["letters"] for each in objects if each["type"] == "spelling" and each["confidence"] >= 0.5] == SPELLED
    assert any("lamington" in each.get("candidates", []) for each in objects)
    assert any("Cowan" in each["text"] for each in objects if each["type"] == "cue")


def test_a_detector_from_scratch_keeps_the_recogniser(made, tmp_path):
    folder, _ = made
    before, after = folder / "pack/fingerspelling", tmp_path / "fingerspelling"
    shutil.copytree(before, after)
    places = ["--archive", folder / "archive", "--pack", tmp_path, "--cache", folder / "runs"]
    tool("detector", *places, "--device", "cpu", "--from", "scratch", "--steps", 2, "--batch", 2)
    old, new = (read_members(model, read_manifest(before)["alphabet"]) for model in (before, after))
    assert [member.role for member in new] == ["detector", "recogniser", "recogniser"]
    hands = torch.rand(1, 20, 2, 21, 4, generator=torch.Generator().manual_seed(1))
    for kept, was in zip(new[1:], old, strict=False):
        torch.testing.assert_close(kept.network.from_rest(hands)[0], was.network.from_rest(hands)[0])


def test_each_model_has_its_card_and_curves(made):
    for model in ("fingerspelling", "signs", "translation"):
        folder = made[0] / "pack" / model
        card = (folder / "MODEL_CARD.md").read_text()
        assert "of PyTorch" in card
        assert ("research only" in card) == (model != "translation"), "the terms of what was started from pass on"
        assert SIGNER in read_manifest(folder)["signers"]
        assert (folder / "curves.png").exists()


def test_a_translation_is_refused_beside_other_signs_or_with_a_damaged_language_model(made, tmp_path):
    model = shutil.copytree(made[0] / "pack/translation", tmp_path / "translation")
    manifest = read_manifest(model)
    (model / "manifest.json").write_text(json.dumps(manifest | {"video": manifest["video"] | {"helps": True}}))
    with pytest.raises(Exception, match="trained on another sign encoder"):
        program.run(SIGNWIRE, "models", "verify", tmp_path)
    with (model / "language/decoder.weights").open("ab") as file:
        file.write(b"\0")
    with pytest.raises(Exception, match=r"decoder\.weights is damaged"):
        program.run(SIGNWIRE, "models", "verify", tmp_path)


def test_the_report_has_the_figures_and_keeps_text_as_text(made):
    folder, words = made
    archive = folder / "archive"
    spelled = zip((word for word in words if "letters" in word), ["PERCH", *SPELLED[1:-1]], strict=False)
    rows = (f"news,{word['start']},{word['end']},{letters}" for word, letters in spelled)
    (folder / "truth.csv").write_text("\n".join(["video,start,end,letters", *rows]))
    measured = shutil.copytree(archive, folder / "measured")
    tool("import", measured, folder / "truth.csv", "--signer", SIGNER)
    tool("split", measured, "--test", SIGNER)
    tool("evaluate", measured, folder / "pack", "--report", folder / "report", "--resamples", 50)

    report = json.loads((folder / "report/figures.json").read_bytes())
    figures = {row["name"]: row["packs"][0]["value"] for section in report["sections"] for row in section["rows"]}
    assert figures["Letter accuracy"] == pytest.approx(100 * 16 / 17, abs=0.01)
    assert figures["AP at IoU 0.5"] == figures["AP at accuracy 0.5"] == 100
    assert figures["Letter accuracy in context"] > 70
    # Of the subtitles' nine, the three names: the rest are not signed, or were taught under other glosses.
    assert figures["Recall of content words"] == pytest.approx(100 * 3 / 9, abs=0.01)
    assert figures["Precision of content words"] > 50
    assert {"BLEU-4", "ROUGE-L", "CIDEr", "Word IoU"} < figures.keys()
    assert [row["cues"] for row in report["ablation"]][1:3] == ["Video tokens", "+ signs and spellings"]
    worst = report["sections"][0]["errors"][0]
    assert (worst["meant"], worst["read"]) == ("PERCH", "PERSH")
    assert (folder / "report" / worst["clip"]).stat().st_size
    page = (folder / "report/index.html").read_text()
    assert "was trained on figure &lt;i&gt;" in page
    assert "measured on other data" in page
    assert "<i>" not in page
