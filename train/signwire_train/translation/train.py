"""Trains a translation pack: LoRA on text, then the mapping network on video."""

import argparse
import hashlib
from pathlib import Path

import torch

from signwire_train.extract import Extractor
from signwire_train.translation.english import CHECKOUT, English
from signwire_train.translation.examples import Corpus
from signwire_train.translation.fit import fit
from signwire_train.translation.learner import Learner
from signwire_train.translation.pack import write_pack
from signwire_train.translation.product import assets_of
from signwire_train.translation.text_stage import TextStage
from signwire_train.translation.video_stage import VideoStage
from signwire_train.translation.videos import read_videos

_RATE = 2e-3


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=CHECKOUT / "models/translation")
    parser.add_argument("--base", type=Path, default=CHECKOUT / ".tools/language-weights", help="the language model")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--steps", type=int, default=512, help="of LoRA, with 16 sentences each")
    parser.add_argument("--rank", type=int, default=8)
    parser.add_argument("--frozen-layers", type=int, default=10, metavar="N", help="the lowest N have no LoRA")
    parser.add_argument("--video-steps", type=int, default=180, help="of the mapping network; 0 leaves it out")
    parser.add_argument("--hold-out", default="how2sign-8", metavar="SIGNER", help="on whom video tokens must help")


def train(options: argparse.Namespace, extractor: Extractor) -> None:
    torch.manual_seed(options.seed)
    learner = Learner(options.base, options.rank, options.frozen_layers)
    run = extractor.cache / f"translation-{learner.fingerprint}-{options.seed}-{options.rank}-{options.frozen_layers}"
    text = TextStage(Corpus(options.data, English(assets_of(extractor.signwire))), learner)
    fit(learner.decoder, text.round, options.steps, _RATE, options.seed, run / "lora.pt")

    videos = read_videos(options.data, "train", extractor, options.hold_out) if options.video_steps else []
    taught = [video for video in videos if video.signer != options.hold_out]
    if not taught:
        write_pack(options.out, learner, None, helps=False)
        return
    torch.manual_seed(options.seed)
    stage = VideoStage(learner, taught)
    # A mapping suits only the LoRA and the sign encoder that it was trained between.
    between = hashlib.sha256(learner.decoder.adapter() + repr(taught).encode()).hexdigest()[:12]
    fit(stage.mapping, stage.round, options.video_steps, _RATE, options.seed, run / f"mapping-{between}.pt")
    stage.helps("trained on", taught)
    helps = stage.helps(f"unseen signer {options.hold_out}", [v for v in videos if v.signer == options.hold_out])
    print(f"video tokens are switched {'on' if helps else 'off'}")
    write_pack(options.out, learner, stage.mapping, helps)
