"""Trains signwire's models."""

import argparse
from pathlib import Path

import torch

from signwire_train.calibrate import calibrate
from signwire_train.extract import Extractor, training_clips
from signwire_train.fingerspelling.fit import Recipe
from signwire_train.fingerspelling.train import train
from signwire_train.signs import train as signs
from signwire_train.translation import train as translation

_CHECKOUT = Path(__file__).resolve().parents[2]


def main() -> None:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--data", type=Path, required=True, help="the folder with clips.tsv")
    shared.add_argument("--signwire", type=Path, default=_CHECKOUT / "bin/signwire")
    shared.add_argument("--cache", type=Path, default=_CHECKOUT / "train/runs", help="for poses and checkpoints")
    parser = argparse.ArgumentParser(prog="python -m signwire_train", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)

    spelling = commands.add_parser("fingerspelling", parents=[shared], help="train the fingerspelling pack")
    spelling.add_argument("--out", type=Path, default=_CHECKOUT / "models/fingerspelling")
    spelling.add_argument("--steps", type=int, default=2800)
    spelling.add_argument("--seed", type=int, default=1)
    spelling.add_argument("--hold-out", nargs="+", default=["english2bsl", "polarbear"], metavar="SIGNER")
    signs.add_options(commands.add_parser("signs", parents=[shared], help="train the sign pack"))
    translation.add_options(commands.add_parser("translation", parents=[shared], help="train the translation pack"))
    commands.add_parser("int8", parents=[shared], help="measure the pose models' activation ranges again")

    arguments = parser.parse_args()
    if not (arguments.data / "clips.tsv").is_file():
        parser.error(f"{arguments.data} has no clips.tsv")
    extractor = Extractor(arguments.signwire, arguments.cache)
    if arguments.command == "int8":
        files = [clip.path for clip in training_clips(arguments.data) if clip.kind == "letter"][::15]
        models = arguments.signwire.parent.parent / "lib/signwire/models"
        calibrate(models, dict(zip(files, extractor.poses(files), strict=True)))
        return
    # One thread gives the same weights on any number of cores.
    torch.set_num_threads(1)
    if arguments.command == "signs":
        signs.train(arguments, extractor)
    elif arguments.command == "translation":
        translation.train(arguments, extractor)
    else:
        train(arguments.data, extractor, Recipe(arguments.steps, arguments.seed), arguments.hold_out, arguments.out)


if __name__ == "__main__":
    main()
