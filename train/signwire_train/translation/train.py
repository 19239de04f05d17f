"""From the data folder, an archive or both to a finished translation model."""

import argparse
import hashlib
import itertools
import json
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch
from torch import nn

from signwire_train import program
from signwire_train.archive.labels import SENTENCE
from signwire_train.archive.reader import Reader, model_folder
from signwire_train.archive.store import Archive
from signwire_train.llama_config import LlamaConfig
from signwire_train.refusal import Refusal
from signwire_train.signs.spotting import glosses_in
from signwire_train.training.card import Facts, plain
from signwire_train.training.graphs import checksum
from signwire_train.training.job import Job
from signwire_train.training.manifest import read_manifest
from signwire_train.training.options import USUAL
from signwire_train.translation import pack, video_stage
from signwire_train.translation.archive_stage import ArchiveStage
from signwire_train.translation.english import English
from signwire_train.translation.examples import Corpus
from signwire_train.translation.fit import fit
from signwire_train.translation.learner import Learner, base_fingerprint
from signwire_train.translation.network import Mapping
from signwire_train.translation.prompt import text_parts
from signwire_train.translation.recipe import Recipe
from signwire_train.translation.signed import Signed, read_sentences
from signwire_train.translation.text import Story, read_stories, words_of
from signwire_train.translation.text_stage import TextStage
from signwire_train.translation.videos import Video, read_videos

_STEPS, _FRESH_RATE, _TUNING_RATE = 512, 2e-3, 5e-4
# Of the dev split: the sentences that video tokens are tested on, and those of them that the curve follows.
_DEV_SENTENCES, _DEV_CURVE = 200, 24

# The mapping network, and the held-out sentences to test it on.
_Watching = tuple[Mapping | None, list[Video]]


def train(options: argparse.Namespace) -> None:
    job = Job(options, (SENTENCE,))
    try:
        layers, fingerprint = LlamaConfig.read(options.base).layers, base_fingerprint(options.base)
    except (OSError, ValueError, KeyError) as error:
        raise Refusal(f"--base {options.base} is not a Llama with config.json and safetensors: {error}") from error
    recipe = _recipe(job, layers, fingerprint)
    torch.manual_seed(recipe.seed)
    learner = Learner(options.base, recipe, job.team)
    if job.start:
        learner.decoder.load_adapter((job.start / "lora.bin").read_bytes())
    signs = model_folder(options.pack, "signs")
    facts = Facts({"Base model": plain(_name_of(options.base, fingerprint))})
    facts.limits.append("It chooses articles, number and plain prepositions by what is usual in English.")

    if job.archive:
        mapping, unseen = _on_archive(job, job.archive, learner, recipe, signs, facts)
    else:
        mapping, unseen = _on_data(job, learner, recipe, signs, facts)
    if not job.team.part():
        return
    helps, evidence = video_stage.helps(learner, mapping, unseen) if mapping else (False, "none were trained")
    facts.rows["Video tokens"] = f"Switched {'on' if helps else 'off'}: {evidence}"
    print(f"video tokens are switched {'on' if helps else 'off'}: {evidence}")
    with job.packing(facts, beside=[signs]) as folder:
        checks = [pack.write_lora(folder, learner, recipe, job.signwire)]
        checks += [pack.write_mapping(folder, mapping, helps, signs / "model.onnx", job.signwire)] if mapping else []
        facts.rows["Export"] = ". ".join(checks)


def _recipe(job: Job, layers: int, fingerprint: str) -> Recipe:
    options = job.options
    if job.start and read_manifest(job.start)["base"] != fingerprint:
        if options.start:
            raise Refusal(f"--from {options.start} was trained on another language model than --base")
        print("the shipped LoRA is for another language model, so this one starts from scratch")
        job.start = None
    # The paper's rank is not the shipped one.
    if options.paper and not options.start:
        job.start = None
    inherited = pack.lora_settings(job.start) if job.start else {}
    usual = {"steps": _STEPS, "learning_rate": _TUNING_RATE if job.start else _FRESH_RATE, "lora_on": "qv"}
    recipe = Recipe.settle(options, {**usual, "frozen_layers": min(USUAL["frozen_layers"], layers // 3), **inherited})
    for name, value in inherited.items():
        if getattr(recipe, name) != value:
            raise Refusal(
                f"the LoRA to start from has --{name.replace('_', '-')} {value}: keep that, or give --from scratch"
            )
    if recipe.frozen_layers >= layers:
        raise Refusal(f"--frozen-layers must leave some of the model's {layers} layers to train")
    return recipe


def _name_of(base: Path, fingerprint: str) -> str:
    config = json.loads((base / "config.json").read_bytes())
    return f"A Llama of {config['num_hidden_layers']} layers and width {config['hidden_size']}, {fingerprint}"


def _mapping(job: Job, learner: Learner, recipe: Recipe, features: int, signs: Path) -> Mapping:
    torch.manual_seed(recipe.seed)
    mapping = Mapping(features, learner.decoder.llama.config.hidden_size, recipe.mapping, recipe.feature_stride)
    if job.start:
        pack.read_mapping(job.start, mapping, signs / "model.onnx")
    return mapping.to(job.team.device)


def _on_data(job: Job, learner: Learner, recipe: Recipe, signs: Path, facts: Facts) -> _Watching:
    """LoRA learns from text, and then the mapping network from the few sentences on video."""
    options = job.options
    text = TextStage(Corpus.of(job.data, English(program.assets_of(job.signwire))), learner, recipe)
    checkpoint = job.checkpoint("lora", learner.fingerprint, without=["video_steps", "hold_out"])
    fit(learner.decoder.lora, text.round, recipe, checkpoint, job.team)
    facts.limits.append(
        "It has seen no Auslan. Its glosses were made from English by rule, and are far nearer to English."
    )

    with job.team.leader_first():
        wanted = options.video_steps and "video" in recipe.cues
        videos = read_videos(job.data, job.extractor, signs, options.hold_out) if wanted else []
    if not (taught := [video for video in videos if video.signer != options.hold_out]):
        return None, []
    mapping = _mapping(job, learner, recipe, len(taught[0].features[0]), signs)
    # A mapping suits only the LoRA and the sign encoder that it was trained between.
    between = hashlib.sha256(learner.decoder.adapter()).hexdigest(), checksum(signs / "model.onnx")
    stage = video_stage.VideoStage(learner, mapping, taught, recipe)
    fit(mapping, stage.round, replace(recipe, steps=options.video_steps), job.checkpoint("mapping", between), job.team)
    facts.signers = {video.signer for video in taught}
    return mapping, [video for video in videos if video.signer == options.hold_out]


def _on_archive(job: Job, archive: Archive, learner: Learner, recipe: Recipe, signs: Path, facts: Facts) -> _Watching:
    reader = Reader(job.signwire, archive, job.options.pack, features=True)
    with job.team.leader_first():
        sentences = read_sentences(reader, list(archive.labels(SENTENCE, "train")), job.options.cache)
        dev = list(itertools.islice(archive.labels(SENTENCE, "dev"), _DEV_SENTENCES))
        held = read_sentences(reader, dev, job.options.cache)
    if not sentences:
        raise Refusal("the archive's train split has no signed sentence")
    unseen = [Video(s.english, s.label.signer, s.features, text_parts("", s.shown, [])) for s in held]
    width = sentences[0].features.shape[1]
    mapping = _mapping(job, learner, recipe, width, signs) if "video" in recipe.cues else None

    stories = _stories(sentences) + (read_stories(job.data) if job.data else [])
    text = TextStage(Corpus(stories, glosses_in(signs), English(program.assets_of(job.signwire))), learner, recipe)
    stage = ArchiveStage(learner, mapping, sentences, text if text.can_teach() else None, recipe)
    validate = (lambda: fmean(video_stage.losses(learner, mapping, unseen[:_DEV_CURVE]))) if unseen else None
    checkpoint = job.checkpoint("translation", learner.fingerprint, sentences[0].features_file.parent.name)
    trained = nn.ModuleList(filter(None, [learner.decoder.lora, mapping]))
    fit(trained, stage.round, recipe, checkpoint, job.team, validate)
    facts.rows["Signed sentences"] = f"{len(sentences):,}"
    facts.signers = {sentence.label.signer for sentence in sentences} - {""}
    return mapping, unseen


def _stories(sentences: list[Signed]) -> list[Story]:
    stories: list[Story] = []
    for sentence in sentences:
        if not sentence.before:
            stories.append(Story("news", "train", [], []))
        stories[-1].sentences.append(words_of(sentence.english))
    return stories
