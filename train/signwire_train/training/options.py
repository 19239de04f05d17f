"""The options of the training commands. They are apart from the training, which takes seconds to import."""

import argparse
from pathlib import Path
from typing import Any

from signwire_train.arguments import Commands, add_command, natural, positive, share
from signwire_train.program import CHECKOUT

SCRATCH, SHIPPED = "scratch", "shipped"
# What a fingerspelling network is trained for.
DETECTOR, RECOGNISER, BOTH = "detector", "recogniser", "both"
PARTS = ("previous", "signs", "background", "video")

# LiTFiC's choices, where the defaults differ. These suit 135 million weights and little video.
PAPER: dict[str, Any] = {"rank": 4, "frozen_layers": 0, "mapping": "mlp", "target_dropped": 0.0, "text_share": 0.0}
USUAL: dict[str, Any] = {"rank": 8, "frozen_layers": 10, "mapping": "conv", "target_dropped": 0.2, "text_share": 0.3}


def add_commands(commands: Commands) -> None:
    purposes = {
        "fingerspelling": (BOTH, "train the fingerspelling detector and recogniser, as one network"),
        DETECTOR: (DETECTOR, "train what finds spelled words, and keep the recogniser"),
        RECOGNISER: (RECOGNISER, "train what reads their letters, and keep the detector"),
    }
    for name, (role, purpose) in purposes.items():
        parser = _add_trainer(commands, name, "fingerspelling", purpose, "2800, or 600 from other weights")
        parser.set_defaults(role=role)
        add = parser.add_argument
        add("--hold-out", nargs="+", metavar="SIGNER", help="of --data: a network is trained without each")
        add("--leave-out", nargs="+", default=[], metavar="SIGNER", help="of --data: no network sees these")
        add("--batch", type=positive, default=10, metavar="N", help="streams of 5.6 s in each step (10)")

    add = _add_trainer(commands, "signs", "signs", "train the sign encoder", "5000, of pre-training").add_argument
    add("--tuning-steps", type=positive, default=1200, metavar="N", help="on every signer (1200)")
    add("--batch", type=positive, default=192, metavar="N", help="clips in each step (192)")

    _add_translation(_add_trainer(commands, "translation", "translation", "train the translator", "512"))

    purpose = "measure the pose models' activation ranges again"
    _add_data(add_command(commands, "int8", "signwire_train.calibrate:run", purpose), required=True)


def _add_data(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument("--data", type=Path, required=required, metavar="DIR", help="the public data, with clips.tsv")
    parser.add_argument("--cache", type=Path, default=CHECKOUT / "train/runs", metavar="DIR", help="for checkpoints")


def _add_trainer(commands: Commands, name: str, model: str, purpose: str, steps: str) -> argparse.ArgumentParser:
    parser = add_command(commands, name, f"signwire_train.{model}.train:train", purpose)
    parser.set_defaults(model=model)
    add = parser.add_argument
    add("--archive", type=Path, metavar="DIR", help="your own labelled video")
    _add_data(parser, required=False)
    to = parser.add_mutually_exclusive_group()
    to.add_argument("--pack", type=Path, metavar="DIR", help="the pack to put the model in")
    to.add_argument("--out", type=Path, metavar="DIR", help="a folder for the model alone")
    start = f"{SCRATCH}, {SHIPPED} or a pack's folder ({SHIPPED} with --archive, and otherwise {SCRATCH})"
    add("--from", dest="start", metavar="WEIGHTS", help=start)
    add("--steps", type=positive, metavar="N", help=f"({steps})")
    add("--learning-rate", type=share, metavar="RATE", help="at its peak")
    add("--seed", type=natural, default=1)
    add("--device", choices=["auto", "cpu", "cuda"], default="auto")
    add("--threads", type=positive, default=1, metavar="N", help="one gives the same weights on any number of cores")
    add("--notes", type=Path, metavar="FILE", help="Markdown for the model card: your data's credits and terms")
    return parser


def _add_translation(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--base", type=Path, default=CHECKOUT / ".tools/language-weights", metavar="DIR", help="a Llama's hub folder")
    add("--paper", action="store_true", help="take LiTFiC's value for each setting that is not given")
    add("--batch", type=positive, default=16, metavar="N", help="sentences in each step (16)")
    add("--rank", type=positive, help="of LoRA (8; the paper's is 4)")
    add("--alpha", type=positive, default=16, help="LoRA's scale, times its rank (16)")
    add("--lora-dropout", type=share, default=0.05, metavar="SHARE", help="(0.05)")
    add("--lora-on", choices=["q", "k", "v", "qk", "qv", "kv", "qkv"], help="queries, keys, values (qv)")
    add("--frozen-layers", type=natural, metavar="N", help="the lowest N have no LoRA (10; the paper's is 0)")
    add("--cues", nargs="+", choices=PARTS, default=list(PARTS), help="the parts of the prompt (all)")
    add("--cue-dropped", type=share, default=0.5, metavar="SHARE", help="how often a text part is left out (0.5)")
    add("--words-dropped", type=share, default=0.5, metavar="SHARE", help="the most of a part's words left out (0.5)")
    add("--own-prediction", type=share, default=0.5, metavar="SHARE", help="of the previous sentences (0.5)")
    add("--previous-sentences", type=positive, default=1, metavar="N", help="in the prompt; on air it is one (1)")
    add("--target-dropped", type=share, metavar="SHARE", help="the most of a target's words (0.2; the paper's is 0)")
    add("--mapping", choices=["mlp", "conv"], help="from video features to tokens (conv; the paper's is mlp)")
    add("--feature-stride", type=positive, default=1, metavar="N", help="of 12.5 features a second, one in N (1)")
    add("--text-share", type=share, metavar="SHARE", help="of lessons, made from English alone (0.3; the paper's is 0)")
    add("--video-steps", type=natural, default=180, metavar="N", help="of the mapping, on --data; 0 leaves it out")
    add("--hold-out", default="how2sign-8", metavar="SIGNER", help="of --data, on whom video tokens must help")
